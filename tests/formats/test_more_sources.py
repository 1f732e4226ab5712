"""TIFF, WebP, GIF and PSD, and what EXR, TGA and Radiance files can declare."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from image_files import encoded, exr, psd, radiance
from pictures import largest_difference, noise, scene
from PIL import Image
from program import info, json_lines, load, needs_shared, run, save_16_bit, shared_files, write

RGBA = scene(37, 21, alpha=True)


def samples(source, *options, codec="rgba8"):
    """As the reader gave them."""
    (line,) = json_lines(source, "-e", codec, "--role", "data", "-o", "out.raw", *options)
    kind = {"rgba8": "u1", "rgba16": "<u2", "rgba32f": "<f4"}[codec]
    return np.fromfile("out.raw", kind).reshape(line["height"], line["width"], 4).astype(float)


def warnings_of(source, *options):
    return " ".join(json_lines(source, "-o", "out.ktx2", *options)[0].get("warnings", []))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"])
def test_tiff_modes(mode):
    Image.fromarray(RGBA[..., :3] if mode == "P" else RGBA).convert(mode).save("in.tif", compression="tiff_lzw")
    assert largest_difference(samples("in.tif"), load("in.tif")) <= (mode == "CMYK")


@pytest.mark.parametrize("layout", ["-t -w 16 -l 16", "-p separate -r 5", "-p separate -t -w 32 -l 16 -c zip", "-B -8"])
def test_tiff_layouts(layout):
    run(*layout.split(), write(encoded(RGBA, "TIFF")), "in.tif", program="tiffcp")
    assert np.array_equal(samples("in.tif"), RGBA)


def test_deep_tiff():
    deep = np.arange(60, dtype=np.uint16).reshape(6, 10) * 1001
    assert np.array_equal(samples(write(encoded(deep, "TIFF")), codec="rgba16")[..., 0], deep)
    floats = deep.astype(np.float32) / 7
    assert np.array_equal(samples(write(encoded(floats, "TIFF")), codec="rgba32f")[..., 0], floats)


@pytest.mark.parametrize(("kind", "premultiplied"), [(1, True), (2, False)])
def test_tiff_says_what_alpha_means(kind, premultiplied):
    tag = struct.pack("<HHI", 338, 3, 1)
    data = encoded(RGBA, "TIFF").replace(tag + b"\2", tag + bytes([kind]))
    run(write(data), "-e", "rgba8", "-o", "out.ktx2")
    assert info("out.ktx2")["premultiplied"] == premultiplied


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize("channels", [3, 4])
def test_webp(lossless, channels):
    source = write(encoded(RGBA[..., :channels], "WEBP", lossless=lossless))
    assert np.array_equal(samples(source), load(source))


@pytest.mark.parametrize("options", [{"interlace": False}, {"interlace": True}, {"transparency": 3}])
def test_gif(options):
    source = write(encoded(noise(150, 99)[..., :3], "GIF", **options))
    assert np.array_equal(samples(source), load(source))


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "TIFF"])
def test_only_the_first_frame_is_read(kind):
    file, frames = io.BytesIO(), [Image.fromarray(scene(32, 16)), Image.fromarray(noise(32, 16)[..., :3])]
    frames[0].save(file, kind, save_all=True, append_images=frames[1:], lossless=True)
    assert np.array_equal(samples(write(file.getvalue())), load("source"))
    assert "only the first" in warnings_of("source")


@pytest.mark.parametrize("runs", [False, True])
def test_psd_keeps_its_depth(runs):
    deep = np.arange(90).reshape(5, 6, 3) * 701
    expected = samples(save_16_bit(deep), codec="rgba16")
    assert np.array_equal(samples(write(psd(deep.astype(">u2"), runs)), codec="rgba16"), expected)


def test_psd_transparency_is_free_of_the_white_matte():
    matted = np.array([[[244, 224, 214, 51]]], np.uint8)
    assert samples(write(psd(matted, layer_count=-1))).tolist() == [[[200, 100, 50, 51]]]
    assert samples(write(psd(matted, layer_count=1))).tolist() == [[[244, 224, 214, 255]]]
    assert "saved channels" in warnings_of("source")


def plane(value):
    return np.full((8, 8), float(value))


def layer(name, *values):
    return {f"{name}.{channel}": plane(value) for channel, value in zip("RGB", values, strict=True)}


def test_exr_layers():
    def first_pixel(*options):
        return samples("source", *options, codec="rgba32f")[0, 0].tolist()

    write(exr(**layer("View.Combined", 1, 2, 3), **layer("View.Albedo", 4, 5, 6)))
    assert first_pixel() == [1, 2, 3, 1]
    assert "View.Albedo" in warnings_of("source")
    for name, expected in (("View.Albedo", [4, 5, 6, 1]), ("View.Combined", [1, 2, 3, 1])):
        run("source", "--layer", name, "-e", "rgba32f", "--cache", "cache", "-o", "cached.raw")
        assert np.fromfile("cached.raw", "<f4")[:4].tolist() == expected
    write(exr(**layer("only", 1, 2, 3)))
    assert first_pixel() == [1, 2, 3, 1]
    write(exr(**layer("a", 1, 2, 3), **layer("b", 4, 5, 6)))
    assert "--layer NAME with one of these: a, b" in run("source", "-o", "out.dds", status=1).stderr
    assert "no layer 'c'" in run("source", "--layer", "c", "-o", "out.dds", status=1).stderr
    assert "--layer has no effect" in warnings_of(write(encoded(RGBA, "PNG")), "--layer", "a")


@pytest.mark.parametrize("window", [(-4, -2, 11, 13), (2, 3, 5, 4), (6, -1, 9, 2)])
def test_exr_is_its_display_window(window):
    values = np.arange(1.0, 65).reshape(8, 8)
    field = b"displayWindow\0box2i\0\x10\0\0\0"
    data = exr(Y=values).replace(field + struct.pack("<4i", 0, 0, 7, 7), field + struct.pack("<4i", *window))
    left, top, right, bottom = (edge + 8 for edge in window)
    expected = np.pad(values, 8)[top : bottom + 1, left : right + 1]
    assert np.array_equal(samples(write(data), codec="rgba32f")[..., 0], expected)


@pytest.mark.parametrize("compression", ["b44", "b44a", "dwaa", "dwab", "piz", "pxr24", "rle"])
def test_exr_chunks_that_did_not_shrink(compression):
    write(exr(R=plane(1), G=plane(0.5), B=plane(0.25)))
    run("-z", compression, "-t", 2, 2, "source", "in.exr", program="exrmaketiled")
    assert np.allclose(samples("in.exr", codec="rgba32f"), [1, 0.5, 0.25, 1], atol=0.01)


def tga_2(pixel, attributes):
    start = struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, 1, 1, 32, 8) + bytes(pixel)
    return start + struct.pack("<H492xB2I", 495, attributes, len(start), 0) + b"TRUEVISION-XFILE.\0"


def test_tga_says_what_alpha_means():
    assert samples(write(tga_2([50, 100, 200, 0], 0))).tolist() == [[[200, 100, 50, 255]]]
    assert samples(write(tga_2([50, 100, 200, 0], 3))).tolist() == [[[200, 100, 50, 0]]]
    run(write(tga_2([5, 10, 20, 99], 4)), "-e", "rgba8", "-o", "out.ktx2")
    assert info("out.ktx2")["premultiplied"]


def test_true_colour_tga_with_a_palette():
    header = struct.pack("<3B2HB4H2B", 0, 1, 2, 0, 2, 24, 0, 0, 1, 1, 24, 0)
    assert samples(write(header + bytes(6) + bytes([1, 2, 3]))).tolist() == [[[3, 2, 1, 255]]]


def test_radiance_orders_and_exposure():
    data = radiance(noise(5, 3, 4) | 64)
    upright = samples(write(data), codec="rgba32f")
    assert np.array_equal(samples(write(data.replace(b"-Y 3 +X", b"+Y 3 -X")), codec="rgba32f"), upright[::-1, ::-1])
    assert np.array_equal(samples(write(data.replace(b"FORMAT", b"EXPOSURE=4\nFORMAT")), codec="rgba32f"), upright)


@needs_shared
@pytest.mark.parametrize(("kind", "count"), [("tiff", 12), ("webp", 4), ("gif", 2), ("psd", 7), ("exr", 9)])
def test_public_files(kind, count):
    for path in shared_files(f"images/{kind}/*", count):
        run(path, "-q", 1, "-o", "out.dds")
        if kind in ("webp", "gif") or path.name.startswith(("rgb8_lzw", "rgb8_tiled", "rgb8_layers", "rgba8_unass")):
            assert np.array_equal(samples(Path(path)), load(path)), path.name
