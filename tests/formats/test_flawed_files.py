"""A file that has every pixel is read whatever else is wrong with it, and the bake says so."""

import struct
import zlib

import numpy as np
import pytest
from image_files import chunk, encoded, png
from pictures import scene
from program import decode, json_lines, load, run, save, write

PIXELS = scene(24, 16)
PNG = encoded(PIXELS, "PNG")
JPEG = encoded(PIXELS, "JPEG")
PROGRESSIVE = encoded(PIXELS, "JPEG", progressive=True)
ROWS = [row.tobytes() for row in PIXELS]


def with_wrong_checksum(data):
    return data[:-1] + bytes([data[-1] ^ 1])


FLAWED = {
    "png-profile-checksum": (PNG, png(24, 16, 2, ROWS, extra=with_wrong_checksum(chunk(b"iCCP", b"p"))), "checksum"),
    "png-end-checksum": (PNG, with_wrong_checksum(PNG), "checksum"),
    "png-no-end": (PNG, PNG[:-12], "last chunk"),
    "png-half-an-end": (PNG, PNG[:-5], "last chunk"),
    "png-extra-row": (PNG, png(24, 16, 2, ROWS + ROWS[:1]), "after its last row"),
    "png-short-key": (PNG, png(24, 16, 2, ROWS, extra=chunk(b"tRNS", b"\0")), "transparency"),
    "jpeg-no-end": (JPEG, JPEG[:-2], "end marker"),
    "jpeg-progressive-no-end": (PROGRESSIVE, PROGRESSIVE[:-2], "end marker"),
    "jpeg-stray-bytes": (JPEG, JPEG.replace(b"\xff\xdb", b"abc\xff\xdb", 1), "extraneous"),
    "jpeg-unknown-version": (JPEG, JPEG.replace(b"JFIF\0\1", b"JFIF\0\3"), "JFIF"),
}


@pytest.mark.parametrize("name", FLAWED)
def test_flaws_that_cost_no_pixel(name):
    sound, flawed, cause = FLAWED[name]
    (line,) = json_lines(write(flawed), "-e", "rgba8", "-o", "out.ktx")
    assert line["warning_codes"] == ["flawed-file"]
    assert cause in line["warnings"][0]
    assert np.array_equal(decode("out.ktx"), load(write(sound)))


def test_a_warning_names_its_file_among_several():
    result = run(save(PIXELS), write(PNG[:-12], "flawed.png"), "--array", "-o", "out.ktx")
    assert "flawed.png: the PNG file has every pixel" in result.stderr


def test_indices_past_the_palette_are_black_as_in_libpng():
    data = png(2, 1, 3, [[0b0011_0000]], depth=2, extra=chunk(b"PLTE", bytes([9, 8, 7])))
    assert "not in its palette" in run(write(data), "-e", "rgba8", "-o", "out.ktx").stderr
    assert decode("out.ktx").tolist() == [[[9, 8, 7, 255], [0, 0, 0, 255]]]


def test_a_frame_of_a_video_gets_the_standard_huffman_tables():
    run(write(JPEG.replace(b"\xff\xc4", b"\xff\xfe")), "-e", "rgba8", "-o", "out.ktx")
    assert np.array_equal(decode("out.ktx"), load(write(JPEG)))


def test_flaws_that_may_change_pixels_are_refused():
    key = with_wrong_checksum(chunk(b"tRNS", struct.pack(">3H", 1, 2, 3)))
    bad_stream = png(24, 16, 2, ROWS, deflate=lambda rows: with_wrong_checksum(zlib.compress(rows)))
    for data in (png(24, 16, 2, ROWS, extra=key), bad_stream):
        assert "is damaged" in run(write(data), "-o", "out.dds", status=1).stderr
