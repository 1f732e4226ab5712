"""BC7 and BC6H, which decode bit-exactly, against Mesa."""

import struct

import mesa
import numpy as np
import pytest
from machines import limited_to
from pictures import noise, psnr, scene
from program import bake, decode, load, run, save, save_exr

LEVELS = range(1, 10)
GL_FORMATS = {"bc7": 0x8E8C, "bc6hs": 0x8E8E, "bc6h": 0x8E8F}
HDR_CODECS = ["bc6h", "bc6hs"]


def blocks_of(texture):
    return np.frombuffer(mesa.read_ktx(texture)[1][0][0], np.uint8).reshape(-1, 16)


def enlarged(colors):
    """Makes a solid block of each pixel."""
    return colors.repeat(4, axis=0).repeat(4, axis=1)


def bake_bc7(picture, quality, *options):
    """Returns what Mesa sees."""
    return np.rint(mesa.pixels(bake(picture, "out.ktx", "-e", "bc7", "-q", quality, "--linear", *options)))


def bake_hdr(pixels, codec, quality, *options):
    """Returns what Mesa sees."""
    run(save_exr(pixels), "-o", "out.ktx", "-e", codec, "-q", quality, *options)
    return mesa.texels("out.ktx")[..., :3]


def decode_hdr(texture):
    """Returns our own decoder's floats."""
    run("decode", texture, "-o", "decoded.exr")
    run("decoded.exr", "-e", "rgba32f", "-o", "floats.ktx")
    return mesa.texels("floats.ktx")[..., :3]


def hdr_scene(codec, width=126, height=90):
    """Its contrast grows from row to row, up to 24 stops. The signed one has a negative half."""
    contrast = np.geomspace(0.01, 24, height)[:, None, None]
    pixels = 2 ** ((scene(width, height) / 255 - 0.5) * contrast)
    if codec == "bc6hs":
        pixels[:, 64:, :2] *= -1
    return pixels


def stops_off(decoded, source):
    return np.sqrt(np.mean(np.log2(decoded / source) ** 2, axis=(0, 1)))


def test_mesa_reads_random_bc7_blocks_as_we_do():
    blocks = noise(4096, 1, 16)[0]
    modes = np.arange(4096) % 9
    blocks[:, 0] = (blocks[:, 0].astype(int) * 2 + 1) << modes & 255
    texture = mesa.write_ktx("random.ktx", GL_FORMATS["bc7"], 256, 256, blocks.tobytes())
    assert np.array_equal(np.rint(mesa.pixels(texture)), decode(texture))


@pytest.mark.parametrize("codec", HDR_CODECS)
def test_mesa_reads_random_bc6h_blocks_as_we_do(codec):
    texture = mesa.write_ktx("random.ktx", GL_FORMATS[codec], 256, 256, noise(4096, 1, 16).tobytes())
    assert np.array_equal(mesa.texels(texture)[..., :3], decode_hdr(texture))


@pytest.mark.parametrize("alpha", [False, True])
def test_bc7_levels_get_better_and_mesa_reads_them_as_we_do(alpha):
    picture, scores = scene(150, 90, alpha), []
    for quality in LEVELS:
        theirs = bake_bc7(picture, quality)
        assert np.array_equal(theirs, decode("out.ktx"))
        scores.append(psnr(picture, theirs[..., : picture.shape[2]]))
    assert scores[0] > 35
    assert all(np.diff(scores) >= 0), scores
    assert scores[-1] > scores[0] + 1


@pytest.mark.parametrize("codec", HDR_CODECS)
def test_bc6h_levels_get_better_and_mesa_reads_them_as_we_do(codec):
    pixels, errors = hdr_scene(codec), []
    for quality in LEVELS:
        theirs = bake_hdr(pixels, codec, quality)
        assert np.array_equal(theirs, decode_hdr("out.ktx"))
        errors.append(np.linalg.norm(stops_off(theirs, pixels)))
    assert errors[0] < 0.3
    # The encoder measures bit patterns, which are only nearly logarithms.
    assert all(np.diff(errors) <= 0.01 * errors[-1]), errors
    assert errors[-1] < 0.8 * errors[0]
    assert len({byte & (3 if byte & 2 == 0 else 31) for byte in blocks_of("out.ktx")[:, 0]}) >= 13


def test_bc7_uses_all_eight_modes():
    bake_bc7(np.vstack([scene(128, 128, alpha=True), np.dstack([noise(128, 32), np.full((32, 128), 255)])]), 5)
    assert {int(byte) & -int(byte) for byte in blocks_of("out.ktx")[:, 0]} == {1 << mode for mode in range(8)}


@pytest.mark.parametrize("quality", LEVELS)
def test_solid_colours_are_exact_in_bc7(quality):
    colors = noise(256, 4, 4)
    colors[0] = np.arange(256)[:, None]
    picture = enlarged(colors)
    # Beside busy blocks, too.
    picture[8:, ::8] = noise(128, 8, 4, seed=1)
    solid = enlarged((np.arange(4)[:, None] < 2) | (np.arange(256) % 2 == 1))
    assert np.array_equal(bake_bc7(picture, quality)[solid], picture[solid])
    assert np.array_equal(bake_bc7(picture[..., :3], quality)[solid][:, :3], picture[solid][:, :3])


@pytest.mark.parametrize("options", [[], ["--channel-weighting", "1,1,1,0.001"], ["--alpha", "opacity"]], ids=str)
@pytest.mark.parametrize("quality", LEVELS)
def test_opaque_and_clear_blocks_stay_so_in_bc7(quality, options):
    picture = np.vstack([scene(128, 32, alpha=True), noise(128, 16, 4)])
    kinds = enlarged(noise(32, 12, 1)[..., 0] % 3)
    picture[kinds == 0, 3], picture[kinds == 1, 3] = 0, 255
    alpha = bake_bc7(picture, quality, *options)[..., 3]
    assert np.array_equal(alpha[kinds < 2], picture[kinds < 2, 3])


def test_opacity_spends_no_bits_on_hidden_colour():
    picture = noise(64, 64, 4)
    visible = picture[..., 3] < 128
    picture[visible, :3], picture[..., 3] = scene(64, 64)[visible], 255 * visible
    straight, opacity = (bake_bc7(picture, 5, "--alpha", mode)[visible] for mode in ("straight", "opacity"))
    assert psnr(picture[visible], opacity) > psnr(picture[visible], straight) + 3


@pytest.mark.parametrize("quality", [1, 5])
@pytest.mark.parametrize("channel", range(3))
def test_a_heavier_channel_gets_less_error(channel, quality):
    weighting = ["--channel-weighting", ",".join("10" if c == channel else "1" for c in range(3))]
    picture = noise(32, 32)
    plain, weighted = (bake_bc7(picture, quality, *options)[..., channel] for options in ([], weighting))
    assert psnr(picture[..., channel], weighted) > psnr(picture[..., channel], plain) + 2
    pixels = 2 ** (picture / 255)
    plain, weighted = (stops_off(bake_hdr(pixels, "bc6h", quality, *o), pixels)[channel] for o in ([], weighting))
    assert weighted < 0.8 * plain


@pytest.mark.parametrize("quality", [1, 5, 9])
@pytest.mark.parametrize("codec", HDR_CODECS)
def test_solid_half_floats_are_exact_in_bc6h(codec, quality):
    bits = np.random.default_rng(0).integers(0, 0x7C00, (16, 32, 3), np.uint16)
    bits[0, :4] = np.array([0, 1, 0x7BFE, 0x7BFF])[:, None]
    colors = bits.view(np.float16).astype(np.float32)
    if codec == "bc6hs":
        colors[:, ::2] *= -1
    assert np.array_equal(bake_hdr(enlarged(colors), codec, quality), enlarged(colors))


@pytest.mark.parametrize(
    ("codec", "expected"), [("bc6h", [0, 65504, 0, 65504, 0]), ("bc6hs", [0, 65504, -65504, 65504, -2])]
)
def test_values_that_bc6h_cannot_hold(codec, expected):
    values = np.array([np.nan, np.inf, -np.inf, 1e9, -2], np.float32)
    decoded = bake_hdr(enlarged(np.tile(values[None, :, None], 3)), codec, 5)
    assert np.array_equal(decoded[0, ::4, 1], expected)


@pytest.mark.parametrize("quality", [1, 5, 9])
def test_black_beside_colour_makes_no_bright_specks(quality):
    pixels = scene(64, 64) / 255 * (noise(64, 64) > 40)
    assert bake_hdr(pixels, "bc6h", quality).max() < 1.7 * pixels.max()


@pytest.mark.parametrize("quality", [1, 5, 9])
def test_values_that_change_sign_stay_close(quality):
    pixels = scene(64, 64) / 127.5 - 1
    errors = bake_hdr(pixels, "bc6hs", quality) - pixels
    assert np.sqrt(np.mean(errors**2)) < 0.15 * pixels.std()
    assert np.abs(errors).max() < 1.5


@pytest.mark.parametrize("codec", GL_FORMATS)
def test_blocks_do_not_depend_on_what_shares_their_vector(codec):
    """A few blocks take another path than the rest, and vectors of each width group them differently."""
    if codec == "bc7":
        picture = noise(128, 64, 1) * np.array([0.5, 0.3, -0.4, 0]) + (40, 90, 200, 255)
        picture[::4, ::80, 3] = 253
        source = save(picture)
    else:
        source = save_exr(hdr_scene(codec, 70, 30) - 0.5)
    command = [source, "-e", codec, "-q", 6, "-f", "raw", "-o", "-"]
    targets = ("avx512", "avx2", "sse4", "portable")
    assert len({run(*command, env=limited_to(simd), text=False).stdout for simd in targets}) == 1


@pytest.mark.parametrize("label", ["--srgb", "--linear"])
def test_bc7_dds_has_the_header_that_loaders_expect(label):
    texture = bake(np.full((16, 16, 3), 128), "out.dds", "-e", "bc7", "-m", label)
    data = texture.read_bytes()
    flags, _, _, linear_size, _, levels = struct.unpack_from("<6I", data, 8)
    caps = struct.unpack_from("<I", data, 108)[0]
    assert (flags, linear_size, levels, caps, len(data)) == (0xA1007, 256, 5, 0x401008, 516)
    assert np.all(load(texture) == (128, 128, 128, 255))
