"""Arm's .astc files, exchanged with Arm's astcenc program."""

import subprocess
from pathlib import Path

import pytest
from image_files import exr
from pictures import largest_difference, psnr, scene
from program import bake, decode, info, json_lines, load, run, save

# astcenc rounds its 16-bit results. We take their top eight bits, as a GPU does for an 8-bit texture.
ROUNDING = 1


def astcenc(*arguments):
    subprocess.run(["astcenc", *arguments, "-silent"], check=True)


@pytest.mark.parametrize("footprint", ["4x4", "10x6"])
def test_astcenc_reads_ours(footprint):
    picture = scene(301, 45, alpha=True)
    texture = bake(picture, "out.astc", "-e", f"astc-{footprint}", "--role", "data")
    astcenc("-dl", texture, "theirs.png")
    assert largest_difference(load("theirs.png"), decode(texture)) <= ROUNDING
    assert psnr(load("theirs.png"), picture) > 28


def test_we_read_astcencs():
    astcenc("-cl", save(scene(50, 263, alpha=True)), "in.astc", "8x5", "-fast")
    astcenc("-dl", "in.astc", "theirs.png")
    assert [info("in.astc")[key] for key in ("codec", "width", "height")] == ["astc-8x5", 50, 263]
    assert largest_difference(load("theirs.png"), decode("in.astc")) <= ROUNDING


def test_hdr_survives_astcencs_decoder():
    radiance = 2 ** (scene(40, 30) / 32 - 2)
    Path("in.exr").write_bytes(exr(R=radiance[..., 0], G=radiance[..., 1], B=radiance[..., 2]))
    run("in.exr", "-o", "out.astc", "-e", "astc-4x4", "-q", 3)
    astcenc("-dh", "out.astc", "theirs.exr")
    assert info("out.astc")["hdr"]
    ours, theirs = (json_lines("compare", "in.exr", other)[0]["psnr"] for other in ("out.astc", "theirs.exr"))
    assert ours > 35
    assert theirs == pytest.approx(ours, abs=0.1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file[:4] + bytes([7, 7]) + file[6:], "no 7x7 footprint"),
        (lambda file: file[:6] + bytes([4]) + file[7:], "three-dimensional"),
        (lambda file: file[:-1], "in.astc"),
    ],
)
def test_bad_files_are_refused(damage, cause):
    Path("in.astc").write_bytes(damage(bake(scene(8, 8), "good.astc", "-e", "astc-4x4").read_bytes()))
    assert cause in run("info", "in.astc", status=1).stderr
