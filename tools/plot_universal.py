#!/usr/bin/env python3
"""Plots file size against PSNR for UASTC and ETC1S beside basisu, over a folder of opaque PNG images.

Usage: tools/plot_universal.py build/bin/texbake FOLDER docs/universal.svg --basisu PROGRAM

Also prints each point. texbake decodes both programs' files; the tests hold its decoders to three.js's transcoder.
"""

import argparse
import math
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from PIL import Image
from plot_rdo import Curve, Point, draw, psnr

COLORS = {"etc1s": "#c2410c", "uastc": "#1d4ed8"}
# Our options, and then the values of --rdo.
OURS: dict[str, tuple[list[str], tuple[float, ...]]] = {
    "etc1s": ([], (0.25, 3, 6, 12, 24)),
    "uastc": (["-q", "3", "--zstd", "19"], (0.1, 0.3, 1, 3)),
}
THEIRS: dict[str, tuple[list[str], tuple[float, ...]]] = {
    "etc1s": (["-q"], (64, 128, 192, 255)),
    "uastc": (["-uastc", "-ktx2_zstandard_level", "19", "-uastc_rdo_l"], (0.4, 1, 3)),
}


def measure(label: float, texbake: str, images: Sequence[Path], command: Sequence[str], output_flag: str) -> Point:
    """Runs `command LABEL IMAGE output_flag TEXTURE` on each image."""
    size, scores = 0, []
    with tempfile.TemporaryDirectory() as folder:
        texture, decoded = Path(folder, "out.ktx2"), Path(folder, "out.png")
        for image in images:
            subprocess.run([*command, str(label), image, output_flag, texture], check=True, capture_output=True)
            subprocess.run([texbake, "decode", texture, "-o", decoded], check=True, capture_output=True)
            size += texture.stat().st_size
            scores.append(psnr(image, decoded))
    return Point(str(label), 8 * size / sum(math.prod(Image.open(image).size) for image in images), mean(scores))


def main() -> None:
    parser = argparse.ArgumentParser(description="Plots size against quality for Basis Universal.")
    parser.add_argument("texbake")
    parser.add_argument("folder", type=Path, help="opaque PNG images")
    parser.add_argument("output", type=Path, help="the SVG file to write")
    parser.add_argument("--basisu", required=True, help="the program to plot beside texbake")
    arguments = parser.parse_args()
    texbake, images = arguments.texbake, sorted(arguments.folder.glob("*.png"))
    if not images:
        parser.error(f"{arguments.folder} has no PNG files")

    curves = []
    for codec in COLORS:
        options, prices = OURS[codec]
        ours = [texbake, "-e", codec, "--role", "data", *options, "--rdo"]
        curves.append(Curve("texbake", codec, [measure(price, texbake, images, ours, "-o") for price in prices]))
        options, settings = THEIRS[codec]
        theirs = [arguments.basisu, "-ktx2", "-linear", "-no_multithreading", *options]
        curves.append(Curve("basisu", codec, [measure(s, texbake, images, theirs, "-output_file") for s in settings]))
    for curve in curves:
        for point in curve.points:
            print(f"{curve.program} {curve.codec} {point.label}: {point.bits_per_pixel:.3f} bpp, {point.psnr:.2f} dB")
    arguments.output.write_text(draw(curves, COLORS, "Bits per pixel of the file; labels are lambdas, or basisu's -q"))


if __name__ == "__main__":
    main()
