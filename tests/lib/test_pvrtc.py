"""PVRTC: the decoder against the specification and PVRTexToolCLI, and what the encoder promises."""

import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import largest_difference, noise, psnr, scene, solid
from program import bake, decode, info, needs_shared, run, save, shared_files
from pvrtextool import decode_with_pvrtextool, needs_pvrtextool

both_rates = pytest.mark.parametrize("rate", [2, 4])
BLACK_TO_WHITE = 0xFFFF_8000


def wrap(rate, width, height, blocks):
    header = struct.pack("<IIQ9I", 0x03525650, 0, rate - 1, 0, 0, height, width, 1, 1, 1, 1, 0)
    Path("wrapped.pvr").write_bytes(header + blocks)
    return "wrapped.pvr"


def words(*pairs):
    """Each word is its colours and its modulation."""
    return b"".join(struct.pack("<II", modulation, colors) for colors, modulation in pairs)


def decode_all_levels(texture):
    return np.concatenate([decode(texture, "--level", level).ravel() for level in range(info(texture)["levels"])])


def round_trip(picture, rate, *options):
    return decode(bake(picture, "out.pvr", "-e", f"pvrtc-{rate}", *options))[..., : picture.shape[2]]


def test_the_four_weights_and_punch_through():
    codes = 0b11_10_01_00
    standard = decode(wrap(4, 8, 8, words((BLACK_TO_WHITE, codes)) * 4))
    assert standard[0, :4].tolist() == [[v, v, v, 255] for v in (0, 95, 159, 255)]
    punched = decode(wrap(4, 8, 8, words((BLACK_TO_WHITE | 1, codes)) * 4))
    assert punched[0, :4].tolist() == [[0, 0, 0, 255], [127, 127, 127, 255], [127, 127, 127, 0], [255] * 4]


def test_translucent_colours_repeat_their_bits_but_pad_alpha():
    a, b = 0b0_111_1000_0001_101_0, 0b0_001_1111_0000_1000
    texels = decode(wrap(4, 8, 8, words((b << 16 | a, 0b11_00)) * 4))
    assert texels[0, :2].tolist() == [[140, 16, 181, 238], [255, 0, 140, 34]]


def test_words_are_in_morton_order_and_their_colours_fade_over_seven_texels():
    blocks = [(0x8000, 0)] * 64
    blocks[54] = (0xFC00, 0)
    red = decode(wrap(4, 64, 16, words(*blocks)))[..., 0]
    assert red[4 * 2 + 2, 4 * 13 - 2 : 4 * 13 + 7].tolist() == [0, 63, 127, 191, 255, 191, 127, 63, 0]
    assert np.count_nonzero(red) == 49


def test_colours_wrap_around_the_edges():
    red = decode(wrap(4, 16, 16, words((0xFC00, 0), *[(0x8000, 0)] * 15)))[..., 0]
    assert (red[2, 15], red[15, 2], red[15, 15]) == (63, 63, 15)


@pytest.mark.parametrize(
    "mode, flags, above, beside",
    [(1, 0, 63, 63), (1, 1, 0, 127), (1, 1 | 1 << 20, 127, 0)],
    ids=["all four", "horizontal", "vertical"],
)
def test_two_bit_gaps_average_their_neighbours(mode, flags, above, beside):
    sample_at_3_1 = 0b11 << 10
    grey = decode(wrap(2, 16, 8, words((BLACK_TO_WHITE | mode, flags | sample_at_3_1)) * 4))[..., 0]
    assert grey[:3, 2:5].tolist() == [[0, above, 0], [beside, 255, beside], [0, above, 0]]


def test_two_bit_direct_words_have_a_bit_for_each_texel():
    grey = decode(wrap(2, 16, 8, words((BLACK_TO_WHITE, 1 | 1 << 11)) * 4))[:4, :8, 0]
    assert np.argwhere(grey == 255).tolist() == np.argwhere(grey).tolist() == [[0, 0], [1, 3]]


@needs_pvrtextool
@both_rates
@pytest.mark.parametrize("width, height", [(128, 128), (64, 16), (16, 64), (32, 4), (4, 32), (2, 2)])
def test_random_words_decode_as_pvrtextool_does(rate, width, height):
    blocks = np.random.default_rng(0).bytes(8 * max(2, width * rate // 16) * max(2, height // 4))
    texture = wrap(rate, width, height, blocks)
    assert np.array_equal(decode(texture).ravel(), decode_with_pvrtextool(texture))


@needs_pvrtextool
@both_rates
@pytest.mark.parametrize("container, alpha", [("pvr2", False), ("pvr2", True), ("pvr3", True)])
def test_our_files_decode_as_pvrtextool_does(rate, container, alpha):
    texture = bake(scene(64, 32, alpha), "out.pvr", "-f", container, "-e", f"pvrtc-{rate}", "-m", "--linear")
    assert np.array_equal(decode_all_levels(texture), decode_with_pvrtextool(texture))


@needs_shared
@needs_pvrtextool
@pytest.mark.parametrize(
    ("pattern", "count"),
    [("apple_*.pvr", 5), ("bgfx_ptc1*", 2), ("cocos_pvrtc?bpp*", 4), ("*_2bpp.pvr", 1), ("*pvrtc*.ktx", 1)],
)
def test_other_tools_files_decode_as_pvrtextool_does(pattern, count):
    for texture in shared_files(f"containers/*/{pattern}", count):
        assert np.array_equal(decode_all_levels(texture), decode_with_pvrtextool(texture)), texture.name


@pytest.mark.parametrize(
    "rate, alpha, floors",
    [(4, False, (25, 30.8)), (4, True, (19, 30.6)), (2, False, (22, 28.4)), (2, True, (17.5, 28.3))],
)
def test_quality_rises_with_the_level(rate, alpha, floors):
    picture = scene(128, 64, alpha)
    scores = [psnr(picture, round_trip(picture, rate, "-q", quality)) for quality in (1, 2, 5, 9)]
    assert scores == sorted(scores)
    assert scores[0] > floors[0] and scores[2] > floors[1]


@both_rates
def test_two_colours_of_equal_brightness_keep_a_clean_edge(rate):
    y, x = np.mgrid[:64, :64]
    picture = np.where(((x - 32) ** 2 + (y - 30) ** 2 < 400)[..., None], (255, 0, 0), (0, 132, 0))
    assert psnr(picture, round_trip(picture, rate)) > 50


@pytest.mark.parametrize("rate, floor", [(4, 36.5), (2, 33.5)])
def test_edges_between_flat_colours_agree_where_they_meet(rate, floor):
    picture = np.kron(noise(8, 8, 3), np.ones((32, 32, 1), np.uint8))
    assert psnr(picture, round_trip(picture, rate)) > floor


@pytest.mark.parametrize("channels", [3, 4])
def test_the_fastest_level_has_no_seams_between_its_bands(channels):
    """Rolling a picture by whole blocks moves it across the bands, and must only roll the result."""
    picture = noise(32, 1024, channels)
    if channels == 4:
        picture[..., 3] = np.kron(np.random.default_rng(2).choice([0, 128, 255], 64), np.ones(16))[:, None]
    rolled = round_trip(np.roll(picture, 20, axis=0), 4, "-q", 1)
    assert np.array_equal(rolled, np.roll(round_trip(picture, 4, "-q", 1), 20, axis=0))


@both_rates
@pytest.mark.parametrize("size", [(1, 1), (2, 2), (4, 4), (8, 8), (1, 64), (64, 2), (16, 8)])
def test_small_images_keep_their_colour(rate, size):
    picture = solid(*size, (200, 100, 50))
    assert largest_difference(picture, round_trip(picture, rate)) <= 4


@both_rates
def test_padding_words_repeat_the_real_ones(rate):
    blocks = bake(noise(4, 4, 4), "out.raw", "-e", f"pvrtc-{rate}").read_bytes()
    assert blocks == blocks[:8] * 4


@both_rates
@pytest.mark.parametrize("channels", [1, 2])
def test_grey_images_encode_as_their_colour_twins(rate, channels):
    picture = scene(128, 16, alpha=True)[..., [0, 3]]
    grey, color = (picture[..., 0], picture[..., [0] * 3]) if channels == 1 else (picture, picture[..., [0, 0, 0, 1]])
    outputs = [bake(pixels, "out.raw", "-e", f"pvrtc-{rate}").read_bytes() for pixels in (grey, color)]
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("rate, lengths", [(4, [128, 32, 32, 32, 32]), (2, [64, 32, 32, 32, 32])])
def test_no_level_is_shorter_than_four_words(rate, lengths):
    assert bake(scene(16, 16), "out.raw", "-e", f"pvrtc-{rate}", "-m").stat().st_size == sum(lengths)


@pytest.mark.parametrize(
    "rate, options", [(2, "-q 1"), (2, "-q 5"), (4, "-q 1"), (4, "-q 5"), (4, "--punchthrough forced")]
)
def test_blocks_amid_opaque_or_clear_ones_stay_exactly_so(rate, options):
    block = (4, 16 // rate)
    kinds = np.kron(np.random.default_rng(1).integers(0, 3, (8, 8)), np.ones((4, 4), int))
    picture = noise(32 * block[1], 32 * block[0], 4)
    kind_of_texel = np.kron(kinds, np.ones(block, int))
    picture[kind_of_texel == 0, 3], picture[kind_of_texel == 1, 3] = 0, 255
    alpha = round_trip(picture, rate, *options.split())[..., 3]
    for kind, value in enumerate((0, 255)):
        amid = np.all([np.roll(kinds, (y, x), (0, 1)) == kind for y in (-1, 0, 1) for x in (-1, 0, 1)], axis=0)
        assert set(alpha[np.kron(amid, np.ones(block, bool))]) == {value}


@both_rates
@pytest.mark.parametrize("alpha_mode", ["straight", "opacity"])
def test_a_sprite_gets_no_dark_rim(rate, alpha_mode):
    y, x = np.mgrid[:32, :32]
    radius = np.hypot(x - 15.5, y - 15.5)
    picture = np.where((radius < 10)[..., None], (255, 255, 255, 255), (120, 170, 255, 0))
    assert round_trip(picture, rate, "--alpha", alpha_mode)[(radius >= 10) & (radius < 12), :3].min() > 100


@pytest.mark.parametrize("rate, most_share", [(4, 0.001), (2, 0.1)])
def test_few_clear_texels_between_icons_gain_alpha(rate, most_share):
    y, x = np.mgrid[:128, :128]
    radius = np.hypot(x % 21 - 10, y % 21 - 10)[..., None]
    icons = np.dstack([np.kron(noise(64, 64, 3), np.ones((2, 2, 1), int)) * (radius < 5), np.full_like(x, 255)])
    picture = np.where(radius < 7, icons, (90, 90, 90, 0))
    assert np.mean(round_trip(picture, rate)[picture[..., 3] == 0, 3] > 0) < most_share


@both_rates
def test_a_channel_without_weight_does_not_disturb_the_others(rate):
    picture = scene(64, 64)
    noisy = np.dstack([picture[..., :2], noise(64, 64, 1)])
    first, second = (round_trip(p, rate, "--channel-weighting", "1,1,0")[..., :2] for p in (picture, noisy))
    assert abs(psnr(first, picture[..., :2]) - psnr(second, picture[..., :2])) < 0.3


def test_a_size_that_is_no_power_of_two_is_refused_with_the_remedy():
    message = run(save(scene(48, 48)), "-o", "out.pvr", status=1).stderr
    assert all(part in message for part in ("in.png", "powers of two", "48x48", "--resize pot"))
    assert not Path("out.pvr").exists()
    run("in.png", "-o", "out.pvr", "--resize", "pot")
