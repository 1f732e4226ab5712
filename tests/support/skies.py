"""Skies, and their light by brute force: every pixel is summed under the textbook formulas."""

import numpy as np


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def cube_points(size):
    """Texel centres on a cube whose faces lie at 1, by face, row and column, as OpenGL lays them out."""
    t, s = (np.mgrid[:size, :size] + 0.5) * 2 / size - 1
    one = np.ones_like(s)
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    return np.stack([np.dstack(face) for face in faces])


def panorama_directions(height):
    y, x = np.mgrid[:height, : 2 * height] + 0.5
    polar, turn = np.pi * y / height, np.pi * (x / height - 1)
    return np.dstack([np.sin(polar) * np.sin(turn), np.cos(polar), np.sin(polar) * np.cos(turn)])


def daylight(directions, sun=2000, sun_radius=0.04):
    """A blue sky of about 1 over dark ground, unlike in every direction, with a sun near a corner of the cube."""
    x, y, z = np.moveaxis(directions, -1, 0)
    sky = np.stack([0.6 + 0.3 * x, 0.9 + 0.3 * z, 1.3 + 0.2 * np.sin(9 * x)], axis=-1)
    radiance = np.where(y[..., None] > 0.1 * np.sin(7 * z)[..., None], sky, 0.1 * sky[..., ::-1])
    if sun:
        radiance[directions @ unit(np.array([0.6, 0.55, 0.58])) > np.cos(sun_radius)] = sun * np.array([1, 0.9, 0.7])
    return radiance


def ggx(cosine_squared, alpha):
    return alpha**2 / (np.pi * (cosine_squared * (alpha**2 - 1) + 1) ** 2)


def smith_visibility(n_dot_l, n_dot_v, alpha):
    """Height-correlated masking over 4 N.L N.V, as in glTF's specification."""
    light, view = (np.sqrt(cosine**2 * (1 - alpha**2) + alpha**2) for cosine in (n_dot_l, n_dot_v))
    return 0.5 / (n_dot_l * view + n_dot_v * light)


class Sky:
    """A panorama, or six faces."""

    def __init__(self, radiance):
        if radiance.ndim == 3:
            directions = panorama_directions(len(radiance))
            areas = np.hypot(directions[..., 0], directions[..., 2])
        else:
            points = cube_points(radiance.shape[1])
            directions, areas = unit(points), np.linalg.norm(points, axis=-1) ** -3
        self.directions = directions.reshape(-1, 3)
        self.solid_angles = areas.ravel() * 4 * np.pi / areas.sum()
        self.power = radiance.reshape(-1, 3) * self.solid_angles[:, None]

    def prefiltered(self, normals, roughness):
        """The mean under GGX with N = V = R, weighted by N.L. At a roughness of 1 that is irradiance over pi."""
        means = []
        for normal in normals:
            cosines = self.directions @ normal
            weights = ggx((1 + cosines) / 2, roughness**2) * np.maximum(cosines, 0)
            means.append(weights @ self.power / (weights @ self.solid_angles))
        return np.array(means)

    def reflected(self, normal, view, roughness, f0):
        """The specular integral itself, with no split sum."""
        halves, n_dot_l = unit(self.directions + view), np.maximum(self.directions @ normal, 0)
        fresnel = f0 + (1 - f0) * (1 - halves @ view) ** 5
        lobe = ggx((halves @ normal) ** 2, roughness**2) * smith_visibility(n_dot_l, normal @ view, roughness**2)
        return (fresnel * lobe * n_dot_l) @ self.power


def split_sum_terms(n_dot_v, roughness, steps=300):
    """The scale and bias of F0, summed over a grid of half vectors that crowds towards the normal."""
    place, turn = (np.mgrid[:steps, :steps] + 0.5) / steps
    polar, step = np.pi / 2 * place**3, 1.5 * np.pi * place**2 / steps
    v_dot_h = np.sqrt(1 - n_dot_v**2) * np.sin(polar) * np.cos(np.pi * turn) + n_dot_v * np.cos(polar)
    n_dot_l = np.maximum(2 * v_dot_h * np.cos(polar) - n_dot_v, 0)
    lobe = ggx(np.cos(polar) ** 2, roughness**2) * smith_visibility(n_dot_l, n_dot_v, roughness**2)
    parts = lobe * n_dot_l * 4 * v_dot_h * np.sin(polar) * step * 2 * np.pi / steps
    schlick = (1 - v_dot_h) ** 5
    return np.array([np.sum(parts * (1 - schlick)), np.sum(parts * schlick)])


def rms_relative_error(values, exact):
    return np.sqrt(np.mean((values / exact - 1) ** 2))
