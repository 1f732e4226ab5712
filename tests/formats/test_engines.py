"""Runs the commands of docs/engines.md, and loads those for three.js with its own loaders."""

import json
import os
import re
from pathlib import Path

from pictures import scene
from program import ROOT, needs_extra, run, save

NODE_MODULES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "texbake-node"
PAGE = (ROOT / "docs/engines.md").read_text()


def bake_all(text):
    """Returns the files that the text's commands write."""
    save(scene(32, 32, alpha=True), "art.png")
    commands = [command.split() for command in re.findall(r"`texbake (art\.png [^`]+)`", text)]
    for command in commands:
        run(*command)
    return [command[-1] for command in commands]


def test_every_command_works():
    assert len(bake_all(PAGE)) >= 11


@needs_extra((NODE_MODULES / "node_modules/three").is_dir())
def test_three_js_loads_what_the_page_says():
    files = bake_all("\n".join(line for line in PAGE.splitlines() if line.startswith("| three.js")))
    output = run(ROOT / "tests/formats/load_with_three.mjs", NODE_MODULES, *files, program="node").stdout
    loaded = [json.loads(line) for line in output.splitlines()]
    formats = ["RGBA_BPTC_Format", "RGBA_S3TC_DXT5_Format", "RGBA_ETC2_EAC_Format", "RGBA_PVRTC_4BPPV1_Format"]
    assert [texture["format"] for texture in loaded] == formats
    for file, texture in zip(files, loaded, strict=True):
        run(file, "-o", "blocks.raw")
        assert (texture["levels"], texture["data"]) == (6, Path("blocks.raw").read_bytes().hex()), file
