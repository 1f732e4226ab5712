"""The spheres that the sample draws from baked files show the light that brute force finds."""

import re
from pathlib import Path

import numpy as np
from program import ROOT, TEXBAKE, load, run, save_exr
from skies import Sky, cube_points, daylight, rms_relative_error, split_sum_terms, unit

SAMPLE = TEXBAKE.with_name("light_spheres")
SHADER = ROOT / "samples/lighting/spheres.frag"
CELL, RADIUS = 180, 0.45
VIEW = np.array([0, 0, -1])
# Albedo and F0, from the bottom row up.
MATERIALS = [(np.array([0.6, 0.05, 0.04]), np.full(3, 0.04)), (np.zeros(3), np.array([1, 0.77, 0.34]))]


def draw(source, output, *options):
    run(source, "--cube", "--prefilter", "ggx", "--resize", "256x256", *options, "-o", "specular.ktx")
    run(source, "--cube", "--prefilter", "lambert", *options, "-o", "diffuse.ktx")
    run("brdf", "-o", "brdf.ktx")
    run(SHADER, "specular.ktx", "diffuse.ktx", "brdf.ktx", output, program=SAMPLE)


def frame_under(faces):
    draw(save_exr(np.concatenate(faces)), "frame.pfm", "-e", "rgba16f")
    return np.frombuffer(Path("frame.pfm").read_bytes().split(b"\n", 3)[3], "<f4").reshape(2 * CELL, 5 * CELL, 3)


def rough_points(frame, offsets):
    """What is seen so many pixels from the middle of each sphere but the mirrors, with its normal and material."""
    for row, (albedo, f0) in enumerate(MATERIALS):
        for column in range(1, 5):
            for across, up in offsets:
                x, y = (np.array([across, up]) + 0.5) / (CELL * RADIUS)
                seen = frame[row * CELL + CELL // 2 + up, column * CELL + CELL // 2 + across]
                yield seen, np.array([x, y, -np.sqrt(1 - x * x - y * y)]), albedo, f0, column / 4


def test_the_spheres_show_the_split_sum_of_a_sky_with_a_sun():
    faces = daylight(unit(cube_points(64)))[[0, 1, 2, 3, 5, 4]]
    sky, offsets = Sky(faces), [(x, y) for x in (-55, -25, 0, 50) for y in (-50, 0, 25, 55)]
    pairs = []
    for seen, normal, albedo, f0, roughness in rough_points(frame_under(faces), offsets):
        scale, bias = split_sum_terms(normal @ VIEW, roughness, steps=100)
        specular = sky.prefiltered([2 * (normal @ VIEW) * normal - VIEW], roughness)[0]
        reflectance = f0 * scale + bias
        pairs.append((seen, reflectance * specular + (1 - reflectance) * albedo * sky.prefiltered([normal], 1)[0]))
    assert rms_relative_error(*np.swapaxes(pairs, 0, 1)) < 0.02


def test_head_on_the_spheres_show_the_whole_integral():
    """Elsewhere the split sum is itself inexact, since it takes every lobe to be round."""
    faces = daylight(unit(cube_points(64)), sun=0)
    sky = Sky(faces)
    for seen, normal, albedo, f0, roughness in rough_points(frame_under(faces), [(0, 0)]):
        reflectance = Sky(np.ones_like(faces)).reflected(normal, VIEW, roughness, f0[:, None]).diagonal()
        specular = sky.reflected(normal, VIEW, roughness, f0[:, None]).diagonal()
        assert np.allclose(seen, specular + (1 - reflectance) * albedo * sky.prefiltered([normal], 1)[0], rtol=0.04)


def test_the_manual_shows_the_samples_shader_and_picture():
    (lines,) = re.findall(r"```glsl\n(.*?)```", (ROOT / "docs/recipes/lighting.md").read_text(), re.S)
    assert lines in SHADER.read_text()
    run("sky.hdr", program=ROOT / "samples/lighting/make_sky.py")
    draw("sky.hdr", "frame.ppm", "-e", "rgb9e5")
    assert np.abs(load("frame.ppm") - load(ROOT / "docs/recipes/lighting.png")).mean() < 1
