"""Runs the commands that the manual and the help show."""

import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from image_files import radiance
from models import square
from pictures import as_normal_map, bumps, scene
from program import ROOT, TEXBAKE, run, save

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = ["encode", "decode", "info", "compare", "bench", "batch", "init", "fit", "gltf", "formats", "shader", "brdf"]


@pytest.fixture(autouse=True)
def example_files(in_scratch_folder):
    Path("art/ui").mkdir(parents=True)
    for name in ("bricks_height.png", "bricks_ao.png", "bricks_rough.png"):
        save(scene(64, 64)[..., 0], name)
    for name in ("photo.png", "bricks.png", "art/wall.png", "art/ui/button.png"):
        save(scene(64, 64) // 4 + 96, name)
    for name in ("ao.png", "gloss.png", "height.png", "art/wall_ao.png", "art/wall_rough.png"):
        save(scene(64, 64)[..., 0], name)
    for name in ("bumps.png", "detail.png", "art/wall_normal.png"):
        save(as_normal_map(bumps(64, 64)), name)
    save(scene(64, 64, alpha=True), "leaves.png")
    run(
        "gltf",
        square({"paint.png": scene(64, 64)}, {"emissiveTexture": {"index": 0}}),
        "--keep-originals",
        "-o",
        "model.glb",
    )
    Path("sky.hdr").write_bytes(radiance(np.dstack([scene(64, 32), np.full((32, 64), 130)])))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def run_lines(text):
    lines = [shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines()]
    commands = [words[1:] for words in lines if words[:1] == ["texbake"]]
    assert commands
    for command in commands:
        run(*command)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "\ntexbake " in "\n" + "".join(blocks(page, "sh"))], ids=lambda page: page.name
)
def test_commands_in_the_manual(page):
    run_lines("".join(blocks(page, "sh")))


def wait_until(is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_recipe_for_baking_on_save():
    Path("texbake.toml").write_text('source = "art"\noutput = "baked"\n[target.desktop]\n')
    (loop,) = blocks(ROOT / "docs/recipes/rebaking.md", "bash")
    env = {**os.environ, "PATH": f"{TEXBAKE.parent}:{os.environ['PATH']}"}
    wall, added = Path("baked/wall.dds"), Path("baked/ui/new.dds")
    with subprocess.Popen(["sh", "-c", loop], env=env, start_new_session=True) as watcher:
        try:
            wait_until(wall.exists)
            before = wall.read_bytes()
            save(scene(64, 64, seed=1), "art/wall.png")
            wait_until(lambda: wall.read_bytes() != before)
            save(scene(8, 8), "art/ui/new.png")
            wait_until(added.exists)
            Path("art/wall.png").unlink()
            wait_until(lambda: not wall.exists())
        finally:
            os.killpg(watcher.pid, signal.SIGKILL)


def test_the_readme_leads_to_every_recipe():
    recipes = [f"docs/recipes/{page.name}" for page in PAGES if page.parent.name == "recipes"]
    assert len(recipes) >= 8 and [recipe for recipe in recipes if recipe not in PAGES[0].read_text()] == []


def test_examples_in_the_help():
    run("init", "art")
    for command in COMMANDS:
        run_lines(run(command, "--help").stdout.split("Examples:")[1])


@pytest.mark.parametrize("command", ["", *COMMANDS, "generate", "texturetool"])
def test_help_fits_100_columns_without_orphans(command):
    lines = run("help", *command.split()).stdout.splitlines()
    assert len(lines) > 5 and [line for line in lines if len(line) > 100] == []
    continued = [line for line in lines if line.startswith(" " * 16)]
    assert [line for line in continued if len(line.split()) < 3] == []


def test_the_manifest_in_the_manual():
    Path("m.toml").write_text(blocks(ROOT / "docs/batches.md", "toml")[0])
    assert run("batch", "m.toml").stderr.splitlines()[-1].startswith("8 encoded")


def test_the_manual_names_every_option():
    manual = "".join(page.read_text() for page in PAGES)
    options = {
        option for command in COMMANDS for option in re.findall(r"--[a-z][a-z0-9-]+", run(command, "--help").stdout)
    }
    assert {option for option in options if option not in manual} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
