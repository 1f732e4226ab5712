import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from pictures import as_normal_map, bumps, noise, scene, solid
from program import IS_WINDOWS, TEXBAKE, decode, info, posix_only, run, save, tree

MANIFEST = """source = "art"
output = "baked/{target}"

[defaults]
mipmaps = true
quality = 2

[target.desktop]
budget = "low"

[target.android]
budget = "low"
max-size = 16

[[rule]]
match = "**/*_normal.png"
role = "normal"

[[rule]]
match = "**/*_rough.png"
output = "{stem}_orm"
channel = ["r={stem}_ao.png", "g={stem}_rough.png", "b=0"]

[[rule]]
match = "ui/**"
targets = ["desktop"]
pad = "block"
mipmaps = false
"""


def add(name, pixels):
    Path("art", name).parent.mkdir(parents=True, exist_ok=True)
    save(pixels, f"art/{name}")


@pytest.fixture
def project():
    add("rock/rock.png", scene(32, 32))
    add("rock/rock_normal.png", as_normal_map(bumps(32, 32)))
    add("rock/rock_rough.png", solid(32, 32, (100, 100, 100))[..., 0])
    add("rock/rock_ao.PNG", solid(32, 32, (200, 200, 200))[..., 0])
    add("ui/button.png", scene(10, 6, alpha=True))
    Path("art/notes.txt").write_text("No image.")
    Path("art/._rock.png").write_text("What macOS leaves in archives.")
    Path("m.toml").write_text(MANIFEST)


def batch(*options, status=0):
    """Returns the report's lines by output."""
    run("batch", "m.toml", "--report", "report.jsonl", *options, status=status)
    return {line["output"]: line for line in map(json.loads, Path("report.jsonl").read_text().splitlines())}


def encoded(report):
    return sorted(output for output, line in report.items() if line["status"] == "encoded")


def test_rules_targets_and_defaults(project):
    report = batch()
    names = ["rock/rock", "rock/rock_normal", "rock/rock_orm", "ui/button"]
    assert sorted(tree()) == [f"android/{name}.ktx2" for name in names] + [f"desktop/{name}.dds" for name in names]
    keys = ("target", "codec", "width", "levels", "srgb", "normal")
    assert [report["baked/desktop/ui/button.dds"][key] for key in keys] == ["desktop", "bc3", 12, 1, True, None]
    assert [report["baked/android/ui/button.ktx2"][key] for key in keys] == ["android", "etc2-rgba", 10, 4, True, None]
    assert [report["baked/android/rock/rock_normal.ktx2"][key] for key in keys] == [
        "android",
        "eac-rg11",
        16,
        5,
        False,
        "rg",
    ]
    assert np.allclose(decode("baked/desktop/rock/rock_orm.dds"), (200, 100, 0, 255), atol=1)
    assert all(line["bytes"] == os.path.getsize(output) for output, line in report.items())


def test_a_batch_gives_the_bytes_of_single_runs(project):
    Path("m.toml").write_text(MANIFEST.replace("max-size = 16", ""))
    batch()
    for target, extension in (("desktop", "dds"), ("android", "ktx2")):
        run("art/rock/rock.png", "--target", target, "--budget", "low", "-m", "-q", 2, "-o", "single")
        assert Path("single").read_bytes() == tree()[f"{target}/rock/rock.{extension}"]


def test_only_what_changed_is_encoded_again(project):
    batch()
    times = {path: path.stat().st_mtime_ns for path in Path("baked").rglob("*.dds")}
    os.utime("art/rock/rock.png")
    assert encoded(batch()) == []
    assert times and times == {path: path.stat().st_mtime_ns for path in times}
    add("rock/rock_ao.PNG", noise(32, 32))
    assert encoded(batch()) == ["baked/android/rock/rock_orm.ktx2", "baked/desktop/rock/rock_orm.dds"]
    Path("m.toml").write_text(MANIFEST + "quality = 3\n")
    assert encoded(batch()) == ["baked/desktop/ui/button.dds"]


def test_a_cache_serves_another_checkout_and_repairs_outputs(project):
    batch("--cache", "cache")
    expected = tree()
    Path("baked/desktop/ui/button.dds").write_bytes(b"damaged")
    assert encoded(batch("--cache", "cache")) == [] and tree() == expected
    shutil.copytree("art", "elsewhere/art")
    shutil.copy("m.toml", "elsewhere")
    assert "0 encoded, 8 cached" in run("batch", "elsewhere/m.toml", "--cache", "cache").stderr
    assert tree("elsewhere/baked") == expected


def test_identical_files_both_count_as_encoded(project):
    shutil.copy("art/rock/rock.png", "art/twin.png")
    assert len(encoded(batch("--threads", 1))) == 10


def test_damaged_cache_entries_are_not_used(project):
    batch("--cache", "cache")
    expected, entries = tree(), sorted(Path("cache").rglob("*.entry"))
    entries[0].write_bytes(entries[0].read_bytes()[:-1] + b"?")
    entries[1].write_bytes(entries[1].read_bytes()[:20])
    shutil.copy(entries[3], entries[2])
    shutil.rmtree("baked")
    assert len(encoded(batch("--cache", "cache"))) == 3 and tree() == expected


def test_the_cache_keeps_to_its_size_and_to_its_own_files(project):
    Path("cache").mkdir()
    Path("cache/mine.txt").write_bytes(bytes(9999))
    batch("--cache", "cache", "--cache-size", "3K")
    assert 0 < sum(path.stat().st_size for path in Path("cache").rglob("*.entry")) <= 3072
    assert Path("cache/mine.txt").exists()


def test_cached_results_are_measured_without_encoding(project):
    fresh = batch("--no-cache", "--stats")
    batch()
    measured = batch("--stats")
    assert encoded(measured) == []
    assert [line["psnr"] for line in measured.values()] == [line["psnr"] for line in fresh.values()]


def test_shards_are_balanced_and_add_up_to_one_run(project):
    for i in range(3):
        add(f"large{i}.png", scene(128, 128, seed=i))
    whole = batch("--no-cache", "--memory", "1M")
    expected = tree()
    shutil.rmtree("baked")
    shards = [batch("--no-cache", "--shard", f"{i}/3") for i in (1, 2, 3)]
    assert sorted(output for shard in shards for output in shard) == sorted(whole) and tree() == expected
    assert [sum("large" in output for output in shard) for shard in shards] == [2, 2, 2]


def test_a_bad_file_fails_alone():
    Path("out").mkdir()
    Path("out/damaged.dds").write_bytes(b"old")
    Path("damaged.png").write_bytes(Path(save(scene(16, 16), "good.png")).read_bytes()[:99])
    message = run("good.png", "damaged.png", "missing.png", "-f", "dds", "-o", "out", status=1).stderr
    assert "damaged.png: the PNG file is truncated" in message and "missing.png: cannot read" in message
    assert tree("out").keys() == {"good.dds", "damaged.dds"} and tree("out")["damaged.dds"] == b"old"


def test_a_failed_gate_writes_nothing_and_ranks_below_a_failed_file(project):
    Path("m.toml").write_text(MANIFEST + "min-psnr = 80\n")
    line = batch(status=3)["baked/desktop/ui/button.dds"]
    assert line["status"] == "failed" and "min-psnr = 80" in line["error"] and line["psnr"] < 80
    assert len(tree()) == 7
    Path("art/empty.png").touch()
    batch(status=1)


def test_a_folder_is_mirrored_without_its_own_outputs(project):
    for _ in range(2):
        run("art", "-o", "art/out", "-e", "bc3", "-f", "dds")
        add("out/preview.png", scene(4, 4))
    assert sorted(tree("art/out")) == [
        "preview.png",
        *[f"rock/rock{s}.dds" for s in ("", "_ao", "_normal", "_rough")],
        "ui/button.dds",
    ]


def test_names_in_any_script_are_read_wherever_toml_allows_them():
    add("стены/é.png", noise(8, 8))
    manifest = '''\ufeffsource = "art" # é .........
[target."низ"]
format = "dds"
[target."дом"]
format = "ktx"
[[rule]]
match = ["""\\
  стены/é.png""", "a.b.c.d.e.f.g.h.i.j", 'a.b.c.d.e.f.g.h.i.j']
output = \'絵\'
'''
    Path("m.toml").write_text(manifest)
    batch()
    assert tree().keys() == {"низ/стены/絵.dds", "дом/стены/絵.ktx"}


def test_an_empty_manifest_is_named_as_the_cause(project):
    Path("m.toml").write_text("")
    assert "m.toml: nothing says which container" in run("batch", "m.toml", "-q", 1, status=2).stderr


def test_colliding_outputs_are_refused_before_any_work():
    add("a.png", scene(4, 4))
    add("a.jpg", scene(4, 4))
    message = run("art", "-o", "out", "-f", "dds", status=2).stderr
    assert "a.jpg and art/a.png" in message and not Path("out").exists()


@pytest.mark.parametrize(
    ("addition", "words"),
    [
        ("mipmap = true", "did you mean mipmaps?"),
        ("compression = 1", "no key 'compression' here; keys are the long options"),
        ("role = \u201cdata\u201d", "curly quotes"),
        ("quality\u00a0= 1", "no-break spaces"),
        ("quality = 1\u00e9", "not valid TOML"),
        ('role = """\\\u00e9"""', "not valid TOML"),
        ('dither = "yes"', "true or false"),
        ("quality = 12", "1 to 9"),
        ('importance = "2e6"', "from 0 to 1000000"),
        ("quality = true", "as text or a number"),
        ('output = "../../up"', "outside the output folder"),
        ('output = "/tmp/absolute"', "outside the output folder"),
        ('output = "../rock/rock"', "would both become"),
        ('encoder = "etc1"', "dds cannot hold etc1"),
        ('output = "a\\normal"', "forward slashes"),
        ("quality = ", "not valid TOML"),
        ("[[?]]", "not valid TOML"),
        pytest.param("a." * 500000 + "a = 1", "this many dots", id="deep"),
        pytest.param("x = [" + ("{" + "a." * 8000 + "a = [\n") * 100 + "]}" * 100 + "]", "this many dots", id="lines"),
        pytest.param("x = " + ("{" + "a." * 7 + "a = ") * 250 + "1" + "}" * 250, "no key 'x'", id="deepest"),
        pytest.param('x = ["\\"#", \'\\\', """a"""", {' + "a." * 9 + "a = 1}]", "this many dots", id="after-strings"),
        pytest.param("a." * 8000 + "a = 1", "no key", id="nested"),
        ("\u0444\u0195 = 1", "not valid TOML"),
    ],
)
def test_mistakes_name_their_line(project, addition, words):
    Path("m.toml").write_text(MANIFEST + addition + "\n")
    message = run("batch", "m.toml", status=2).stderr
    assert f"m.toml:{MANIFEST.count(chr(10)) + 1}:" in message and words in message, message
    assert not Path("baked").exists()


def test_a_manifest_saved_on_windows(project):
    batch()
    expected = tree()
    shutil.rmtree("baked")
    text = MANIFEST.replace('"baked/{target}"', r"'baked\{target}'").replace('"ui/**"', r"'UI\**'")
    Path("m.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    batch()
    assert tree() == expected
    Path("m.toml").write_text(text, encoding="utf-16")
    assert "save it as UTF-8" in run("batch", "m.toml", status=2).stderr


def test_inputs_and_skips():
    for face in "abcdef":
        add(f"sky_{face}.png", scene(4, 4))
    add("draft.png", scene(4, 4))
    faces = [f"{{stem}}_{face}.png" for face in "abcdef"]
    rules = f'[[rule]]\nmatch = "*_?.png"\ncube = true\ninputs = {faces}\noutput = "{{stem}}"\n'
    rules += '[[rule]]\nmatch = "draft*"\nskip = true'
    Path("m.toml").write_text(f'source = "art"\n[defaults]\nformat = "dds"\n{rules}')
    assert list(batch()) == ["baked/sky.dds"] and info("baked/sky.dds")["faces"] == 6


def test_dry_run_says_which_line_set_what(project):
    Path("m.toml").write_text(MANIFEST + '[[rule]]\nmatch = "nothing/*"\n')
    result = run("batch", "m.toml", "--dry-run", "--target", "desktop")
    button = result.stdout.split("baked/desktop/ui/button.dds")[1].split()
    assert " ".join(button).endswith("pad = block m.toml:27 mipmaps = false m.toml:28") and "true" not in button
    assert "m.toml:30" in result.stderr and "matches nothing" in result.stderr
    assert sorted(os.listdir()) == ["art", "m.toml"]


def test_prune_removes_only_our_own_orphans(project):
    batch()
    Path("baked/desktop/theirs.dds").write_bytes(b"theirs")
    Path("baked/android/ui/button.ktx2").write_bytes(b"edited")
    before = tree()
    Path("art/ui/button.png").unlink()
    batch("--prune", "--target", "android")
    assert before.keys() - tree().keys() == {"desktop/ui/button.dds"}


def test_init_writes_a_manifest_that_works(project):
    run("init", "art")
    assert "exists" in run("init", "art", status=1).stderr
    run("batch", "texbake.toml", "-q", 1)
    assert [info(f"baked/desktop/rock/rock{suffix}.dds")["codec"] for suffix in ("", "_normal", "_ao")] == [
        "bc7",
        "bc5",
        "bc4",
    ]


@posix_only
def test_make_follows_the_depfile():
    source, mask = save(scene(4, 4), "a #1 $x.png"), save(scene(4, 4), "m:ask.png")
    run(source, "--channel", f"a={mask}", "-o", "out.dds", "--depfile", "out.d")
    Path("Makefile").write_text("out.dds:\n\ttouch $@\ninclude out.d\n")
    run("-q", program="make")
    for name in (source, mask):
        os.utime(name, (time.time() + 9,) * 2)
        run("-q", program="make", status=1)
        os.utime(name, (0, 0))


def test_links_to_folders_are_followed_but_not_in_circles():
    add("deep/a.png", scene(8, 8))
    Path("elsewhere").mkdir()
    save(scene(8, 8), "elsewhere/b.png")
    for name, target in (("deep/up", ".."), ("itself", "itself"), ("linked", "../elsewhere")):
        Path("art", name).symlink_to(target)
    run("art", "-f", "dds", "-o", "baked")
    assert sorted(map(str, Path("baked").rglob("*.dds"))) == ["baked/deep/a.dds", "baked/linked/b.dds"]


@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGINT, signal.SIGPIPE])
def test_kills_and_rival_runs_leave_only_whole_outputs(interruption):
    for i in range(60):
        add(f"{i}.png", noise(96, 96, seed=i))
    run("art", "-f", "dds", "-m", "-o", "expected")
    command = [TEXBAKE, "art", "-f", "dds", "-m", "-o", "baked", "--cache", "cache"]
    for finished_files in (1, 10, 20):
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            for _ in range(finished_files):
                process.stderr.readline()
            process.send_signal(interruption)
        # Windows has no nameless files, so a kill at the very moment when one is made or renamed leaves it behind.
        outputs = {name: data for name, data in tree().items() if not (IS_WINDOWS and name.startswith(".texbake-"))}
        assert outputs.items() <= tree("expected").items()
    shutil.rmtree("baked")
    rivals = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [rival.wait() for rival in rivals] == [0, 0] and tree() == tree("expected")
