"""Our ASTC decoder against Mesa's and Arm's, on random blocks: every mode, and every way of being illegal."""

import subprocess

import mesa
import numpy as np
import pytest
from program import codecs, decode, run

FOOTPRINTS = [(row["block_width"], row["block_height"]) for row in codecs() if row["name"].startswith("astc-")]
FIRST_LINEAR_FORMAT, FIRST_SRGB_FORMAT = 0x93B0, 0x93D0
SIDE = 96
HDR_MODES = [2, 3, 7, 11, 14, 15]
LDR_MODES = [mode for mode in range(16) if mode not in HDR_MODES]
MAGENTA = [255, 0, 255, 255]


def put(bits, first, count, values):
    bits[:, first : first + count] = np.reshape(values, (-1, 1)) >> np.arange(count) & 1


def random_blocks(endpoint_modes):
    """Returns a row of bits for each block. Partitions share one of the modes, or with None have any."""
    random = np.random.default_rng(1)
    bits = random.integers(0, 2, (SIDE * SIDE, 128), np.uint8)
    # Most grids are too large for most footprints, so half the blocks get one of at most 4x4.
    bits[::2, [2, 3, 6, 7, 8]] = 0
    if endpoint_modes:
        modes, is_single = random.choice(endpoint_modes, len(bits)), ~bits[:, 11:13].any(axis=1)
        single, shared = bits.copy(), bits.copy()
        put(single, 13, 4, modes)
        put(shared, 23, 6, modes << 2)
        bits = np.where(is_single[:, None], single, shared)
    constant = bits[::16]
    put(constant, 0, 9, 0x1FC)
    constant[::2, 10:12] = 1
    constant[::4, 12:64] = 1
    # Half floats stay finite and positive, since the specification leaves the others open.
    constant[:, 78::16] = constant[:, 79::16] = 0
    if endpoint_modes == LDR_MODES:
        bits[(bits[:, :9] == constant[0, :9]).all(axis=1), 9] = 0
    return bits


def extent_of(footprint):
    """The last blocks lie partly outside."""
    return SIDE * footprint[0] - 3, SIDE * footprint[1] - 1


def as_ktx(bits, footprint, first_format):
    blocks = np.packbits(bits, axis=1, bitorder="little").tobytes()
    return mesa.write_ktx("in.ktx", first_format + FOOTPRINTS.index(footprint), *extent_of(footprint), blocks)


def share_of(pixels, colour):
    return (pixels == colour).all(axis=-1).mean()


@pytest.mark.parametrize("footprint", FOOTPRINTS)
@pytest.mark.parametrize("first_format", [FIRST_LINEAR_FORMAT, FIRST_SRGB_FORMAT])
def test_ldr_blocks_decode_as_in_mesa(footprint, first_format):
    bits = random_blocks(LDR_MODES)
    # Mesa does not look at a constant block's reserved bits.
    bits[(bits[:, :9] == bits[0, :9]).all(axis=1), 10:12] = 1
    texture = as_ktx(bits, footprint, first_format)
    ours = decode(texture)
    assert 0.05 < share_of(ours, MAGENTA) < 0.8
    assert np.array_equal(ours, np.rint(mesa.pixels(texture)))


def floats_of(ktx, dtype):
    header, levels = mesa.read_ktx(ktx)
    return np.frombuffer(levels[0][0], dtype).astype(np.float32).reshape(header.height, header.width, 4)


@pytest.mark.parametrize("footprint", [(4, 4), (6, 5), (10, 6), (12, 12)])
@pytest.mark.parametrize("endpoint_modes", [HDR_MODES, None])
def test_hdr_blocks_decode_as_in_astcenc(footprint, endpoint_modes):
    texture = as_ktx(random_blocks(endpoint_modes), footprint, FIRST_LINEAR_FORMAT)
    subprocess.run(["astcenc", "-dh", texture, "theirs.ktx", "-silent"], check=True)
    theirs = floats_of("theirs.ktx", "<f2")
    run("decode", texture, "-o", "ours.exr", "--role", "data")
    run("ours.exr", "-o", "ours.ktx", "-e", "rgba32f", "--role", "data")
    is_legal = ~np.isnan(theirs)
    assert 0.2 < is_legal.mean() < 0.95
    # NaN does not survive the second step.
    assert np.array_equal(floats_of("ours.ktx", "<f4"), np.where(is_legal, theirs, 0))


def test_hdr_colours_are_illegal_under_an_srgb_label():
    bits = random_blocks(HDR_MODES)
    bits[(bits[:, :9] == bits[0, :9]).all(axis=1), 9] = 1
    assert share_of(decode(as_ktx(bits, (6, 6), FIRST_SRGB_FORMAT)), MAGENTA) == 1
