"""A game's tree, from the first manifest to a budget, and folders of finished textures."""

import os
import pty
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from image_files import radiance
from pictures import as_normal_map, bumps, noise, psnr, scene, solid
from program import TEXBAKE, decode, info, json_lines, load, posix_only, run, save, tree


def add(name, pixels, **options):
    Path("art", name).parent.mkdir(parents=True, exist_ok=True)
    save(pixels, f"art/{name}", **options)


def batch(*options, manifest="texbake.toml", status=0):
    """Returns the report's lines by source."""
    lines = json_lines("batch", manifest, *options, status=status)
    return {line["input"].removeprefix("art/"): line for line in lines}


def manifest(text):
    Path("texbake.toml").write_text('source = "art"\n' + text)


def tinted(width, height, tint):
    return scene(width, height)[..., :1] // 3 + np.array(tint)


@pytest.fixture
def game():
    normals = as_normal_map(bumps(96, 96))
    add("rock/wall.png", tinted(96, 96, (90, 60, 30)))
    add("rock/wall.jpg", tinted(96, 96, (30, 60, 90)))
    add("rock/unnamed.jpg", normals)
    add("rock/wall_nm.png", np.dstack([normals, scene(96, 96)[..., 0]]))
    add("rock/wall_roughness.png", scene(96, 96)[..., [0, 0, 0]])
    add("rock/wall_arm.png", noise(96, 96))
    add("robot_arm.png", tinted(96, 96, (10, 10, 60)))
    add("sky.png", tinted(96, 96, (85, 85, 170)))
    add("title.png", tinted(201, 103, (0, 50, 90)))
    add("button_normal.png", tinted(200, 100, (20, 120, 20)))
    for i in range(9):
        add(f"items/{i}.png", noise(16, 16, seed=i))
    add("items/poster.png", tinted(160, 160, (9, 9, 90)))
    Path("art/sun.hdr").write_bytes(radiance(np.dstack([scene(30, 15), np.full((15, 30), 130)])))
    Path("art/broken.png").write_bytes(b"")
    Path("art/music.ogg").write_bytes(b"")


def test_init_goes_by_pixels_and_changes_no_size(game):
    said = run("init", "art").stderr
    assert "1 .ogg" in said and "button_normal.png" in said and "broken.png" in said
    assert Path("texbake.toml").read_text().count('"items/') == 2
    for target in ("ios", "android", "desktop"):
        report = batch("--target", target, "-q", 1)
        assert len(report) == 21 and not any(line["resized"] or "warnings" in line for line in report.values())
        assert {name for name, line in report.items() if line["normal"]} == {"rock/unnamed.jpg", "rock/wall_nm.png"}
    expected = {
        "rock/wall_roughness.png": ("bc4", False),
        "rock/wall_arm.png": ("bc7", False),
        "robot_arm.png": ("bc7", True),
        "items/poster.png": ("bc7", True),
    }
    assert {name: (report[name]["codec"], report[name]["srgb"]) for name in expected} == expected
    assert [report[name]["codec"] for name in ("title.png", "items/3.png", "sun.hdr")] == ["rgba8", "rgba8", "rgba16f"]
    assert report["title.png"]["fallback"] and report["rock/wall.jpg"]["output"].endswith("wall_jpg.dds")


def test_a_normal_map_baked_as_colour_gets_a_warning():
    source = save(as_normal_map(bumps(64, 64)))
    assert json_lines(source, "-o", "a.dds")[0]["warning_codes"] == ["looks-like-normal-map"]
    assert "warnings" not in json_lines(source, "--role", "color", "-o", "a.dds")[0]


def test_a_fallback_takes_over_for_size_rules_and_gates():
    def codec(pixels, *options):
        return json_lines(save(pixels), "--target", "desktop", "--budget", "low", "-o", "a.dds", *options)[0]["codec"]

    assert [codec(scene(side, 8), "--fallback", "rgba8") for side in (8, 9)] == ["bc1", "rgba8"]
    assert [codec(noise(8, 8), "--fallback", "rgba8", "--min-psnr", gate) for gate in (5, 40)] == ["bc1", "rgba8"]


def test_none_unsets():
    add("a.png", scene(32, 32))
    add("b.png", scene(32, 32))
    manifest(
        '[target.ios]\nmax-size = 8\nmipmaps = true\n[[rule]]\nmatch = "b.png"\nmax-size = "none"\nmipmaps = "none"'
    )
    assert {name: (line["width"], line["levels"]) for name, line in batch().items()} == {
        "a.png": (8, 4),
        "b.png": (32, 1),
    }


def test_sources_only_and_what_is_passed_over():
    for name in ("a.png", "ui/b.png", "c.tif"):
        add(name, scene(8, 8))
    manifest("[target.ios]")
    assert "Passed over 1 .tif" in run("batch", "texbake.toml").stderr
    assert list(batch("--only", "ui/**")) == ["ui/b.png"] and list(batch("--sources", "tif")) == ["c.tif"]
    assert json_lines("batch", "texbake.toml", "--only", "x*", status=1)[0]["code"] == "nothing-found"
    run("batch", "texbake.toml", "--only", "a.png", "--prune", status=2)
    manifest('sources = ["webp"]\n[target.ios]')
    assert "only 2 .png, 1 .tif" in run("batch", "texbake.toml", status=1).stderr
    assert json_lines("art", "--sources", "dds", "-o", "out/", status=1)[0]["remedies"] == ["sources=png,tif"]


def on_terminal(*arguments):
    reader, writer = pty.openpty()
    with subprocess.Popen([TEXBAKE, *arguments], stderr=writer):
        os.close(writer)
        text = subprocess.run(["cat"], stdin=reader, capture_output=True, text=True).stdout
    os.close(reader)
    return text


@posix_only
def test_a_long_run_ends_with_its_failures():
    for i in range(30):
        add(f"{i}.png", as_normal_map(bumps(64, 64)))
    Path("art/0bad.png").write_bytes(b"")
    command = ["art", "--target", "ios", "-q", "1", "-o", "out"]
    quiet = run(*command, "--quiet", status=1).stderr
    for text in (quiet, on_terminal(*command), run(*command, status=1).stderr):
        *_, failure, totals = text.splitlines()
        assert "0bad.png" in failure and totals.startswith("30 encoded, 0 cached, 1 failed")
        assert re.search(r"ios +30 +1 +120.0 KiB", text) and "30 warnings of looks-like-normal-map" in text
    assert len(quiet.splitlines()) == 9 and "->" not in on_terminal(*command)


@pytest.fixture
def textures():
    Path("game/sub").mkdir(parents=True)
    faces = [save(solid(16, 16, (40 * i, 9, 9)), f"{i}.png") for i in range(6)]
    run(save(scene(32, 16)), "-e", "bc1", "-m", "-o", "game/Wall.DDS")
    run(save(scene(32, 32, alpha=True)), "-e", "bc7", "--linear", "--levels", 3, "-o", "game/sub/leaf.dds")
    run(save(scene(16, 16)), "-e", "etc2", "--flip-y", "-o", "game/flipped.ktx")
    run(*faces, "--cube", "-m", "-e", "bc3", "-o", "game/sky.dds")
    run(save(scene(8, 8)), "-e", "rgba16", "--role", "data", "-o", "game/deep.ktx2")
    run(save(scene(8, 8)), "-e", "bc6h", "-o", "game/light.dds")


def test_halving_a_folder_copies_the_levels_that_exist(textures):
    lines = {
        line["output"]: line for line in json_lines("game", "--sources", "dds,ktx", "--resize", "50%", "-o", "half")
    }
    assert len(lines) == 5 and [name for name, line in sorted(lines.items()) if not line["copied"]] == [
        "half/flipped.ktx",
        "half/light.dds",
    ]
    assert Path("game/Wall.DDS").read_bytes().endswith(Path("half/Wall.DDS").read_bytes()[128:])
    assert (lines["half/Wall.DDS"]["width"], lines["half/sub/leaf.dds"]["levels"]) == (16, 2)


def test_decoded_folders_bake_back_alike(textures):
    run("decode", "game", "-o", "edit/")
    faces = [f"sky.face{i}.png" for i in range(6)]
    assert sorted(tree("edit")) == ["Wall.png", "deep.exr", "flipped.png", "light.exr", *faces, "sub/leaf.png"]
    assert abs(load("edit/sky.face3.png")[0, 0, 0] - 120) < 4
    run("edit", "--like", "game", "-o", "mod")
    assert tree("mod").keys() == tree("game").keys()
    for name in tree("game"):
        assert {**info(f"mod/{name}"), "file": ""} == {**info(f"game/{name}"), "file": ""}
        assert psnr(decode(f"mod/{name}"), decode(f"game/{name}")) > 38
    save(scene(8, 8), "edit/new.png")
    assert "new.png: game has no texture of this name" in run("edit", "--like", "game", "-o", "mod", status=1).stderr


def test_one_texture_to_an_image_and_back(textures):
    run("game/Wall.DDS", "-o", "wall.png")
    assert (load("wall.png") == decode("game/Wall.DDS")).all()
    run(save(scene(64, 64)), "--like", "game/Wall.DDS", "-o", "game/Wall.DDS")
    assert [info("game/Wall.DDS")[field] for field in ("codec", "width", "levels")] == ["bc1", 64, 7]
    Path("game/Wall.ktx").write_bytes(Path("game/flipped.ktx").read_bytes())
    assert "would both become" in run("decode", "game", "-o", "edit", status=2).stderr


@pytest.fixture
def material():
    for i in range(12):
        smooth = np.dstack([np.tile(np.linspace(0, 20 * i, 96), (96, 1))] * 3)
        add(f"{i}.png", scene(96, 96, seed=i) if i % 2 else smooth)
    add("bumps.png", as_normal_map(bumps(96, 96)))
    manifest(
        "[defaults]\nmipmaps = true\nquality = 2\n[target.ios]\n[target.desktop]\n"
        '[[rule]]\nmatch = "bumps.png"\nrole = "normal"\n'
    )


def fit(target, *budget, output="fitted.toml", source="texbake.toml", status=0):
    return json_lines("fit", source, "--target", target, *budget, "-o", output, status=status)[0]


def squared_error(report):
    total = 0
    for i in range(12):
        run(report[f"{i}.png"]["output"], "-e", "rgba8", "--resize", "96x96", "--filter", "triangle", "-o", "full.ktx")
        total += ((decode("full.ktx") - load(f"art/{i}.png")) ** 2).sum()
    return total


def test_fit_beats_one_footprint_for_all(material):
    Path("even.toml").write_text(
        Path("texbake.toml").read_text().replace("[target.ios]", "[target.ios]\nbits-per-pixel = 3.56")
    )
    even = batch("--target", "ios", manifest="even.toml")
    budget, error = sum(line["gpu_bytes"] for line in even.values()), squared_error(even)
    answer = fit("ios", "--gpu-memory", f"{budget / 1024}K", source="even.toml")
    fitted = batch("--target", "ios", manifest="fitted.toml")
    assert 0.97 * budget <= sum(line["gpu_bytes"] for line in fitted.values()) == answer["bytes"] <= budget
    assert squared_error(fitted) < 0.7 * error and fitted["bumps.png"]["normal"] == "rrrg"
    assert batch("--target", "desktop", manifest="fitted.toml")["1.png"]["width"] == 96


def test_fit_meets_a_download(material):
    answer = fit("desktop", "--download", "40K")
    report = batch("--target", "desktop", manifest="fitted.toml")
    packed = sum(
        len(run("-19", "--no-check", "-c", line["output"], program="zstd", text=False).stdout)
        for line in report.values()
    )
    assert 0.97 * 40960 <= answer["bytes"] <= 40960 and packed == pytest.approx(answer["bytes"], rel=0.005)
    assert all(line["srgb"] for name, line in report.items() if name != "bumps.png")


def test_fit_heeds_importance_and_gates_and_starts_afresh(material):
    with open("texbake.toml", "a") as file:
        file.write('[[rule]]\nmatch = "1.png"\nimportance = 1000\n[[rule]]\nmatch = "bumps.png"\nmax-angle = 3\n')
    Path("other").mkdir()
    fit("ios", "--gpu-memory", "30K", output="other/fitted.toml")
    report = {Path(name).name: line for name, line in batch("--target", "ios", manifest="other/fitted.toml").items()}
    assert report["1.png"]["gpu_bytes"] > 3 * report["3.png"]["gpu_bytes"] and Path("baked/ios/1.ktx").exists()
    first = Path("other/fitted.toml").read_text()
    for budget in ("90K", "30K"):
        fit("ios", "--gpu-memory", budget, source="other/fitted.toml", output="other/fitted.toml")
    assert Path("other/fitted.toml").read_text() == first


def test_a_budget_that_cannot_be_met_names_the_least(material):
    refusal = fit("desktop", "--gpu-memory", "1K", status=1)
    assert refusal["code"] == "over-budget" and not Path("fitted.toml").exists()
    least = int(re.search(r"\((\d+) bytes\)", refusal["error"])[1])
    assert fit("desktop", "--gpu-memory", f"{least / 1024}K")["bytes"] == least
    assert fit("desktop", "--gpu-memory", f"{(least - 1) / 1024}K", status=1)["code"] == "over-budget"
