"""ETC1, ETC2, EAC and .pkm against decoders that we did not write: Mesa's and Android's."""

import struct
import subprocess
from pathlib import Path

import mesa
import numpy as np
import pytest
from pictures import largest_difference, noise, psnr, scene, solid
from PIL import Image
from program import bake, decode, info, json_lines, load, needs_shared, run, save, shared_files

CHANNELS = {"etc1": 3, "etc2": 3, "etc2-a1": 4, "etc2-rgba": 4}
CHANNELS |= {"eac-r11": 1, "eac-r11s": 1, "eac-rg11": 2, "eac-rg11s": 2}
GL_FORMATS = {"etc1": 0x8D64, "etc2": 0x9274, "etc2-a1": 0x9276, "etc2-rgba": 0x9278}
GL_FORMATS |= {"eac-r11": 0x9270, "eac-r11s": 0x9271, "eac-rg11": 0x9272, "eac-rg11s": 0x9273}


def mesa_pixels(texture, codec, level=0):
    return mesa.pixels(texture, level, signed=codec.endswith("s"))[..., : CHANNELS[codec]]


def assert_mesa_agrees(texture, codec, level=0):
    # Our 11-bit values are seen here through an 8-bit PNG.
    tolerance = 0.51 if codec.startswith("eac") else 0.001
    ours = decode(texture, "--level", level)[..., : CHANNELS[codec]]
    assert largest_difference(mesa_pixels(texture, codec, level), ours) <= tolerance


def encoded(picture, codec, *options):
    return mesa_pixels(bake(picture, "out.ktx", "-e", codec, "--role", "data", *options), codec)


def varied(channels=3):
    """Something for every mode: edges, noise, flat blocks, and values at both extremes."""
    flat = noise(16, 4, channels).repeat(4, 0).repeat(4, 1)
    parts = [scene(64, 32, alpha=channels == 4), noise(64, 8, channels), flat, noise(64, 8, channels) // 128 * 255]
    return np.vstack(parts)


def parts_of(picture, codec, quality):
    """Returns the 8-byte parts of the blocks."""
    raw = bake(picture, "out.raw", "-e", codec, "-q", quality).read_bytes()
    return np.frombuffer(raw, np.uint8).reshape(-1, 8).astype(int)


def modes_of(parts):
    second = (parts[:, :3] >> 3) + ((parts[:, :3] & 7) ^ 4) - 4
    overflows = (second < 0) | (second > 31)
    return set(np.select([parts[:, 3] & 2 == 0, *overflows.T], ["individual", "T", "H", "planar"], "differential"))


@pytest.mark.parametrize("quality", [1, 5])
@pytest.mark.parametrize("codec", CHANNELS)
def test_mesa_reads_every_level_as_we_do(codec, quality):
    picture = scene(150, 70, alpha=CHANNELS[codec] == 4)
    texture = bake(picture, "out.ktx", "-e", codec, "-q", quality, "-m", "--linear")
    for level in (0, 2, 7):
        assert_mesa_agrees(texture, codec, level)


@pytest.mark.parametrize("codec", GL_FORMATS)
def test_mesa_reads_random_blocks_as_we_do(codec):
    blocks = noise(4096, 16 if "rg" in codec else 8, 1).reshape(-1, 8)
    assert len(modes_of(blocks.astype(int))) == 5
    assert_mesa_agrees(mesa.write_ktx("random.ktx", GL_FORMATS[codec], 256, 256, blocks.tobytes()), codec)


@pytest.mark.parametrize("codec", ["eac-r11", "eac-r11s"])
def test_all_eleven_bits_are_decoded(codec):
    texture = mesa.write_ktx("random.ktx", GL_FORMATS[codec], 256, 256, noise(4096, 8, 1).tobytes())
    Image.fromarray(np.rint(257 * mesa_pixels(texture, codec)[..., 0]).astype(np.uint16)).save("mesa.png")
    # Losing the last of the 11 bits would give 69 dB.
    score = json_lines("compare", "mesa.png", texture)[0]["psnr"]
    assert score is None or score > 95


def test_a_known_block():
    texture = mesa.write_ktx("block.ktx", GL_FORMATS["etc1"], 4, 4, bytes.fromhex("F8F8000200000000"))
    assert np.all(decode(texture) == (255, 255, 2, 255))


@pytest.mark.parametrize("quality", range(1, 10))
def test_no_forbidden_value_is_written(quality):
    assert modes_of(parts_of(varied(), "etc1", quality)) == {"individual", "differential"}
    alpha_multipliers = parts_of(varied(4), "etc2-rgba", quality)[::2, 1] >> 4
    assert np.all(alpha_multipliers > 0)
    signed_bases = parts_of(np.vstack([varied(), noise(64, 8) // 64]), "eac-rg11s", quality)[:, 0]
    assert np.all(signed_bases != 0x80)
    cutout = parts_of(varied(4), "etc2-a1", quality)
    without_flag = cutout[cutout[:, 3] & 2 == 0]
    assert "planar" not in modes_of(without_flag | 2 * (np.arange(8) == 3))


def test_etc2_uses_every_mode():
    assert len(modes_of(parts_of(varied(), "etc2", 5))) == 5


@pytest.mark.parametrize(
    ("codec", "floor"), [("etc1", 21), ("etc2", 22), ("etc2-rgba", 23), ("eac-r11", 39), ("eac-rg11s", 39)]
)
def test_every_level_is_better_than_the_one_before(codec, floor):
    picture = scene(128, 128, alpha=CHANNELS[codec] == 4)
    scores = [psnr(picture[..., : CHANNELS[codec]], encoded(picture, codec, "-q", q)) for q in range(1, 10)]
    assert scores[0] > floor
    assert all(np.diff(scores) >= 0), scores
    assert scores[-1] > scores[0] + 0.3


@pytest.mark.parametrize(
    "colors", [[(255, 0, 0), (0, 136, 119)], [(0, 0, 255), (255, 255, 255)], [(0,) * 3, (255,) * 3]]
)
def test_two_colour_patterns_are_exact_by_default(colors):
    picture = np.array(colors, np.uint8)[noise(64, 64, 1)[..., 0] // 128]
    assert largest_difference(picture, encoded(picture, "etc2")) < 0.01


@pytest.mark.parametrize("quality", [1, 5])
@pytest.mark.parametrize("value", [0, 255])
def test_black_and_white_are_exact(value, quality):
    assert np.all(encoded(solid(8, 8, [value] * 3), "etc1", "-q", quality) == value)
    for codec in ("eac-r11", "eac-r11s"):
        assert np.all(encoded(solid(8, 8, [value] * 3), codec, "-q", quality) == value)


@pytest.mark.parametrize("quality", [1, 3, 5, 9])
def test_holes_are_where_alpha_is_below_half(quality):
    picture = varied(4)
    result = encoded(picture, "etc2-a1", "-q", quality)
    holes = picture[..., 3] < 128
    assert np.all(result[holes] == 0)
    assert np.all(result[~holes, 3] == 255)


@pytest.mark.parametrize("options", [["etc2-a1"], ["etc2-rgba", "--alpha", "opacity"]])
def test_hidden_colour_takes_no_bits(options):
    picture = noise(64, 64, 4)
    shows = picture[..., 3] > 127
    picture[shows], picture[~shows, 3] = (200, 120, 40, 255), 0
    assert largest_difference(encoded(picture, *options)[shows], picture[shows]) <= 4


@pytest.mark.parametrize("quality", [1, 5, 9])
def test_alpha_keeps_0_and_255_in_every_block(quality):
    picture = varied(4)
    extreme = np.isin(picture[..., 3], (0, 255))
    assert np.array_equal(encoded(picture, "etc2-rgba", "-q", quality)[extreme, 3], picture[extreme, 3])


@pytest.mark.parametrize("quality", [1, 5])
@pytest.mark.parametrize("codec", ["eac-r11", "eac-r11s"])
def test_deep_sources_keep_eleven_bits(codec, quality):
    y, x = np.mgrid[:64, :256]
    ramp = 20000 + 37 * x + 11 * y
    Image.fromarray(ramp.astype(np.uint16)).save("deep.png")
    run("deep.png", "-o", "out.ktx", "-e", codec, "-q", quality)
    eleven_bit_step = 255 / 2047
    assert np.std(mesa_pixels("out.ktx", codec)[..., 0] - ramp / 257) < 0.6 * eleven_bit_step


@pytest.mark.parametrize("codec", ["etc1", "etc2"])
def test_a_heavier_channel_gets_less_error(codec):
    picture = noise(64, 64)
    even, heavy = (encoded(picture, codec, "--channel-weighting", weights) for weights in ("1,1,1", "1,1,10"))
    assert psnr(picture[..., 2], heavy[..., 2]) > psnr(picture[..., 2], even[..., 2]) + 3


@pytest.mark.parametrize("codec", ["etc1", "etc2"])
def test_transparency_is_refused(codec):
    message = run(save(scene(64, 64, alpha=True)), "-o", "out.ktx", "-e", codec, status=1).stderr
    assert "--alpha ignore" in message
    assert "etc2-rgba" in message


def test_android_reads_our_pkm():
    texture = bake(scene(61, 35), "out.pkm", "-e", "etc1")
    subprocess.run(["etc1tool", texture, "--decode", "-o", "android.png"], check=True)
    assert np.array_equal(load("android.png"), decode(texture))


@pytest.mark.parametrize(
    ("codec", "kind"), [("etc2", 1), ("etc2-rgba", 3), ("etc2-a1", 4), ("eac-r11", 5), ("eac-rg11s", 8)]
)
def test_pkm_header(codec, kind):
    texture = bake(scene(13, 6), "out.pkm", "-e", codec)
    assert texture.read_bytes()[:16] == b"PKM 20" + struct.pack(">5H", kind, 16, 8, 13, 6)
    assert info(texture)["codec"] == codec


@pytest.mark.parametrize(("kind", "codec"), [(9, "etc2"), (10, "etc2-rgba"), (11, "etc2-a1")])
def test_srgb_pkm_types_are_read(kind, codec):
    Path("in.pkm").write_bytes(b"PKM 20" + struct.pack(">5H", kind, 4, 4, 4, 4) + bytes(16))
    assert (info("in.pkm")["codec"], info("in.pkm")["srgb"]) == (codec, True)


@pytest.mark.parametrize("fields", [(2, 4, 4, 4, 4), (1, 4, 4, 9, 4), (1, 8, 8, 8, 8), (1, 0, 0, 0, 0)])
def test_bad_pkm_is_refused(fields):
    Path("bad.pkm").write_bytes(b"PKM 20" + struct.pack(">5H", *fields) + bytes(16))
    assert "bad.pkm" in run("decode", "bad.pkm", "-o", "out.png", status=1).stderr


@needs_shared
def test_other_tools_pkm_files_read_as_in_mesa():
    for path in shared_files("containers/pkm/*.pkm", 6):
        codec, width, height = (info(path)[key] for key in ("codec", "width", "height"))
        wrapped = mesa.write_ktx("wrapped.ktx", GL_FORMATS[codec], width, height, path.read_bytes()[16:])
        assert largest_difference(mesa_pixels(wrapped, codec), decode(path)[..., : CHANNELS[codec]]) <= 0.51


@pytest.mark.parametrize("quality", [3, 5])
def test_solid_blocks_get_the_nearest_colour_that_etc1_has(quality):
    colors = noise(16, 16).astype(int)
    sizes = np.array([2, 5, 9, 13, 18, 24, 33, 47, 8, 17, 29, 42, 60, 80, 106, 183])
    least = []
    for bases in (np.arange(16) * 17, np.arange(32) * 33 // 4):
        levels = np.clip(np.concatenate([sizes, -sizes])[:, None] + bases, 0, 255)
        least.append(((colors[..., None, None] - levels) ** 2).min(-1).sum(-2).min(-1))
    result = np.rint(encoded(colors.repeat(4, 0).repeat(4, 1), "etc1", "-q", quality))[::4, ::4]
    assert np.array_equal(((result - colors) ** 2).sum(-1), np.minimum(*least))
