#!/usr/bin/python3
"""Draws a panorama into the Radiance file given: hills, a tiled floor, and a sun 2,000 times as bright as the sky."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float64]
HEIGHT = 1024
SUN_DIRECTION = np.array([-0.6, 0.6, -0.53])
SUN_RADIUS = 0.02


def draw_sky() -> Field:
    row, column = np.mgrid[:HEIGHT, : 2 * HEIGHT] + 0.5
    polar, turn = np.pi * row / HEIGHT, np.pi * (column / HEIGHT - 1)
    x, y, z = np.sin(polar) * np.sin(turn), np.cos(polar), np.sin(polar) * np.cos(turn)
    haze = np.exp(-5 * np.abs(y))[..., None]
    radiance: Field = haze * np.array([1.3, 1.2, 1.1]) + (1 - haze) * np.array([0.25, 0.5, 1.2])
    radiance[y < 0.07 + 0.04 * np.sin(5 * turn) + 0.02 * np.sin(13 * turn + 1)] = 0.1, 0.17, 0.12
    tiles = np.where((np.floor(2 * x / y) + np.floor(2 * z / y)) % 2 == 0, 0.5, 0.12)
    floor = 0.3 + (tiles - 0.3) * (1 - np.exp(-40 * y**2))
    radiance[y < 0] = floor[y < 0, None] * np.array([1, 0.92, 0.8])
    towards_sun = np.dstack([x, y, z]) @ SUN_DIRECTION / np.linalg.norm(SUN_DIRECTION)
    radiance[towards_sun > np.cos(SUN_RADIUS)] = 2000, 1850, 1600
    return radiance


def radiance_file(pixels: Field) -> bytes:
    _, exponent = np.frexp(pixels.max(axis=-1, keepdims=True))
    rgbe = np.dstack([np.ldexp(pixels, 8 - exponent), exponent + 128]).astype(np.uint8)
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {HEIGHT} +X {2 * HEIGHT}\n".encode() + rgbe.tobytes()


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(radiance_file(draw_sky()))
