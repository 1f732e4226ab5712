"""What users stored with texbake 0.1.1 still opens whole. tests/released/README.md says how it was made."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from program import ROOT, decode, info, run, tree

RELEASED = ROOT / "tests/released"
RECORDS = [json.loads(line) for line in (RELEASED / "textures.jsonl").read_text().splitlines()]


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


@pytest.fixture
def project():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    Path(".texbake-cache/outputs/texbake.toml").mkdir(parents=True)
    Path("prune-list").rename(".texbake-cache/outputs/texbake.toml/1-of-1")


def test_textures_open_whole(project):
    assert len(RECORDS) == len(tree()) == 42
    for record in RECORDS:
        described = record["info"]
        assert info(described["file"]).items() >= described.items()
        assert digest(run(described["file"], "-f", "raw", "-o", "-", text=False).stdout) == record["blocks"]
        assert digest(decode(described["file"]).astype("u1").tobytes()) == record["pixels"], described["file"]


def test_the_manifest_bakes_the_same_kinds_of_texture(project):
    shutil.rmtree("baked")
    run("batch", "texbake.toml")
    assert sorted(f"baked/{name}" for name in tree()) == sorted(record["info"]["file"] for record in RECORDS)
    for record in RECORDS:
        described = {key: value for key, value in record["info"].items() if key != "bytes"}
        assert info(described["file"]).items() >= described.items()


def test_the_list_for_prune_is_still_heeded(project):
    before = tree()
    Path("art/leaf.png").unlink()
    run("batch", "texbake.toml", "--prune")
    assert before.keys() - tree().keys() == {name for name in before if "leaf" in name} != set()


def test_an_unmarked_alpha_file_is_known_by_the_list(project):
    shutil.copy("art/wall.png", "art/leaf.png")
    run("batch", "texbake.toml", "--target", "android-legacy")
    assert not Path("baked/android-legacy/leaf_alpha.ktx").exists()
