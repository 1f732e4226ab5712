"""Generated pictures, as height x width x channels arrays of bytes."""

import numpy as np


def solid(width, height, color):
    return np.full((height, width, len(color)), color, np.uint8)


def noise(width, height, channels=3, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, channels), np.uint8)


def scene(width, height, alpha=False, seed=0):
    """Gradients, hard edges and grain; with alpha, also clear, opaque and soft regions."""
    y, x = np.mgrid[:height, :width]
    waves = [128 + 90 * np.sin(x / a + seed) * np.cos(y / b) for a, b in ((9, 23), (14, 17), (31, 11))]
    pixels = np.stack(waves, axis=-1) + np.random.default_rng(seed).normal(0, 3, (height, width, 1))
    pixels[(x + 2 * y) % 47 < 7] = 240, 30, 20
    pixels[(x - width / 2) ** 2 + (y - height / 2) ** 2 < width * height / 40] = 20, 60, 200
    if alpha:
        pixels = np.dstack([pixels, 128 + 300 * np.sin(x / 13) * np.sin(y / 10 + 1)])
    return np.clip(np.rint(pixels), 0, 255).astype(np.uint8)


def bumps(width, height, steepness=0.7, seed=0):
    """Unit normals, as floats."""
    y, x = np.mgrid[:height, :width]
    slopes = steepness * np.stack([np.sin(x / 9 + y / 31 + seed), np.cos(y / 7 + 2 * seed) * np.sin(x / 23)], axis=-1)
    return normalised(np.dstack([slopes, np.ones((height, width))]))


def normalised(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def as_normal_map(vectors):
    return np.rint(127.5 * (np.asarray(vectors) + 1)).astype(np.uint8)


def angles(vectors, normal_map):
    """In degrees."""
    other = normalised(normal_map[..., :3] / 127.5 - 1)
    return np.degrees(2 * np.arcsin(np.linalg.norm(vectors - other, axis=-1) / 2))


def psnr(a, b):
    error = np.mean((np.asarray(a, float) - np.asarray(b, float)) ** 2)
    return 10 * np.log10(255**2 / max(error, 1e-10))


def largest_difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).max()
