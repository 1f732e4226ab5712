"""What must hold for every codec that the program lists."""

import hashlib

import numpy as np
import pytest
from machines import limited_to, processor_has, sole_instruction_set
from pictures import noise, scene
from program import bake, codecs, decode, run, save

ROWS = codecs()
MACHINES = [("avx512", 1), ("avx2", 3), ("sse4", 16), ("portable", 2)]


def is_block_codec(row):
    return row["block_width"] > 1


def is_typical(row):
    """Leaves out most ASTC footprints, which share all their code with these."""
    return not row["name"].startswith("astc") or row["name"] in ("astc-4x4", "astc-6x5", "astc-8x8", "astc-12x12")


@pytest.mark.parametrize("simd", [simd for simd, _ in MACHINES])
def test_each_instruction_set_is_really_compared(simd):
    """The tests below pass on any build and processor. This one is skipped for each set that they then leave out."""
    if sole_instruction_set() not in (None, simd):
        pytest.skip("this build has one instruction set")
    if not processor_has(simd):
        pytest.skip(f"this processor lacks {simd}")
    assert run("--version", env=limited_to(simd)).stdout.endswith(f"({simd})\n")


@pytest.mark.parametrize("row", filter(is_typical, ROWS), ids=lambda row: row["name"])
def test_bytes_do_not_depend_on_the_cpu_or_the_thread_count(row):
    for quality in (1, 2, 3, 5, 7, 9) if is_block_codec(row) else (5,):
        # Fast levels get several tiles. The slow ones get a small picture, for the sake of the emulated vectors.
        width, height = (256, 128) if quality <= 2 else (64, 32)
        picture = scene(width, height, alpha="a" in row["channels"])
        picture[:8] = noise(width, 8, picture.shape[2])
        hashes = set()
        for simd, threads in MACHINES:
            options = ["-e", row["name"], "-q", quality, "-m", "-j", threads]
            run(save(picture), "-o", "out.raw", *options, env=limited_to(simd))
            with open("out.raw", "rb") as output:
                hashes.add(hashlib.sha256(output.read()).digest())
        assert len(hashes) == 1, f"quality {quality}"


@pytest.mark.parametrize("mips", ["box", "kaiser"])
@pytest.mark.parametrize("size", [(1024, 512), (1001, 587)])
def test_filtering_does_not_depend_on_the_cpu_or_the_thread_count(size, mips):
    source, outputs = save(noise(*size, 4), compress_level=0), set()
    for simd, threads in MACHINES:
        options = ["-e", "rgba16", "-m", "--filter", mips, "--wrap", "repeat", "-j", threads]
        outputs.add(run(source, "-f", "raw", "-o", "-", *options, env=limited_to(simd), text=False).stdout)
    assert len(outputs) == 1


@pytest.mark.parametrize("quality", [1, 5, 9])
@pytest.mark.parametrize(
    "codec", [row["name"] for row in ROWS if is_block_codec(row) and is_typical(row) and "a" in row["channels"]]
)
def test_opaque_and_clear_regions_stay_exactly_so(codec, quality):
    picture = noise(128, 16, 4)
    picture[:, :48, 3], picture[:, 48:96, 3] = 255, 0
    alpha = decode(bake(picture, "out.ktx2", "-e", codec, "-q", quality))[..., 3]
    assert np.all(alpha[:, 16:32] == 255)
    assert np.all(alpha[:, 64:80] == 0)
    assert np.all(decode(bake(picture[..., :3], "out.ktx2", "-e", codec, "-q", quality))[..., 3] == 255)
