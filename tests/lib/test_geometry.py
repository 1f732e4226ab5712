"""Sizes, orientation, bleeding and split alpha."""

from pathlib import Path

import mesa
import numpy as np
import pytest
from pictures import largest_difference, noise, scene, solid
from PIL import Image
from program import bake, decode, info, json_lines, run, save


@pytest.mark.parametrize(
    ("size", "options", "expected"),
    [
        ((100, 40), "--resize pot", (128, 32)),
        ((100, 40), "--resize square-pot", (128, 128)),
        ((101, 43), "--resize block", (100, 44)),
        ((100, 40), "--pad pot", (128, 64)),
        ((101, 43), "--pad block", (104, 44)),
        ((100, 40), "--resize 10x10 --pad 16x12", (16, 12)),
        ((200, 50), "--max-size 64", (64, 16)),
        ((200, 50), "--max-size 300", (200, 50)),
        ((200, 50), "--max-size 100 --resize pot", (64, 16)),
        ((200, 70), "--max-size 100 --pad square-pot", (64, 64)),
        ((500, 1), "--max-size 10", (10, 1)),
    ],
)
def test_size_rules(size, options, expected):
    described = info(bake(scene(*size), "out.dds", *options.split()))
    assert (described["width"], described["height"]) == expected


@pytest.mark.parametrize("size", [(37, 21), (150, 131), (96, 5)])
@pytest.mark.parametrize(("name", "theirs"), [("triangle", Image.BILINEAR), ("lanczos", Image.LANCZOS)])
def test_resizing_agrees_with_pillow_away_from_the_edges(name, theirs, size):
    picture = scene(96, 80) // 2 + 64
    options = ["-e", "rgba8", "--role", "data", "--filter", name, "--resize", "{}x{}".format(*size)]
    inner = np.s_[6:-6, 6:-6, :3] if size[1] > 12 else np.s_[2:3, :, :3]
    expected = np.asarray(Image.fromarray(picture).resize(size, theirs))
    assert largest_difference(decode(bake(picture, "out.ktx", *options))[inner], expected[inner]) <= 1


@pytest.mark.parametrize(("wrap", "mode"), [("clamp", "edge"), ("repeat", "wrap"), ("mirror", "symmetric")])
def test_padding_follows_the_wrap_mode(wrap, mode):
    picture = noise(5, 6, 4)
    decoded = decode(bake(picture, "out.ktx", "-e", "rgba8", "--pad", "pot", "--wrap", wrap))
    assert np.array_equal(decoded, np.pad(picture, ((0, 2), (0, 3), (0, 0)), mode))


@pytest.mark.parametrize(
    ("container", "mark"), [("ktx", b"S=r,T=u"), ("ktx2", b"\0ru\0"), ("pvr", b"\x03\0\0\0\0\x01\0")]
)
def test_flipping_is_recorded(container, mark):
    picture = noise(5, 6, 4)
    texture = bake(picture, f"out.{container}", "-e", "rgba8", "--flip-y")
    assert np.array_equal(decode(texture), picture[::-1])
    assert mark in texture.read_bytes() and info(texture)["bottom_up"]
    assert json_lines("compare", "in.png", texture)[0]["psnr"] == 100


def test_levels_supplied_by_the_artist():
    colors = [(255, 0, 0, 255), (0, 255, 0, 255)]
    inputs = [save(solid(16 >> i, 8 >> i, color), f"{i}.png") for i, color in enumerate(colors)]
    run(*inputs, "--mip-chain", "-e", "rgba8", "-o", "two.ktx")
    assert info("two.ktx")["levels"] == 2
    run(*inputs, "--mip-chain", "-m", "-e", "rgba8", "-o", "all.ktx")
    assert [tuple(decode("all.ktx", "--level", level)[0, 0]) for level in range(5)] == colors + colors[1:] * 3
    assert (
        "must be 8x4" in run(inputs[0], save(solid(7, 4, colors[0])), "--mip-chain", "-o", "out.dds", status=1).stderr
    )


def test_bleeding_gives_hidden_pixels_their_nearest_visible_colour():
    picture = np.zeros((61, 97, 4), np.uint8)
    picture[20:31, 5:16], picture[20:31, 19:30] = (255, 0, 0, 255), (0, 0, 255, 9)
    decoded = decode(bake(picture, "out.ktx", "-e", "rgba8", "--alpha", "opacity"))
    visible = picture[..., 3] > 0
    assert np.array_equal(decoded[visible], picture[visible]) and np.all(decoded[~visible, 3] == 0)
    assert np.all(decoded[19:32, 16, :3] == (255, 0, 0)) and np.all(decoded[19:32, 18, :3] == (0, 0, 255))
    assert decoded[..., :3].sum(axis=-1).min() > 245


def test_alpha_in_a_second_file():
    picture = scene(32, 32, alpha=True)
    bake(picture, "out.ktx", "-e", "rgb8", "--split-alpha", "file", "-m")
    assert np.array_equal(decode("out.ktx")[..., :3], picture[..., :3])
    assert np.array_equal(decode("out_alpha.ktx")[..., 1], picture[..., 3])
    assert (info("out.ktx")["srgb"], info("out_alpha.ktx")["srgb"], info("out_alpha.ktx")["levels"]) == (True, False, 6)


@pytest.mark.parametrize("height", [16, 21])
def test_alpha_below_never_bleeds_into_the_colour(height):
    texture = bake(
        solid(32, height, (255, 0, 0, 40)),
        "out.ktx",
        "-e",
        "rgb8",
        "--split-alpha",
        "below",
        "-m",
        "--filter",
        "lanczos",
    )
    for level in range(5):
        pixels = np.rint(mesa.pixels(texture, level)[..., :3])
        middle = (len(pixels) + 1) // 2
        assert len(pixels) == 2 * height >> level
        assert np.all(pixels[:middle] == (255, 0, 0)) and np.all(pixels[middle:] == 40)


def test_etc1_names_split_alpha_as_a_remedy():
    assert "--split-alpha" in run(save(scene(8, 8, alpha=True)), "-e", "etc1", "-o", "out.pkm", status=1).stderr
    run("in.png", "-e", "etc1", "--split-alpha", "file", "-o", "out.pkm")
    assert Path("out_alpha.pkm").exists()
