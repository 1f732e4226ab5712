"""What is particular to Windows. tests/windows/run runs these under Wine."""

import os
import pty
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from pictures import noise, scene
from program import IS_WINDOWS, ROOT, TEXBAKE, bake, info, json_lines, run, save, save_exr, tree

pytestmark = pytest.mark.skipif(not IS_WINDOWS, reason="run ./dev test-windows")
UNPACKED = TEXBAKE.parents[1]
NAMES = ["żółć", "石の壁", "стена 🧱"]


def add(*paths):
    for seed, path in enumerate(paths):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        save(noise(8, 8, seed=seed), path)


def test_a_batch_with_a_cache_takes_any_names():
    add(*(f"é/{name}/{name}.png" for name in NAMES))
    Path("мир.toml").write_text('source = "é"\noutput = "出力"\n[defaults]\nformat = "dds"\n')
    options = ["batch", "мир.toml", "--cache", "кэш", "--html", "報告.html", "--prune"]
    outputs = {f"出力/{name}/{name}.dds" for name in NAMES}
    assert {(line["output"], line["status"]) for line in json_lines(*options)} == {(o, "encoded") for o in outputs}
    first = tree("出力")
    shutil.rmtree("出力")
    assert [line["status"] for line in json_lines(*options)] == ["cached"] * 3 and tree("出力") == first
    assert all(name in Path("報告.html").read_text() for name in NAMES)
    Path(f"é/{NAMES[0]}/{NAMES[0]}.png").unlink()
    assert NAMES[0] in run(*options).stderr and len(tree("出力")) == 2


def test_paths_may_be_long_and_have_drives_and_backslashes():
    deep = "/".join(["folder-with-a-long-name"] * 14)
    add(f"art/{deep}/a.png")
    here = "Z:" + os.getcwd().replace("/", "\\")
    run(rf"{here}\art", "-f", "dds", "-o", rf"{here}\baked")
    assert list(tree()) == [f"{deep}/a.dds"] and info(f"baked/{deep}/a.dds".replace("/", "\\"))["width"] == 8


def test_a_depfile_has_forward_slashes_and_escapes_the_drive():
    add("my art/sub/a.png")
    here = os.getcwd()
    run(f"Z:{here}/my art/sub/a.png".replace("/", "\\"), "-o", "a.dds", "--depfile", "a.d")
    assert Path("a.d").read_text().splitlines()[0] == rf"a.dds: Z\:{here}/my\ art/sub/a.png"


def test_a_final_backslash_names_a_folder():
    run(save(scene(8, 8)), "-f", "dds", "-o", "baked\\")
    assert list(tree()) == ["in.dds"]


def test_a_path_that_would_be_taken_for_another_is_refused():
    add("art/a.png")
    Path("m.toml").write_text("source = 'art'\noutput = '//?/Z:/baked'\n[defaults]\nformat = 'dds'\n")
    assert "drive letter" in run("batch", "m.toml", status=2).stderr
    assert "drive letter" in run("art", "-f", "dds", "-o", r"\\?\Z:\baked", status=2).stderr


def test_standard_streams_are_binary():
    picture = noise(64, 64)
    picture[0, :4] = [[10, 13, 10], [26, 26, 26], [13, 10, 26], [10, 10, 10]]
    expected = bake(picture, "out.dds", "-e", "rgba8").read_bytes()
    source = Path(save(picture, "in.bmp")).read_bytes()
    assert run("-", "-f", "dds", "-e", "rgba8", "-o", "-", input=source).stdout == expected


def test_the_null_device_takes_an_output():
    run(save(scene(8, 8)), "-f", "dds", "-o", "NUL")
    assert os.listdir() == ["in.png"]


def test_wildcards_are_expanded_in_inputs():
    add("art/b/2.png", "art/b/1.PNG", "art/a/3.png", "art/a/.hidden.png", "art/a/4.tga", "art/5.png")
    lines = json_lines("art\\?\\*.png", "-f", "dds", "-o", "baked/")
    assert sorted(line["output"] for line in lines) == ["baked/1.dds", "baked/2.dds", "baked/3.dds"]
    run("art/*/*.png", "--array", "-o", "matched.dds")
    run("art/a/3.png", "art/b/1.PNG", "art/b/2.png", "--array", "-o", "listed.dds")
    assert Path("matched.dds").read_bytes() == Path("listed.dds").read_bytes()
    assert "*.gif: cannot read it" in run("*.gif", "-o", "out.dds", status=1).stderr


def test_names_that_differ_only_in_case_are_one_file():
    add("art/Été.png", "art/été.tga")
    assert "would both become" in run("art", "-f", "dds", "-o", "baked", status=2).stderr
    assert "replace an input" in run("art/Été.png", "-f", "dds", "-o", "ART/ÉTÉ.PNG", status=2).stderr
    assert "one place" in run("art/Été.png", "-f", "dds", "-o", "a.png", "--preview", "A.PNG", status=2).stderr


def test_prune_keeps_an_output_whose_name_changed_case():
    add("art/Wall.png")
    Path("m.toml").write_text('source = "art"\noutput = "baked"\n[defaults]\nformat = "dds"\n')
    run("batch", "m.toml")
    Path("art/Wall.png").unlink()
    add("art/wall.tga")
    run("batch", "m.toml", "--prune")
    assert [name.lower() for name in tree()] == ["wall.dds"]


def test_a_run_that_is_killed_while_it_writes_leaves_the_old_file_whole():
    Path("out").mkdir()
    Path("out/old.ktx2").write_bytes(b"old")
    # zstd works while the new file is open.
    command = [TEXBAKE, save(noise(2048, 2048) // 64), "-e", "rgba8", "--zstd", "22", "-o", "out/old.ktx2"]
    with subprocess.Popen(command) as process:
        while len(os.listdir("out")) == 1 and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.kill()
    assert process.returncode < 0
    run("--version")  # By now Wine has seen the process go.
    assert tree("out") == {"old.ktx2": b"old"}
    assert bake(scene(8, 8), "out/old.ktx2").read_bytes().startswith(b"\xabKTX 20")


def test_a_console_shows_progress_and_any_name():
    terminal, its_end = pty.openpty()
    command = [TEXBAKE, save(noise(1024, 1024), "żółć.png"), "-e", "astc-4x4", "-q", "7", "-j", "1", "-o", "out.astc"]
    shown = b""
    with subprocess.Popen(command, stdin=its_end, stdout=its_end, stderr=its_end, start_new_session=True) as process:
        os.close(its_end)
        with pytest.raises(OSError), open(terminal, "rb", buffering=0) as screen:
            while True:
                shown += screen.read(4096)
    text = re.sub(r"\x1b\[[\d?]*\w", "", shown.decode())
    assert process.returncode == 0 and "left" in text and "żółć.png" in text


def test_exr_is_refused_with_the_reason():
    result = subprocess.run([TEXBAKE, save_exr(scene(8, 8)), "-o", "out.dds"], capture_output=True, text=True)
    assert result.returncode == 1 and "without OpenEXR" in result.stderr and "Radiance" in result.stderr


def test_the_importer_bakes_through_the_dll():
    sources = (ROOT / "samples/c_importer").glob("*.c")
    importer, library = UNPACKED / "bin/importer.exe", UNPACKED / "lib/libtexbake.dll.a"
    compiler = "x86_64-w64-mingw32-gcc-posix"
    run(*sources, "-I", UNPACKED / "include", library, "-static", "-pthread", "-o", importer, program=compiler)
    names = [save(scene(300, 500, alpha=i % 2), f"{i}.png") for i in range(4)]
    run(importer, "target=desktop", "mipmaps", "--", *names, program="wine")
    run(*names, "--target", "desktop", "-m", "-o", "baked/")
    assert tree() == {f"{i}.dds": Path(f"{i}.png.dds").read_bytes() for i in range(4)}
    assert "did you mean" in run(importer, "mipmap", "--", "0.png", program="wine", status=1).stderr


def test_the_zip_has_every_dll_that_windows_lacks_with_its_licence():
    files = [path for path in (UNPACKED / "bin").iterdir() if path.suffix in (".dll", ".exe")]
    listing = run("-p", *files, program="x86_64-w64-mingw32-objdump").stdout.lower()
    needed = {line.split()[-1] for line in listing.splitlines() if "dll name:" in line and "api-ms-win" not in line}
    assert needed - {path.name.lower() for path in files} == {"kernel32.dll", "msvcrt.dll", "shell32.dll"}
    notices = " ".join(os.listdir(UNPACKED / "share/doc/texbake/third-party"))
    assert all(name in notices for name in ("zstd", "libtiff", "vc14_runtime", "hwy", "mingw-w64"))
