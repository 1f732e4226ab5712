"""Every command refuses a damaged file with the cause, without much memory, and leaves the folder as it was."""

import os
import re
import resource
import struct
import zlib
from pathlib import Path

import pytest
from image_files import bmp, encoded, exr, exr_file, exr_header, png, psd, radiance
from pictures import noise, scene
from program import SHARED, needs_shared, run, save, write

# Far less than any of the sizes that these files claim.
MEMORY_LIMIT = 200 << 20
HUGE = 16384


def refusal(*arguments):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))

    threads = [] if arguments[0] == "info" else ["--threads", 1]
    return run(*arguments, *threads, status=1, preexec_fn=limit_memory).stderr


def check_refused(data, cause, name, *other_commands):
    write(data, name)
    write(b"old", "out.dds")
    write(b'[defaults]\nformat = "dds"\n[[rule]]\nmatch = "good.png"\ninputs = ["%s"]\n' % name.encode(), "m.toml")
    save(noise(4, 4), "good.png")
    before = sorted(os.listdir())
    commands = [
        (name, "-o", "out.dds"),
        (name, "-f", "dds", "-o", "folder/"),
        ("compare", "good.png", name),
        ("batch", "m.toml", "--no-cache"),
    ]
    for command in (*commands, *other_commands):
        assert re.search(f"{name}: .*{cause}", refusal(*command)), command
    assert sorted(os.listdir()) == before
    assert Path("out.dds").read_bytes() == b"old"


def half(data):
    return data[: len(data) // 2]


def patched(data, offset, layout, *values):
    changed = bytearray(data)
    struct.pack_into(layout, changed, offset, *values)
    return bytes(changed)


def jpeg_claiming(side, **options):
    data = encoded(noise(1024, 512), "JPEG", quality=95, **options)
    return patched(data, re.search(b"\xff[\xc0\xc2]", data).start() + 5, ">2H", side, side)


def tiff_claiming(data, side):
    for tag in (256, 257, 278):
        data = re.sub(
            struct.pack("<H", tag) + b"[\3\4]\0\1\0\0\0@\0\0\0",
            lambda _, t=tag: struct.pack("<2H2I", t, 4, 1, side),
            data,
        )
    return data


def zipped_exr(side, chunk, count):
    return exr_file(exr_header(side, side, dict.fromkeys("RGB", "<f2"), 3), {16 * i: chunk for i in range(count)})


PIXELS = noise(64, 64)
PNG, JPEG, TGA, BMP = (encoded(PIXELS, kind) for kind in ("PNG", "JPEG", "TGA", "BMP"))
PROGRESSIVE = encoded(PIXELS, "JPEG", progressive=True)
RLE_TGA = encoded(PIXELS, "TGA", compression="tga_rle")
EXR = exr(Y=PIXELS[..., 0] / 255)
RADIANCE = radiance(noise(64, 64, 4))
RADIANCE_START = b"#?RADIANCE\n\n-Y 8192 +X 8192\n"
TIFF, GIF, WEBP = (encoded(PIXELS, kind) for kind in ("TIFF", "GIF", "WEBP"))
LZW_TIFF = encoded(PIXELS, "TIFF", compression="tiff_lzw")
PSD, RLE_PSD = psd(PIXELS), psd(PIXELS, runs=True)
END_OF_JPEG = b"\xff\xd9"

BAD_IMAGES = {
    "empty": (b"", "empty"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"),
    "text": (b"This is no image, whatever its name says.", "no PNG"),
    "png-half": (half(PNG), "truncated"),
    "png-flipped-bit": (patched(PNG, 200, "B", PNG[200] ^ 4), "checksum"),
    "png-too-wide": (png(40000, 1, 0, [[0]]), "too large"),
    "png-too-many-pixels": (png(32768, 32768, 0, [[0]]), "too large"),
    "png-hollow": (png(HUGE, HUGE, 6, [[0]]), "too little"),
    "png-inflates-too-far": (png(4, 4, 0, [bytes(1 << 20)]), "not of the size"),
    "jpeg-half": (half(JPEG), "truncated"),
    "jpeg-half-with-end": (half(JPEG) + END_OF_JPEG, "ends before the picture"),
    "jpeg-too-large": (jpeg_claiming(65000), "too large"),
    "jpeg-hollow": (jpeg_claiming(HUGE), "ends before the picture"),
    "jpeg-hollow-progressive": (jpeg_claiming(HUGE, progressive=True), "ends before the picture"),
    "jpeg-long-huffman-table": (b"\xff\xd8\xff\xc4\x10\x03\0" + b"\xff" * 4096, "Huffman"),
    "jpeg-no-quantisation-table": (JPEG.replace(b"\xff\xdb", b"\xff\xfe"), "table 0x00 was not defined"),
    "jpeg-last-scan-missing": (PROGRESSIVE[: PROGRESSIVE.rindex(b"\xff\xc4")], "truncated"),
    "tga-half": (half(TGA), "truncated"),
    "tga-rle-half": (half(RLE_TGA), "truncated"),
    "tga-too-large": (patched(TGA, 12, "<2H", 65000, 65000), "too large"),
    "tga-hollow": (patched(TGA, 12, "<2H", HUGE, HUGE), "truncated"),
    "tga-rle-hollow": (patched(RLE_TGA, 12, "<2H", HUGE, HUGE), "truncated"),
    "bmp-half": (half(BMP), "truncated"),
    "bmp-too-large": (bmp(1, -(2**31), 24, bytes(4)), "too large"),
    "bmp-hollow": (bmp(HUGE, HUGE, 32, bytes(4)), "truncated"),
    "bmp-past-palette": (bmp(1, 1, 8, b"\2\0\0\0", after_header=bytes(8)), "not in the palette"),
    "radiance-half": (half(RADIANCE), "truncated"),
    "radiance-too-large": (RADIANCE.replace(b"64 +X 64", b"16384 +X 16384"), "too large"),
    "radiance-hollow": (RADIANCE_START + bytes(99), "truncated"),
    "radiance-run-too-long": (RADIANCE_START + b"\2\2\x20\0" + b"\xff\0" * 999, "wrong length"),
    "tiff-half": (half(TIFF), "truncated"),
    "tiff-lzw-half": (half(LZW_TIFF), "truncated"),
    "tiff-lzw-corrupt": (patched(LZW_TIFF, 100, "64s", b"\xff" * 64), "damaged"),
    "tiff-too-large": (tiff_claiming(TIFF, 65000), "too large"),
    "tiff-hollow": (tiff_claiming(LZW_TIFF, HUGE), "too little"),
    "gif-half": (half(GIF), "truncated"),
    "gif-too-large": (patched(GIF, 6, "<2H", 65000, 65000), "too large"),
    "gif-hollow": (GIF.replace(b",\0\0\0\0@\0@\0", b",\0\0\0\0\0@\0@"), "too little"),
    "gif-short-data": (GIF.replace(b",\0\0\0\0@\0@\0", b",\0\0\0\0@\0A\0"), "too little"),
    "webp-half": (half(WEBP), "truncated"),
    "webp-too-large": (b"RIFF\x16\0\0\0WEBPVP8X\n\0\0\0\2\0\0\0" + b"\0\xf0\0" * 2, "too large"),
    "psd-half": (half(PSD), "truncated"),
    "psd-rle-half": (half(RLE_PSD), "truncated"),
    "psd-too-large": (patched(PSD, 14, ">2I", 65000, 65000), "too large"),
    "psd-hollow": (patched(PSD, 14, ">2I", HUGE, HUGE), "truncated"),
    "psd-short-rows": (patched(RLE_PSD, 18, ">I", 65), "wrong length"),
    "exr-half": (half(EXR), "truncated"),
    "exr-too-large": (zipped_exr(HUGE, b"", 1), "too large"),
    "exr-hollow": (zipped_exr(8192, zlib.compress(bytes(99)), 512), "too little"),
    "exr-few-chunks": (zipped_exr(8192, zlib.compress(bytes(8192 * 96)), 3), "truncated"),
    "exr-inflates-too-far": (zipped_exr(16, zlib.compress(bytes(1 << 20)), 1), "not of the size"),
    "exr-inflates-too-little": (zipped_exr(16, zlib.compress(bytes(99)), 1), "not of the size"),
    "exr-unfinished": (EXR[: EXR.index(b"\x80?\0", -17500) + 3].ljust(len(EXR), b"\0"), "truncated"),
    "exr-no-channels": (EXR.replace(b"channels", b"channelz"), "header is invalid"),
    "exr-short-row": (exr_file(exr_header(4, 1, {"Y": "<f2"}), {0: bytes(6)}), "(too little|missing)"),
}


@pytest.mark.parametrize("name", BAD_IMAGES)
def test_bad_images(name):
    check_refused(*BAD_IMAGES[name], "bad.image")


def check_every_scan_is_needed_whole(data):
    scans = list(re.finditer(b"\xff\xda.+?(?=\xff[\xc4\xda\xd9\xdd])", data, re.DOTALL))
    assert scans
    for scan in scans:
        # Both an interrupted file that was given an end, and a file with a hole.
        for rest in (END_OF_JPEG, data[scan.end() :]):
            cut = data[: scan.end() - 2].rstrip(b"\xff")
            assert "JPEG file is damaged" in refusal(write(cut + rest), "-o", "out.dds")


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_scan_that_lacks_its_last_bytes(progressive):
    check_every_scan_is_needed_whole(encoded(scene(99, 70), "JPEG", quality=90, progressive=progressive))


@needs_shared
@pytest.mark.parametrize("name", ["parrot_s420_restart.jpg", "parrot_prog_restart.jpg"])
def test_a_jpeg_that_lacks_data_between_restart_markers(name):
    data = (SHARED / "testfiles/jpeg" / name).read_bytes()
    check_every_scan_is_needed_whole(data)
    first, second = data.index(b"\xff\xd0"), data.index(b"\xff\xd1")
    for damaged in (data[:second] + END_OF_JPEG, data[:first] + data[second:], data[: second - 3] + data[second:]):
        assert "JPEG file is damaged" in refusal(write(damaged), "-o", "out.dds")


# The options that write each, and where it has its size and its counts of levels, layers and slices.
CONTAINERS = {
    "dds": (("-e", "bc7", "-f", "dds"), 12, (28, 140)),
    "ktx": (("-e", "bc7", "-f", "ktx"), 36, (44, 48, 56)),
    "ktx2": (("-e", "bc7", "-f", "ktx2"), 20, (28, 32, 40)),
    "ktx2-zstd": (("-e", "bc7", "-f", "ktx2", "--zstd", 1), 20, (28, 32, 40)),
    "pvr2": (("-e", "rgba8", "-f", "pvr2"), 4, (12, 48)),
    "pvr3": (("-e", "bc7", "-f", "pvr3"), 24, (32, 36, 44)),
    "astc": (("-e", "astc-4x4", "-f", "astc"), 7, ()),
    "pkm": (("-e", "etc2-rgba", "-f", "pkm"), 8, ()),
}


def check_texture_refused(data, cause):
    check_refused(data, cause, "bad.texture", ("info", "bad.texture"), ("decode", "bad.texture", "-o", "out.png"))


def texture_file(options):
    run(save(noise(128, 128), "good.png"), *options, "-q", 1, "-o", "whole")
    return Path("whole").read_bytes()


@pytest.mark.parametrize("name", CONTAINERS)
def test_bad_textures(name):
    options, size_offset, count_offsets = CONTAINERS[name]
    data = texture_file(options)

    def claiming(side):
        if name == "astc":
            return patched(data, size_offset, "<HxH", side, side)
        return patched(data, size_offset, *((">4H", *[side] * 4) if name == "pkm" else ("<2I", side, side)))

    too_short = "not of the size" if name.startswith("ktx2") else "truncated"
    check_texture_refused(data[:-1], "truncated")
    check_texture_refused(claiming(HUGE), too_short)
    check_texture_refused(claiming(65000), "too large")
    for offset in count_offsets:
        check_texture_refused(patched(data, offset, "<I", 2**32 - 1), "(limits|cannot have)")


def test_ktx2_data_that_expands_past_its_size():
    check_texture_refused(patched(texture_file(CONTAINERS["ktx2-zstd"][0]), 20, "<2I", 4, 4), "not of the size")
    start = patched(texture_file(CONTAINERS["ktx2"][0]), 44, "<I", 3)
    stream = zlib.compress(bytes(1 << 20))
    check_texture_refused(patched(start, 80, "<2Q", len(start), len(stream)) + stream, "not of the size")
