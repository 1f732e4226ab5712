"""Our HDR ASTC encoder, judged by Arm's astcenc program."""

import subprocess

import mesa
import numpy as np
import pytest
from machines import limited_to
from pictures import noise, psnr, scene
from program import codecs, run, save_exr

FOOTPRINTS = [row["name"].removeprefix("astc-") for row in codecs() if row["name"].startswith("astc-")]
LARGEST_HALF = 65504


def decoded_by_astcenc(texture):
    subprocess.run(["astcenc", "-dh", texture, "decoded.ktx", "-silent"], check=True)
    header, levels = mesa.read_ktx("decoded.ktx")
    pixels = np.frombuffer(levels[0][0], "<f2").astype(float).reshape(header.height, header.width, -1)
    assert np.isfinite(pixels).all(), "illegal blocks decode to NaN"
    # astcenc leaves out the channels that a grey or opaque picture does not need.
    colour = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., [0, 0, 0]]
    return np.dstack([colour, np.ones(pixels.shape[:2]) if pixels.shape[2] % 2 else pixels[..., -1]])


def ours(picture, footprint, *options):
    run(save_exr(picture), "-o", "out.astc", "-e", f"astc-{footprint}", *options)
    return decoded_by_astcenc("out.astc")


def astcencs(picture, footprint, preset):
    subprocess.run(["astcenc", "-ch", save_exr(picture), "peer.astc", footprint, preset, "-silent"], check=True)
    return decoded_by_astcenc("peer.astc")


def exposure_psnr(a, b):
    shown = [[np.minimum(image[..., :3] * 2.0**stop, 1) ** (1 / 2.2) for stop in range(-10, 11)] for image in (a, b)]
    return psnr(*(255 * np.array(shown)))


def stops(a, b):
    return np.abs(np.log2(np.maximum(a[..., :3], 1e-4) / np.maximum(b[..., :3], 1e-4)))


def light(width, height, seed=0):
    return 2 ** (scene(width, height, seed=seed) / 32 - 3)


def pictures(width, height):
    y, x = np.mgrid[:height, :width][..., None]
    lamps = sum(
        2 ** (colour / 32) / (1 + (x - place[0] % width) ** 2 + (y - place[1] % height) ** 2) ** 2
        for colour, place in zip(noise(30, 1)[0], noise(30, 1, seed=1)[0].astype(int), strict=True)
    )
    plain = light(width, height)
    return {
        "scene": plain,
        "sky": np.array([0.15, 0.35, 1.1]) * (1 + y / 40) + (x + y) ** 2 * np.array([2e-5, 1e-5, 4e-6]),
        "lamps": 0.01 + lamps,
        "saturated": plain**3 * [1, 0.01, 0.1],
        "black": np.maximum(plain - 1, 0),
        "grey": plain[..., [1, 1, 1]],
        "alpha": np.dstack([plain, scene(width, height, alpha=True)[..., 3] / 255]),
    }


def medley():
    """Calls for every layout and endpoint mode, and has an awkward size."""
    parts = pictures(61, 26).values()
    return np.vstack([part if part.shape[2] == 4 else np.dstack([part, np.ones((26, 61))]) for part in parts])


@pytest.mark.parametrize("footprint", FOOTPRINTS)
def test_blocks_are_legal_and_improve_with_the_level(footprint):
    picture = medley()
    scores = [exposure_psnr(ours(picture, footprint, "-q", quality), picture) for quality in (1, 3, 6)]
    assert scores == sorted(scores)
    assert scores[-1] > exposure_psnr(astcencs(picture, footprint, "-fast"), picture)


@pytest.mark.parametrize("footprint", ["4x4", "6x6", "10x8"])
@pytest.mark.parametrize("name", pictures(8, 8))
def test_the_default_level_keeps_up_with_astcenc_medium(name, footprint):
    picture = pictures(120, 72)[name]
    peer = exposure_psnr(astcencs(picture, footprint, "-medium"), picture)
    assert exposure_psnr(ours(picture, footprint), picture) > peer - 0.1


@pytest.mark.parametrize("quality", [1, 2, 5])
def test_ramps_of_every_length_hue_and_brightness_come_back(quality):
    """They reach every submode, in which a misplaced bit would throw a block off by much of its length."""
    random = np.random.default_rng(0)
    shape = (64, 1, 64, 1)

    def offsets(channels):
        return random.uniform(-1, 1, (*shape, channels)) * 2 ** random.uniform(-6, 2, (*shape, 1))

    tint, drift = (offsets(3) * (random.random((*shape, 1)) < share) for share in (0.8, 0.5))
    rise = offsets(1) + drift
    places = random.integers(0, 2, (64, 4, 64, 4, 1)) / 2 + np.arange(4)[:, None] / 6
    picture = (2 ** (random.uniform(-2, 3, (*shape, 1)) + tint + rise * places)).reshape(256, 256, 3)
    misses = stops(ours(picture, "4x4", "-q", quality), picture).reshape(64, 4, 64, 4, 3)
    reach = np.maximum(np.abs(rise), np.abs(tint)).max(axis=-1, keepdims=True)
    assert np.all(misses < 0.04 + 0.15 * reach)


@pytest.mark.parametrize("quality", [1, 5])
def test_solid_blocks_are_exact_for_every_half(quality):
    halves = np.arange(0x7C00, dtype="u2").view("f2").astype(float)
    colours = np.stack([halves, halves[::-1], np.roll(halves, 9999), halves[np.arange(0x7C00) % 0x3C01]], axis=-1)
    picture = colours.reshape(124, 256, 4).repeat(4, axis=0).repeat(4, axis=1)
    assert np.array_equal(ours(picture, "4x4", "-q", quality), picture)


def test_unusual_values_get_their_documented_results():
    given = np.array([[[np.nan, np.inf, -np.inf], [-2, 1e9, 0.5]]]).repeat(4, axis=0).repeat(4, axis=1)
    expected = np.array([[[0, LARGEST_HALF, 0], [0, LARGEST_HALF, 0.5]]]).repeat(4, axis=0).repeat(4, axis=1)
    assert np.array_equal(ours(given, "4x4")[..., :3], expected)
    assert np.array_equal(ours(given, "6x6"), ours(expected, "6x6"))


@pytest.mark.parametrize("weights", ["linear", "9,9,9,0.01"])
@pytest.mark.parametrize("quality", [1, 3, 7])
def test_opaque_and_clear_blocks_stay_so_among_others(quality, weights):
    picture = medley()[:180, :60]
    picture[..., 3] = scene(60, 180)[..., 0] / 255
    kinds = noise(10, 30, 1)[..., 0].repeat(6, axis=0).repeat(6, axis=1) % 3
    picture[kinds < 2, 3] = kinds[kinds < 2]
    decoded = ours(picture, "6x6", "-q", quality, "--channel-weighting", weights)
    assert np.array_equal(decoded[kinds < 2, 3], picture[kinds < 2, 3])


@pytest.mark.parametrize("quality", [1, 3, 7])
def test_a_grey_picture_stays_grey_and_opaque(quality):
    decoded = ours(pictures(60, 40)["grey"], "5x4", "-q", quality)
    assert np.all(decoded[..., :3] == decoded[..., :1]) and np.all(decoded[..., 3] == 1)


@pytest.mark.parametrize("channel", range(3))
def test_a_heavier_channel_gets_less_error(channel):
    picture, errors = 2 ** (noise(48, 48) / 64), []
    for own, others in ((1, 1), (8, 1), (1, 0)):
        weights = ",".join(str(own if c == channel else others) for c in range(3))
        errors.append(stops(ours(picture, "4x4", "--channel-weighting", weights), picture)[..., channel].mean())
    assert errors[0] > 1.4 * errors[1] > 2 * errors[2]


def test_hidden_colour_costs_nothing():
    picture = np.dstack([light(96, 96), np.ones((96, 96))])
    hidden = noise(96, 96, 1)[..., 0] < 80
    picture[hidden] = 2 ** (noise(96, 96, 4, seed=1)[hidden] / 32) * [1, 1, 1, 0]
    errors = [stops(ours(picture, "4x4", "--alpha", mode), picture)[~hidden].mean() for mode in ("opacity", "data")]
    assert 2 * errors[0] < errors[1]


@pytest.mark.parametrize("quality", [1, 4, 7])
@pytest.mark.parametrize("name", ["saturated", "grey", "alpha"])
def test_bytes_are_the_same_on_every_target_and_thread_count(name, quality):
    command = [save_exr(pictures(203, 110)[name]), "-e", "astc-5x4", "-q", quality, "-f", "raw", "-o", "-"]
    outputs = {
        run(*command, "-j", threads, env=limited_to(simd), text=False).stdout
        for threads, simd in enumerate(["avx512", "avx2", "sse4", "portable"], start=1)
    }
    assert len(outputs) == 1
