import shutil
import subprocess
from pathlib import Path

import mesa
import numpy as np
import pytest
from image_files import exr, exr_file, exr_header, radiance
from pictures import noise, scene, solid
from program import SHARED, bake, decode, info, json_lines, needs_shared, run, save_exr, write


def floats(source, *options, level=0):
    run(source, "-e", "rgba32f", "-o", "out.ktx", *options)
    return mesa.texels("out.ktx", level)


def test_radiance_files_in_and_out():
    rgbe = np.dstack([noise(20, 9) | 128, noise(20, 9, 1) // 16 + 120])
    Path("in.hdr").write_bytes(radiance(rgbe))
    expected = np.ldexp(rgbe[..., :3].astype(float), rgbe[..., 3:].astype(int) - 136)
    assert np.array_equal(floats("in.hdr")[..., :3], expected)
    run("decode", "out.ktx", "-o", "runs.hdr")
    assert np.array_equal(floats("runs.hdr")[..., :3], expected)
    for name in ("in.hdr", "runs.hdr"):
        Path(name).write_bytes(Path(name).read_bytes()[:-9])
        assert "truncated" in run(name, "-o", "out.dds", status=1).stderr


def test_exr_files_in_and_out():
    pixels = np.random.default_rng(0).normal(0, 1e6, (40, 30, 3)).astype("f4")
    assert np.array_equal(floats(save_exr(pixels))[..., :3], pixels)
    run("decode", "out.ktx", "-o", "again.exr")
    assert np.array_equal(floats("again.exr")[..., :3], pixels)
    for name in ("in.exr", "again.exr"):
        Path(name).write_bytes(Path(name).read_bytes()[:-99])
        assert name in run(name, "-o", "out.dds", status=1).stderr


def test_exr_rows_in_either_order_and_at_any_origin():
    plane = np.arange(12.0).reshape(4, 3)
    for options in ({"bottom_up": True}, {"left": -7, "top": -2}):
        assert np.array_equal(floats(write(exr(Y=plane, **options)))[..., 0], plane)


def test_exr_channels_are_found_among_others():
    ones = np.ones((2, 2))
    source = write(exr(Depth=ones.astype("<u4"), G=2 * ones.astype("<f2"), R=3 * ones, Z=4 * ones))
    assert np.all(floats(source) == (3, 2, 0, 1))


needs_openexr = pytest.mark.skipif(not shutil.which("exrmaketiled"), reason="needs OpenEXR's own tools")


def with_openexr(source, compression, *options):
    subprocess.run(["exrmaketiled", "-z", compression, *map(str, options), source, "tiled.exr"], check=True)
    return "tiled.exr"


@needs_openexr
@pytest.mark.parametrize("compression", ["none", "rle", "zip", "piz"])
@pytest.mark.parametrize("tiles", [("-t", 45, 22, "-m"), ("-t", 512, 512)], ids=["small-tiles", "one-tile"])
def test_exr_as_openexr_compresses_it(compression, tiles):
    # In one tile, green has so many different words that PIZ needs its wider wavelet.
    picture = scene(301, 187).astype(float)
    green = picture[..., 1] + np.random.default_rng(0).uniform(0, 1, picture.shape[:2])
    planes = {"R": picture[..., 0].astype("<f2"), "G": green.astype("<f4"), "B": (picture[..., 2] // 64).astype("<f2")}
    source = with_openexr(write(exr(**planes)), compression, *tiles)
    assert np.array_equal(floats(source)[..., :3], np.dstack(list(planes.values())))
    assert "truncated" in run(write(Path(source).read_bytes()[:-1]), "-o", "out.dds", status=1).stderr


@needs_openexr
@pytest.mark.parametrize("compression", ["pxr24", "b44", "b44a", "dwaa"])
def test_lossy_exr_is_read_as_openexr_reads_it(compression):
    planes = dict(zip("RGB", np.moveaxis(scene(70, 50), -1, 0).astype("<f2"), strict=True))
    lossy = Path(with_openexr(write(exr(**planes)), compression)).rename("lossy.exr")
    assert np.array_equal(floats(lossy), floats(with_openexr(lossy, "none")))
    assert "truncated" in run(write(lossy.read_bytes()[:-1]), "-o", "out.dds", status=1).stderr


@needs_openexr
def test_openexr_reads_our_exr():
    pixels = scene(40, 37, alpha=True) / 256
    expected = floats(save_exr(pixels))
    run("decode", "out.ktx", "-o", "ours.exr")
    assert np.array_equal(floats(with_openexr("ours.exr", "none")), expected)


def test_corrupt_piz_data_is_refused():
    # PIZ has no checksum. This claims a table of values that is larger than any can be.
    chunk = b"\0\0\xff\xff" + bytes(50)
    source = write(exr_file(exr_header(16, 16, {"Y": "<f2"}, 4), {0: chunk}))
    assert "corrupt" in run(source, "-o", "out.dds", status=1).stderr


def test_exr_alpha_is_premultiplied():
    source = save_exr([[[4, 2, 0, 1], [0, 0, 0, 0]]])
    assert floats(source, "-m", level=1).tolist() == [[[2, 1, 0, 0.5]]]


def test_mipmaps_keep_the_energy_and_never_go_negative():
    pixels = np.zeros((16, 16, 3))
    pixels[8, 8] = 5120
    assert floats(save_exr(pixels), "-m", level=4)[0, 0, 0] == 20
    assert floats("in.exr", "-m", "--filter", "lanczos", level=1).min() == 0


@pytest.mark.parametrize("size", ["11x11", "40x40"])
def test_resizing_draws_no_dark_rim_around_a_light(size):
    pixels = np.ones((24, 24, 3))
    pixels[10:13, 10:13] = 5000
    assert floats(save_exr(pixels), "--resize", size)[..., :3].min() == pytest.approx(1)


def test_unusual_values_are_defined_and_reported():
    source = save_exr([[[np.nan, np.inf, -np.inf], [-2, 1e9, 0.5]]])
    assert "NaN" in run(source, "-e", "rgba16f", "-o", "half.ktx").stderr
    assert mesa.texels("half.ktx")[0, :, :3].tolist() == [[0, 65504, -65504], [-2, 65504, 0.5]]
    assert np.isfinite(floats(source, "-m", level=1)).all()
    assert "negative values become 0" in run(source, "-e", "bc6h", "-o", "out.dds").stderr


def test_a_codec_without_hdr_needs_an_exposure():
    source = save_exr(np.full((4, 4, 3), (2, 0.8634, 9)))
    assert "--exposure" in run(source, "-e", "rgba8", "-o", "out.ktx", status=1).stderr
    run(source, "-e", "rgba8", "--exposure", -2, "-o", "out.ktx")
    assert np.all(decode("out.ktx") == (188, 128, 255, 255))


def test_decoding_float_data_heeds_the_exposure():
    run(write(exr(Y=np.full((4, 4), 1.6))), "-e", "r32f", "-o", "out.ktx")
    assert np.all(decode("out.ktx", "--exposure", -2)[..., 0] == 102)


def test_colour_is_linearised_for_float_codecs_and_data_is_not():
    for role, expected in (("color", 0.21586), ("data", 128 / 255)):
        texture = bake(solid(2, 2, (128, 255, 0)), "out.ktx", "-e", "rgba32f", "--role", role)
        assert mesa.texels(texture)[0, 0] == pytest.approx((expected, 1, 0, 1), abs=1e-5)


def test_compare_uses_multi_exposure_psnr():
    a = 2 ** np.random.default_rng(0).uniform(-9, 9, (16, 16, 3))
    shown = [[np.minimum((image * 2.0**stop) ** (1 / 2.2), 1) for stop in range(-10, 11)] for image in (a, 1.1 * a)]
    expected = -10 * np.log10(np.mean(np.subtract(*shown) ** 2))
    assert json_lines("compare", save_exr(a), save_exr(1.1 * a, "other.exr"))[0]["psnr"] == pytest.approx(
        expected, abs=0.01
    )


@pytest.mark.parametrize("container", ["astc", "ktx", "ktx2", "pvr"])
def test_astc_keeps_hdr_in_every_container(container):
    run(
        save_exr(np.linspace(10, 20, 12)[:, None, None] * np.ones((12, 12, 3))),
        "-e",
        "astc-4x4",
        "-q",
        1,
        "-o",
        f"out.{container}",
    )
    assert info(f"out.{container}")["hdr"]
    assert json_lines("compare", "in.exr", f"out.{container}")[0]["psnr"] > 50


@needs_shared
@pytest.mark.parametrize("name", ["arboretum.exr", "memorial.exr", "riverwalk.hdr"])
def test_public_files(name):
    pixels = floats(SHARED / "corpus/hdr" / name)[..., :3]
    assert pixels.max() > 1 and 0.001 < np.median(pixels) < 10
