from pathlib import Path

import mesa
import numpy as np
import pytest
from pictures import largest_difference, noise, scene, solid
from program import SHARED, bake, decode, info, json_lines, load, needs_shared, run, save, shared_files

FOREIGN = SHARED / "testfiles/containers"
REFUSED = {"cocos_pvrtcii4bpp_v3.pvr": "PVRTC2"}


def blocks_of(texture):
    return run(texture, "-f", "raw", "-o", "-", text=False).stdout


def test_changing_the_container_copies_the_blocks():
    run(*[save(noise(16, 16, 4, seed), f"{seed}.png") for seed in range(6)], "--cube", "-m", "-e", "bc3", "-o", "a.ktx")
    for source, output, *options in [
        ("a.ktx", "b.dds"),
        ("b.dds", "c.ktx2", "--zstd", 3),
        ("c.ktx2", "d.pvr", "-e", "dxt5", "-m"),
        ("d.pvr", "e.ktx"),
    ]:
        assert "blocks copied" in run(source, "-o", output, *options).stderr
    assert Path("e.ktx").read_bytes() == Path("a.ktx").read_bytes()


def test_transcoding_keeps_the_levels_and_the_label():
    inputs = [save(solid(8 >> i, 8 >> i, (60 * i, 0, 0)), f"{i}.png") for i in range(3)]
    run(*inputs, "--mip-chain", "-e", "rgba8", "--linear", "-o", "a.ktx")
    run("a.ktx", "-e", "bc7", "-o", "b.ktx2")
    assert (info("b.ktx2")["levels"], info("b.ktx2")["srgb"]) == (3, False)
    assert decode("b.ktx2", "--level", 2)[0, 0, 0] == 120


def test_a_texture_gives_up_the_levels_that_are_not_wanted():
    whole = blocks_of(bake(scene(16, 16), "a.ktx", "-e", "bc7", "-m"))
    for levels, size in ((1, 256), (2, 320), (32, len(whole))):
        run("a.ktx", "--levels", levels, "-o", "b.dds")
        assert blocks_of("b.dds") == whole[:size]
    run("a.ktx", "--levels", 1, "-e", "astc", "-o", "c.astc")
    assert info("c.astc")["levels"] == 1


def test_a_copy_heeds_the_role_and_apple_s_rule_and_names_what_it_loses():
    bake(scene(32, 16, alpha=True), "a.pvr", "--srgb", "--premultiply")
    assert "cannot say that the texture is premultiplied" in run("a.pvr", "-o", "b.ktx", "--role", "data").stderr
    assert not info("b.ktx")["srgb"]
    assert "square" in run("a.pvr", "--require-square", "-o", "b.pvr", status=1).stderr


def test_black_in_bc1_does_not_become_a_hole():
    mesa.write_ktx("black.ktx", 0x83F0, 4, 4, b"\0\0\xff\xff" + b"\xff" * 4)
    run("black.ktx", "-o", "out.dds")
    assert np.all(load("out.dds") == (0, 0, 0, 255))


def test_compare_finds_the_damage():
    picture = scene(64, 48)
    damaged = picture.copy()
    damaged[20:24, 36:40, 1] ^= 16
    (line,) = json_lines("compare", save(picture), save(damaged, "other.png"), "--diff", "diff.png")
    assert (line["worst_block_x"], line["worst_block_y"], line["psnr_r"], line["psnr_b"]) == (36, 20, 100, 100)
    assert line["psnr_g"] == pytest.approx(10 * np.log10(255**2 * 64 * 48 / 16**3))
    assert 0.99 < line["ssim"] < 1
    assert np.array_equal(load("diff.png")[..., :3], 128 * (picture != damaged))


def test_ssim_of_one_window():
    a, b = noise(8, 8, 1)[..., 0] / 255, noise(8, 8, 1, seed=1)[..., 0] / 255
    covariance = np.mean(a * b) - a.mean() * b.mean()
    expected = (
        (2 * a.mean() * b.mean() + 1e-4)
        * (2 * covariance + 9e-4)
        / (a.mean() ** 2 + b.mean() ** 2 + 1e-4)
        / (a.var() + b.var() + 9e-4)
    )
    assert json_lines("compare", save(np.rint(255 * a)), save(np.rint(255 * b), "b.png"))[0]["ssim"] == pytest.approx(
        expected, abs=1e-5
    )


def test_compare_filters_an_image_down_to_the_level():
    assert (
        json_lines("compare", "in.png", bake(scene(64, 48), "out.ktx", "-e", "rgba8", "-m"), "--level", 2)[0]["psnr"]
        > 55
    )


@needs_shared
def test_other_tools_files_decode_as_in_mesa():
    for path in [path for path in shared_files("containers/*/*", 90) if path.suffix != ".png"]:
        if path.name in REFUSED:
            assert REFUSED[path.name] in run("info", path, status=1).stderr
            continue
        described = info(path)
        codec = described["codec"]
        ours = decode(path)
        if codec in ("uastc", "etc1s"):
            continue  # No GPU takes these. test_universal.py has their outside decoder.
        run(path, "-o", "copy.ktx", "--linear")
        assert blocks_of("copy.ktx") == blocks_of(path), path.name
        is_plain = (
            described["faces"] * described["layers"] * described["depth"] == 1
            and not mesa.read_ktx("copy.ktx")[0].layers
        )
        if is_plain and not described["hdr"] and not codec.startswith("pvrtc"):
            channels = 1 if codec in ("bc4", "r8", "eac-r11", "la8") else 2 if codec.endswith("s") else 4
            assert (
                largest_difference(
                    mesa.pixels("copy.ktx", signed=codec.endswith("s"))[..., :channels], ours[..., :channels]
                )
                <= 2.01
            ), path.name


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "oiio_bc1_mips",
        "oiio_bc2",
        "oiio_npot_bc3_mips",
        "oiio_bc7",
        "oiio_bgr8",
        "oiio_rgba8_mips",
        "imagedds_cube_dxt1",
        "pillow_bc7",
    ],
)
def test_dds_files_decode_as_in_pillow(name):
    assert largest_difference(decode(FOREIGN / f"dds/{name}.dds"), load(FOREIGN / f"dds/{name}.dds")) <= 2
