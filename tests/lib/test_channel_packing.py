import mesa
import numpy as np
import pytest
from pictures import as_normal_map, noise, solid
from program import bake, decode, info, run, save


def test_swizzle():
    picture = noise(19, 5, 4)
    decoded = decode(bake(picture, "out.ktx", "-e", "rgba8", "--swizzle", "a0r1"))
    assert np.array_equal(
        decoded, np.dstack([picture[..., 3], 0 * picture[..., 0], picture[..., 0], np.full((5, 19), 255)])
    )


def test_channels_from_several_files_need_no_input():
    ao, other = noise(20, 12, 1)[..., 0], noise(20, 12, 3, seed=1)
    fills = [f"r={save(ao, 'a:o.png')}", f"g={save(other, 'gloss.png')}:b:invert", "b=0.2"]
    run(*[word for fill in fills for word in ("--channel", fill)], "-e", "rgba8", "-o", "out.ktx")
    assert np.array_equal(decode("out.ktx")[..., :3], np.dstack([ao, 255 - other[..., 2], np.full_like(ao, 51)]))
    assert not info("out.ktx")["srgb"]


def test_inputs_of_different_sizes_need_resize():
    arguments = [
        save(solid(16, 16, (1, 2, 3))),
        "--channel",
        f"a={save(solid(8, 4, (9, 9, 9)), 'small.png')}",
        "-e",
        "rgba8",
        "-o",
        "out.ktx",
    ]
    message = run(*arguments, status=1).stderr
    assert all(word in message for word in ("in.png is 16x16", "small.png is 8x4", "--resize"))
    run(*arguments, "--resize", "8x8")
    assert np.array_equal(decode("out.ktx"), solid(8, 8, (1, 2, 3, 9)))


def test_roughness_widens_only_where_the_normals_spread():
    normals = np.full((16, 16, 3), (0.0, 0, 1))
    normals[:, 8::2], normals[:, 9::2] = (0.28, 0, 0.96), (-0.28, 0, 0.96)
    texture = bake(
        solid(16, 16, (10, 51, 30)),
        "out.ktx",
        "-e",
        "rgba8",
        "-m",
        "--roughness-from",
        save(as_normal_map(normals), "n.png"),
    )
    assert np.all(decode(texture)[..., :3] == (10, 51, 30))
    half = mesa.pixels(texture, 1)[0]
    variance = (1 - 0.96**2) / (3 * 0.96 - 0.96**3)
    assert half[0, :3] == pytest.approx((10, 51, 30), abs=0.01)
    assert half[7, :3] == pytest.approx((10, 255 * (0.2**4 + 2 * variance) ** 0.25, 30), abs=1.5)
