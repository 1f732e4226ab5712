import re
import resource
from pathlib import Path

import numpy as np
import pytest
from pictures import noise, psnr, scene, solid
from program import ROOT, TEXBAKE, bake, decode, info, json_lines, load, posix_only, run, save


def test_the_summary_names_the_codec_that_was_chosen():
    assert "bc1 64x32, 7 levels" in run(save(scene(64, 32)), "-m", "-o", "out.dds").stderr
    assert "bc3" in run(save(scene(64, 32, alpha=True)), "-o", "out.dds").stderr


def test_standard_streams():
    expected = bake(scene(20, 20), "out.dds", "-e", "DXT1").read_bytes()
    assert run("encode", "-", "-e", "bc1", "-f", "dds", "-o", "-", input=Path("in.png").read_bytes()).stdout == expected
    Path("piped.png").write_bytes(run("decode", "-", "-o", "-", input=expected).stdout)
    assert np.array_equal(load("piped.png"), decode("out.dds"))


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["in.png", "-e", "dtx5", "-o", "out.dds"], 2, ["dtx5", "did you mean dxt5?"]),
        (["in.png", "-e", "jpeg", "-o", "out.dds"], 2, ["no codec 'jpeg'; 'texbake formats' lists"]),
        (["in.png", "--mip", "-o", "out.dds"], 2, ["did you mean --mipmaps?"]),
        (["in.png", "--verbose", "-o", "out.dds"], 2, ["no option --verbose; 'texbake encode --help' lists"]),
        (["convert", "in.png", "-o", "out.dds"], 2, ["nor a file; 'texbake --help' lists"]),
        (["in.png", "-e", "bc33", "-o", "out.dds"], 2, ["did you mean bc3?"]),
        (["in.png", "-e", "a2rgb10", "-o", "out.dds"], 2, ["dds cannot hold a2rgb10", "ktx"]),
        (["in.png", "--mipmap", "-o", "out.dds"], 2, ["did you mean --mipmaps?"]),
        (["in.png", "-q", "10", "-o", "out.dds"], 2, ["--quality", "1 to 9"]),
        (["in.png", "-e", "bc4", "--srgb", "-o", "out.dds"], 2, ["no sRGB"]),
        (["in.png", "-e", "bc1", "--bits-per-pixel", "2", "-o", "out.dds"], 2, ["4 bits per pixel"]),
        (["in.png", "-o", "out.what"], 2, ["add -f"]),
        (["in.png", "-o", ""], 2, ["--output is empty"]),
        (["", "-o", "out.dds"], 2, ["input is empty"]),
        (["info", "in.png"], 1, ["in.png", "an image, not a texture"]),
        (["in.png"], 2, ["--output"]),
        (["decod", "out.dds", "-o", "out.png"], 2, ["did you mean decode?"]),
        (["in.png", "-f", "dds", "-o", "./in.png"], 2, ["replace an input"]),
        (["in.png", "-o", "out.dds", "-p", "in.png"], 2, ["replace an input"]),
        (["missing.png", "-o", "out.dds"], 1, ["missing.png", "No such file"]),
        (["in.png", "-o", "nowhere/out.dds"], 1, ["nowhere/out.dds", "create its folder"]),
        (["in.png", "-e", "bc1", "-o", "out.dds"], 1, ["in.png", "bc3", "--alpha ignore"]),
        (["in.png", "--min-psnr", "90", "-o", "out.dds"], 3, ["in.png", "below --min-psnr"]),
        (["decode", "out.dds", "-o", "out.png"], 1, ["out.dds", "no texture header"]),
    ],
)
def test_failures_explain_themselves_and_change_nothing(arguments, status, words):
    save(scene(16, 16, alpha=True))
    Path("out.dds").write_bytes(b"old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    message = run(*arguments, status=status).stderr
    assert all(word in message for word in words), message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "arguments",
    [
        ("in.png", "-o", "old.dds"),
        ("in.png", "-o", "new.ktx2", "--zstd", 1),
        ("in.png", "-o", "new.dds", "--preview", "old.png"),
        ("in.png", "-f", "dds", "-o", "./"),
        ("decode", "in.ktx", "-o", "old.png"),
        ("decode", "in.ktx", "-o", "new.exr"),
        ("compare", "in.png", "in.ktx", "--diff", "old.png"),
    ],
)
@posix_only
def test_a_write_that_runs_out_of_room_changes_nothing(arguments):
    bake(noise(256, 256), "in.ktx")
    for name in ("old.dds", "old.png"):
        Path(name).write_bytes(b"old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(*arguments, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert re.search(r"\.\w+: cannot write it: .* free some space", result.stderr)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("exists", [True, False])
@posix_only
def test_an_output_that_is_a_link_stays_one(exists):
    if exists:
        Path("real.dds").write_bytes(b"old")
    Path("links").mkdir()
    Path("links/link.dds").symlink_to("../real.dds")
    assert bake(scene(8, 8), "links/link.dds").is_symlink()
    assert info("real.dds")["width"] == 8


def test_help_is_a_command_too():
    assert run("help").stdout == run("--help").stdout
    assert "texbake decode" in run("help", "decode").stdout


def test_ignored_alpha_is_opaque_and_keeps_the_colour():
    texture = bake(solid(8, 8, (200, 100, 50, 7)), "out.ktx", "-e", "rgba8", "--alpha", "ignore", "-m")
    for level in (0, 3):
        assert np.all(decode(texture, "--level", level) == (200, 100, 50, 255))


def test_every_command_reports_the_true_psnr():
    picture = scene(64, 64)
    expected = pytest.approx(psnr(picture, decode(bake(picture, "out.dds", "-e", "bc1"))[..., :3]), abs=0.001)
    assert json_lines("compare", "in.png", "out.dds")[0]["psnr"] == expected
    assert json_lines("in.png", "-o", "out.dds", "--stats")[0]["psnr"] == expected
    (line,) = json_lines("bench", "in.png", "-e", "bc1")
    assert 0 < line.pop("prepare_seconds") < line["seconds"]
    assert line == {
        "file": "in.png",
        "codec": "bc1",
        "quality": 5,
        "pixels": 4096,
        "seconds": line["seconds"],
        "psnr": expected,
        "psnr_as_seen": False,
    }


@posix_only
def test_awkward_names_stay_text_in_json():
    name = 'a "b"\\ \u00e9\n.dds'
    assert info(bake(scene(4, 4), name))["file"] == name


def test_help_and_version():
    assert run("--version").stdout.startswith("texbake 0.")
    assert "Size and mipmaps:" in run("--help").stdout
    assert "texbake decode photo.dds" in run("decode", "--help").stdout


def test_the_demo_bakes_its_samples():
    run(TEXBAKE, "demo", program=ROOT / "samples/demo.sh")
    assert info("demo/bricks.dds")["levels"] == 10
