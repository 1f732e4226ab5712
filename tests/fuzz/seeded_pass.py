"""Runs each fuzzer for a short while, from generated seeds. './dev sanitize' builds the fuzzers and runs this."""

import io
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from image_files import encoded, exr, psd, radiance
from models import square
from pictures import noise, scene
from PIL import Image
from program import ROOT, TEXBAKE, codecs, run, save

RUNS = 4000


def output_of(*arguments):
    return run(*arguments, "-q", 1, "-o", "-", text=False).stdout


def container_seeds():
    source = save(scene(16, 16, alpha=True))
    for options in (
        "-f dds -e bc3 -m",
        "-f dds -e bc7 --array",
        "-f ktx -e etc2-rgba -m",
        "-f ktx2 -e astc-6x6 -m --zstd 1",
        "-f ktx2 -e uastc -m",
        "-f ktx2 -e etc1s -m",
        "-f pvr2 -e pvrtc-4 -m",
        "-f pvr3 -e rgba4444 --volume",
        "-f astc",
        "-f pkm",
    ):
        yield output_of(source, *options.split())


def block_seeds():
    for codec in range(len(codecs())):
        yield bytes([codec, 7, 9]) + noise(4, 4, 4, seed=codec).astype("u1").tobytes()


def basislz_seeds():
    """Laid out as fuzz/basislz.cpp says."""
    for has_alpha in (False, True):
        file = output_of(save(scene(16, 16, alpha=has_alpha)), "-f", "ktx2", "-e", "etc1s")
        global_start, global_size, level_start, level_size = struct.unpack_from("<4Q", file, 64)
        header = struct.pack("<3BH", 15, 15, has_alpha, global_size)
        yield header + file[global_start:][:global_size] + file[level_start:][:level_size]


def uastc_seeds():
    blocks = run(save(scene(32, 32, alpha=True)), "-f", "raw", "-e", "uastc", "-o", "-", text=False).stdout
    for start in range(0, len(blocks), 16):
        yield blocks[start : start + 16]


def image_seeds():
    picture = scene(12, 9)
    for kind in ("PNG", "JPEG", "TGA", "BMP", "TIFF", "WEBP", "GIF"):
        yield encoded(picture, kind)
    yield encoded(picture, "JPEG", progressive=True)
    yield encoded(picture, "TGA", compression="tga_rle")
    yield encoded(scene(12, 9, alpha=True), "PNG")
    paletted = io.BytesIO()
    Image.fromarray(picture.astype("u1")).quantize(16).save(paletted, "PNG")
    yield paletted.getvalue()
    yield psd(picture.astype("u1"), runs=True)
    yield radiance(np.dstack([picture, np.full((9, 12), 128)]))
    yield exr(R=picture[..., 0] / 255, G=picture[..., 1] / 255, B=picture[..., 2] / 255)


def manifest_seeds():
    yield (ROOT / "samples/material.toml").read_bytes()
    for page in sorted((ROOT / "docs").rglob("*.md")):
        yield from re.findall(rb"^```toml\n(.*?)^```", page.read_bytes(), re.M | re.S)
    yield 'source = """\\\n  стены/絵"""  # é\n[target."ü"]\nformat = \'dds\'\n'.encode()


def gltf_seeds():
    model = square({"a.png": scene(8, 8)}, {"emissiveTexture": {"index": 0}}, samplers=[{"wrapS": 33071}])
    yield Path(model).read_bytes()
    run("gltf", model, "-q", 1, "--keep-originals", "-o", "model.glb")
    yield Path("model.glb").read_bytes()


SEEDS = {
    "basislz": basislz_seeds,
    "blocks": block_seeds,
    "containers": container_seeds,
    "gltf": gltf_seeds,
    "images": image_seeds,
    "manifests": manifest_seeds,
    "uastc": uastc_seeds,
}


def test_every_fuzzer_has_seeds():
    assert {path.stem for path in (ROOT / "fuzz").glob("*.cpp")} - {"entry"} == SEEDS.keys()


@pytest.mark.parametrize("name", SEEDS)
def test_the_fuzzer_finds_nothing(name):
    Path("seeds").mkdir()
    seeds = list(SEEDS[name]())
    for number, seed in enumerate(seeds):
        Path(f"seeds/{number}").write_bytes(seed)
    fuzzer = TEXBAKE.with_name(f"fuzz_{name}")
    log = run("seeds", "-seed=1", f"-runs={RUNS}", "-timeout=60", program=fuzzer, errors="replace").stderr
    assert seeds and f"{len(seeds)} files found in seeds" in log and f"Done {RUNS} runs" in log
