"""Whatever fails in a batch, each output and each cache entry is right or absent."""

import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from pictures import noise
from program import TEXBAKE, json_lines, run, save, tree

FAILING = TEXBAKE.with_name("texbake_failing")
SOURCES = 10


@pytest.fixture
def expected():
    Path("art").mkdir()
    for i in range(SOURCES):
        save(noise(160, 128, seed=i), f"art/{i}.png")
    Path("m.toml").write_text(
        'source = "art"\n[defaults]\nformat = "raw"\nmipmaps = true\nquality = 2\nencoder = "bc1"\n'
    )
    run("batch", "m.toml", "--no-cache")
    return tree()


def start_afresh():
    for folder in ("baked", ".texbake-cache"):
        shutil.rmtree(folder, ignore_errors=True)


def check_right_or_absent(expected, program):
    assert tree().items() <= expected.items()
    # What the cache holds shows when it alone fills the folder again.
    shutil.rmtree("baked", ignore_errors=True)
    run("batch", "m.toml", program=program)
    assert tree() == expected


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize("step", ["read", "encode", "write", "cache", "report", "allocate", "pixels"])
def test_a_failure_at_any_step(expected, step, threads):
    if step == "encode":
        Path("m.toml").write_text(Path("m.toml").read_text().replace("bc1", "failing"))

    def run_failing(use):
        start_afresh()
        command = [FAILING, "batch", "m.toml", "--json", "-j", str(threads)]
        result = subprocess.run(
            command, capture_output=True, text=True, env={**os.environ, "TEXBAKE_FAIL": f"{step}:{use}"}
        )
        assert result.returncode in (0, 1), result.stderr
        assert result.returncode == 1 or tree() == expected
        return result.returncode, int(re.search(r"uses: (\d+)", result.stderr)[1])

    status, uses = run_failing(0)
    assert status == 0 and uses >= SOURCES
    statuses = set()
    for ninth in range(1, 9):
        status, used = run_failing(uses * ninth // 9)
        assert used >= uses * ninth // 9
        statuses.add(status)
        check_right_or_absent(expected, FAILING)
    # A bake does without its cache.
    assert statuses == {0} if step == "cache" else 1 in statuses


def test_a_full_standard_output_leaves_no_unfinished_texture(expected):
    for _ in range(5):
        start_afresh()
        with open("/dev/full", "w") as full:
            command = [TEXBAKE, "batch", "m.toml", "--json", "-j", "4"]
            assert subprocess.run(command, stdout=full, stderr=subprocess.DEVNULL).returncode == 1
        check_right_or_absent(expected, TEXBAKE)


@pytest.mark.parametrize("mebibytes", [150, 400])
def test_too_little_memory_for_the_threads(expected, mebibytes):
    start_afresh()
    result = subprocess.run(
        [TEXBAKE, "batch", "m.toml", "-j", "64"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20,) * 2),
    )
    assert tree() == expected if result.returncode == 0 else result.returncode == 1 and "enough memory" in result.stderr
    check_right_or_absent(expected, TEXBAKE)


@pytest.mark.parametrize(
    ("arguments", "status", "code", "remedies"),
    [
        ("in.png -o out.dds --mipmap", 2, "bad-usage", []),
        ("in.png -o out.dds -e bc33", 2, "unknown-name", []),
        ("in.png -o out.dds --target desktop", 1, "size-rule", ["resize=block", "pad=block"]),
        ("in.png -o out.dds --target desktop --dry-run", 1, "size-rule", ["resize=block", "pad=block"]),
        ("in.png -o out.dds --min-psnr 90", 3, "gate-failed", ["quality"]),
        ("in.png -o nowhere/out.dds", 1, "cannot-write", []),
        ("missing.png -o out.dds", 1, "cannot-read", []),
        ("cut.png -o out/ -f dds", 1, "damaged-file", []),
        ("batch missing.toml", 1, "cannot-read", []),
        ("info missing.dds", 1, "cannot-read", []),
        ("bench cut.png", 1, "damaged-file", []),
        ("compare in.png cut.png", 1, "damaged-file", []),
    ],
)
def test_every_failure_is_a_json_line(arguments, status, code, remedies):
    Path("cut.png").write_bytes(Path(save(noise(10, 6))).read_bytes()[:99])
    (line,) = json_lines(*arguments.split(), status=status)
    assert (line["status"], line["code"], line["remedies"]) == ("failed", code, remedies) and line["error"]
