"""What the planner decides by itself, and what it refuses."""

import struct
from pathlib import Path

import mesa
import numpy as np
import pytest
from pictures import as_normal_map, bumps, largest_difference, noise, psnr, scene, solid
from program import bake, decode, info, json_lines, load, run, save, save_exr

HIDDEN = (200, 100, 50, 0)


def floats_in(exr):
    """The values as the file has them."""
    run(exr, "--role", "data", "-e", "rgba32f", "-o", "floats.ktx")
    return mesa.texels("floats.ktx")


def cutout(color_in_holes):
    picture = scene(32, 32, alpha=True)
    picture[..., 3] = 255 * (picture[..., 3] > 127)
    return picture if color_in_holes else picture * (picture[..., 3:] > 0)


def summary(*arguments, **options):
    return json_lines(*arguments, **options)[0]


@pytest.mark.parametrize("choice", [["-o", "out.dds"], ["--target", "desktop", "--budget", "low", "-o", "out.dds"]])
def test_an_automatic_codec_keeps_the_colour_under_holes(choice):
    run(save(solid(8, 8, HIDDEN)), *choice)
    run("out.dds", "-o", "copy.ktx")
    assert largest_difference(mesa.pixels("copy.ktx"), HIDDEN) <= 2
    assert summary(save(cutout(True)), *choice)["codec"] == "bc3"
    assert summary("in.png", *choice, "--alpha-cutoff", 0.5, "-m")["codec"] == "bc3"
    assert summary("in.png", *choice, "--alpha", "opacity")["codec"] == "bc1a"
    assert summary(save(cutout(False)), *choice)["codec"] == "bc1a"


@pytest.mark.parametrize("codec", ["bc1", "bc1a", "etc2-a1", "rgba5551"])
def test_a_one_bit_codec_refuses_a_hidden_image_and_owns_up_to_its_error(codec):
    options = ["-e", codec, "-o", "out.ktx", "--alpha-cutoff", 0.5]
    for alpha in (0, 100):
        assert "every pixel is hidden" in run(save(solid(8, 8, (*HIDDEN[:3], alpha))), *options, status=1).stderr
    run("in.png", *options, "--alpha", "opacity")
    run(save(solid(8, 8, (0, 0, 0, 0))), *options)
    reported = summary(save(cutout(True)), *options, "--stats")["psnr"]
    assert reported == pytest.approx(psnr(cutout(True), mesa.pixels("out.ktx")), abs=0.1) and reported < 15


@pytest.mark.parametrize("change", ["--max-size 8", "--resize 12x20", "--flip-y", "-q 6", "--filter kaiser"])
@pytest.mark.parametrize(
    ("original", "extension"),
    [
        ("-e bc7", "dds"),
        ("-e bc1 --dx10 --linear", "dds"),
        ("--normal rg", "dds"),
        ("-e bgra8", "dds"),
        ("-e bc3 --premultiply --srgb", "dds"),
        ("-e astc-5x5", "ktx2"),
        ("-e etc1 -f pvr2", "pvr"),
    ],
)
def test_a_texture_keeps_its_format(original, extension, change):
    before = bake(as_normal_map(bumps(32, 32)), f"a.{extension}", "-m", *original.split())
    run(before, "-o", f"b.{extension}", *change.split())
    old, new = info(before), info(f"b.{extension}")
    assert all(old[key] == new[key] for key in ("container", "codec", "srgb", "premultiplied"))
    assert new["levels"] == max(new["width"], new["height"]).bit_length()
    assert (b"DX10" in before.read_bytes()[:99]) == (b"DX10" in Path(f"b.{extension}").read_bytes()[:99])


def test_a_smaller_level_is_copied_and_another_container_s_codec_is_chosen():
    bake(scene(32, 32), "a.ktx", "-e", "etc2", "-m")
    assert summary("a.ktx", "--max-size", 8, "-o", "b.ktx")["copied"]
    assert mesa.read_ktx("b.ktx")[1] == mesa.read_ktx("a.ktx")[1][2:]
    line = summary("a.ktx", "-o", "b.dds")
    assert (line["codec"], line["srgb"], line["levels"]) == ("bc1", True, 6)


def test_the_role_labels_a_texture_whose_header_could_not():
    bake(scene(16, 16), "legacy.dds")
    bake(scene(16, 16), "linear.dds", "--dx10", "--linear")
    for options in (["--target", "android"], []):
        assert summary("legacy.dds", *options, "-o", "out.ktx2")["srgb"]
        assert not summary("legacy.dds", *options, "--role", "data", "-o", "out.ktx2")["srgb"]
        assert not summary("linear.dds", *options, "-o", "out.ktx2")["srgb"]


def test_rows_are_turned_for_a_header_that_cannot_describe_them():
    picture = scene(16, 16)
    bake(picture, "up.ktx", "-e", "rgba8", "--flip-y")
    for options in (["-e", "bgra8"], []):
        assert not summary("up.ktx", *options, "--linear", "-o", "out.dds")["bottom_up"]
        assert np.array_equal(load("out.dds")[..., :3], picture)


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("in.png --premultiply --target ios -o out.ktx", "premultiplied"),
        ("in.png --premultiply -e rgba8 -o out.dds", "premultiplied"),
        ("in.png --flip-y -o out.dds", "bottom row first"),
        ("up.ktx -o out.dds", "bottom row first"),
        ("up.ktx -f pvr2 -o out.pvr", "sRGB"),
    ],
)
def test_a_label_that_is_lost_is_named_and_not_claimed(options, word):
    bake(scene(16, 16, alpha=True), "up.ktx", "-e", "bc3", "--flip-y")
    line = summary(*options.split())
    assert line["warning_codes"] == ["label-lost"] and word in line["warnings"][0]
    assert all(line[key] == value for key, value in info(line["output"]).items() if key != "file")


def foreign_ktx2(picture, keys, primaries):
    """Rewrites one of our files, whose only level ends it."""
    data = bytearray(bake(picture, "ours.ktx2", "-e", "rgba8").read_bytes())
    descriptor_at, _, keys_at, _ = struct.unpack_from("<4I", data, 48)
    entries = [f"{key}\0{value}\0".encode() for key, value in keys.items()]
    section = b"".join(struct.pack("<I", len(entry)) + entry + bytes(-len(entry) % 4) for entry in entries)
    data[descriptor_at + 13] = primaries
    struct.pack_into("<I", data, 60, len(section))
    struct.pack_into("<Q", data, 80, keys_at + len(section))
    Path("foreign.ktx2").write_bytes(data[:keys_at] + section + picture.tobytes())
    return "foreign.ktx2"


def test_metadata_is_kept_or_applied_or_named():
    picture = noise(8, 8, 4)
    source = foreign_ktx2(picture, {"KTXorientation": "ld", "KTXswizzle": "bgr1", "myKey": "x"}, primaries=10)
    assert "warnings" not in summary(source, "--zstd", 3, "-o", "copy.ktx2")
    copy = Path("copy.ktx2").read_bytes()
    assert all(entry in copy for entry in (b"KTXorientation\0ld\0", b"KTXswizzle\0bgr1\0", b"myKey\0x\0"))
    assert copy[struct.unpack_from("<I", copy, 48)[0] + 13] == 10
    (warning,) = summary(source, "-o", "applied.ktx")["warnings"]
    assert "primaries" in warning and b"myKey\0x\0" in Path("applied.ktx").read_bytes()
    assert (
        largest_difference(mesa.pixels("applied.ktx"), np.dstack([picture[:, ::-1, 2::-1], solid(8, 8, [255])])) < 0.1
    )
    assert "myKey" in summary(source, "-o", "out.dds")["warnings"][1]


def test_inputs_that_disagree_are_brought_to_one_form():
    picture = scene(16, 16, alpha=True)
    picture[..., 3] = np.maximum(picture[..., 3], 128)
    linear = np.dstack([np.rint(255 * ((picture[..., :3] / 255 + 0.055) / 1.055) ** 2.4), picture[..., 3]])
    layers = [
        bake(picture, "up.ktx", "-e", "rgba8", "--flip-y"),
        bake(picture, "premultiplied.ktx2", "-e", "rgba8", "--premultiply"),
        bake(linear, "linear.ktx", "-e", "rgba8", "--linear"),
        save(picture, "plain.png"),
    ]
    line = summary(*layers, "--array", "-e", "rgba8", "-o", "out.ktx")
    assert (line["srgb"], line["premultiplied"], line["bottom_up"]) == (True, False, False)
    errors = [largest_difference(layer, picture) for layer in mesa.pixels("out.ktx")]
    assert np.all(np.array(errors) < [0.1, 2.1, 3.1, 0.1]), errors
    run("plain.png", "--channel", "a=up.ktx:g", "-e", "rgba8", "-o", "packed.ktx")
    assert largest_difference(mesa.pixels("packed.ktx")[..., 3], picture[..., 1]) < 0.1


def test_a_copy_passes_the_checks_of_an_encode():
    for source in (bake(scene(17, 33), "odd.dds"), "in.png"):
        assert "multiples of 4" in run(source, "-e", "bc1", "--target", "desktop", "-o", "out.dds", status=1).stderr
    assert summary("odd.dds", "--min-psnr", 50, "-o", "out.dds")["psnr"] == 100


def test_what_cannot_be_written_is_refused_by_the_plan():
    for source in ("missing.png", save(scene(8, 8))):
        options = [source, "-e", "rgb8", "--target", "desktop", "-o", "out.dds", "--dry-run"]
        assert "dx10 header of dds cannot hold rgb8" in run(*options, status=2).stderr
    assert "an array" in run("in.png", "in.png", "--array", "-e", "rgb8", "-o", "a.dds", "--dry-run", status=1).stderr


def test_limits_are_held_or_refused():
    source = save(scene(64, 64, alpha=True))
    line = summary(source, "--max-size", 32, "--split-alpha", "below", "-e", "etc1", "-o", "out.ktx")
    assert (line["width"], line["height"]) == (16, 32)
    for options in ("--max-size 32 --pad 64x64", "--max-size 2 --pad block", "in.png in.png --volume --max-size 2"):
        assert "past --max-size" in run(source, *options.split(), "-o", "out.ktx", status=1).stderr
    chain = [source, save(scene(32, 32, alpha=True), "half.png"), "--mip-chain", "-o", "out.ktx"]
    assert [summary(*chain, *more)["levels"] for more in (["--levels", 1], [], ["--mipmaps=false"])] == [1, 2, 2]


@pytest.mark.parametrize(
    "options",
    [
        "--alpha-cutoff 0.5 -m -e rgba16f",
        "--alpha-cutoff 0.5 -e bc3",
        "--exposure 1 -e rgba16f",
        "--dither -e bc3",
        "--budget low",
        "--budget low --target ios -e astc",
        "--dx10",
        "--filter kaiser",
        "--wrap repeat",
        "--punchthrough forced",
        "--channel-weighting perceptual -e rgba8",
        "--roughness-channel r",
        "--cache-size 1G",
    ],
)
def test_an_option_without_effect_is_named(options):
    message = run(save(scene(8, 8, alpha=True)), *options.split(), "-o", "out.ktx").stderr
    assert f"{options.split()[0]} has no effect" in message


def test_an_option_that_is_merely_not_needed_is_no_mistake_but_a_malformed_one_is():
    options = [save(scene(8, 8)), "-o", "out.ktx"]
    assert "no effect" not in run(*options, "-m", "--alpha-cutoff", 0.5, "--max-size", 99, "--alpha", "opacity").stderr
    assert "no effect" not in run("texturetool", "-e", "ASTC", *options).stderr
    for malformed in ("--memory lots", "--cache-size 1X", "--alpha-cutoff 2", "--depfile-for bazel"):
        assert malformed.split()[0] in run(*options, *malformed.split(), status=2).stderr


def test_a_panorama_is_filtered_as_its_role_says():
    y, x = np.mgrid[:128, :256]
    checker = (x + y) % 2
    options = ["--cube", "-e", "rgba8", "-m"]
    for role, mean in (("color", 187.5), ("data", 127.5)):
        last = mesa.pixels(bake(255 * checker, "out.ktx", *options, "--role", role), level=6)
        assert largest_difference(last[..., :3], mean) < 2
    faces = mesa.pixels(bake(np.where(checker[..., None], (255, 0, 0, 255), (0, 255, 0, 0)), "out.ktx", *options))
    assert largest_difference(faces[faces[..., 3] > 1][:, :3], (255, 0, 0)) < 0.1


@pytest.mark.parametrize("options", ["-o a.ktx", "-o a.dds", "--premultiply -o a.ktx2"])
def test_decode_writes_linear_premultiplied_floats(options):
    run(save(solid(4, 4, (128, 128, 128, 64))), "-e", "rgba8", *options.split())
    texture = options.split()[-1]
    run("decode", texture, "-o", "out.exr")
    assert np.allclose(floats_in("out.exr"), np.array([0.2158, 0.2158, 0.2158, 1]) * 64 / 255, atol=0.001)
    run("decode", texture, "--role", "data", "-o", "out.exr")
    assert np.allclose(floats_in("out.exr"), decode(texture) / 255)


@pytest.mark.parametrize("form", ["--premultiply", "--premultiply --linear", "--flip-y", "-e rgba16f --premultiply"])
def test_compare_heeds_labels(form):
    straight = bake(scene(32, 32, alpha=True), "straight.ktx2", "-e", "rgba8", "-m")
    other = bake(scene(32, 32, alpha=True), "other.ktx2", "-e", "rgba8", "-m", *form.split())
    for pair in (("in.png", other), (other, "in.png"), (straight, other)):
        for level in (0, 1):
            line = summary("compare", *pair, "--level", level)
            assert min(line[f"psnr_{channel}"] for channel in "rgba") > 45, line


def test_compare_takes_floats_to_be_linear():
    run(save_exr(np.full((8, 8, 3), 0.2158)), "--exposure", 0, "-e", "rgba8", "-o", "out.ktx")
    assert summary("compare", "in.exr", "out.ktx")["psnr"] > 50


def test_narrowing_and_stretching_give_the_picture_of_the_other_order():
    # Done in the wrong order, this takes half a minute. The transposed picture never needed the other one.
    row = noise(32768, 2, 1)[..., 0]
    options = ["-e", "r16", "--role", "data"]
    tall = mesa.read_ktx(bake(row, "tall.ktx", *options, "--resize", "2x32768"))[1][0][0]
    wide = mesa.read_ktx(bake(row.T, "wide.ktx", *options, "--resize", "32768x2"))[1][0][0]
    assert (
        largest_difference(np.frombuffer(tall, "<u2").reshape(-1, 2), np.frombuffer(wide, "<u2").reshape(2, -1).T) <= 1
    )
