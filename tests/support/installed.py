"""Installs the build under test, and runs the samples with it."""

import os
import re
import shutil
from pathlib import Path

from program import ROOT, TEXBAKE, run

BUILD = TEXBAKE.parents[1]
SAMPLES = ROOT / "samples"


def install(prefix):
    run("--install", BUILD, "--prefix", prefix, program="cmake")
    return Path(prefix).resolve()


def configure(project, prefix, *options, status=0):
    """Configures into build/, with the compiler, flags and libraries that texbake itself was built with."""
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    shared = [f"-D{name}={cache[name]}" for name in ("CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS", "CMAKE_EXE_LINKER_FLAGS")]
    search = f"-DCMAKE_PREFIX_PATH={prefix};{cache.get('CMAKE_PREFIX_PATH', '')}"
    return run("-S", project, "-B", "build", search, *shared, *options, program="cmake", status=status)


def run_sample(program, *arguments, **options):
    """Runs a program that expects texbake on the PATH."""
    env = {"PATH": f"{TEXBAKE.parent}{os.pathsep}{os.environ['PATH']}", "PARALLEL_HOME": os.getcwd()}
    return run(*arguments, program=program, env=env, **options)


def take_tree(folder):
    """Returns the content of every file below a folder, and removes the folder."""
    files = {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
    shutil.rmtree(folder)
    return files
