#!/usr/bin/env python3
"""Plots speed against quality for each codec. Usage: tools/plot_speed.py docs/speed.tsv docs/speed.svg"""

import csv
import math
import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

COLUMNS, WIDTH, HEIGHT = 3, 330, 240
LEFT, RIGHT, TOP, BOTTOM = 42, 12, 28, 28
OURS, THEIRS = "#1d4ed8", "#c2410c"


@dataclass(frozen=True)
class Point:
    panel: str
    encoder: str
    setting: str
    psnr: float
    log_speed: float


def label(x: float, y: float, words: str, color: str = "#333", anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{color}" text-anchor="{anchor}">{words}</text>'


class Panel:
    """One codec on one set of images: PSNR upwards, and speed to the right on a scale of powers of ten."""

    def __init__(self, points: list[Point]) -> None:
        self.points = points
        speeds, scores = [p.log_speed for p in points], [p.psnr for p in points]
        self.decades = range(math.floor(min(speeds)), math.ceil(max(speeds)) + 1)
        self.decibels = range(math.floor(min(scores)), math.ceil(max(scores) + 0.2) + 1)

    def x(self, log_speed: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (log_speed - self.decades[0]) / (len(self.decades) - 1)

    def y(self, psnr: float) -> float:
        return TOP + (HEIGHT - TOP - BOTTOM) * (self.decibels[-1] - psnr) / (len(self.decibels) - 1)

    def grid(self) -> list[str]:
        shapes = [label(WIDTH / 2, 18, f"{self.points[0].panel}: dB against Mpx/s")]
        for decade in self.decades:
            shapes.append(f'<path d="M{self.x(decade):.0f} {TOP}V{HEIGHT - BOTTOM}" stroke="#ddd"/>')
            shapes.append(label(self.x(decade), HEIGHT - BOTTOM + 13, f"{10**decade:g}"))
        for psnr in self.decibels:
            shapes.append(f'<path d="M{LEFT} {self.y(psnr):.0f}H{WIDTH - RIGHT}" stroke="#ddd"/>')
            shapes.append(label(LEFT - 5, self.y(psnr) + 3, str(psnr), anchor="end"))
        return shapes

    def marks(self) -> list[str]:
        ours = [p for p in self.points if p.encoder == "texbake"]
        corners = " ".join(f"{self.x(p.log_speed):.0f},{self.y(p.psnr):.0f}" for p in ours)
        shapes = [f'<polyline points="{corners}" fill="none" stroke="{OURS}"/>']
        named = set()
        for point in self.points:
            x, y, color = self.x(point.log_speed), self.y(point.psnr), OURS if point in ours else THEIRS
            shapes.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="2.5" fill="{color}"/>')
            if point in ours:
                shapes.append(label(x + 4, y - 4, point.setting, color))
            elif point.encoder not in named:
                named.add(point.encoder)
                shapes.append(label(max(x - 4, LEFT + 50), y + 11, point.encoder, color, "end"))
        return shapes


def main(table: str, picture: str) -> None:
    with open(table) as rows:
        points = [
            Point(
                f"{r['codec']}, {r['set']}",
                r["encoder"],
                r["setting"],
                float(r["psnr"]),
                math.log10(float(r["mpx_per_s"])),
            )
            for r in csv.DictReader(rows, delimiter="\t")
        ]
    panels = [Panel(list(group)) for _, group in groupby(points, lambda point: point.panel)]
    size = f'width="{COLUMNS * WIDTH}" height="{math.ceil(len(panels) / COLUMNS) * HEIGHT}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} style="font:10px sans-serif"><rect {size} fill="#fff"/>']
    for i, panel in enumerate(panels):
        place = f"translate({i % COLUMNS * WIDTH} {i // COLUMNS * HEIGHT})"
        lines.append(f'<g transform="{place}">{"".join(panel.grid() + panel.marks())}</g>')
    Path(picture).write_text("\n".join([*lines, "</svg>\n"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
