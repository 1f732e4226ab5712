"""The samples that drive texbake from a shell, Ninja, GNU parallel and CMake."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from installed import SAMPLES, configure, install, run_sample, take_tree
from pictures import scene
from program import TEXBAKE, info, run, save

PLATFORMS = ("desktop", "android", "ios")


@pytest.fixture
def material():
    """Small stand-ins for the sample's images, in a folder whose name needs quoting."""
    Path("my $game/art").mkdir(parents=True)
    os.chdir("my $game")
    shutil.copy(SAMPLES / "material.toml", "texbake.toml")
    save(scene(16, 16), "art/bricks.png")
    save(scene(16, 16, alpha=True), "art/leaves.png")
    for name in ("height", "ao", "rough"):
        paint(f"art/bricks_{name}.png", 200)


def paint(name, grey):
    save([[grey] * 16] * 16, name)


def let_the_clock_move():
    """File times advance in ticks of a few milliseconds, and build tools miss an edit in the tick of their output."""
    time.sleep(0.03)


def changed_by(build):
    """Runs a build, and returns the textures and reports that it wrote."""

    def timestamps():
        return {
            str(path): path.stat().st_mtime_ns
            for kind in ("dds", "ktx*", "jsonl")
            for path in Path().rglob(f"*.{kind}")
        }

    before = timestamps()
    let_the_clock_move()
    build()
    let_the_clock_move()
    return {name for name, stamp in timestamps().items() if before.get(name) != stamp}


def on_every_platform(folder, name):
    return {f"{folder}/{target}/{name}.{kind}" for target, kind in zip(PLATFORMS, ("dds", "ktx2", "ktx"), strict=True)}


def test_the_demo_bakes_a_material_for_three_platforms():
    run(TEXBAKE, "my demo", program=SAMPLES / "demo.sh")
    os.chdir("my demo")
    baked = {
        line["output"]: info(line["output"]) for line in map(json.loads, Path("report.jsonl").read_text().splitlines())
    }
    expected = {
        "bricks": (True, "bc7 etc2 astc-4x4"),
        "bricks_normal": (False, "bc5 eac-rg11 astc-4x4"),
        "bricks_orm": (False, "bc7 etc2 astc-4x4"),
        "leaves": (True, "bc7 etc2-rgba astc-4x4"),
    }
    assert {Path(name).with_suffix(""): (row["srgb"], row["codec"], row["levels"]) for name, row in baked.items()} == {
        Path("baked", target, name): (srgb, codec, 10)
        for name, (srgb, codecs) in expected.items()
        for target, codec in zip(PLATFORMS, codecs.split(), strict=True)
    }
    page = Path("report.html").read_text()
    assert all(name in page for name in baked)


def test_the_loop_equals_a_folder_bake_and_reports_a_bad_file(material):
    save(scene(8, 8), "art/two words.png")
    run("art", "-o", "expected", "-f", "dds", "-m", "-e", "bc3")
    Path("art/bad.png").write_text("no image")
    assert "bad.png" in run_sample(SAMPLES / "batch/loop.sh", "art", "out", "-e", "bc3", status=1).stderr
    assert take_tree("out") == take_tree("expected")


# To parallel, the login ':' is this machine, without ssh.
@pytest.mark.parametrize("options", ["", "--sshlogin : --workdir . --jobs 1"])
def test_parallel_shards_together_equal_one_run(material, options):
    os.rename("texbake.toml", "all art.toml")
    run("batch", "all art.toml", "--no-cache", "-o", "expected/{target}")
    run_sample(SAMPLES / "batch/parallel.sh", "all art.toml", 3, *options.split())
    assert take_tree("baked") == take_tree("expected")
    counts = [len(report.splitlines()) for report in take_tree("reports").values()]
    assert len(counts) == 3 and sum(counts) == 12 and max(counts) < 12


def check_rebuilds(build, masks, baked, report):
    """After a first build, each edit must bake what depends on it, and nothing else."""
    assert changed_by(build) == set()
    paint("art/bricks_ao.png", 100)
    assert changed_by(build) == {masks, report} | on_every_platform(baked, "bricks_orm")
    paint("art/new one.png", 50)
    assert changed_by(build) == {report} | on_every_platform(baked, "new one")
    Path("art/new one.png").write_text("no image")
    for _ in range(2):
        with pytest.raises(AssertionError):
            build()
    os.remove("art/new one.png")
    assert changed_by(build) == {report}


def test_ninja_bakes_only_what_changed(material):
    def build():
        run_sample("ninja", "-f", SAMPLES / "batch/build.ninja")

    assert len(changed_by(build)) == 15
    check_rebuilds(build, "textures/bricks_orm.dds", "baked", "report.jsonl")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_the_cmake_function_bakes_only_what_changed(material, generator):
    def build():
        run("--build", "build", program="cmake")

    # CMake's own build files cannot hold a dollar sign.
    os.rename(os.getcwd(), "../my game")
    configure(SAMPLES / "cmake_textures", install("../prefix"), "-G", generator, f"-DASSETS={os.getcwd()}")
    assert len(changed_by(build)) == 16
    assert info("build/colors/leaves.dds")["codec"] == "bc7"
    check_rebuilds(build, "build/masks/bricks_rough.ktx2", "build/baked", "build/material.jsonl")


def test_make_bakes_again_after_a_source_is_deleted(material):
    Path("Makefile").write_text("all.jsonl:\n\ttexbake art -f dds -o out --report $@ --depfile all.d\n-include all.d\n")
    run_sample("make")
    let_the_clock_move()
    os.remove("art/leaves.png")
    run_sample("make")
    assert len(Path("all.jsonl").read_text().splitlines()) == 4


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("SOURCES a.png", "needs either"),
        ("SOURCES a.png a.jpg FORMAT dds", "would both become"),
        ("-m MANIFEST a.toml", "after OPTIONS"),
    ],
)
def test_the_cmake_function_names_a_mistake(arguments, message):
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(game NONE)\nfind_package(texbake REQUIRED COMPONENTS cli)\n"
        f"texbake_add_textures(textures {arguments})\n"
    )
    assert message in " ".join(configure(".", install("prefix"), status=1).stderr.split())
