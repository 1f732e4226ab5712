#!/usr/bin/env python3
"""Plots size under LZMA against PSNR for a range of --rdo values, over a folder of PNG images.

Usage: tools/plot_rdo.py build/bin/texbake FOLDER docs/rdo.svg [--bc7enc PROGRAM]

Also prints each point. Pillow decodes the textures, so no encoder is judged by its own decoder.
"""

import argparse
import lzma
import math
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from PIL import Image, ImageChops, ImageStat

LAMBDAS = (0, 0.25, 0.5, 1, 2, 4)
PEER_OPTIONS: dict[str, list[str]] = {"bc1": ["-1", "-b"], "bc7": []}
COLORS = {"bc1": "#c2410c", "bc7": "#1d4ed8"}
WIDTH, HEIGHT, MARGIN = 430, 350, 68


@dataclass(frozen=True)
class Point:
    label: str
    bits_per_pixel: float
    psnr: float


@dataclass(frozen=True)
class Curve:
    program: str
    codec: str
    points: list[Point]


def psnr(source: Path, texture: Path) -> float:
    difference = ImageChops.difference(Image.open(source).convert("RGB"), Image.open(texture).convert("RGB"))
    error: float = mean(rms**2 for rms in ImageStat.Stat(difference).rms)
    return min(60, 10 * math.log10(255**2 / max(error, 1e-9)))


def measure(label: str, images: Sequence[Path], before: Sequence[str], between: Sequence[str] = ()) -> Point:
    """Runs `before IMAGE between TEXTURE` on each image."""
    size, scores = 0, []
    with tempfile.TemporaryDirectory() as folder:
        texture = Path(folder, "out.dds")
        for image in images:
            subprocess.run([*before, image, *between, texture], check=True, capture_output=True)
            size += len(lzma.compress(texture.read_bytes(), lzma.FORMAT_ALONE))
            scores.append(psnr(image, texture))
    return Point(label, 8 * size / sum(math.prod(Image.open(image).size) for image in images), mean(scores))


def ticks(values: Sequence[float]) -> list[float]:
    step = next(step for step in (0.25, 0.5, 1, 2, 5, 10, 20) if max(values) - min(values) < 7 * step)
    return [step * i for i in range(int(min(values) / step - 0.25), int(max(values) / step + 0.25) + 2)]


def panel(curves: Sequence[Curve], color: str, caption: str) -> str:
    points = [point for curve in curves for point in curve.points]
    sizes, scores = ticks([p.bits_per_pixel for p in points]), ticks([p.psnr for p in points])

    def x(size: float) -> int:
        return round(MARGIN + (WIDTH - 1.5 * MARGIN) * (size - sizes[0]) / (sizes[-1] - sizes[0]))

    def y(score: float) -> int:
        return round(HEIGHT - MARGIN - (HEIGHT - 1.5 * MARGIN) * (score - scores[0]) / (scores[-1] - scores[0]))

    def text(left: float, top: float, words: object, color: str = "#333", anchor: str = "middle") -> str:
        return f'<text x="{left}" y="{top}" fill="{color}" text-anchor="{anchor}">{words}</text>'

    shapes = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>']
    for size in sizes:
        shapes.append(f'<path d="M{x(size)} {y(scores[0])}V{y(scores[-1])}" stroke="#ddd"/>')
        shapes.append(text(x(size), HEIGHT - MARGIN + 16, f"{size:g}"))
    for score in scores:
        shapes.append(f'<path d="M{MARGIN} {y(score)}H{x(sizes[-1])}" stroke="#ddd"/>')
        shapes.append(text(MARGIN - 6, y(score) + 4, f"{score:g} dB", anchor="end"))
    shapes.append(text(WIDTH / 2, HEIGHT - 12, caption))
    for row, curve in enumerate(curves):
        is_ours = curve.program == "texbake"
        places = [(x(point.bits_per_pixel), y(point.psnr)) for point in curve.points]
        corners = " ".join(f"{left},{top}" for left, top in places)
        dot = f'r="3.5" stroke="{color}" fill="{color if is_ours else "#fff"}"'
        shapes.append(f'<polyline points="{corners}" fill="none" stroke="{color}"/>')
        for (left, top), point in zip(places, curve.points, strict=True):
            shapes.append(f'<circle cx="{left}" cy="{top}" {dot}/>')
            shapes.append(text(left, top + (-8 if is_ours else 17), point.label, color))
        shapes.append(f'<circle cx="{MARGIN + 16}" cy="{48 + 18 * row}" {dot}/>')
        shapes.append(text(MARGIN + 26, 52 + 18 * row, f"{curve.program}, {curve.codec.upper()}", color, "start"))
    return "\n".join(shapes)


def draw(curves: Sequence[Curve], colors: dict[str, str], caption: str) -> str:
    size = f'width="{WIDTH * len(colors)}" height="{HEIGHT}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} style="font:12px sans-serif">']
    for column, codec in enumerate(colors):
        lines += [
            f'<g transform="translate({column * WIDTH})">',
            panel([c for c in curves if c.codec == codec], colors[codec], caption),
            "</g>",
        ]
    return "\n".join([*lines, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Plots size against quality for --rdo.")
    parser.add_argument("texbake")
    parser.add_argument("folder", type=Path, help="opaque PNG images")
    parser.add_argument("output", type=Path, help="the SVG file to write")
    parser.add_argument("--bc7enc", help="also plot this program, at -z1")
    arguments = parser.parse_args()
    images = sorted(arguments.folder.glob("*.png"))
    if not images:
        parser.error(f"{arguments.folder} has no PNG files")

    curves = []
    for codec, peer_options in PEER_OPTIONS.items():
        command = [arguments.texbake, "-e", codec, "--role", "data", "--rdo"]
        curves.append(Curve("texbake", codec, [measure(str(a), images, [*command, str(a)], ["-o"]) for a in LAMBDAS]))
        if arguments.bc7enc:
            curves.append(
                Curve("bc7enc", codec, [measure("1", images, [arguments.bc7enc, "-g", "-z1", *peer_options])])
            )
    for curve in curves:
        for point in curve.points:
            print(f"{curve.program} {curve.codec} {point.label}: {point.bits_per_pixel:.3f} bpp, {point.psnr:.2f} dB")
    arguments.output.write_text(draw(curves, COLORS, "Bits per pixel under LZMA; labels are lambdas"))


if __name__ == "__main__":
    main()
