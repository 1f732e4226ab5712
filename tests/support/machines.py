"""The instruction sets that tests of repeatability ask for, and proof that asking has an effect."""

from functools import cache
from pathlib import Path

from program import TEXBAKE, run

# Best first, each with the features that it needs, as Linux names them.
INSTRUCTION_SETS = {
    "avx512": {"avx512f", "avx512dq", "avx512bw", "avx512vl"},
    "avx2": {"avx2", "fma", "f16c", "bmi2"},
    "sse4": {"sse4_1", "sse4_2"},
    "neon": {"asimd"},
    "portable": set(),
}


def processor_has(name):
    return INSTRUCTION_SETS[name] <= set(Path("/proc/cpuinfo").read_text().split())


def sole_instruction_set():
    """The one that a quick build is compiled for, or None."""
    files = [folder / "CMakeCache.txt" for folder in TEXBAKE.parents[1:3]]
    settings = "".join(file.read_text() for file in files if file.exists())
    return next((name for name in INSTRUCTION_SETS if f"\nTEXBAKE_SIMD_TARGETS:STRING={name}\n" in settings), None)


@cache
def limited_to(limit):
    """The environment for that limit, after checking that kernels then run on the best set within it."""
    env = {"TEXBAKE_SIMD": limit}
    names = list(INSTRUCTION_SETS)
    expected = sole_instruction_set() or next(filter(processor_has, names[names.index(limit) :]))
    assert run("--version", env=env).stdout.split()[-1] == f"({expected})"
    return env
