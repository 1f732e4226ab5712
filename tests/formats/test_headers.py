"""The fields that loaders check, read here without our own reader."""

import struct

import mesa
import numpy as np
import pytest
from pictures import scene, solid
from program import bake, codecs, decode, info, run


def test_legacy_dds():
    data = bake(scene(16, 16), "out.dds", "-e", "bc1", "-m").read_bytes()
    assert struct.unpack_from("<4s7I", data) == (b"DDS ", 124, 0xA1007, 16, 16, 128, 0, 5)
    assert struct.unpack_from("<2I4s", data, 76) == (32, 4, b"DXT1")
    assert struct.unpack_from("<2I", data, 108) == (0x401008, 0)
    assert len(data) == 128 + 128 + 32 + 3 * 8


@pytest.mark.parametrize(("options", "dxgi"), [(["--srgb"], 78), (["--dx10"], 78), (["--dx10", "--role", "data"], 77)])
def test_dx10_dds(options, dxgi):
    data = bake(scene(16, 16), "out.dds", "-e", "bc3", *options).read_bytes()
    assert data[84:88] == b"DX10"
    assert struct.unpack_from("<5I", data, 128) == (dxgi, 3, 0, 1, 0)


def test_compressed_ktx():
    texture = bake(scene(10, 6), "out.ktx", "-e", "bc1", "-m")
    header, levels = mesa.read_ktx(texture)
    assert header[:-1] == (0x04030201, 0, 1, 0, 0x8C4C, 0x1907, 10, 6, 0, 0, 1, 4)
    assert [len(level[0]) for level in levels] == [48, 16, 8, 8]
    assert b"KTXorientation\0S=r,T=d\0" in texture.read_bytes()


def test_uncompressed_ktx_rows_are_padded():
    _, levels = mesa.read_ktx(bake(scene(5, 3), "out.ktx", "-e", "rgb8", "-m"))
    assert [len(level[0]) for level in levels] == [48, 8, 4]


@pytest.mark.parametrize(("label", "color_space", "value"), [("--linear", 0, 128), ("--srgb", 1, 188)])
def test_pvr_marks_premultiplication(label, color_space, value):
    data = bake(solid(4, 2, (255, 255, 255, 128)), "out.pvr", "-e", "rgba8", "--premultiply", label).read_bytes()
    expected = (b"PVR\x03", 2, b"rgba\x08\x08\x08\x08", color_space, 0, 2, 4, 1, 1, 1, 1, 0)
    assert struct.unpack_from("<4sI8s9I", data) == expected
    assert list(data[52:]) == [value, value, value, 128] * 8


def test_dds_marks_premultiplication():
    picture = solid(4, 4, (255, 255, 255, 128))
    assert bake(picture, "out.dds", "-e", "bc3", "--premultiply").read_bytes()[84:88] == b"DXT4"
    assert bake(picture, "out.dds", "-e", "dxt2", "--dx10").read_bytes()[144] == 2


@pytest.mark.parametrize("row", codecs(), ids=lambda row: row["name"])
def test_every_container_gives_back_the_same_texture(row):
    picture, codec = scene(32, 16, alpha="a" in row["channels"]), row["name"]
    options = ["-e", codec, "-q", 1, "--linear"]
    expected = decode(bake(picture, "out.raw", *options), "-e", codec, "--size", "32x16")
    for container in set(row["containers"]) - {"raw"}:
        run("in.png", "-o", "out", "-f", container, *options)
        described = info("out")
        assert (described["container"], described["width"], described["height"]) == (container, 32, 16)
        assert np.array_equal(decode("out"), expected), container


@pytest.mark.parametrize("extension", ["dds", "ktx", "pvr"])
def test_truncated_textures_are_refused(extension):
    texture = bake(scene(32, 32), f"out.{extension}", "-e", "bc1", "-m")
    data = texture.read_bytes()
    for size in (20, 100, len(data) - 1):
        texture.write_bytes(data[:size])
        assert "truncated" in run("info", texture, status=1).stderr
