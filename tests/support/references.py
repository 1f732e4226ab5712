#!/usr/bin/python3
"""The reference results: a hash of each of a few hundred bakes, and its PSNR through a decoder that is not ours.

Usage: references.py renew|check|hashes COMMAND, such as build/bin/texbake or 'qemu-aarch64 arm/texbake'.
All print what differs from tests/references.tsv, and renew then rewrites it. hashes needs no outside decoder.
"""

import csv
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import mesa
import numpy as np
import pvrtextool
from image_files import png, radiance
from pictures import psnr

TABLE = Path(__file__).resolve().parents[1] / "references.tsv"
UNMEASURED = "-"

RDO_CODECS = ("bc1", "bc3", "bc5", "bc7", "etc1", "etc2", "etc2-rgba", "eac-rg11", "astc-4x4", "astc-6x5")
RDO_CODECS += ("uastc", "etc1s")
# The other footprints share all their code with these, and are baked at the default level only.
TYPICAL_FOOTPRINTS = ("astc-4x4", "astc-6x5", "astc-12x12")
FILTERS = ("box", "triangle", "mitchell", "kaiser", "lanczos")
TARGETS = ("desktop", "android", "android-legacy", "ios", "ios-legacy", "universal")
CONTAINERS = ("dds", "ktx", "ktx2", "pvr", "pvr2", "pvr3", "raw")

PIXEL_CASES = [
    *(f"odd.png filter={name} wrap={wrap}" for name in FILTERS for wrap in ("clamp", "repeat")),
    *(f"odd.png filter={name} resize=50x90" for name in FILTERS),
    *(f"odd.png alpha={mode}" for mode in ("opacity", "data", "premultiplied", "ignore")),
    *(f"odd.png {size}" for size in ("max-size=40", "pad=pot wrap=mirror", "resize=square-pot", "flip-y", "levels=3")),
    *(f"odd.png premultiply encoder=rgba8 {label}" for label in ("srgb", "linear")),
    *(f"wide.png encoder=rgba8 role={role}" for role in ("color", "data")),
    *(f"rgba.png encoder={name} dither" for name in ("rgb565 alpha=ignore", "rgba4444")),
    *(f"rgba.png encoder=etc1 split-alpha={place}" for place in ("file", "below")),
    *(f"rgba.png encoder=pvrtc punchthrough={when}" for when in ("unused", "forced")),
    *(f"normal.png normal={layout}" for layout in ("rgb", "rg", "dxtnm encoder=bc3", "rrrg", "gggr")),
    "normal.png normal=rg normal-z=cheap flip-green",
    "normal.png normal=rg channel=b=../grey.png",
    "odd.png alpha-cutoff=0.4",
    "rgba.png alpha-cutoff=0.4 encoder=bc1",
    "rgba.png swizzle=bg1r",
    "rgb.png channel=a=../grey.png:invert",
    "rgb.png from-height=3 role=normal",
    "rgb.png role=data roughness-from=../normal.png",
    "rgb.png encoder=astc min-psnr=25",
    "rgb.png encoder=astc bits-per-pixel=2",
    "rgb.png cube",
    "rgb.png array",
    "strip.png cube filter=kaiser",
    "deep.png encoder=bc5",
    "light.hdr filter=kaiser encoder=rgba32f",
    "light.hdr resize=40x40 encoder=rgba32f",
    "light.hdr exposure=-1.5 encoder=rgba8",
    "light.hdr cube encoder=rgba32f",
    *(f"light.hdr cube encoder=rgba32f prefilter={lobe}" for lobe in ("ggx", "lambert", "ggx resize=160x160")),
]
KINDS = ("rgb.png", "cutout.png", "rgba.png", "grey.png role=data", "normal.png role=normal")
CHOICE_CASES = [
    *(f"{kind} format={name}" for kind in KINDS for name in CONTAINERS),
    *(f"{kind} format={name} mipmaps=false" for kind in KINDS for name in ("astc", "pkm")),
    *(f"{k} target={name} budget={b} pad=64x64" for k in KINDS for name in TARGETS for b in ("low", "high")),
    *(f"light.hdr format={name}" for name in ("dds", "ktx", "ktx2", "pvr")),
    *(f"light.hdr target={name}" for name in ("desktop", "android", "ios")),
    *(f"strip.png cube format={name}" for name in ("dds", "ktx2", "pvr")),
    *(f"rgba.png format=dds {header}" for header in ("dx10", "srgb", "premultiply", "encoder=rgba4444", "array")),
    *(f"rgba.png format={name} flip-y premultiply" for name in ("ktx2", "pvr3")),
]


def grain(width, height, seed):
    """Noise from 0 to 255. Like all the sources it is made of integers alone, and so is the same on every system."""
    digest = hashlib.shake_128(bytes([seed])).digest(width * height)
    return np.frombuffer(digest, np.uint8).reshape(height, width).astype(int)


def wave(position, period):
    """A smooth wave from -127 to 127, made of parabolas."""
    phase = position % period * 512 // period
    return np.where(phase < 256, 1, -1) * (phase % 256 * (255 - phase % 256) // 128)


def picture(width, height):
    """Noise, gradients, hard edges and grain, under alpha with clear, opaque and soft regions."""
    y, x = np.mgrid[:height, :width]
    waves = [128 + wave(x, a) * wave(y + 9, b) // 170 for a, b in ((57, 145), (88, 107), (195, 69))]
    pixels = np.stack(waves, axis=-1) + grain(width, height, 0)[..., None] // 32
    pixels[(x + 2 * y) % 47 < 7] = 240, 30, 20
    pixels[40 * ((x - width // 2) ** 2 + (y - height // 2) ** 2) < width * height] = 20, 60, 200
    pixels = np.dstack([pixels, 128 + wave(x, 82) * wave(y + 10, 63) // 50])
    pixels[:4, :32] = np.dstack([grain(32, 4, seed) for seed in range(1, 5)])
    return np.clip(pixels, 0, 255).astype(np.uint8)


def draw_sources():
    rgba = picture(64, 32)
    y, x = np.mgrid[:32, :64]
    across, down = wave(3 * x + y, 170) // 2, wave(y, 44) * wave(x, 144) // 254
    return {
        "rgba.png": rgba,
        "rgb.png": rgba[..., :3],
        "grey.png": rgba[..., :1],
        "cutout.png": np.where(rgba[..., 3:] > 127, rgba | np.uint8([0, 0, 0, 255]), 0).astype(np.uint8),
        "deep.png": (rgba[..., :3].astype(int) * 256 + grain(64, 32, 5)[..., None]).astype(">u2"),
        "odd.png": picture(101, 59),
        "strip.png": picture(96, 16)[..., :3],
        # Wide enough to fill the widest vectors with blocks of one row.
        "wide.png": picture(512, 8),
        "wide-rgb.png": picture(512, 8)[..., :3],
        "normal.png": np.dstack([128 + across, 128 + down, 255 - (across**2 + down**2) // 230]).astype(np.uint8),
        "light.hdr": np.dstack([rgba[..., :3] | 16, 122 + rgba[..., 3] // 24]),
    }


def file_of(name, pixels):
    if name.endswith(".hdr"):
        return radiance(pixels)
    height, width, channels = pixels.shape
    rows = [row.tobytes() for row in pixels]
    return png(width, height, {1: 0, 3: 2, 4: 6}[channels], rows, depth=8 * pixels.itemsize)


def codec_cases(codec):
    name, has_alpha = codec["name"], "a" in codec["channels"]
    # Each codec goes in the container that its outside decoder reads.
    container = "pvr" if name.startswith("pvrtc") else "ktx" if "ktx" in codec["containers"] else "ktx2"
    encoder = f"encoder={name} format={container}"
    sources = ["rgb.png", "rgba.png"] if has_alpha else ["rgb.png"]
    if name.startswith(("bc6h", "astc-6x5")) or name.endswith("f"):
        sources.append("light.hdr")
    if codec["block_width"] == 1 or name.startswith("astc") and name not in TYPICAL_FOOTPRINTS:
        return [f"{source} {encoder}" for source in sources]
    cases = [f"{'wide' if has_alpha else 'wide-rgb'}.png {encoder} quality={quality}" for quality in (1, 2)]
    for source in sources:
        cases += [f"{source} {encoder} quality={quality}" for quality in (1, 2, 3, 5, 7, 9)]
        if "b" in codec["channels"]:
            cases.append(f"{source} {encoder} channel-weighting=perceptual")
        if name in RDO_CODECS and source != "light.hdr":
            cases.append(f"{source} {encoder} rdo=2")
    return cases


def options_of(case):
    """A case is a source's name, then options with the names that manifests use."""
    options = {"mipmaps": True}
    for word in case.split()[1:]:
        key, _, value = word.partition("=")
        options[key] = {"": True, "false": False}.get(value, value)
    if "format" not in options and "target" not in options:
        options = {"format": "ktx", "encoder": "rgba16", **options}
    return options


def bake_all(command, cases, sources):
    """One process bakes every case, because an emulator is slow to start. Returns each case's files."""
    Path("art").mkdir()
    lines = ['source = "art"', 'output = "baked"']
    for name, pixels in sources.items():
        Path(name).write_bytes(file_of(name, pixels))
    for number, case in enumerate(cases):
        source = Path(case.split()[0])
        Path(f"art/{number}{source.suffix}").write_bytes(source.read_bytes())
        lines += ["[[rule]]", f'match = "{number}.*"']
        lines += [f"{key} = {json.dumps(value)}" for key, value in options_of(case).items()]
    Path("all.toml").write_text("\n".join(lines))
    result = subprocess.run([*command, "batch", "all.toml", "--no-cache", "--json"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    files = [[] for _ in cases]
    for path in sorted(Path("baked").iterdir()):
        files[int(path.stem.removesuffix("_alpha"))].append(path)
    return files


def hash_of(files):
    """Leaves out the version that KTX 2 records."""
    content = b"".join(re.sub(rb"(?<=KTXwriter\0texbake )[0-9.]+", b"", path.read_bytes()) for path in files)
    return hashlib.sha256(content).hexdigest()[:16]


def outside_psnr(case, texture, source, codecs):
    """Of the top level, for the cases that give a picture to a codec unchanged."""
    options = options_of(case)
    codec = codecs.get(options.get("encoder"))
    is_plain = options.keys() <= {"format", "mipmaps", "encoder", "quality", "channel-weighting", "rdo"}
    if (
        not is_plain
        or codec is None
        or options["format"] not in ("ktx", "pvr")
        or codec["name"] in ("dxt2", "dxt4", "la8")
    ):
        return UNMEASURED
    name = codec["name"]
    if name.startswith("pvrtc"):
        if not Path(pvrtextool.PROGRAM).is_file():
            return UNMEASURED
        decoded = pvrtextool.decode_with_pvrtextool(texture)[: 4 * source[..., 0].size].reshape(*source.shape[:2], 4)
    elif name.startswith("astc") and case.startswith("light.hdr"):
        return UNMEASURED  # Mesa has no HDR ASTC.
    else:
        decoded = mesa.pixels(texture, signed=name.endswith("s") and name != "bc6hs")
    is_float = name.startswith(("bc6h", "rgb9e5")) or name.endswith("f")
    if case.startswith("light.hdr"):
        source = 255 * np.ldexp(source[..., :3].astype(float), source[..., 3:].astype(int) - 136)
    elif is_float and "b" in codec["channels"]:
        color = source[..., :3] / 255
        linear = np.where(color > 0.04045, ((color + 0.055) / 1.055) ** 2.4, color / 12.92)
        source = np.dstack([255 * linear, source[..., 3:]])
    source = source / 257 if source.dtype == ">u2" else source
    shared = [c for c, letter in enumerate("rgba"[: source.shape[2]]) if letter in codec["channels"]]
    return f"{min(psnr(source[..., shared], decoded[..., shared]), 100):.2f}" if shared else UNMEASURED


def measure(command, score=outside_psnr):
    """Bakes in the working folder. Returns each case's hash and PSNR."""
    listing = subprocess.run([*command, "formats", "--json"], capture_output=True, check=True).stdout
    codecs = {row["name"]: row for row in map(json.loads, listing.splitlines()) if row["kind"] == "codec"}
    cases = [case for codec in codecs.values() for case in codec_cases(codec)] + PIXEL_CASES + CHOICE_CASES
    sources = draw_sources()
    return {
        case: (hash_of(files), score(case, files[0], sources[case.split()[0]], codecs))
        for case, files in zip(cases, bake_all(command, cases, sources), strict=True)
    }


def stored():
    with TABLE.open() as table:
        return {row["case"]: (row["hash"], row["psnr"]) for row in csv.DictReader(table, delimiter="\t")}


def differences(old, new):
    lines = [f"gone   {case}" for case in old if case not in new] + [f"new    {c}" for c in new if c not in old]
    moved = [case for case in new if case in old and old[case][0] != new[case][0]]
    return lines + [f"moved  {case}: {old[case][1]} -> {new[case][1]} dB" for case in moved]


def main(action, command):
    command = [os.path.abspath(word) if os.path.isfile(word) else word for word in shlex.split(command)]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        old, new = stored(), measure(command, (lambda *_: UNMEASURED) if action == "hashes" else outside_psnr)
        os.chdir(TABLE.parent)
    changes = differences(old, new)
    print(*changes, f"{len(changes)} of {len(new)} results differ", sep="\n")
    if action != "renew":
        return bool(changes)
    # A figure that needs a decoder which is absent here stays, as long as its bytes do.
    rows = [(case, *(old[case] if old.get(case, [None])[0] == row[0] else row)) for case, row in new.items()]
    TABLE.write_text("".join("\t".join(row) + "\n" for row in [("case", "hash", "psnr"), *rows]))
    return False


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("renew", "check", "hashes"):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
