#!/usr/bin/python3
"""Checks that two builds write the same bytes, for every codec and filter.

Usage: compare_builds.py COMMAND COMMAND, such as build/bin/texbake 'qemu-aarch64 build-arm/bin/texbake'
"""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from support.pictures import as_normal_map, bumps, noise, scene

RDO_CODECS = ("bc1", "bc3", "bc5", "bc7", "etc1", "etc2", "etc2-rgba", "astc-4x4")
FILTERS = ("box", "triangle", "mitchell", "kaiser", "lanczos")
PIXEL_CASES = [
    *({"source": "odd.png", "filter": name, "wrap": wrap} for name in FILTERS for wrap in ("clamp", "repeat")),
    *({"source": "odd.png", "filter": name, "resize": "50x90"} for name in FILTERS),
    *({"source": "odd.png", "alpha": mode} for mode in ("opacity", "data", "premultiplied")),
    {"source": "odd.png", "premultiply": True},
    *({"source": "wide.png", "encoder": "rgba8", "role": role} for role in ("color", "data")),
    {"source": "odd.png", "alpha-cutoff": 0.4},
    {"source": "rgb.png", "from-height": 3, "role": "normal"},
    {"source": "rgb.png", "role": "data", "roughness-from": "../normal.png"},
    *({"source": "normal.png", "normal": "rg", "normal-z": z} for z in ("exact", "cheap")),
    {"source": "light.hdr", "filter": "kaiser", "encoder": "rgba32f"},
    {"source": "light.hdr", "exposure": -1.5, "encoder": "rgba8"},
    {"source": "light.hdr", "cube": True, "encoder": "rgba32f"},
    {"source": "rgb.png", "cube": True},
]


def draw_sources(folder):
    picture = scene(64, 32, alpha=True)
    picture[:8] = noise(64, 8, 4)
    pictures = {"rgba": picture, "rgb": picture[..., :3], "odd": scene(101, 59, alpha=True)}
    # Wide enough to fill the widest vectors with blocks of one row.
    pictures["wide"] = scene(512, 8, alpha=True)
    pictures["wide-rgb"] = pictures["wide"][..., :3]
    for name, pixels in {**pictures, "normal": as_normal_map(bumps(64, 32))}.items():
        Image.fromarray(pixels).save(folder / f"{name}.png")
    rgbe = np.dstack([picture[..., :3] | 16, 122 + picture[..., 3] // 24])
    (folder / "light.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n" + rgbe.tobytes())


def codec_cases(row):
    name = row["name"]
    # The other footprints share all their code with these.
    if name.startswith("astc") and name not in ("astc-4x4", "astc-6x5", "astc-12x12"):
        return
    sources = ["rgb.png", "rgba.png"] if "a" in row["channels"] else ["rgb.png"]
    for quality in (1, 2):
        yield {"source": "wide.png" if "a" in row["channels"] else "wide-rgb.png", "encoder": name, "quality": quality}
    if name.startswith(("bc6h", "astc-6x5")) or name.endswith("f"):
        sources.append("light.hdr")
    for source in sources:
        for quality in (1, 2, 3, 5, 7, 9) if row["block_width"] > 1 else (5,):
            yield {"source": source, "encoder": name, "quality": quality}
        yield {"source": source, "encoder": name, "channel-weighting": "perceptual"}
        if name in RDO_CODECS and source != "light.hdr":
            yield {"source": source, "encoder": name, "rdo": 2}


def write_manifest(folder, cases):
    """One process bakes every case, because an emulator is slow to start."""
    lines = ['source = "art"', "[defaults]", 'format = "raw"', 'encoder = "rgba16"', "mipmaps = true"]
    (folder / "art").mkdir()
    for number, case in enumerate(cases):
        source = folder / case["source"]
        (folder / f"art/{number}{source.suffix}").symlink_to(source)
        lines += ["[[rule]]", f'match = "{number}.*"']
        lines += [f"{key} = {json.dumps(value)}" for key, value in case.items() if key != "source"]
    (folder / "all.toml").write_text("\n".join(lines))


def bake(command, folder, output, count):
    options = ["--no-cache", "--json", "-o", output]
    subprocess.run([*command, "batch", folder / "all.toml", *options], stdout=subprocess.DEVNULL, check=True)
    return [(output / f"{number}.raw").read_bytes() for number in range(count)]


def main(first, second):
    listing = subprocess.run([*first, "formats", "--json"], capture_output=True, check=True).stdout
    codecs = [row for row in map(json.loads, listing.splitlines()) if row["kind"] == "codec"]
    cases = PIXEL_CASES + [case for row in codecs for case in codec_cases(row)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        draw_sources(folder)
        write_manifest(folder, cases)
        results = [bake(command, folder, folder / str(i), len(cases)) for i, command in enumerate((first, second))]
    different = [case for case, a, b in zip(cases, *results, strict=True) if a != b]
    print(*different, f"{len(different)} of {len(cases)} textures differ", sep="\n")
    return bool(different)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(*map(shlex.split, sys.argv[1:])))
