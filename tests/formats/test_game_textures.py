"""Textures as games ship them, and the spellings that loaders take."""

import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import scene, solid
from program import bake, decode, info, needs_shared, run, save_exr, shared_files, write

HAS_PITCH, FOURCC, RGB, RGBA, LUMINANCE = 0x8, 0x4, 0x40, 0x41, 0x20000
COLOR = [200, 100, 50, 255]


def dds(side, data, flags, code=b"", bits=0, masks=(0, 0, 0, 0), pitch=0, levels=1, caps2=0):
    start = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007 | (HAS_PITCH if pitch else 0), side, side, pitch, 0, levels)
    return write(start + struct.pack("<2I4s7I12x", 32, flags, code, bits, *masks, 0x1000, caps2) + data, "in.dds")


def bgr(side, data, **fields):
    return dds(side, data, RGB, bits=24, masks=(0xFF0000, 0xFF00, 0xFF, 0), **fields)


PIXEL = bytes([50, 100, 200])


def test_padded_rows_are_believed_only_if_they_are_there():
    assert np.all(decode(bgr(3, (PIXEL * 3 + bytes(3)) * 3, pitch=12)) == COLOR)
    assert np.all(decode(bgr(3, PIXEL * 9, pitch=12)) == COLOR)


def test_too_many_levels():
    assert "claims 3 levels" in run(bgr(2, PIXEL * 5, levels=3), "-o", "out.dds").stderr
    assert info("out.dds")["levels"] == 2


def test_a_partial_cube_becomes_an_array():
    assert "2 of its faces" in run(bgr(1, PIXEL * 2, caps2=0xE00), "-o", "out.ktx2").stderr
    assert info("out.ktx2")["layers"] == 2


@pytest.mark.parametrize("container", ["dds", "ktx", "pvr2", "pvr3"])
def test_missing_levels(container):
    whole = bake(scene(16, 16), "whole", "-e", "rgba8", "-m", "-f", container)
    short = write(whole.read_bytes()[:-16])
    assert "--levels 3" in run(short, "-o", "out.ktx2", status=1).stderr
    run(short, "--levels", 3, "-o", "out.ktx2")
    assert np.array_equal(decode("out.ktx2", "--level", 2), decode(whole, "--level", 2))
    assert np.array_equal(decode(short, "--level", 2), decode(whole, "--level", 2))
    run("decode", short, "--level", 3, "-o", "out.png", status=1)


def test_d3dx_masks_are_reversed():
    source = dds(1, struct.pack("<I", 0xC00003FF), RGBA, bits=32, masks=(0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000))
    assert decode(source).tolist() == [[[255, 0, 0, 255]]]


def test_rxgb_has_red_in_alpha():
    block = bytes([200, 200]) + bytes(6) + struct.pack("<2HI", 0x7FF, 0x7FF, 0)
    assert np.all(decode(dds(4, block, FOURCC, b"RXGB")) == [200, 255, 255, 255])


def test_nvidias_srgb_flag():
    assert info(dds(4, bytes(8), FOURCC | 0x40000000, b"DXT1"))["srgb"]


def test_spellings_that_loaders_take():
    def written(codec, name):
        return bake(solid(4, 4, (0, 0, 0, 0 if codec == "bc1a" else 255)), name, "-e", codec).read_bytes()

    assert [written(codec, "out.dds")[84:88] for codec in ("bc4", "bc5")] == [b"ATI1", b"ATI2"]
    assert [written(codec, "out.dds")[80] for codec in ("bc1a", "bc3")] == [5, 4]
    assert struct.unpack_from("<3I", written("bgra8", "out.ktx"), 24)[::2] == (0x80E1, 0x80E1)
    run(dds(1, b"\7", LUMINANCE, bits=8, masks=(0xFF, 0, 0, 0)), "-o", "out.ktx2")
    assert b"KTXswizzle\0rrr1" in Path("out.ktx2").read_bytes()


@pytest.mark.parametrize("codec", ["rgba16", "rgb565"])
def test_ktx2_says_srgb_without_a_vulkan_format_for_it(codec):
    assert info(bake(scene(8, 8), "out.ktx2", "-e", codec))["srgb"]
    assert not info(bake(scene(8, 8), "out.ktx2", "-e", codec, "--role", "data"))["srgb"]


def test_r11g11b10f_rounds_to_nearest():
    run(
        save_exr([[[1, 0.5, 2], [1 + 1 / 128, 1 + 3 / 128, 1e9], [-1, 2**-20, 0]]]), "-e", "r11g11b10f", "-o", "out.raw"
    )
    fields = [(word & 2047, word >> 11 & 2047, word >> 22) for word in np.fromfile("out.raw", "<u4").tolist()]
    assert fields == [(15 << 6, 14 << 6, 16 << 5), (15 << 6, (15 << 6) + 2, (31 << 5) - 1), (0, 1, 0)]


@pytest.mark.parametrize(("kind", "format_number"), [("<f2", 90), ("<f4", 106)])
def test_three_wide_channels_gain_alpha(kind, format_number):
    data = bytearray(bake(solid(1, 1, COLOR), "in.ktx2", "-e", "rgba32f").read_bytes())
    pixel = np.array([1, 2, 3], kind).tobytes()
    struct.pack_into("<I", data, 12, format_number)
    struct.pack_into("<3Q", data, 80, len(data), len(pixel), len(pixel))
    run(write(data + pixel), "-o", "out.raw")
    assert np.fromfile("out.raw", kind).tolist() == [1, 2, 3, 1]


@needs_shared
def test_public_textures():
    for path in shared_files("textures/*_*", 22):
        run(path, "-o", "copy.ktx2")
        assert np.array_equal(decode("copy.ktx2"), decode(path)), path.name
        assert info("copy.ktx2")["srgb"] >= ("srgb" in path.name), path.name
