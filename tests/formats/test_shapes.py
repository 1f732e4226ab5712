"""Cubes, arrays and volumes."""

from pathlib import Path

import mesa
import numpy as np
import pytest
from pictures import as_normal_map, largest_difference, normalised, solid
from program import decode, info, run, save

SHAPES = {
    "cube": (6, ["--cube"]),
    "array": (3, ["--array"]),
    "cube-array": (12, ["--cube", "--array"]),
    "volume": (4, ["--volume"]),
}


def numbered(count, size=4):
    return [save(solid(size, size, (8 * i, 255, 0)), f"{i}.png") for i in range(count)]


def directions(size):
    """For each face's pixels, by the table in the OpenGL specification."""
    t, s = (np.indices((size, size)) + 0.5) * 2 / size - 1
    one = np.ones_like(s)
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    return normalised(np.stack([np.dstack(face) for face in faces]))


def bake_cube(*arguments):
    run(*arguments, "--cube", "-e", "rgba8", "--role", "data", "-o", "out.ktx")
    return "out.ktx"


@pytest.mark.parametrize("codec", ["rgba8", "bc1"])
@pytest.mark.parametrize("shape", ["cube", "array", "cube-array"])
def test_mesa_finds_each_face_and_layer_in_its_place(shape, codec):
    count, options = SHAPES[shape]
    run(*numbered(count, 8), *options, "-e", codec, "-m", "-o", "out.ktx")
    for level in (0, 3):
        assert mesa.pixels("out.ktx", level)[:, 0, 0, 0] == pytest.approx(8 * np.arange(count), abs=2)


@pytest.mark.parametrize(("container", "header_size"), [("dds", 148), ("pvr3", 52), ("raw", 0)])
def test_data_order(container, header_size):
    run(*numbered(12, 2), "--cube", "--array", "-e", "r8", "-m", "-f", container, "-o", "out")
    numbers = list(range(0, 96, 8))
    expected = np.repeat(numbers, 5) if container == "dds" else [*np.repeat(numbers, 4), *numbers]
    assert list(Path("out").read_bytes()[header_size:]) == list(expected)


@pytest.mark.parametrize("container", ["dds", "ktx", "ktx2", "pvr"])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_are_read_back(shape, container):
    count, options = SHAPES[shape]
    run(*numbered(count), *options, "-e", "rgba8", "-m", "-o", texture := f"out.{container}")
    described = info(texture)
    assert described["layers"] * described["faces"] * described["depth"] == count
    last = [
        word
        for option, key in (("--layer", "layers"), ("--face", "faces"), ("--slice", "depth"))
        for word in (option, described[key] - 1)
    ]
    assert decode(texture, *last)[0, 0, 0] == 8 * (count - 1)


def test_volume_levels_filter_through_the_slices():
    run(*numbered(8, 2), "--volume", "-e", "rgba8", "--role", "data", "-m", "-o", "out.ktx")
    assert [np.rint(mesa.pixels("out.ktx", level)[:, 0, 0, 0]).tolist() for level in (1, 2, 3)] == [
        [4, 20, 36, 52],
        [12, 44],
        [28],
    ]


@pytest.mark.parametrize(
    "sheet", [". 2 . ./1 4 0 5/. 3 . .", ". 2 ./1 4 0/. 3 ./. turned .", "0 1 2 3 4 5", "0/1/2/3/4/5"]
)
def test_crosses_and_strips(sheet):
    faces = np.concatenate([as_normal_map(directions(8)), np.full((6, 8, 8, 1), 255)], axis=-1)
    cells = {".": np.zeros((8, 8, 4)), "turned": faces[5, ::-1, ::-1], **{str(i): face for i, face in enumerate(faces)}}
    source = save(np.vstack([np.hstack([cells[cell] for cell in row.split()]) for row in sheet.split("/")]))
    assert largest_difference(mesa.pixels(bake_cube(source)), faces) < 0.01
    run(source, "--cube", "-o", "out.dds")
    assert info("out.dds")["codec"] == "bc1"  # The empty corners are no transparency.


def test_panorama():
    down, around = (np.indices((64, 128)) + 0.5) * np.pi / 64
    looking = np.dstack([-np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)])
    assert (
        largest_difference(mesa.pixels(bake_cube(save(as_normal_map(looking))))[..., :3], as_normal_map(directions(32)))
        <= 1.01
    )


@pytest.mark.parametrize("mips", ["box", "triangle", "kaiser"])
def test_steps_across_cube_edges_are_no_larger_than_inside(mips):
    texture = bake_cube(
        *[save(face, f"{i}.png") for i, face in enumerate(as_normal_map(directions(32)))], "-m", "--filter", mips
    )
    for level in (1, 2, 3, 4):
        pixels = mesa.pixels(texture, level)[..., :3]
        centres = directions(32 >> level).reshape(6, -1, 3)
        inside = np.abs(np.diff(pixels, axis=1)).max()
        for face, other in ((0, 2), (0, 4), (1, 3), (2, 5), (3, 4), (1, 5)):
            closeness = centres[face] @ centres[other].T
            a, b = np.unravel_index(closeness.argmax(), closeness.shape)
            assert np.abs(pixels[face].reshape(-1, 3)[a] - pixels[other].reshape(-1, 3)[b]).max() <= inside


def test_a_wide_filter_sees_the_neighbouring_face():
    faces = [save(solid(16, 16, (255 * (i == 0),) * 3), f"{i}.png") for i in range(6)]
    front = mesa.pixels(bake_cube(*faces, "-m", "--filter", "triangle"), 1)[4, 4, :, 0]
    assert np.rint(front).tolist() == [0] * 7 + [32]


def test_refusals():
    faces = numbered(6)
    odd = save(solid(8, 8, (0, 0, 0)), "odd.png")
    for arguments, status, words in [
        ([*faces[:5], odd, "--cube", "-o", "out.dds"], 1, "odd.png is 8x8"),
        ([*faces[:5], "--cube", "-o", "out.dds"], 1, "5 faces"),
        ([*faces, "--cube", "--resize", "8x4", "-o", "out.dds"], 1, "square"),
        ([*faces, "--cube", "-o", "out.astc"], 2, "cannot hold a cube map"),
        ([*faces, "--array", "-o", "out.pkm"], 2, "cannot hold an array"),
        ([odd, "-m", "-o", "out.astc"], 2, "cannot hold mipmaps"),
        ([*faces, "-o", "out.dds"], 2, "--cube"),
    ]:
        assert words in run(*arguments, status=status).stderr
    assert not list(Path().glob("out*"))
