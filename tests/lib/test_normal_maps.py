import subprocess
from pathlib import Path

import mesa
import numpy as np
import pytest
from pictures import angles, as_normal_map, bumps, noise, normalised, scene, solid
from program import bake, decode, info, json_lines, run, save

LAYOUTS = {row["name"]: row["codecs"] for row in json_lines("formats") if row["kind"] == "normal"}
VECTORS = bumps(256, 256)


def bake_layout(layout, output, *options, vectors=VECTORS):
    inputs = [save(as_normal_map(vectors))] + [save(as_normal_map(bumps(256, 256, seed=1)), "second.png")] * (
        layout == "pair"
    )
    run(*inputs, "--normal", layout, "-o", output, *options)
    return output


@pytest.mark.parametrize(
    ("layout", "stored"), [("rgb", "xyz1"), ("rg", "xy01"), ("dxtnm", "1y1x"), ("rrrg", "xxxy"), ("gggr", "yyyx")]
)
def test_each_layout_puts_the_components_in_their_channels(layout, stored):
    values = {"x": 189, "y": 82, "z": 230, "0": 0, "1": 255}
    texture = bake(solid(4, 4, (189, 82, 230)), "out.ktx", "-e", "rgba8", "--normal", layout)
    assert np.allclose(mesa.pixels(texture), [values[letter] for letter in stored], atol=1.01)


@pytest.mark.parametrize("z", ["exact", "cheap"])
@pytest.mark.parametrize(
    ("layout", "codec"),
    [
        ("rgb", "bc7"),
        ("rg", "bc5"),
        ("rg", "bc5s"),
        ("rg", "eac-rg11"),
        ("dxtnm", "bc3"),
        ("rrrg", "astc-4x4"),
        ("gggr", "bc3"),
        ("pair", "rgba8"),
    ],
)
def test_the_printed_glsl_recovers_the_normals_in_mesa(layout, codec, z):
    texture = bake_layout(layout, "out.ktx", "-e", codec, "--normal-z", z)
    code = run(
        "shader", "--normal", layout, "--normal-z", z, "--language", "glsl", *["--signed"] * codec.endswith("s")
    ).stdout
    maps = {"unpack_normal": VECTORS, **({"unpack_second_normal": bumps(256, 256, seed=1)} if layout == "pair" else {})}
    for function, expected in maps.items():
        main = (
            f"void main() {{ color = vec4({function}(texelFetch(image, ivec2(gl_FragCoord.xy), 0)) * 0.5 + 0.5, 1); }}"
        )
        frame = mesa.render(texture, f"#version 330\nuniform sampler2D image;\nout vec4 color;\n{code}\n{main}")
        assert angles(expected, frame).mean() < 1


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("language", "head", "main", "flags"),
    [
        ("glsl", "#version 450\n", "layout(location = 0) out vec3 c; void main() { c = unpack_normal(vec4(1)); }", []),
        ("hlsl", "", "float3 main(float4 t : COLOR) : SV_Target { return unpack_normal(t); }", ["-D", "-e", "main"]),
    ],
)
def test_glslang_compiles_the_shaders(language, head, main, flags, layout):
    Path("test.frag").write_text(head + run("shader", "--normal", layout, "--language", language).stdout + main)
    subprocess.run(["glslangValidator", "-V", *flags, "test.frag"], check=True)


def test_wgsl_and_msl_spelling():
    assert run("shader", "--normal", "dxtnm", "--language", "wgsl").stdout.splitlines()[1:3] == [
        "fn unpack_normal(texel: vec4<f32>) -> vec3<f32> {",
        "  let n = texel.ag * 2.0 - 1.0;",
    ]
    assert "float3 unpack_normal(float4 texel)" in run("shader", "--normal", "rg", "--language", "msl").stdout


@pytest.mark.parametrize("container", ["dds", "ktx", "ktx2", "pvr"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_has_a_default_codec_that_decodes(layout, container):
    texture = bake_layout(layout, f"out.{container}", "-q", 2)
    assert not info(texture)["srgb"]
    assert angles(VECTORS, decode(texture, "--normal", layout)[:, :256]).mean() < (9 if layout == "pair" else 4)


def test_both_maps_of_a_pair_decode():
    texture = bake_layout("pair", "out.ktx", "-e", "rgba8")
    both = decode(texture, "--normal", "pair")
    assert angles(bumps(256, 256, seed=1), both[:, 256:]).max() < 1.5
    assert np.array_equal(both[:, 256:], decode(texture, "--normal", "pair", "--map", 2))


@pytest.mark.parametrize("codec", LAYOUTS["dxtnm"])
def test_the_red_of_dxtnm_is_exactly_one(codec):
    vectors = normalised(
        np.dstack([noise(64, 64, 2) / 200 - 0.6, np.ones((64, 64))]) * (np.arange(64)[:, None, None] / 64) ** [3, 3, 0]
    )
    for quality in (1, 2, 3, 5, 9) if codec.startswith("bc") else (5,):
        assert np.all(
            mesa.texels(bake_layout("dxtnm", "out.ktx", "-e", codec, "-q", quality, vectors=vectors))[..., 0] == 1
        )


def test_a_flat_map_stays_flat():
    for codec in ("bc5", "bc5s", "rg8"):
        texture = bake(solid(37, 20, (128, 128, 255)), "out.dds", "-e", codec, "--role", "normal", "-m")
        assert all(np.all(decode(texture, "--level", level)[..., :2] == 128) for level in range(6))


def test_every_level_has_unit_vectors():
    texture = bake(as_normal_map(0.8 * bumps(64, 64, 2)), "out.ktx", "-e", "rgba16", "--normal", "rgb", "-m")
    for level in range(7):
        assert np.allclose(np.linalg.norm(2 * mesa.texels(texture, level)[..., :3] - 1, axis=-1), 1, atol=1e-4)


def test_z_is_rebuilt_from_biased_values():
    assert abs(decode(bake(solid(4, 4, (204, 128, 0)), "out.dds", "-e", "bc5"), "--normal", "rg")[0, 0, 2] - 229) <= 1


@pytest.mark.parametrize("form", ["black", "white", "grey-alpha"])
def test_a_source_with_only_x_and_y(form):
    pixels = as_normal_map(VECTORS)
    pixels[..., 2] = 255 * (form == "white")
    texture = bake(pixels[..., :2] if form == "grey-alpha" else pixels, "out.ktx", "-e", "rgba8", "--normal", "rgb")
    assert angles(VECTORS, decode(texture)).max() < 1.5


def test_flip_green():
    texture = bake_layout("rgb", "out.ktx", "-e", "rgba8", "--flip-green")
    assert angles(VECTORS * (1, -1, 1), decode(texture)).max() < 1


def test_normals_lean_away_from_rising_ground():
    y, x = np.mgrid[:32, :32]
    texture = bake(4 * x + 2 * y, "out.ktx", "-e", "rgba8", "--from-height", 255 / 8)
    assert angles(normalised(np.array([-0.5, 0.25, 1])), decode(texture)).max() < 0.5


def test_cheap_z_stores_slopes():
    texture = bake(
        as_normal_map(np.full((4, 4, 3), (0.5, 0, 0.75**0.5))),
        "out.ktx",
        "-e",
        "rg16",
        "--normal",
        "rg",
        "--normal-z",
        "cheap",
    )
    assert 2 * mesa.texels(texture)[0, 0, 0] - 1 == pytest.approx(np.tan(np.radians(30)), abs=0.005)


def test_data_fits_beside_x_and_y():
    checker = 255 * (np.indices((256, 256)).sum(axis=0) % 2)
    options = ["-e", "rgba8", "-m", "--channel", f"b={save(checker, 'ao.png')}", "--channel", "a=0.25"]
    texture = bake_layout("rg", "out.ktx", *options)
    assert np.array_equal(decode(texture)[..., 2], checker)
    assert np.all(decode(texture, "--level", 1)[..., 2:] == (128, 64))
    assert angles(VECTORS, decode(texture, "--normal", "rg")).max() < 1.5


def test_angular_error_is_reported_and_gated():
    texture = bake_layout("rg", "out.dds")
    source = normalised(as_normal_map(VECTORS) / 127.5 - 1)
    xy = decode(texture)[..., :2] / 127.5 - 1
    errors = angles(source, 127.5 * (np.dstack([xy, np.sqrt(1 - (xy**2).sum(axis=-1))]) + 1))
    expected = pytest.approx([errors.mean(), np.percentile(errors, 99), errors.max()], abs=0.02)
    for command in (["compare", "in.png", texture], ["in.png", "-o", texture, "--stats"]):
        (line,) = json_lines(*command, "--normal", "rg")
        assert [line["angle_mean"], line["angle_p99"], line["angle_max"]] == expected
    assert "--max-angle" in run("in.png", "--normal", "rg", "--max-angle", 0.01, "-o", "gated.dds", status=3).stderr
    assert not Path("gated.dds").exists()


@pytest.mark.parametrize(
    ("pixels", "options", "status", "words"),
    [
        (as_normal_map(VECTORS * (1, 1, -1)), ["--normal", "rg"], 1, "negative Z"),
        (scene(64, 64) // 8 + 120, ["--normal", "dxtnm"], 1, "far from 1"),
        (scene(64, 64)[..., 0], ["--normal", "rg"], 1, "--from-height"),
        (np.dstack([as_normal_map(VECTORS), scene(256, 256)[..., 0]]), ["--normal", "rrrg"], 1, "--alpha ignore"),
        (as_normal_map(VECTORS), ["--normal", "dxtnm", "-e", "bc7"], 2, "cannot hold"),
        (as_normal_map(VECTORS), ["--normal", "rgb", "-e", "bc5"], 2, "cannot hold"),
        (as_normal_map(VECTORS), ["--normal", "pair"], 2, "two inputs"),
    ],
)
def test_refusals(pixels, options, status, words):
    assert words in run(save(pixels), "-o", "out.dds", *options, status=status).stderr
