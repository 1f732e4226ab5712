"""Apple's command line."""

import shlex
import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import noise, psnr, scene, solid
from program import TEXBAKE, decode, info, load, run, save

TEXTURETOOL = TEXBAKE.with_name("texturetool")

# As found in public build scripts, each with the container and codec that it must give.
INVOCATIONS = """
raw pvrtc-4 -e PVRTC -o out.pvrtc in.png
raw pvrtc-4 -e PVRTC --channel-weighting-linear --bits-per-pixel-4 -o out.pvr in.jpg
pvr2 pvrtc-4 -e PVRTC -o out.pvr -f PVR in.png
pvr2 pvrtc-4 -e PVRTC --bits-per-pixel-4 -o out.pvr -f PVR in.png
pvr2 pvrtc-4 -e PVRTC --channel-weighting-perceptual --bits-per-pixel-4 -f PVR -o out.pvr in.png
pvr2 pvrtc-4 -e PVRTC -p prev.png -o out.pvr -f PVR in.png
raw pvrtc-2 -e PVRTC --bits-per-pixel-2 -m -o out.pv2 -p prev.png in.png
pvr2 pvrtc-4 -m -e PVRTC -f PVR -p prev.png -o out.pvr in.png
pvr2 pvrtc-4 -m -e PVRTC -o out.pvr -f PVR in.png
pvr2 pvrtc-4 -m -f PVR -e PVRTC --channel-weighting-perceptual --bits-per-pixel-4 -o out.pvrtc -p prev.png in.png
pvr2 pvrtc-4 -m -f PVR -e PVRTC in.png -o out.pvr
pvr2 pvrtc-2 -e PVRTC --bits-per-pixel-2 --channel-weighting-linear --alpha-is-opacity -f PVR in.png -o out.pvr
raw pvrtc-4 -f raw -e PVRTC --alpha-is-opacity --bits-per-pixel-4 -o out.pvrtc in
pvr2 pvrtc-4 -e PVRTC --channel-weighting-perceptual -m --bits-per-pixel-4 -f pvr in.tga -o out.pvr
raw pvrtc-2 -m -e PVRTC --alpha-is-opacity --bits-per-pixel-2 -p prev.png -o out.pvr -f Raw in.png
pvr2 pvrtc-4 -e PVRTC --channel-weighting-perceptual --bits-per-pixel-4 --alpha-is-opacity -f PVR -m -o out.pvrtc \
    -p prev.png in.jpg
pvr2 pvrtc-2 -e PVRTC --channel-weighting-linear --bits-per-pixel-2 --alpha-is-independent -f PVR -o out.pvr \
    -p prev.temp in.png
pvr2 pvrtc-2 -f PVR -m -e PVRTC --bits-per-pixel-2 --channel-weighting-perceptual -o out.pvr in.png
pvr2 pvrtc-2 -m -e PVRTC --bits-per-pixel-2 -f PVR -o out.pvrlo in.png
ktx astc-4x4 -e ASTC --compression-mode-fast --block-width-4 --block-height-4 -o out.ktx -f KTX in.png
astc astc-8x8 -e ASTC -f ASTC --block-width-8 --block-height-8 --compression-mode-thorough -o out.astc in.png
ktx astc-8x8 -m -e ASTC -f KTX --block-width-8 --block-height-8 --compression-mode-thorough -o out.astc in.png
pvr2 pvrtc-2 --bits-per-pixels-2 --channel-weighting-linear -e PVRTC -fPVR -o out.pvr in.png
""".strip().splitlines()


def texturetool(*arguments, **options):
    return run(*arguments, program=TEXTURETOOL, **options)


def figures(*arguments):
    lines = texturetool(*arguments).stdout.splitlines()
    return {name: float(value) for name, value in (line.split(": ") for line in lines)}


def encode(picture, *options):
    """Returns the error figures, and leaves out.raw and prev.png."""
    return figures("-e", "PVRTC", "-s", "-p", "prev.png", "-o", "out.raw", *options, save(picture))


@pytest.mark.parametrize("line", INVOCATIONS, ids=range(1, len(INVOCATIONS) + 1))
def test_real_invocations(line):
    container, codec, *words = line.split()
    source = next(word for word in words if word.split(".")[0] == "in")
    save(scene(32, 32, alpha=source != "in.jpg"), source, format="PNG" if source == "in" else None)
    texturetool(*words)
    output = Path(words[words.index("-o") + 1])
    if container == "raw":
        lengths = {"pvrtc-4": [512, 128, 32, 32, 32, 32], "pvrtc-2": [256, 64, 32, 32, 32, 32]}[codec]
        assert output.stat().st_size == (sum(lengths) if "-m" in words else lengths[0])
    else:
        expected = {"container": container, "codec": codec, "levels": 6 if "-m" in words else 1, "srgb": False}
        assert expected.items() <= info(output).items()
        assert psnr(decode(output)[..., 3], load(source)[..., 3]) > 15
    if "-p" in words:
        preview = Path(words[words.index("-p") + 1])
        assert preview.read_bytes().startswith(b"\x89PNG")
        assert container == "raw" or np.array_equal(load(preview), decode(output))


@pytest.mark.parametrize("program", [TEXBAKE, TEXTURETOOL])
@pytest.mark.parametrize("rate, length", [(2, 262_144), (4, 524_288)])
def test_the_tutorials_command_works_under_both_names(program, rate, length):
    save(np.tile(scene(64, 64), (16, 16, 1)), compress_level=1)
    words = f"--bits-per-pixels-{rate} --channel-weighting-linear -e PVRTC -fPVR -o out.pvr in.png -q 1"
    run(*words.split(), program=program)
    data = Path("out.pvr").read_bytes()
    assert (len(data) - 52, struct.unpack_from("<I", data, 20)[0], data[44:48]) == (length, length, b"PVR!")


def test_perceptual_weighting_trades_blue_for_green():
    picture = noise(32, 32)
    linear, perceptual = encode(picture), encode(picture, "--channel-weighting-perceptual")
    assert perceptual["pRms"] < linear["pRms"] and linear["rms"] < perceptual["rms"]
    assert (linear["error"], perceptual["error"]) == (linear["rms"], perceptual["pRms"])


def test_alpha_as_opacity_spends_the_bits_on_what_shows():
    picture = scene(64, 64, alpha=True)
    faint = picture[..., 3] < 40
    picture[faint, :3] = noise(64, 64)[faint]
    independent, opacity = encode(picture, "--alpha-is-independent"), encode(picture, "--alpha-is-opacity")
    assert opacity["rmsC"] < 0.95 * independent["rmsC"] and independent["rms"] < opacity["rms"]
    assert opacity["error"] == opacity["rmsC"]
    assert encode(picture) == independent


def test_punch_through_modes():
    picture = scene(64, 64, alpha=True)
    picture[..., 3] = np.where(picture[..., 3] < 128, 0, 255)
    errors, shares = {}, {}
    for mode in ("default", "unused", "allowed", "forced"):
        errors[mode] = encode(picture, *([] if mode == "default" else [f"--punchthrough-{mode}"]))["rms"]
        shares[mode] = np.mean(np.fromfile("out.raw", "<u4")[1::2] & 1)
    assert shares["default"] == shares["unused"] == 0 < shares["allowed"] < shares["forced"] == 1
    assert errors["allowed"] < 0.85 * errors["unused"]


def test_compare_gives_the_six_figures():
    save(solid(4, 4, (100, 100, 100, 255)), "a.png")
    save(solid(4, 4, (100, 130, 100, 255)), "b.png")
    rms, perceptual = 30 / 3**0.5, 30 * 0.587**0.5
    expected = {"rms": rms, "pRms": perceptual, "max": 30, "rmsC": rms, "pRmsC": perceptual, "maxC": 30, "error": rms}
    assert figures("-c", "a.png", "b.png") == pytest.approx(expected, abs=0.001)


def test_blended_figures_ignore_hidden_colour_and_take_the_worst_background():
    save(solid(4, 4, (0, 0, 0, 0)), "clear.png")
    save(solid(4, 4, (255, 255, 255, 0)), "hidden.png")
    save(solid(4, 4, (0, 0, 0, 51)), "shade.png")
    hidden = figures("-c", "clear.png", "hidden.png", "--alpha-is-opacity")
    assert (hidden["max"], hidden["maxC"], hidden["error"]) == (255, 0, 0)
    shade = figures("-c", "clear.png", "shade.png")
    assert (shade["rms"], shade["rmsC"]) == (25.5, 51)


def test_stats_equal_a_comparison_with_the_preview():
    assert encode(scene(32, 32, alpha=True), "-ms") == figures("-c", "in.png", "prev.png")


def test_every_listed_option_is_accepted():
    save(scene(16, 16))
    lines = texturetool("-l").stdout.splitlines()
    assert {"PVRTC", "ASTC", "Raw (default)", "PVR", "KTX"} <= set(lines)
    for line in lines[: lines.index("Formats:")]:
        if line in ("PVRTC", "ASTC"):
            encoder = line
        elif line.startswith("  --"):
            texturetool("-e", encoder, line.split()[0], "-o", "out", "in.png")
    assert "--punchthrough" in texturetool("-h").stdout


def test_astc_options():
    save(scene(24, 24))
    texturetool(*shlex.split("-e ASTC -f KTX --srgb-yes --block-width-10 --block-height-6 -o a.ktx in.png"))
    assert (info("a.ktx")["codec"], info("a.ktx")["srgb"]) == ("astc-10x6", True)
    texturetool(*shlex.split("-e ASTC -f ASTC -m -o a.astc in.png"))
    assert (info("a.astc")["codec"], info("a.astc")["levels"]) == ("astc-6x6", 1)
    quick, slow = (
        figures("-e", "ASTC", f"--compression-mode-{m}", "-so", "a", "in.png") for m in ("veryfast", "thorough")
    )
    assert slow["rms"] < quick["rms"]


@pytest.mark.parametrize(
    "size, words, status, parts",
    [
        ((64, 32), "-e PVRTC -o out in.png", 1, ["in.png", "square", "64x32", "--resize square-pot"]),
        ((48, 48), "-e PVRTC -o out in.png", 1, ["in.png", "power", "48x48", "--resize"]),
        ((48, 20), "-e PVRTC -o out in.png", 1, ["48x20", "--resize square-pot"]),
        ((8, 8), "-e ASTC --block-width-4 --block-height-12 -o out in.png", 2, ["astc-4x12"]),
        ((8, 8), "-e PVRTC --block-width-4 -o out in.png", 2, ["-e astc"]),
        ((8, 8), "-e PVRTC -r -o out in.png", 2, ["-r"]),
        ((8, 8), "-e PVRTC in.png", 2, ["--output"]),
        ((8, 8), "-e PVRTC -o out", 2, ["input"]),
        ((8, 8), "-c in.png", 2, ["two images"]),
    ],
)
def test_mistakes_are_refused_with_the_remedy(size, words, status, parts):
    save(scene(*size))
    message = texturetool(*words.split(), status=status).stderr
    assert all(part in message for part in parts), message
    assert not Path("out").exists()


def test_our_own_options_work_too():
    save(scene(64, 32, alpha=True))
    texturetool(*shlex.split("-e PVRTC -f PVR --resize square-pot --levels 3 --premultiply -q fast -o out.pvr in.png"))
    assert (info("out.pvr")["width"], info("out.pvr")["levels"]) == (info("out.pvr")["height"], 3)
    run(*shlex.split("texturetool -e bc3 -f dds -o out.dds in.png"))
    assert info("out.dds")["codec"] == "bc3"
