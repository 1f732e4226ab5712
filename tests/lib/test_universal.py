"""UASTC and ETC1S, held against the transcoder of three.js."""

import struct
from pathlib import Path

import mesa
import numpy as np
import pytest
from pictures import as_normal_map, bumps, largest_difference, noise, psnr, scene, solid
from program import SHARED, bake, decode, info, json_lines, needs_shared, run, save, shared_files
from transcoder import needs_transcoder, pixels_of, size_of, transcode

CODECS = ["uastc", "etc1s"]
GL_FORMATS = {"bc7": 0x8E8C, "etc2-rgba": 0x9278, "astc-4x4": 0x93B0}
FOREIGN_FILES = shared_files("basis/*.ktx2", 14) if SHARED.is_dir() else []


def on_device(file, codec):
    """The top level as a GPU that takes `codec` shows it."""
    (surfaces,) = transcode([file], codec)
    return np.rint(mesa.pixels(mesa.write_ktx("device.ktx", GL_FORMATS[codec], *size_of(file), surfaces[0, 0, 0])))


def assert_transcoder_agrees(files):
    for file, surfaces in zip(files, transcode(files), strict=True):
        about = info(file)
        assert len(surfaces) == about["levels"] * about["layers"] * about["faces"]
        # The transcoder rounds UASTC as if it were linear.
        tolerance = 1 if about["srgb"] and about["codec"] == "uastc" else 0
        for level, layer, face in surfaces:
            ours = decode(file, "--level", level, "--layer", layer, "--face", face)
            theirs = pixels_of(file, surfaces, (level, layer, face))
            assert largest_difference(ours, theirs) <= tolerance, (file, level, layer, face)


def header_of(file):
    data = Path(file).read_bytes()
    vk_format, type_size, *_, scheme, offset, size = struct.unpack_from("<11I", data, 12)
    model, primaries, transfer = data[offset + 12 : offset + 15]
    channels = [data[at] & 15 for at in range(offset + 31, offset + size, 16)]
    assert (vk_format, type_size) == (0, 1)
    return {"scheme": scheme, "model": model, "primaries": primaries, "transfer": transfer, "channels": channels}


def random_uastc(blocks):
    """A file of random blocks, one row of 16 for each of the 128 values of the bits that give the mode."""
    data = bake(noise(64, blocks // 4, 4), "random.ktx2", "-e", "uastc", "-q", 1, "--linear").read_bytes()
    content = noise(16, blocks, 1, seed=3).reshape(blocks, 16)
    content[:, 0] = np.arange(blocks) // 16 % 128
    # The transcoder gives up on a whole level for a reserved mode or pattern, so these are kept out.
    content[content[:, 0] == 0x45, 0] = 0x01
    for prefixes, bits, position in [((0x1D, 0x13, 0x07), 5, 24), ((0x03,), 5, 23), ((0x0F,), 5, 32), ((0x15,), 6, 33)]:
        content[np.isin(content[:, 0] % (1 << bits), prefixes), position // 8] &= 255 ^ 1 << position % 8
    Path("random.ktx2").write_bytes(data[: -content.size] + content.tobytes())
    return "random.ktx2"


@needs_transcoder
@pytest.mark.parametrize("codec", CODECS)
def test_the_transcoder_shows_our_pixels_at_odd_and_tiny_sizes(codec):
    pictures = [solid(1, 1, (9, 200, 77)), solid(300, 70, (0, 255, 31, 128)), noise(2, 3, 4), noise(5, 9)]
    pictures += [noise(37, 23, 2), noise(1, 41), scene(101, 59, alpha=True), scene(64, 4)[..., 0]]
    options = [["-q", 1], ["--linear"], ["-q", 9], ["--rdo", 4]]
    files = [bake(p, f"{i}.ktx2", "-e", codec, "-m", *options[i % 4]) for i, p in enumerate(pictures)]
    assert_transcoder_agrees(files)


@needs_transcoder
@pytest.mark.parametrize("codec", CODECS)
def test_the_transcoder_shows_our_cubes_and_arrays(codec):
    sources = [save(scene(8, 8, alpha=True, seed=i), f"{i}.png") for i in range(6)]
    run(*sources, "--cube", "-e", codec, "-m", "-o", "cube.ktx2")
    run(*sources[:3], "--array", "-e", codec, "-m", "-o", "array.ktx2", *(["--zstd", 3] if codec == "uastc" else []))
    assert_transcoder_agrees(["cube.ktx2", "array.ktx2"])


@needs_transcoder
def test_etc1s_with_long_runs_and_large_codebooks_is_accepted():
    picture = noise(512, 640, 4)
    picture[:160] = 10, 20, 30, 255
    assert_transcoder_agrees([bake(picture, "out.ktx2", "-e", "etc1s", "-q", 1, "--rdo", 0)])


@needs_transcoder
def test_every_uastc_mode_decodes_and_becomes_astc_as_in_the_transcoder():
    file = random_uastc(2048)
    assert_transcoder_agrees([file])
    run(file, "-e", "astc-4x4", "-o", "astc.ktx")
    assert np.array_equal(np.rint(mesa.pixels("astc.ktx")), on_device(file, "astc-4x4"))


@needs_shared
@needs_transcoder
@pytest.mark.parametrize("file", [f for f in FOREIGN_FILES if "volume" not in f.name], ids=lambda file: file.name)
def test_other_tools_files_decode_as_in_the_transcoder(file):
    if "swizzle" not in file.name:
        return assert_transcoder_agrees([file])
    # We apply the file's swizzle, and the transcoder does not.
    assert largest_difference(decode(file)[..., 0], pixels_of(file, *transcode([file]))[..., 0]) <= 1


@needs_shared
@pytest.mark.parametrize("file", FOREIGN_FILES, ids=lambda file: file.name)
def test_copying_other_tools_files_keeps_their_blocks_and_channels(file):
    run(file, "-o", "copy.ktx2")
    assert header_of("copy.ktx2")["channels"] == header_of(file)["channels"]
    assert np.array_equal(decode("copy.ktx2"), decode(file))


@needs_transcoder
@pytest.mark.parametrize(
    ("codec", "device", "least"),
    [("uastc", "astc-4x4", 35.5), ("uastc", "bc7", 35.5), ("uastc", "etc2-rgba", 22), ("etc1s", "etc2-rgba", 20)],
)
def test_quality_on_each_kind_of_device(codec, device, least):
    picture = scene(128, 64, alpha=True)
    picture[:16, :32] = 200, 17, 90, 40
    figures = [
        psnr(picture, on_device(bake(picture, "out.ktx2", "-e", codec, "-q", quality, "--role", "data"), device))
        for quality in (1, 5, 9)
    ]
    assert min(figures) > least
    assert device == "etc2-rgba" or figures[0] + 0.5 < figures[1] < figures[2]


@needs_transcoder
def test_solid_uastc_blocks_are_exact_and_their_etc_hints_are_close():
    picture = np.kron(noise(32, 32, 4), np.ones((4, 4, 1), np.uint8))
    file = bake(picture, "out.ktx2", "-e", "uastc", "--role", "data")
    assert np.array_equal(decode(file), picture)
    assert largest_difference(on_device(file, "etc2-rgba"), picture) <= 4


def test_a_uastc_block_depends_on_its_own_pixels_alone():
    picture = scene(128, 32, alpha=True)
    part = picture[8:20, 20:64]
    whole, alone = (bake(p, "out.raw", "-e", "uastc", "--role", "data").read_bytes() for p in (picture, part))
    assert np.frombuffer(whole, np.uint8).reshape(8, 32, 16)[2:5, 5:16].tobytes() == alone


@pytest.mark.parametrize(("codec", "options"), [("uastc", ["--zstd", 19]), ("etc1s", [])])
def test_a_higher_price_gives_a_smaller_and_worse_file(codec, options):
    picture, sizes, figures = scene(256, 128), [], []
    for price in (0, 2, 30):
        file = bake(picture, "out.ktx2", "-e", codec, "-q", 3, "--rdo", price, "--role", "data", *options)
        sizes.append(file.stat().st_size)
        figures.append(psnr(picture, decode(file)[..., :3]))
    assert sizes[0] > sizes[1] > 1.2 * sizes[2] and figures[0] > figures[1] > figures[2]


@pytest.mark.parametrize("codec", CODECS)
def test_channel_weights_are_heeded(codec):
    picture = noise(64, 64)
    plain, red = (decode(bake(picture, "out.ktx2", "-e", codec, "--channel-weighting", w)) for w in ("linear", "1,0,0"))
    assert psnr(picture[..., 0], red[..., 0]) > psnr(picture[..., 0], plain[..., 0]) + 3


def test_etc1s_favours_luma_in_colour_and_not_in_data():
    def blocks(*options):
        return bake(noise(32, 32), "out.raw", "-e", "etc1s", *options).read_bytes()

    assert blocks() == blocks("--channel-weighting", "perceptual") != blocks("--channel-weighting", "linear")
    assert blocks("--role", "data") == blocks("--role", "data", "--channel-weighting", "linear")


def test_etc1s_follows_an_edge_between_yellow_and_white():
    picture = solid(16, 16, (255, 255, 255))
    picture[:, 1::4] = picture[:, 2::4] = 255, 200, 20
    # Without clamping, the best is 13 dB.
    assert psnr(picture, decode(bake(picture, "out.ktx2", "-e", "etc1s", "--role", "data"))[..., :3]) > 17


def test_etc1s_keeps_clear_and_opaque_blocks_exact_in_every_level_at_any_price():
    picture = noise(256, 64, 4)
    picture[:, :96, 3], picture[:, 160:, 3] = 255, 0
    file = bake(picture, "out.ktx2", "-e", "etc1s", "-m", "--filter", "box", "--rdo", 100)
    for level in range(4):
        alpha = decode(file, "--level", level)[..., 3]
        assert np.all(alpha[:, : 96 >> level] == 255) and np.all(alpha[:, 160 >> level :] == 0)


def test_etc1s_keeps_the_shading_of_pure_red():
    picture = np.zeros((64, 64, 3))
    picture[..., 0] = np.linspace(30, 255, 64)
    assert psnr(picture, decode(bake(picture, "out.ktx2", "-e", "etc1s", "--rdo", 0.25))[..., :3]) > 38


@pytest.mark.parametrize(("codec", "native"), [("uastc", "astc-4x4"), ("etc1s", "etc1"), ("etc1s", "etc2")])
def test_conversion_to_the_native_codec_is_lossless(codec, native):
    file = bake(scene(52, 36, alpha=codec == "uastc"), "basis.ktx2", "-e", codec, "-m", "--linear")
    run(file, "-e", native, "-o", "native.ktx")
    for level in (0, 2):
        assert np.array_equal(decode("native.ktx", "--level", level), decode(file, "--level", level))
    assert largest_difference(mesa.pixels("native.ktx"), decode(file)) < 1.01


def test_etc1s_with_alpha_does_not_lose_it_to_etc1():
    file = bake(scene(16, 16, alpha=True), "basis.ktx2", "-e", "etc1s")
    assert "alpha" in run(file, "-e", "etc1", "-o", "out.ktx", status=1).stderr


@needs_transcoder
def test_etc1s_gives_up_its_top_level_without_loss():
    file = bake(scene(64, 64, alpha=True), "large.ktx2", "-e", "etc1s", "-m")
    run(file, "--max-size", 32, "-o", "small.ktx2")
    assert np.array_equal(decode("small.ktx2"), decode(file, "--level", 1))
    assert_transcoder_agrees(["small.ktx2"])


UASTC, ETC1S = {"scheme": 2, "model": 166}, {"scheme": 1, "model": 163}
COLOR, DATA = {"primaries": 1, "transfer": 2}, {"primaries": 0, "transfer": 1}


@pytest.mark.parametrize(
    ("picture", "options", "header"),
    [
        (scene(16, 8), [], {**UASTC, **COLOR, "channels": [0]}),
        (scene(16, 8, alpha=True), [], {**UASTC, **COLOR, "channels": [3]}),
        (scene(16, 8), ["--budget", "low"], {**ETC1S, **COLOR, "channels": [0]}),
        (scene(16, 8, alpha=True), ["--budget", "low"], {**ETC1S, **COLOR, "channels": [0, 15]}),
        (scene(16, 8), ["--budget", "low", "--role", "data"], {**UASTC, **DATA, "channels": [0]}),
        (as_normal_map(bumps(16, 8)), ["--budget", "low", "--role", "normal"], {**UASTC, **DATA, "channels": [0]}),
        (scene(16, 8), ["--zstd", 0], {**UASTC, **COLOR, "scheme": 0, "channels": [0]}),
    ],
)
def test_the_universal_target_writes_what_gltf_asks_for(picture, options, header):
    assert header_of(bake(picture, "out.ktx2", "--target", "universal", *options)) == header


def test_the_universal_target_refuses_what_gltf_forbids():
    assert "multiples of 4" in run(save(scene(18, 8)), "--target", "universal", "-o", "out.ktx2", status=1).stderr
    assert "ktx2" in run("in.png", "-e", "uastc", "-o", "out.dds", status=2).stderr


def test_zstd_on_etc1s_is_said_to_have_no_effect():
    assert "--zstd has no effect" in run(save(scene(8, 8)), "-e", "etc1s", "--zstd", 9, "-o", "out.ktx2").stderr
    assert header_of("out.ktx2")["scheme"] == 1


def test_damaged_basislz_is_refused_with_its_cause():
    data = bake(scene(64, 64, alpha=True), "good.ktx2", "-e", "etc1s").read_bytes()
    (start,) = struct.unpack_from("<Q", data, 64)
    (endpoint_bytes,) = struct.unpack_from("<I", data, start + 4)
    for offset, patch, cause in [
        (start, b"\0\0", "empty codebook"),
        (start, b"\xff\x3f", "endpoint codebook ends too early"),
        (start + 2, b"\1\0", "selectors that are not in the codebook"),
        (start + 4, b"\xff\xff\xff", "shorter than its parts"),
        (start + 20, b"\2", "video"),
        (start + 24, b"\xff\xff", "outside its level"),
        (start + 28, b"\4\0", "a colour slice of level 0 ends too early"),
        (start + 36, b"\0\0", "an alpha slice of level 0 ends too early"),
        (start + 42, b"\xff\xff", "Huffman table"),
        (start + 40 + endpoint_bytes, b"\3", "reserved bits"),
        (20, struct.pack("<2I", 16384, 16384), "slice of level 0"),
        (44, b"\0", "ETC1S without BasisLZ"),
    ]:
        Path("bad.ktx2").write_bytes(data[:offset] + patch + data[offset + len(patch) :])
        message = run("decode", "bad.ktx2", "-o", "out.png", status=1).stderr
        assert "bad.ktx2" in message and cause in message


def test_a_plan_says_that_basislz_is_still_to_come():
    (line,) = json_lines(save(scene(16, 16)), "-e", "etc1s", "-o", "out.ktx2", "--dry-run")
    assert line["basislz"] is True
