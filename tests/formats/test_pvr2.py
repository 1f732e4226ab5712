"""The legacy PVR header."""

import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import largest_difference, noise, psnr, scene
from program import SHARED, bake, decode, info, load, needs_shared, run
from pvrtextool import decode_with_pvrtextool, needs_pvrtextool

TAG = 0x21525650


def header_of(texture):
    return struct.unpack_from("<13I", texture.read_bytes())


def write(flags, bits, data, size=(1, 1), mips=0, surfaces=1, version=2):
    fields = [44 if version == 1 else 52, size[1], size[0], mips, flags, len(data), bits, 0, 0, 0, 0]
    fields += [] if version == 1 else [TAG, surfaces]
    Path("in.pvr").write_bytes(struct.pack(f"<{len(fields)}I", *fields) + data)
    return "in.pvr"


def test_pvrtc_headers_have_what_apples_loader_reads():
    with_alpha = bake(scene(128, 128, alpha=True), "a.pvr", "-m", "-q", 1)
    assert header_of(with_alpha) == (52, 128, 128, 7, 0x8319, 11008, 4, 0, 0, 0, 1, TAG, 1)
    opaque = bake(scene(128, 64), "b.pvr", "-e", "pvrtc-2", "-q", 1)
    assert header_of(opaque) == (52, 64, 128, 0, 0x218, 2048, 2, 0, 0, 0, 0, TAG, 1)


def test_pvr_means_version_3_unless_the_legacy_header_can_hold_the_pvrtc():
    for options, container in (("", "pvr2"), ("--linear", "pvr2"), ("--srgb", "pvr3"), ("-e rgba8", "pvr3")):
        assert info(bake(scene(8, 8), "out.pvr", *options.split()))["container"] == container
    assert "pvr3" in run("in.png", "-o", "out.pvr", "-f", "pvr2", "--srgb", status=2).stderr


@pytest.mark.parametrize(
    "codec, pixel_type, masks",
    [
        ("rgba8", 0x12, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
        ("rgba4444", 0x10, (0xF000, 0xF00, 0xF0, 0xF)),
        ("rgb565", 0x13, (0xF800, 0x7E0, 0x1F, 0)),
        ("bc1", 0x20, (0, 0, 0, 0)),
        ("etc1", 0x36, (0, 0, 0, 0)),
    ],
)
def test_other_types_have_their_masks_and_read_back(codec, pixel_type, masks):
    texture = bake(scene(12, 6), "out.pvr", "-f", "pvr2", "-e", codec, "-m")
    assert (header_of(texture)[4] & 0xFF, header_of(texture)[7:11]) == (pixel_type, masks)
    twin = bake(scene(12, 6), "out.ktx", "-e", codec, "-m")
    assert np.array_equal(decode(texture, "--level", 1), decode(twin, "--level", 1))


@needs_pvrtextool
@pytest.mark.parametrize(
    "codec",
    ["rgba8", "bgra8", "rgb8", "la8", "rgb565", "rgba4444", "rgba5551", "rgb10a2", "a2rgb10", "rg16", "rgba16", "etc1"],
)
def test_pvrtextool_reads_what_we_write(codec):
    texture = bake(noise(8, 4, 4 if "a" in codec else 3), "out.pvr", "-f", "pvr2", "-e", codec)
    assert largest_difference(decode(texture).ravel(), decode_with_pvrtextool(texture)) <= 1


@pytest.mark.parametrize(
    "pixel_type, data, rgba",
    [
        (0x00, "1021", (17, 17, 0, 34)),
        (0x01, "1fc0", (132, 0, 255, 255)),
        (0x03, "1f40", (132, 0, 255, 255)),
        (0x04, "102132", (0x32, 0x21, 0x10, 255)),
        (0x05, "10213233", (0x32, 0x21, 0x10, 0x33)),
        (0x14, "3e80", (132, 0, 255, 255)),
        (0x44, "1021", (0x10, 0x10, 0x10, 0x21)),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_types_that_we_only_read(pixel_type, data, rgba, version):
    assert tuple(decode(write(pixel_type, 4 * len(data), bytes.fromhex(data), version=version))[0, 0]) == rgba


def test_each_face_of_a_cube_has_its_whole_chain():
    data = b"".join(bytes([10 * face] * 4 + [10 * face + 1]) for face in range(6))
    cube = write(0x1116, 8, data, size=(2, 2), mips=1, surfaces=6)
    assert info(cube)["faces"] == 6
    assert [decode(cube, "--face", 4, "--level", level)[0, 0, 0] for level in (0, 1)] == [40, 41]


def test_the_surfaces_of_a_volume_are_its_slices():
    assert decode(write(0x4016, 8, bytes([5, 6, 7]), surfaces=3), "--slice", 2)[0, 0, 0] == 7


@pytest.mark.parametrize(
    "fields, cause",
    [
        ({"flags": 0x19, "size": (16, 16)}, "truncated"),
        ({"flags": 0x19, "size": (12, 8)}, "powers of two"),
        ({"flags": 0x19, "size": (8, 8), "mips": 0xFFFFFFFF}, "levels"),
        ({"flags": 0x0A}, "0xa"),
        ({"flags": 0x212}, "twiddled"),
    ],
)
def test_bad_files_are_refused(fields, cause):
    message = run("info", write(bits=4, data=bytes(64), **fields), status=1).stderr
    assert "in.pvr" in message and cause in message


@needs_shared
def test_a_file_from_apples_tool_shows_its_source():
    folder = SHARED / "testfiles/containers/pvr"
    assert psnr(decode(folder / "apple_test_image.pvr"), load(folder / "apple_test_image.png")) > 24
