"""BC1 to BC5 against decoders that we did not write. They round differently, hence the tolerance of 2."""

import sys

import mesa
import numpy as np
import pytest
from pictures import largest_difference, noise, psnr, scene
from program import SHARED, bake, decode, load, needs_shared, run, save_16_bit

CHANNELS = {"bc1": 3, "bc1a": 4, "bc2": 4, "dxt2": 4, "bc3": 4, "dxt4": 4, "bc4": 1, "bc4s": 1, "bc5": 2, "bc5s": 2}
GL_FORMATS = {"bc1": 0x83F0, "bc1a": 0x83F1, "bc2": 0x83F2, "bc3": 0x83F3}
GL_FORMATS |= {"bc4": 0x8DBB, "bc4s": 0x8DBC, "bc5": 0x8DBD, "bc5s": 0x8DBE}


def random_texture(codec):
    blocks = noise(1024, 8 if codec[:3] in ("bc1", "bc4") else 16, 1).tobytes()
    return mesa.write_ktx("random.ktx", GL_FORMATS[codec], 128, 128, blocks), blocks


@pytest.mark.parametrize("quality", [1, 2, 5, 9])
@pytest.mark.parametrize("codec", CHANNELS)
def test_mesa_reads_every_level_as_we_do(codec, quality):
    channels = CHANNELS[codec]
    texture = bake(scene(150, 70, alpha=channels == 4), "out.ktx", "-e", codec, "-q", quality, "-m")
    for level in (0, 2, 7):
        theirs = mesa.pixels(texture, level, signed=codec.endswith("s"))
        assert largest_difference(theirs[..., :channels], decode(texture, "--level", level)[..., :channels]) <= 2.01


@pytest.mark.parametrize("codec", GL_FORMATS)
def test_mesa_reads_random_blocks_as_we_do(codec):
    texture, _ = random_texture(codec)
    theirs = mesa.pixels(texture, signed=codec.endswith("s"))[..., : CHANNELS[codec]]
    assert largest_difference(theirs, decode(texture)[..., : CHANNELS[codec]]) <= 2.01


@needs_shared
@pytest.mark.parametrize("codec", ["bc1a", "bc2", "bc3", "bc4", "bc5"])
def test_decoder_equals_the_specifications_formulas(codec):
    sys.path.append(str(SHARED / "tools"))
    import oracle

    texture, blocks = random_texture(codec)
    expected = oracle.decode(codec[:3], blocks, 128, 128)[..., : CHANNELS[codec]]
    assert np.array_equal(expected, decode(texture)[..., : CHANNELS[codec]])


@pytest.mark.parametrize("codec", ["bc1", "bc1a", "bc2", "bc3", "bc5"])
def test_pillow_reads_our_dds(codec):
    channels = CHANNELS[codec]
    texture = bake(scene(64, 40, alpha=channels == 4), "out.dds", "-e", codec, "-m", *["--dx10"] * (codec == "bc5"))
    assert largest_difference(load(texture)[..., :channels], decode(texture)[..., :channels]) <= 2


@pytest.mark.parametrize(("codec", "floor"), [("bc1", 31), ("bc3", 32), ("bc4", 40), ("bc5", 40), ("bc5s", 40)])
def test_every_level_is_better_than_the_one_before(codec, floor):
    channels = CHANNELS[codec]
    picture = scene(256, 256, alpha=channels == 4)
    scores = [
        psnr(picture[..., :channels], decode(bake(picture, "out.ktx", "-e", codec, "-q", q))[..., :channels])
        for q in range(1, 10)
    ]
    assert scores[0] > floor
    assert all(np.diff(scores) >= 0), scores
    assert scores[-1] > scores[0] + 0.5


@pytest.mark.parametrize("quality", [1, 5])
@pytest.mark.parametrize("codec", ["bc4", "bc5", "bc4s"])
def test_a_shallow_16_bit_ramp_has_no_terraces(codec, quality):
    ramp = np.tile(np.linspace(120, 130, 256), (4, 1)) / 255
    source = save_16_bit(np.rint(65535 * np.dstack([ramp, ramp, ramp])))
    run(source, "-o", "out.raw", "-e", codec, "-q", quality, "--role", "data")
    blocks = np.fromfile("out.raw", np.uint8).reshape(64, -1)[:, :8]
    # The specification's formula, without any rounding.
    ends = (blocks[:, :2].view(np.int8) / 127 + 1) / 2 if codec == "bc4s" else blocks[:, :2] / 255
    indices = np.unpackbits(blocks[:, 2:], axis=1, bitorder="little").reshape(64, 16, 3) @ (1, 2, 4)
    assert np.all(ends[:, 0] > ends[:, 1])
    values = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * np.array([0, 7, 1, 2, 3, 4, 5, 6])[indices] / 7
    assert 255 * np.abs(values[:, :4].ravel() - ramp[0]).max() < 0.25
