"""What a batch leaves for later runs and for build systems: side files, the list for --prune, the cache, depfiles."""

import os
import shutil
import signal
import string
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from pictures import noise, scene
from program import TEXBAKE, json_lines, posix_only, run, save, tree

TWO_TARGETS = 'source = "art"\n[defaults]\nquality = 1\n[target.desktop]\n[target.android]\n'


def project(count=2, manifest=TWO_TARGETS):
    Path("art").mkdir()
    for i in range(count):
        save(noise(64, 64, seed=i), f"art/{i}.png")
    Path("m.toml").write_text(manifest)


@pytest.mark.parametrize(
    "command",
    [
        "batch m.toml --target android-legacy -o baked",
        "art --target android-legacy -o baked/",
        "art/a.png --target android-legacy -o baked/a.ktx",
    ],
)
def test_the_alpha_file_goes_when_the_image_turns_opaque(command):
    project(0)
    Path("baked").mkdir()
    for alpha, files in ((True, ["a.ktx", "a_alpha.ktx"]), (False, ["a.ktx"])) * 2:
        save(scene(16, 16, alpha=alpha), "art/a.png")
        run(*command.split())
        assert sorted(tree()) == files


def test_a_user_s_own_alpha_file_stays():
    run(save(scene(16, 16)[..., 0]), "--target", "android-legacy", "-o", "a_alpha.ktx")
    (line,) = json_lines(save(scene(16, 16)), "--target", "android-legacy", "-o", "a.ktx")
    assert line["warning_codes"] == ["stale-file"] and Path("a_alpha.ktx").exists()


def test_prune_spares_other_targets_when_the_sources_move():
    project()
    run("batch", "m.toml")
    run("batch", "m.toml", "--target", "ios")
    before = tree()
    Path("art").rename("pictures")
    Path("m.toml").write_text(TWO_TARGETS.replace("art", "pictures"))
    run("batch", "m.toml", "--target", "android", "--prune")
    assert tree() == before
    Path("pictures/1.png").unlink()
    run("batch", "m.toml", "--target", "android", "--prune")
    assert sorted(tree()) == ["android/0.ktx2", "desktop/0.dds", "ios/0.ktx"]


def test_prune_knows_the_outputs_of_runs_that_overlap():
    project(30)
    commands = [[TEXBAKE, "batch", "m.toml", "--target", target] for target in ("desktop", "android", "ios")]
    assert [rival.wait() for rival in [subprocess.Popen(c, stderr=subprocess.DEVNULL) for c in commands]] == [0] * 3
    assert len(tree()) == 90
    for path in Path("art").iterdir():
        path.unlink()
    save(noise(8, 8), "art/new.png")
    run("batch", "m.toml", "--prune")
    assert sorted(tree()) == ["android/new.ktx2", "desktop/new.dds"]
    assert len(os.listdir(".texbake-cache/outputs/m.toml")) == 1


@pytest.mark.parametrize("interruption", [pytest.param(signal.SIGINT, marks=posix_only), signal.SIGKILL])
def test_prune_knows_the_outputs_of_a_run_that_was_stopped(interruption):
    project(40, TWO_TARGETS.replace("quality = 1", "quality = 7"))
    with subprocess.Popen([TEXBAKE, "batch", "m.toml"], stderr=subprocess.PIPE) as process:
        for _ in range(3):
            process.stderr.readline()
        process.send_signal(interruption)
    assert process.returncode == -interruption and len(tree()) >= 3
    for path in Path("art").iterdir():
        path.unlink()
    save(noise(8, 8), "art/new.png")
    run("batch", "m.toml", "--prune")
    assert sorted(tree()) == ["android/new.ktx2", "desktop/new.dds"]


def test_the_cache_goes_by_the_plan_and_not_by_the_spelling():
    def status(options):
        return json_lines("in.png", "-o", "out.dds", "--cache", "cache", *options.split())[0]["status"]

    save(scene(16, 16))
    assert status("-q 5 -m") == "encoded"
    for same in ("-q normal -m", "-m -e DXT1", "--levels 9", "-m --max-size 64 --filter box --alpha-cutoff 0.3"):
        assert status(same) == "cached", same
    for other in ("-q 6 -m", "--levels 2", "-m --dx10", "-m --role data", "-m --filter kaiser"):
        assert status(other) == "encoded", other


@posix_only
def test_a_hit_renews_an_entry_that_the_user_may_not_write():
    # Root may write anything, so it has another user run a copy of the program, in a folder that is open to all.
    other_user = {"user": 65534} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("cache").mkdir()
        for shared in (".", "cache"):
            os.chmod(shared, 0o777)
        options = [save(scene(16, 16)), "--cache", "cache", "-f", "dds"]
        json_lines(*options, "-o", "first")
        files = [path for path in Path("cache").rglob("*") if path.is_file()]
        for path in files:
            path.chmod(0o444)
            os.utime(path, (9, 9))
        (line,) = json_lines(*options, "-o", "second", program=shutil.copy(TEXBAKE, folder), **other_user)
        assert line["status"] == "cached" and len(files) == 2
        assert all(path.stat().st_mtime > time.time() - 600 for path in files)


def follows_changes(tool, source):
    """Whether the tool leaves `out` alone until the source is changed."""

    def is_stale():
        if tool == "make":
            return subprocess.run(["make", "-q", "out"], capture_output=True).returncode != 0
        return "no work" not in run(program="ninja").stdout

    Path("Makefile").write_text("out:\n\ttouch $@\ninclude out.d\n")
    Path("build.ninja").write_text("rule r\n  command = touch out\n  depfile = out.d\nbuild out: r\n")
    os.utime(source, (9, 9))
    run(program=tool)
    was_stale = is_stale()
    os.utime(source, (time.time() + 99,) * 2)
    return not was_stale and is_stale()


@pytest.mark.parametrize(
    ("tool", "refused"), [("make", ";=|"), ("ninja", "\"&'*;<>?^`|"), (None, "\"&'*;<=>?^`|")], ids=str
)
@posix_only
def test_each_special_character_works_in_a_depfile_or_is_refused(tool, refused):
    options = ["-f", "dds", "-o", "out", "--depfile", "out.d", *(["--depfile-for", tool] if tool else [])]
    for character in string.punctuation.replace("/", " \u00e9"):
        source = save(scene(4, 4), f"a{character}b.png")
        result = run(source, *options, status=int(character in refused))
        if character in refused:
            assert source in result.stderr and "rename" in result.stderr
        else:
            assert all(follows_changes(each, source) for each in ([tool] if tool else ["make", "ninja"])), source
        Path(source).unlink()


@posix_only
def test_a_name_that_make_would_take_for_another_file_is_refused():
    options = [save(scene(4, 4), "a[1].png"), "-f", "dds", "--depfile", "out.d"]
    run(*options, "-o", "out")
    assert "Make cannot read" in run(*options, "-o", "50%", status=1).stderr
    Path("a1.png").touch()
    assert "Make cannot read" in run(*options, "-o", "out", status=1).stderr


@pytest.mark.parametrize("options", [[], ["--cache", "cache"]])
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "-"])
@posix_only
def test_standard_output_is_appended_to(name, options):
    run(save(scene(8, 8)), "-o", "one.dds")
    for _ in range(2):
        with open("all.bin", "ab") as output:
            subprocess.run([TEXBAKE, "in.png", "-f", "dds", "-o", name, *options], stdout=output, check=True)
    assert Path("all.bin").read_bytes() == 2 * Path("one.dds").read_bytes()
    assert "one place" in run("in.png", "-f", "dds", "-o", name, "--json", status=2).stderr


def test_a_dry_run_gives_the_lines_of_the_real_one():
    project()
    save(scene(6, 6), "art/odd.png")
    planned = json_lines("batch", "m.toml", "--dry-run", status=1)
    assert sorted(os.listdir()) == ["art", "m.toml"]
    assert [line["status"] for line in planned] == ["planned"] * 4 + ["failed", "planned"]
    assert 'add resize = "block" or pad = "block"' in planned[4]["error"]
    baked = {line["output"]: line for line in json_lines("batch", "m.toml", status=1)}
    for line in planned:
        for key in line.keys() - {"status", "seconds", "peak_memory"}:
            assert line[key] == baked[line["output"]][key], key
    assert "art/0.png: dds bc7 64x64, 1 level, sRGB, 4.1 KiB" in run("batch", "m.toml", "--dry-run", status=1).stdout


def test_a_batch_warns_once_of_an_option_that_suits_no_file():
    rules = '[[rule]]\nmatch = "0.*"\nencoder = "rgb565"\n'
    project(3, f'source = "art"\n[defaults]\nformat = "dds"\ndither = true\nbudget = "low"\n{rules}')
    for _ in range(2):
        warnings = [line for line in run("batch", "m.toml").stderr.splitlines() if "no effect" in line]
        assert warnings == ["texbake: m.toml:5: 'budget' has no effect without 'target'"]
