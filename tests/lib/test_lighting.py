"""Prefiltered skies, harmonics and the split-sum table, read by Mesa and held against sums over every pixel."""

import json
from pathlib import Path

import mesa
import numpy as np
import pytest
from machines import limited_to
from program import info, json_lines, load, run, save, save_exr
from skies import Sky, cube_points, daylight, panorama_directions, rms_relative_error, split_sum_terms, unit


def save_strip(faces, name="in.exr"):
    return save_exr(np.concatenate(faces), name)


def levels_of(source, *options, codec="rgba32f"):
    run(source, "--cube", "-e", codec, *options, "-o", "cube.ktx")
    return [mesa.texels("cube.ktx", level)[..., :3] for level in range(mesa.read_ktx("cube.ktx")[0].levels)]


def check_level(faces, sky, roughness, rms=0.01, worst=0.04):
    """At texels drawn at random, the corners of each face, and the brightest."""
    size = faces.shape[1]
    corners = np.arange(6 * size * size).reshape(6, size, size)[:, [0, -1]][:, :, [0, -1]].ravel()
    drawn = np.random.default_rng(size).integers(6 * size * size, size=100)
    chosen = np.unique([*corners, *drawn, faces.sum(axis=-1).argmax()])
    exact = sky.prefiltered(unit(cube_points(size)).reshape(-1, 3)[chosen], roughness)
    values = faces.reshape(-1, 3)[chosen]
    assert rms_relative_error(values, exact) < rms
    assert np.abs(values / exact - 1).max() < worst


def check_ggx(levels, sky, **limits):
    assert len(levels) > 1
    for level in range(1, len(levels)):
        check_level(levels[level], sky, level / (len(levels) - 1), **limits)


@pytest.mark.parametrize("size, options, count", [(64, "", 3), (64, "--levels 7", 7), (50, "--levels 4", 4)])
def test_ggx_levels_are_the_exact_sums_around_a_sun(size, options, count):
    faces = daylight(unit(cube_points(size)))
    levels = levels_of(save_strip(faces), "--prefilter", "ggx", *options.split())
    assert len(levels) == count
    assert np.array_equal(levels[0], faces.astype(np.float32))
    check_ggx(levels, Sky(faces))


@pytest.mark.parametrize("options", ["ggx --levels 2 --resize 384x384", "lambert --max-size 192"])
def test_levels_much_finer_than_their_lobes_are_as_exact(options):
    faces = daylight(unit(cube_points(192)))
    check_level(levels_of(save_strip(faces), "--prefilter", *options.split())[-1], Sky(faces), 1)


def test_a_smaller_cube_gathers_from_the_whole_source():
    faces = daylight(unit(cube_points(96)))
    levels = levels_of(save_strip(faces), "--prefilter", "ggx", "--max-size", 16)
    assert [level.shape[1] for level in levels] == [16, 8, 4]
    check_ggx(levels, Sky(faces))


def test_lambert_is_irradiance_over_pi():
    faces = daylight(unit(cube_points(64)))
    (level,) = levels_of(save_strip(faces), "--prefilter", "lambert")
    assert level.shape[1] == 32
    check_level(level, Sky(faces), 1)


@pytest.mark.parametrize("row, column", [(40, 77), (39, 160), (64, 0), (9, 31), (100, 255)])
def test_a_sun_of_one_pixel_keeps_its_energy_in_a_panorama(row, column):
    panorama = np.ones((128, 256, 3))
    panorama[row, column] = 50000
    (faces,) = levels_of(save_exr(panorama))
    assert Sky(faces).power.sum() == pytest.approx(Sky(panorama).power.sum(), rel=0.01)


def test_a_panorama_gives_the_sums_over_its_own_pixels():
    panorama = daylight(panorama_directions(192))
    check_ggx(levels_of(save_exr(panorama), "--prefilter", "ggx", "--levels", 4), Sky(panorama), rms=0.02, worst=0.08)


@pytest.mark.parametrize("size", [1, 2, 7, 200])
@pytest.mark.parametrize("options", ["ggx", "ggx --levels 9", "lambert"])
def test_a_white_sky_stays_1(size, options):
    for level in levels_of(save_strip(np.ones((6, size, size, 3))), "--prefilter", *options.split()):
        assert np.abs(level - 1).max() < 1e-6


def test_a_sun_in_a_black_sky_gives_nothing_negative_and_loses_nothing():
    faces = np.zeros((6, 256, 256, 3))
    faces[4, 3, 250] = 60000
    top, *others = levels_of(save_strip(faces), "--prefilter", "ggx", "--levels", 4)
    for level in others:
        assert level.min() >= 0
        assert Sky(level).power.sum() == pytest.approx(Sky(top).power.sum(), rel=0.01)


def test_a_sun_too_bright_for_the_codec_still_lights_the_rough_levels():
    faces = daylight(unit(cube_points(64)), sun=500000)
    check_level(levels_of(save_strip(faces), "--prefilter", "ggx", codec="rgba16f")[-1], Sky(faces), 1, 0.02, 0.1)


def test_values_that_are_no_numbers_do_not_spread():
    faces = np.ones((6, 16, 16, 3))
    faces[0, 3, 3], faces[1, 5, 5], faces[2, 7, 7] = np.nan, np.inf, 3e38
    levels = levels_of(save_strip(faces), "--prefilter", "ggx", "--sh", "sh.json")
    assert all(np.isfinite(level).all() for level in levels)
    assert np.isfinite(harmonics()["coefficients"]).all()


def test_an_8_bit_sky_is_filtered_in_linear_light():
    codes = np.rint(150 * daylight(unit(cube_points(16)), sun=0) + 15).clip(0, 255)
    levels = levels_of(save(np.concatenate(codes)), "--prefilter", "ggx")
    check_ggx(levels, Sky(((codes / 255 + 0.055) / 1.055) ** 2.4))


@pytest.mark.parametrize("codec, error", [("rgba16f", 0.001), ("rgb9e5", 0.005), ("r11g11b10f", 0.01), ("bc6h", 0.05)])
def test_hdr_codecs_take_the_levels(codec, error):
    source = save_strip(daylight(unit(cube_points(64)), sun=0))
    exact, stored = (levels_of(source, "--prefilter", "ggx", codec=name) for name in ("rgba32f", codec))
    assert max(map(rms_relative_error, stored[1:], exact[1:])) < error


@pytest.mark.parametrize("options", ["--prefilter ggx", "--prefilter lambert", "-m --filter kaiser"])
def test_faces_meet_rightly_when_stored_bottom_up(options):
    faces = daylight(unit(cube_points(16)))
    names = [f"{i}.ktx" for i in range(6)]
    for name, face in zip(names, faces, strict=True):
        run(save_exr(face), "-e", "rgba32f", "--flip-y", "-o", name)
    upright = levels_of(save_strip(faces), *options.split(), "--sh", "upright.json")
    for one, other in zip(upright, levels_of(*names, *options.split(), "--sh", "sh.json"), strict=True):
        assert np.array_equal(one, other[:, ::-1])
    assert harmonics() == harmonics("upright.json")


def test_a_texture_gives_the_light_of_its_top_level():
    source = save_strip(daylight(unit(cube_points(16))))
    expected = levels_of(source, "--prefilter", "ggx", "--sh", "expected.json")
    run(source, "--cube", "-m", "-e", "rgba32f", "-o", "boxed.ktx")
    for one, other in zip(expected, levels_of("boxed.ktx", "--prefilter", "ggx"), strict=True):
        assert np.array_equal(one, other)
    run("boxed.ktx", "-o", "copy.ktx", "--sh", "sh.json")
    assert harmonics() == harmonics("expected.json")
    assert Path("copy.ktx").read_bytes() == Path("boxed.ktx").read_bytes()


def test_each_layer_of_an_array_is_a_sky_of_its_own():
    sources = [save_strip(daylight(unit(cube_points(8)), sun=sun, sun_radius=0.3), f"{sun}.exr") for sun in (0, 9)]
    run(*sources, "--cube", "--array", "--prefilter", "ggx", "-e", "rgba32f", "-o", "array.ktx")
    apart = np.concatenate([levels_of(source, "--prefilter", "ggx")[1] for source in sources])
    assert np.array_equal(mesa.texels("array.ktx", 1)[..., :3], apart)


def test_the_bytes_depend_on_neither_threads_nor_vectors():
    source = save_exr(daylight(panorama_directions(96)))
    results = set()
    for threads, simd in ((1, {}), (3, {}), (2, limited_to("portable"))):
        run(
            source, "--cube", "--prefilter", "ggx", "-e", "rgba32f", "-j", threads, "-o", "a.dds", "--sh", "a", env=simd
        )
        run("brdf", "--size", 19, "-e", "rg32f", "-j", threads, "-o", "b.dds", env=simd)
        results.add(tuple(Path(name).read_bytes() for name in ("a.dds", "a", "b.dds")))
    assert len(results) == 1


@pytest.mark.parametrize(
    "options, remedy",
    [
        ("--prefilter ggx", "--cube"),
        ("--sh sh.json", "--cube"),
        ("--cube --prefilter ggx --mip-chain", "leave out --mip-chain"),
        ("--cube --prefilter phong", "lambert"),
        ("--cube --sh sh.json --dry-run", "a command of its own"),
        ("in.exr --cube --array --sh sh.json", "each sky by itself"),
    ],
)
def test_refusals_name_the_remedy(options, remedy):
    assert remedy in run(save_exr(np.ones((8, 16, 3))), *options.split(), "-o", "a.ktx2", status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["in.exr"]


def test_a_sky_with_alpha_is_refused_until_that_is_dropped():
    command = [save_exr(np.full((8, 16, 4), 0.5)), "--cube", "--prefilter", "ggx", "-e", "rgba16f", "-o", "a.ktx2"]
    assert json_lines(*command, status=1)[0]["remedies"] == ["alpha=ignore"]
    run(*command, "--alpha", "ignore")


def harmonics(name="sh.json"):
    return json.loads(Path(name).read_text())


def test_harmonics_give_the_irradiance_by_the_formulas_in_their_file():
    directions = unit(cube_points(24))
    # Nine harmonics hold a quadratic sky exactly.
    faces = 4 + np.stack([(directions @ axis + 0.5) ** 2 for axis in ([1, 2, -1], [0.3, -1, 2], [-2, 0.5, 1])], axis=-1)
    run(save_strip(faces), "--cube", "--exposure", 1, "--sh", "sh.json")
    normals = unit(np.random.default_rng(0).standard_normal((50, 3)))
    axes, file = dict(zip("xyz", normals.T, strict=True)), harmonics()
    irradiance = sum(np.outer(eval(b, axes), c) for b, c in zip(file["basis"], file["coefficients"], strict=True))
    assert np.allclose(irradiance, 2 * np.pi * Sky(faces).prefiltered(normals, 1), rtol=0.002)


def test_harmonics_never_replace_their_source():
    source = save_exr(np.ones((8, 16, 3)))
    before = Path(source).read_bytes()
    for output in ([], ["-o", "a.ktx2"]):
        run(source, "--cube", "--sh", source, *output, status=2)
    assert Path(source).read_bytes() == before


def test_the_table_holds_the_split_sum_integrals():
    run("brdf", "-o", "brdf.ktx")
    assert [info("brdf.ktx")[key] for key in ("codec", "width", "levels", "srgb")] == ["rg16f", 128, 1, False]
    table = mesa.texels("brdf.ktx")[..., :2]
    for row in (12, 30, 64, 127):
        for column in (3, 20, 64, 127):
            exact = split_sum_terms((column + 0.5) / 128, (row + 0.5) / 128)
            assert np.abs(table[row, column] - exact).max() < 0.003
    # A mirror reflects by Schlick's formula alone.
    schlick = (1 - (np.arange(128) + 0.5) / 128) ** 5
    assert np.abs(table[0] - np.stack([1 - schlick, schlick], axis=-1)).max() < 0.003


def test_the_table_is_the_same_as_an_image_and_in_integers():
    for options in ("-e rg32f -o exact.ktx", "-e rg16 -o integers.ktx", "-o image.png"):
        run("brdf", "--size", 20, *options.split())
    exact = mesa.texels("exact.ktx")[..., :2]
    assert np.abs(mesa.texels("integers.ktx")[..., :2] - exact).max() < 1e-4
    assert np.abs(load("image.png")[..., :2] / 255 - exact).max() < 0.0021
