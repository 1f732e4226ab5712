import struct
from pathlib import Path

import mesa
import numpy as np
import pytest
from image_files import exr
from pictures import noise, solid
from program import bake, decode, load, run, save_16_bit

# Bits in R, G, B and A.
UNSIGNED = {"r8": (8,), "rg8": (8, 8), "rgb8": (8,) * 3, "rgba8": (8,) * 4, "bgra8": (8,) * 4, "rgb565": (5, 6, 5)}
UNSIGNED |= {"rgba4444": (4,) * 4, "rgba5551": (5, 5, 5), "rgb10a2": (10, 10, 10, 2), "a2rgb10": (10, 10, 10, 2)}
UNSIGNED |= {"r16": (16,), "rg16": (16, 16), "rgba16": (16,) * 4}
SIGNED = {"r8s": (8,), "rg8s": (8, 8), "rgba8s": (8,) * 4, "r16s": (16,), "rg16s": (16, 16)}
EVERY_VALUE = np.arange(65536).reshape(256, 256)


@pytest.mark.parametrize("codec", [*UNSIGNED, *SIGNED])
def test_every_16_bit_value_rounds_to_the_nearest_code(codec):
    bits = np.array({**UNSIGNED, **SIGNED}[codec])
    samples = np.dstack([np.roll(EVERY_VALUE, 9999 * c) for c in range(max(3, len(bits)))])
    run(save_16_bit(samples), "-e", codec, "--role", "data", "-o", "out.ktx")
    largest = 2 ** (bits - (codec in SIGNED)) - 1
    wanted = samples[..., : len(bits)] / 65535
    codes = np.rint(mesa.texels("out.ktx")[..., : len(bits)].astype(float) * largest)
    assert np.array_equal(codes, np.rint((2 * wanted - 1 if codec in SIGNED else wanted) * largest))


@pytest.mark.parametrize(
    ("codec", "bits", "size"), [("r8", 8, "u1"), ("r8s", 8, "u1"), ("rgb10a2", 10, "<u4"), ("rgb10a2s", 10, "<u4")]
)
def test_every_code_survives_decoding_and_encoding(codec, bits, size):
    is_signed = codec.endswith("s")
    opaque = (bits == 10) * ((1 if is_signed else 3) << 30)
    codes = np.arange(1 << bits)
    Path("codes.raw").write_bytes((codes | opaque).astype(size).tobytes())
    run("decode", "codes.raw", "-e", codec, "--size", f"{len(codes)}x1", "-o", "values.exr")
    run("values.exr", "-e", codec, "--role", "data", "--exposure", 0, "-o", "again.raw")
    if is_signed:
        codes[1 << bits - 1] += 1  # The most negative code means -1 too, and is never written.
    assert np.array_equal(np.fromfile("again.raw", size), codes | opaque)


@pytest.mark.parametrize(("codec", "shifts"), [("rgb10a2", (0, 10, 20)), ("a2rgb10", (20, 10, 0))])
def test_small_vectors_through_biased_10_bits(codec, shifts):
    Path("in.exr").write_bytes(
        exr(**{c: np.full((1, 1), (v + 1) / 2) for c, v in zip("RGB", (0.001, -0.002, 0.005), strict=True)})
    )
    run("in.exr", "-e", codec, "--role", "data", "--exposure", 0, "-o", "out.raw")
    (word,) = struct.unpack("<I", Path("out.raw").read_bytes())
    assert [(word >> shift & 1023) / 1023 * 2 - 1 for shift in shifts] == pytest.approx(
        [0.000978, -0.002933, 0.004888], abs=1e-6
    )
    assert word >> 30 == 3


def test_half_floats_round_to_nearest_even():
    values = np.random.default_rng(0).normal(size=(64, 64)) * 10.0 ** np.linspace(-9, 4, 64)
    values[0, :2] = 1 + 2**-11, 1 + 3 * 2**-11
    Path("in.exr").write_bytes(exr(Y=values))
    run("in.exr", "-e", "r16f", "-o", "out.raw")
    assert np.array_equal(np.fromfile("out.raw", "<f2"), values.astype("f4").astype("f2").ravel())


def test_shared_exponents_in_mesa():
    values = 2 ** np.random.default_rng(0).uniform(-8, 12, (3, 16, 16))
    Path("in.exr").write_bytes(exr(R=values[0], G=values[1], B=values[2]))
    run("in.exr", "-e", "rgb9e5", "-o", "out.ktx")
    assert np.all(np.abs(mesa.texels("out.ktx")[..., :3] - np.dstack(values)) <= values.max(axis=0)[..., None] / 511)


@pytest.mark.parametrize(
    ("codec", "masks", "pixel"),
    [
        ("rgba4444", (0xF00, 0xF0, 0xF, 0xF000), b"\x80\xff"),
        ("rgba5551", (0x7C00, 0x3E0, 0x1F, 0x8000), b"\x20\xfe"),
        ("rgb565", (0xF800, 0x7E0, 0x1F, 0), b"\x40\xfc"),
        ("rgb8", (0xFF0000, 0xFF00, 0xFF, 0), b"\x00\x88\xff"),
    ],
)
def test_dds_gets_the_bit_order_of_direct3d(codec, masks, pixel):
    data = bake(solid(1, 1, (255, 136, 0)), "out.dds", "-e", codec).read_bytes()
    assert (struct.unpack_from("<4I", data, 92), data[128:]) == (masks, pixel)


def test_pillow_reads_bgra8():
    assert np.array_equal(load(bake(noise(9, 7, 4), "out.dds", "-e", "bgra8")), noise(9, 7, 4))


def test_luminance_and_alpha_formats():
    assert np.all(decode(bake(solid(3, 3, (20, 99)), "out.pvr", "-e", "la8")) == (20, 20, 20, 99))
    assert np.all(decode(bake(solid(3, 3, (0, 255, 0, 7)), "out.pvr", "-e", "la8")) == (182, 182, 182, 7))
    assert bake(solid(2, 1, (1, 2, 3, 99)), "out.raw", "-e", "a8").read_bytes() == bytes([99, 99])


def test_dithering_keeps_the_mean_and_the_extremes():
    picture = solid(16, 16, (25, 0, 255))
    assert np.all(decode(bake(picture, "out.ktx", "-e", "rgba4444")) == (17, 0, 255, 255))
    dithered = decode(bake(picture, "out.ktx", "-e", "rgba4444", "--dither"))
    assert dithered.mean(axis=(0, 1)) == pytest.approx((25, 0, 255, 255), abs=0.6)
