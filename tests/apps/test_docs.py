"""Runs the commands that the manual and the help show."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from image_files import radiance
from models import square
from pictures import as_normal_map, bumps, scene
from program import ROOT, run, save

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = ["encode", "decode", "info", "compare", "bench", "batch", "init", "fit", "gltf", "formats", "shader", "brdf"]


@pytest.fixture(autouse=True)
def example_files(in_scratch_folder):
    Path("art/ui").mkdir(parents=True)
    for name in ("photo.png", "art/wall.png", "art/ui/button.png"):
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
    lines = [shlex.split(line, comments=True) for line in text.splitlines()]
    for words in lines:
        if words[:1] == ["texbake"]:
            run(*words[1:])


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "\ntexbake " in "\n" + "".join(blocks(page, "sh"))], ids=lambda page: page.name
)
def test_commands_in_the_manual(page):
    run_lines("".join(blocks(page, "sh")))


def test_examples_in_the_help():
    run("init", "art")
    for command in COMMANDS:
        run_lines(run(command, "--help").stdout.split("Examples:")[1])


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
