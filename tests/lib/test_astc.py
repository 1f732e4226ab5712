"""Our LDR ASTC encoder, judged by Mesa, our decoder and Arm's astcenc program."""

import subprocess

import mesa
import numpy as np
import pytest
from pictures import as_normal_map, bumps, noise, psnr, scene, solid
from PIL import Image, ImageDraw
from program import bake, decode, load, run, save

FOOTPRINTS = ["4x4", "5x4", "5x5", "6x5", "6x6", "8x5", "8x6", "8x8", "10x5", "10x6", "10x8", "10x10", "12x10", "12x12"]
LEVELS = range(1, 10)
GL_LINEAR, GL_SRGB = 0x93B0, 0x93D0
MAGENTA = (255, 0, 255, 255)


def as_rgba(picture):
    return load(save(picture, "rgba.png"))


def through_mesa(picture, footprint, *options):
    texture = bake(picture, "out.ktx", "-e", f"astc-{footprint}", *options)
    return np.rint(mesa.pixels(texture))


def through_astcenc(picture, footprint, *options):
    subprocess.run(["astcenc", "-tl", save(picture), "peer.png", footprint, *options, "-silent"], check=True)
    return load("peer.png")


def error_blocks(decoded, footprint):
    width, height = map(int, footprint.split("x"))
    rows = np.logical_and.reduceat(np.all(decoded == MAGENTA, axis=-1), range(0, len(decoded), height), axis=0)
    return np.logical_and.reduceat(rows, range(0, decoded.shape[1], width), axis=1)


def medley():
    """Calls for every layout and endpoint mode, and has an awkward size."""
    tinted = scene(61, 36, seed=1)[..., 1:2] * np.array([0.9, 0.6, 0.3])
    soft = scene(61, 36, alpha=True, seed=2)
    patches = noise(16, 9, 4).repeat(4, axis=0).repeat(4, axis=1)[:, 1:62]
    parts = [scene(61, 36), soft, soft[..., [0, 0, 0, 3]], soft[..., [1, 1, 1]], tinted, patches, patches[..., :3]]
    parts += [np.dstack([tinted, soft[..., 3]]), soft // 8 + 100, noise(61, 13, 4)]
    return np.vstack([as_rgba(part) for part in parts])


@pytest.mark.parametrize("footprint", FOOTPRINTS)
def test_mesa_and_our_decoder_agree_on_our_blocks(footprint):
    picture, scores = medley(), []
    for quality, label in ((1, "--linear"), (3, "--srgb"), (6, "--linear")):
        decoded = through_mesa(picture, footprint, "-q", quality, label, "--role", "data")
        assert np.array_equal(decoded, decode("out.ktx"))
        assert not error_blocks(decoded, footprint).any()
        scores.append(psnr(decoded, picture))
    assert scores == sorted(scores)


@pytest.mark.parametrize("footprint", ["4x4", "6x5", "8x8", "12x12"])
@pytest.mark.parametrize("channels", [[0, 1, 2], [0, 1, 2, 3], [1, 1, 1], [1, 1, 1, 3]], ids=str)
def test_the_default_level_keeps_up_with_astcenc_medium(footprint, channels):
    picture = scene(120, 120, alpha=True)[..., channels]
    ours = through_mesa(picture, footprint, "--role", "data")
    assert psnr(ours, as_rgba(picture)) > psnr(through_astcenc(picture, footprint, "-medium"), as_rgba(picture)) - 0.5


@pytest.mark.parametrize("footprint", ["4x4", "8x6"])
def test_each_level_is_no_worse_than_the_one_before(footprint):
    picture = scene(96, 72, alpha=True)
    scores = [psnr(through_mesa(picture, footprint, "-q", level, "--role", "data"), picture) for level in LEVELS]
    assert scores == sorted(scores)


@pytest.mark.parametrize("label", ["--linear", "--srgb"])
@pytest.mark.parametrize("quality", [1, 5])
def test_solid_blocks_are_exact(quality, label):
    picture = noise(16, 16, 4).repeat(5, axis=0).repeat(6, axis=1)
    assert np.array_equal(through_mesa(picture, "6x5", "-q", quality, label, "--role", "data"), picture)


@pytest.mark.parametrize("weights", ["linear", "9,9,9,0.01"])
@pytest.mark.parametrize("quality", [1, 3, 7])
def test_opaque_and_clear_blocks_stay_so_among_others(quality, weights):
    picture = medley()[:240, :60]
    kinds = noise(10, 40, 1)[..., 0].repeat(6, axis=0).repeat(6, axis=1) % 3
    picture[kinds == 0, 3], picture[kinds == 1, 3] = 0, 255
    decoded = through_mesa(picture, "6x6", "-q", quality, "--role", "data", "--channel-weighting", weights)
    assert np.array_equal(decoded[kinds < 2, 3], picture[kinds < 2, 3])


@pytest.mark.parametrize("quality", [1, 3, 7])
def test_a_picture_without_alpha_stays_opaque(quality):
    assert np.all(through_mesa(medley()[..., :3], "5x4", "-q", quality)[..., 3] == 255)


def test_blocks_are_fitted_to_their_label():
    picture = scene(96, 96) // 6
    for label, other_format in (("--linear", GL_SRGB), ("--srgb", GL_LINEAR)):
        right = through_mesa(picture, "4x4", label)
        blocks = mesa.read_ktx("out.ktx")[1][0][0]
        wrong = np.rint(mesa.pixels(mesa.write_ktx("other.ktx", other_format, 96, 96, blocks)))
        assert psnr(right[..., :3], picture) > psnr(wrong[..., :3], picture) + 1


@pytest.mark.parametrize("channel", range(3))
def test_a_heavier_channel_gets_less_error(channel):
    picture, scores = noise(48, 48, 4), []
    for own, others in ((1, 1), (8, 1), (1, 0)):
        weights = ",".join(str(own if c == channel else others) for c in range(4))
        decoded = through_mesa(picture, "4x4", "--role", "data", "--channel-weighting", weights)
        scores.append(psnr(decoded[..., channel], picture[..., channel]))
    assert scores[0] + 3 < scores[1] < scores[2] - 3


def test_hidden_colour_costs_nothing():
    picture = np.dstack([scene(96, 96), solid(96, 96, [255])])
    hidden = noise(96, 96, 1)[..., 0] < 80
    picture[hidden] = noise(96, 96, 4, seed=1)[hidden] * [1, 1, 1, 0]
    scores = [
        psnr(through_mesa(picture, "4x4", "--alpha", mode)[~hidden], picture[~hidden]) for mode in ("opacity", "data")
    ]
    assert scores[0] > scores[1] + 6


def test_normal_maps_are_as_good_as_astcenc_medium():
    picture = as_normal_map(bumps(120, 120)) + noise(120, 120) // 64
    run(save(picture), "-o", "plain.ktx", "-e", "rgba8", "--normal", "rrrg")
    stored = np.rint(mesa.pixels("plain.ktx"))
    ours = through_mesa(picture, "6x6", "--normal", "rrrg")
    peer = through_astcenc(stored[..., [0, 3, 3]], "6x6", "-medium", "-normal")
    assert np.array_equal(ours[..., 0], ours[..., 2])
    assert psnr(ours[..., [1, 3]], stored[..., [1, 3]]) > psnr(peer[..., :2], stored[..., [1, 3]])


@pytest.mark.parametrize("first_format", [GL_LINEAR, GL_SRGB], ids=["linear", "srgb"])
@pytest.mark.parametrize("footprint", FOOTPRINTS)
def test_our_decoder_matches_mesa_on_random_blocks(footprint, first_format):
    width, height = map(int, footprint.split("x"))
    blocks = noise(16, 4096, 1)[..., 0]
    # One partition and an LDR endpoint mode, or several that share one. A single HDR block would make the texture HDR.
    modes = np.random.default_rng(1).choice([0, 1, 4, 5, 6, 8, 9, 10, 12, 13], len(blocks)).astype(np.uint32)
    heads = blocks[:, :4].copy().view("<u4")[:, 0]
    heads = np.where(heads >> 11 & 3 == 0, heads & 0xFFFE1FFF | modes << 13, heads & 0xE07FFFFF | modes << 25)
    heads[heads & 0x1FF == 0x1FC] = 0
    blocks[:, :4] = heads.astype("<u4").view(np.uint8).reshape(-1, 4)
    texture = mesa.write_ktx(
        "in.ktx", first_format + FOOTPRINTS.index(footprint), 64 * width, 64 * height, blocks.tobytes()
    )
    expected = np.rint(mesa.pixels(texture))
    assert 0.02 < error_blocks(expected, footprint).mean() < 0.98
    assert np.array_equal(decode(texture), expected)


def few_colours():
    palette = noise(16, 1, seed=3)[0]
    return palette[noise(64, 64, 1)[..., 0] // 16].repeat(2, axis=0).repeat(2, axis=1)


def test_pixel_art_keeps_up_with_astcenc_medium():
    picture = few_colours()
    subprocess.run(["astcenc", "-tl", save(picture), "peer.png", "4x4", "-medium", "-silent"], check=True)
    ours = mesa.pixels(bake(picture, "out.ktx", "-e", "astc-4x4", "--linear"))[..., :3]
    assert psnr(picture, ours) > psnr(picture, load("peer.png")[..., :3])


@pytest.mark.parametrize("footprint", ["4x4", "8x8", "12x12"])
def test_stripes_of_two_colours_are_exact(footprint):
    picture = np.where(np.arange(120)[:, None] % 4 < 2, (253, 3, 131), (2, 251, 125))[None].repeat(48, axis=0)
    decoded = mesa.pixels(bake(picture, "out.ktx", "-e", f"astc-{footprint}", "--linear"))
    assert np.array_equal(np.rint(decoded[..., :3]), picture)


def test_coloured_text_gets_no_worse_with_the_level():
    image = Image.new("RGB", (128, 128))
    draw = ImageDraw.Draw(image)
    for row, (paper, ink) in enumerate(noise(2, 8, seed=1).tolist()):
        draw.rectangle((0, 16 * row, 128, 16 * row + 16), tuple(paper))
        draw.text((2, 16 * row + 2), "Health 100 Ammo 42/99", tuple(ink))
    picture = np.asarray(image)
    scores = [psnr(picture, decode(bake(picture, "out.ktx", "-e", "astc-8x8", "-q", q))[..., :3]) for q in range(1, 7)]
    assert scores == sorted(scores)
