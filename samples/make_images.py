#!/usr/bin/python3
"""Draws the sample images into the folder given."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Field = NDArray[np.float64]
SIZE = 512


def noise(seed: int, roughness: float) -> Field:
    """Fractal noise from 0 to 1 that tiles."""
    axis = np.fft.fftfreq(SIZE, 1.0)
    frequencies = np.hypot(*np.meshgrid(axis, axis)) + 1 / SIZE
    white = np.random.default_rng(seed).standard_normal((SIZE, SIZE))
    field: Field = np.fft.ifft2(np.fft.fft2(white) / frequencies ** (2 - roughness)).real
    return np.asarray((field - field.min()) / np.ptp(field))


def save(path: Path, *channels: Field) -> None:
    pixels = np.rint(255 * np.clip(np.stack(channels, axis=-1), 0, 1)).astype(np.uint8)
    Image.fromarray(pixels.squeeze()).save(path)


def draw_bricks(folder: Path) -> None:
    y, x = np.mgrid[:SIZE, :SIZE]
    x = (x + y // 64 % 2 * 64) % SIZE
    to_mortar = np.minimum(np.minimum(x % 128, 127 - x % 128), np.minimum(y % 64, 63 - y % 64)) + 8 * noise(1, 0.7) - 4
    brick = np.clip((to_mortar - 2) / 4, 0, 1)
    tone = np.random.default_rng(2).uniform(0.7, 1.1, (8, 4))[y // 64, x // 128] * (0.5 + noise(3, 0.9))
    mortar = 0.45 + 0.4 * noise(4, 1.4)
    save(folder / "bricks.png", *(brick * tone * hue + (1 - brick) * mortar for hue in (0.68, 0.3, 0.2)))
    save(folder / "bricks_height.png", 0.7 * brick + 0.3 * noise(5, 0.7))
    save(folder / "bricks_ao.png", np.clip(0.5 + to_mortar / 20, 0, 1))
    save(folder / "bricks_rough.png", 0.95 - 0.5 * brick * noise(6, 0.8))


def draw_leaves(folder: Path) -> None:
    shade = 0.4 + noise(7, 0.9)
    save(folder / "leaves.png", 0.25 * shade, 0.55 * shade, 0.15 * shade, (noise(8, 0.8) - 0.5) * 30)


if __name__ == "__main__":
    output = Path(sys.argv[1])
    output.mkdir(parents=True, exist_ok=True)
    draw_bricks(output)
    draw_leaves(output)
