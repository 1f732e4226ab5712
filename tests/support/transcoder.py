"""The Basis Universal transcoder of three.js, as an outside decoder."""

import struct
from pathlib import Path

import numpy as np
from program import NODE_MODULES, ROOT, needs_extra, run

needs_transcoder = needs_extra((NODE_MODULES / "node_modules/three").is_dir())

FORMATS = {"etc2-rgba": 1, "bc7": 6, "astc-4x4": 10, "rgba8": 13}


def transcode(files, codec="rgba8"):
    """Returns, for each file, the bytes of every surface by (level, layer, face)."""
    run(ROOT / "tests/support/transcode.mjs", NODE_MODULES, FORMATS[codec], *files, program="node")
    results = []
    for file in files:
        outputs = list(Path().glob(f"{Path(file).name}.*.*.*"))
        assert outputs, file
        results.append({tuple(map(int, path.name.split(".")[-3:])): path.read_bytes() for path in outputs})
        for path in outputs:
            path.unlink()
    return results


def size_of(file, level=0):
    return [max(1, side >> level) for side in struct.unpack_from("<2I", Path(file).read_bytes(), 20)]


def pixels_of(file, surfaces, surface=(0, 0, 0)):
    """One surface of a result for rgba8, as height x width x RGBA integers."""
    width, height = size_of(file, surface[0])
    return np.frombuffer(surfaces[surface], np.uint8).reshape(height, width, 4).astype(int)
