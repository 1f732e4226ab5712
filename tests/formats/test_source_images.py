import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from image_files import bmp, chunk, encoded, png
from pictures import largest_difference, scene, solid
from PIL import Image
from program import decode, load, needs_shared, run, save, shared_files, write


def read(source, *options):
    run(source, "-e", "rgba8", "-o", "out.ktx", *options)
    return decode("out.ktx")


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(
    ("kind", "options"), [("PNG", {}), ("TGA", {}), ("TGA", {"compression": "tga_rle"}), ("BMP", {})]
)
def test_lossless_kinds_are_recognised_by_content(kind, options, channels):
    picture = scene(37, 21, alpha=channels == 4)
    pixels = read(write(encoded(picture, kind, **options)))
    assert np.array_equal(pixels[..., :channels], picture)
    assert channels == 4 or np.all(pixels[..., 3] == 255)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (png(1, 1, 4, [[20, 1]]), [(20, 20, 20, 1)]),
        (
            png(3, 1, 3, [[0, 1, 2]], extra=chunk(b"PLTE", bytes(range(9))) + chunk(b"tRNS", b"\0\x80")),
            [(0, 1, 2, 0), (3, 4, 5, 128), (6, 7, 8, 255)],
        ),
        (png(1, 1, 2, [[127, 127, 255]], extra=chunk(b"gAMA", struct.pack(">I", 100000))), [(127, 127, 255, 255)]),
        (png(1, 1, 2, [[127, 127, 255]], extra=chunk(b"sRGB", b"\0")), [(127, 127, 255, 255)]),
        (png(1, 1, 2, [[200, 100, 50]], extra=chunk(b"iCCP", b"p\0\0" + zlib.compress(b"?"))), [(200, 100, 50, 255)]),
        (png(2, 1, 0, [[0x00, 0xFF, 0x80, 0xFF]], depth=16), [(1, 1, 1, 255), (128, 128, 128, 255)]),
        (
            png(1, 1, 6, [[10, 20, 40, 51]], before=chunk(b"CgBI", bytes(4)), deflate=lambda d: zlib.compress(d)[2:-4]),
            [(200, 100, 50, 51)],
        ),
    ],
    ids=["grey-alpha", "palette", "gamma", "srgb", "icc", "rounded-16-bit", "xcode"],
)
def test_png_variants(data, expected):
    assert read(write(data))[0].tolist() == list(map(list, expected))


def test_colour_tags_and_labels_change_no_value():
    tags = [b"", chunk(b"gAMA", struct.pack(">I", 45455)), chunk(b"sRGB", b"\0")]
    normals = [read(write(png(1, 1, 2, [[127, 127, 255]], extra=tag)), "--normal", "rgb").tolist() for tag in tags]
    assert normals == [[[[127, 127, 255, 255]]]] * 3
    for label in ("--srgb", "--linear"):
        run(write(png(1, 1, 2, [[128] * 3], extra=tags[2])), "-e", "bc7", label, "-o", "out.dds")
        assert decode("out.dds").tolist() == [[[128, 128, 128, 255]]]


def test_16_bit_samples_are_kept():
    run(write(png(2, 1, 0, [[0x12, 0x34, 0xAB, 0xCD]], depth=16)), "-e", "r16", "-o", "out.raw")
    assert struct.unpack("<2H", Path("out.raw").read_bytes()) == (0x1234, 0xABCD)


def test_exif_orientation_is_ignored():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert read(save(scene(32, 16), "in.jpg", exif=exif)).shape == (16, 32, 4)


def test_cmyk_jpeg():
    Image.new("CMYK", (16, 16), (0, 255, 255, 0)).save("in.jpg", quality=95)
    assert largest_difference(read("in.jpg"), solid(16, 16, (255, 0, 0, 255))) <= 3


def test_tga_stored_right_to_left_with_padding_for_alpha():
    header = struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, 2, 1, 32, 0x10)
    assert read(write(header + bytes([1, 2, 3, 0, 4, 5, 6, 0]))).tolist() == [[[6, 5, 4, 255], [3, 2, 1, 255]]]


BGRA = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (bmp(1, 1, 32, bytes([1, 2, 3, 4]), 56, BGRA), [(3, 2, 1, 4)]),
        (bmp(1, 1, 32, bytes([1, 2, 3, 0]), 124, BGRA), [(3, 2, 1, 0)]),
        (bmp(1, 1, 32, bytes([1, 2, 3, 0])), [(3, 2, 1, 255)]),
        (bmp(1, 1, 16, b"\x10\xfc\0\0", 40, (0xF800, 0x7E0, 0x1F)), [(255, 130, 132, 255)]),
        (bmp(1, 1, 16, b"\x1f\x40\0\0"), [(132, 0, 255, 255)]),
        (bmp(1, 1, 24, bytes([1, 2, 3, 0]), after_header=bytes(10)), [(3, 2, 1, 255)]),
        (bmp(1, -2, 24, bytes([1, 2, 3, 0, 4, 5, 6, 0])), [(3, 2, 1, 255), (6, 5, 4, 255)]),
        (bmp(2, 1, 4, b"\xf1\0\0\0", 12, after_header=bytes(range(48))), [(47, 46, 45, 255), (5, 4, 3, 255)]),
        (bmp(2, 1, 1, b"\x40\0\0\0", after_header=bytes(range(8))), [(2, 1, 0, 255), (6, 5, 4, 255)]),
    ],
    ids=["photoshop-alpha", "clear", "padding", "565", "555", "gap", "top-down", "os2-palette", "one-bit"],
)
def test_bmp_variants(data, expected):
    assert read(write(data)).reshape(-1, 4).tolist() == list(map(list, expected))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
@pytest.mark.parametrize("quality", [10, 100])
def test_whole_jpeg_files_are_read(progressive, subsampling, quality):
    save(scene(51, 35), "in.jpg", progressive=progressive, subsampling=subsampling, quality=quality)
    assert np.array_equal(read("in.jpg"), load("in.jpg"))
    run("in.jpg", "-e", "rgba8", "-o", "portable.ktx", env={"JSIMD_FORCENONE": "1"})
    assert Path("portable.ktx").read_bytes() == Path("out.ktx").read_bytes()


@needs_shared
def test_the_png_suite():
    for path in shared_files("pngsuite/*.png", 175):
        if path.name.startswith("x"):
            run(path, "-o", "out.dds", status=1)
            continue
        image = Image.open(path)
        # Pillow drops the low byte of 16-bit colour, and scales neither 16-bit grey nor every transparent key.
        expected = np.asarray(image)[..., None] / 257 if image.mode == "I" else load(path)
        channels = 3 if "transparency" in image.info and image.mode != "P" else expected.shape[2]
        assert largest_difference(read(path)[..., :channels], expected[..., :channels]) <= 1, path.name


@needs_shared
def test_public_jpeg_files():
    refused = {"monkey12.jpg": "12-bit"}
    for path in shared_files("jpeg/*.jpg", 36):
        if path.name in refused:
            assert refused[path.name] in run(path, "-o", "out.dds", status=1).stderr
        else:
            assert largest_difference(read(path), load(path)) <= ("cmyk" in path.name), path.name
