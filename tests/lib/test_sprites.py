"""Art with clear pixels: what is seen comes first, and hidden colour that means something is kept."""

import mesa
import numpy as np
import pytest
from pictures import noise, psnr, scene, solid
from program import bake, decode, json_lines, run, save

ALPHA_CODECS = ["bc3", "bc7", "etc2-rgba", "astc-4x4", "astc-6x6"]


def holes(size, seed=0):
    y, x = np.mgrid[:size, :size]
    return np.sin(x / 2.3 + seed) + np.sin(y / 1.9 + x / 7) > 0.3


def sprite(filler, size=64):
    picture = np.dstack([scene(size, size), np.full((size, size), 255, np.uint8)])
    picture[holes(size)] = *filler, 0
    return picture


def seen_psnr(source, decoded):
    def blended(image):
        color, alpha = image[..., :3].astype(float), image[..., 3:] / 255
        return np.concatenate([color * alpha, color * alpha + 255 * (1 - alpha)])

    return psnr(blended(source), blended(decoded))


def outside(picture, codec, *options):
    texture = bake(picture, "out.ktx", "-e", codec, "--linear", *options)
    return decode(texture) if codec.startswith("pvrtc") else np.rint(mesa.pixels(texture))


@pytest.mark.parametrize("filler", [(0, 0, 0), (255, 255, 255), (255, 0, 255)])
@pytest.mark.parametrize("codec", [*ALPHA_CODECS, "bc2", "pvrtc-4"])
def test_filler_yields_to_what_is_seen(codec, filler):
    picture = sprite(filler)
    default, opacity, data = (
        seen_psnr(picture, outside(picture, codec, *options))
        for options in ([], ["--alpha", "opacity"], ["--alpha", "data"])
    )
    # ASTC can give the filler a partition or a plane of its own, so there it costs little.
    assert default > data + 1 or codec.startswith("astc")
    assert default > opacity - 0.5


@pytest.mark.parametrize("codec", [*ALPHA_CODECS, "pvrtc-4"])
def test_a_picture_under_a_mask_is_kept(codec):
    picture = np.dstack([scene(64, 64), np.where(holes(64), 0, 255).astype(np.uint8)])
    default, data = (
        psnr(picture[holes(64)][:, :3], outside(picture, codec, *options)[holes(64)][:, :3])
        for options in ([], ["--alpha", "data"])
    )
    assert default > data - 0.3


@pytest.mark.parametrize("codec", ALPHA_CODECS)
def test_a_wholly_hidden_image_keeps_its_colour(codec):
    assert np.abs(outside(solid(24, 24, (200, 100, 50, 0)), codec) - (200, 100, 50, 0)).max() <= 3


@pytest.mark.parametrize("quality", [1, 3, 5, 9])
@pytest.mark.parametrize("alpha", ["straight", "opacity", "data"])
@pytest.mark.parametrize("codec", ["bc7", "astc-4x4"])
def test_alpha_of_0_and_255_comes_back_within_2(codec, alpha, quality):
    picture = np.vstack([noise(64, 32, 4), sprite((0, 0, 0))[:32], noise(64, 16, 1).repeat(4, 2)])
    picture[..., 3] = np.where(picture[..., 3] > 100, 255, 0)
    decoded = outside(picture, codec, "--alpha", alpha, "-q", quality)
    assert np.abs(decoded[..., 3] - picture[..., 3].astype(int)).max() <= 2


@pytest.mark.parametrize("codec", ["bc7", "astc-4x4", "astc-6x6"])
def test_clear_texels_beside_soft_edges_get_less_haze_than_as_data(codec):
    picture = scene(96, 96, alpha=True)
    clear = picture[..., 3] == 0
    default, data = (outside(picture, codec, *options)[clear][:, 3] for options in ([], ["--alpha", "data"]))
    assert np.mean(default**2.0) < 0.8 * np.mean(data**2.0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("codec", [*ALPHA_CODECS, "astc-8x8"])
def test_coverage_holds_as_decoded(codec, seed):
    picture = noise(64, 64, 4, seed)
    picture[..., 3] = 256 * np.random.default_rng(seed).random((64, 64)) ** 2
    texture = bake(picture, "out.ktx", "-e", codec, "--linear", "-m", "--alpha-cutoff", 0.5)
    wanted = np.mean(picture[..., 3] >= 128)
    for level in (1, 2, 3):
        assert abs(np.mean(mesa.pixels(texture, level)[..., 3] >= 127.5) - wanted) <= 0.03, level


def test_stats_and_gates_measure_what_is_seen_and_say_so():
    picture = sprite((0, 0, 0))
    options = [save(picture), "-e", "bc7", "--linear", "-o", "out.ktx"]
    line = json_lines(*options, "--stats")[0]
    assert line["psnr_as_seen"]
    assert line["psnr"] == pytest.approx(seen_psnr(picture, np.rint(mesa.pixels("out.ktx"))), abs=0.01)
    assert "dB as seen" in run(*options, "--stats").stderr
    run(*options, "--min-psnr", line["psnr"] - 0.1)
    assert "dB as seen" in run(*options, "--min-psnr", line["psnr"] + 0.1, status=3).stderr
    assert not json_lines(*options, "--stats", "--alpha", "data")[0]["psnr_as_seen"]


@pytest.mark.parametrize("quality", [1, 3, 5])
@pytest.mark.parametrize("codec", [*ALPHA_CODECS, "bc1", "bc5", "etc2", "eac-rg11", "bc6h"])
def test_a_block_depends_on_its_own_pixels_alone(codec, quality):
    side = 6 if codec == "astc-6x6" else 4
    picture = np.vstack([scene(96, 96, alpha=True), sprite((0, 0, 0), 96), noise(96, 48, 4), noise(96, 48, 4) // 16])
    picture[:24, :, :3], picture[24:48, :, 3] = picture[:24, :, :1], 255
    picture = np.hstack([picture, picture])[..., : 4 if codec in ALPHA_CODECS else 3]

    def blocks(pixels):
        data = bake(pixels, "out.raw", "-e", codec, "-q", quality).read_bytes()
        return np.frombuffer(data, np.uint8).reshape(len(pixels) // side, pixels.shape[1] // side, -1)

    whole = blocks(picture)
    for top in range(0, len(picture), 48):
        band = blocks(picture[top : top + 48, 12:84])
        assert np.array_equal(band, whole[top // side : (top + 48) // side, 12 // side : 84 // side]), top
