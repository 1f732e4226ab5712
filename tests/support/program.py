"""Runs the program under test."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from image_files import exr, png
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
TEXBAKE = Path(os.environ.get("TEXBAKE", ROOT / "build/bin/texbake")).resolve()

# tests/windows/run puts a script that starts Wine beside the program.
IS_WINDOWS = TEXBAKE.with_suffix(".exe").exists()
posix_only = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no such names, links, signals, terminals or limits")

# Third-party images and textures, which are no part of the repository.
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the third-party files in ../shared")

# Where './dev extras' installs npm's packages.
NODE_MODULES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "texbake-node"


def needs_extra(is_installed):
    """Skips a test whose tool comes with './dev extras'."""
    return pytest.mark.skipif(not is_installed, reason="run ./dev extras")


def shared_files(pattern, count):
    """The files that match below ../shared/testfiles. A loop over too few would pass by doing nothing."""
    paths = sorted((SHARED / "testfiles").glob(pattern))
    assert len(paths) >= count > 0, pattern
    return paths


def run(*arguments, status=0, env=None, program=TEXBAKE, **options):
    """Returns the finished process, after checking its exit status."""
    options.setdefault("text", "input" not in options)
    command = [program, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, env={**os.environ, **(env or {})}, **options)
    if IS_WINDOWS and "built without OpenEXR" in str(result.stderr):
        pytest.skip("the Windows build has no EXR")
    assert result.returncode == status, result.stderr
    return result


def json_lines(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]


def info(texture):
    return json_lines("info", texture)[0]


def codecs():
    return [row for row in json_lines("formats") if row["kind"] == "codec"]


def save(pixels, name="in.png", **options):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(name, **options)
    return name


def write(data, name="source"):
    Path(name).write_bytes(data)
    return name


def load(name):
    """Returns height x width x RGBA integers."""
    return np.asarray(Image.open(name).convert("RGBA")).astype(int)


def bake(pixels, output, *options):
    run(save(pixels), "-o", output, *options)
    return Path(output)


def save_exr(pixels, name="in.exr"):
    Path(name).write_bytes(exr(**dict(zip("RGBA", np.moveaxis(np.asarray(pixels, float), -1, 0), strict=False))))
    return name


def save_16_bit(samples, name="in.png"):
    """Pillow writes no 16-bit colour."""
    height, width, channels = samples.shape
    rows = [row.astype(">u2").tobytes() for row in samples]
    Path(name).write_bytes(png(width, height, {1: 0, 2: 4, 3: 2, 4: 6}[channels], rows, depth=16))
    return name


def decode(texture, *options):
    """Returns our own decoder's pixels."""
    run("decode", texture, "-o", "decoded.png", *options)
    return load("decoded.png")


def tree(folder="baked"):
    """The content of each file below the folder, by its relative name."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
