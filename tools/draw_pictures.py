#!/usr/bin/python3
"""Draws the manual's pictures from what './dev demo' leaves. Usage: draw_pictures.py TEXBAKE build/demo"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parents[1] / "docs"
SIDE, GAP = 200, 8


def decoded(texbake: str, texture: Path, scratch: Path, *options: str) -> Image.Image:
    subprocess.run([texbake, "decode", texture, "-o", scratch / "decoded.png", *options], check=True)
    return Image.open(scratch / "decoded.png").convert("RGBA")


def save_grid(rows: list[list[Image.Image]], path: Path) -> None:
    step = SIDE + GAP
    grid = Image.new("RGB", (len(rows[0]) * step - GAP, len(rows) * step - GAP), "white")
    for y, row in enumerate(rows):
        for x, picture in enumerate(row):
            grid.paste(picture, (x * step, y * step))
    grid.save(path, optimize=True)


def draw_material(texbake: str, demo: Path, scratch: Path) -> None:
    maps: dict[str, list[str]] = {"bricks": [], "bricks_normal": ["--normal", "rg"], "bricks_orm": []}
    row = [decoded(texbake, demo / f"baked/desktop/{name}.dds", scratch, *options) for name, options in maps.items()]
    save_grid([[picture.crop((0, 0, SIDE, SIDE)) for picture in row]], DOCS / "recipes/material.png")


def alpha_tested(picture: Image.Image, cutoff: float) -> Image.Image:
    passes = picture.getchannel("A").point(lambda alpha: 255 * (alpha >= 255 * cutoff))
    shown = Image.composite(picture, Image.new("RGBA", picture.size, "#dde8f4"), passes)
    return shown.resize((SIDE, SIDE), Image.Resampling.NEAREST)


def draw_cutouts(texbake: str, demo: Path, scratch: Path) -> None:
    cutoff, texture, rows = 0.8, scratch / "leaves.dds", []
    for options in ("", f"--alpha-cutoff {cutoff}"):
        bake = [texbake, str(demo / "art/leaves.png"), "--target", "desktop", "--alpha", "opacity", "-m"]
        subprocess.run([*bake, *options.split(), "-o", texture], check=True)
        levels = [decoded(texbake, texture, scratch, "--level", str(level)) for level in (0, 3, 4, 5)]
        rows.append([alpha_tested(level, cutoff) for level in levels])
    save_grid(rows, DOCS / "recipes/sprites.png")


def photograph_report(demo: Path, scratch: Path) -> None:
    flags = ["--headless", "--hide-scrollbars", "--disable-background-networking", "--window-size=940,1100"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    flags += [f"--user-data-dir={scratch}", f"--screenshot={scratch / 'page.png'}"]
    subprocess.run(["chromium", *flags, (demo / "report.html").as_uri()], check=True, capture_output=True)
    # From the heading "Textures" to the first row of pictures.
    Image.open(scratch / "page.png").crop((0, 540, 940, 1016)).save(DOCS / "report.png", optimize=True)


if __name__ == "__main__":
    program, demo_folder = sys.argv[1], Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        draw_material(program, demo_folder, Path(folder))
        draw_cutouts(program, demo_folder, Path(folder))
        photograph_report(demo_folder, Path(folder))
