"""The C API's samples, built against an installed tree and held against the program."""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from installed import BUILD, SAMPLES, configure, install
from pictures import scene
from program import bake, run, save, save_exr, write

sys.path.append(str(SAMPLES / "numpy_ctypes"))
import bake_array  # noqa: E402

LIBRARY = BUILD / "capi/libtexbake.so"
HEADER = SAMPLES.parent / "capi/include/texbake.h"


def check_importer(importer, **options):
    names = [save(scene(300 + 40 * i, 500, alpha=i % 2), f"{i}.png") for i in range(6)]
    words = ["target=android", "mipmaps", "quality=2", "--", *names, write(b"no image", "bad.png")]
    result = run(*words, program=importer, status=1, **options)
    assert "bad.png: the file is no PNG" in result.stderr and "5.png: 100%" in result.stdout
    run(*names, "-o", "baked/", "--target", "android", "-m", "-q", 2)
    for name in names:
        assert Path(f"{name}.ktx2").read_bytes() == Path("baked", name).with_suffix(".ktx2").read_bytes()


def test_cmake_finds_the_moved_library_for_a_c_project():
    prefix = install("first place").rename(Path("second place").resolve())
    configure(SAMPLES / "c_importer", prefix, "-G", "Ninja")
    run("--build", "build", program="cmake")
    check_importer("build/importer")


def test_pkg_config_finds_it_for_strict_c99():
    prefix = install("first").rename(Path("second").resolve())
    (folder,) = prefix.rglob("pkgconfig")
    flags = run("--cflags", "--libs", "texbake", program="pkg-config", env={"PKG_CONFIG_PATH": str(folder)}).stdout
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wstrict-prototypes", "-Werror", "-pthread"]
    run(*strict, *(SAMPLES / "c_importer").glob("*.c"), *flags.split(), "-o", "importer", program="cc")
    check_importer("./importer", env={"LD_LIBRARY_PATH": str(folder.parent)})


def test_the_library_exports_the_header_and_nothing_else():
    declared = re.findall(r"^TEXBAKE_API .*?(texbake_\w+)\(", HEADER.read_text(), re.MULTILINE)
    exported = run("--dynamic", "--defined-only", "--just-symbols", LIBRARY, program="nm").stdout.split()
    assert "texbake_bake" in declared and sorted(exported) == sorted(declared)


def test_the_script_bakes_an_array():
    picture = scene(40, 24, alpha=True).astype(np.uint8)
    np.save("in.npy", picture)
    run(
        SAMPLES / "numpy_ctypes/bake_array.py",
        LIBRARY,
        "in.npy",
        "out",
        "format=dds",
        "mipmaps",
        program=sys.executable,
    )
    assert Path("out.dds").read_bytes() == bake(picture, "expected.dds", "-m").read_bytes()


@pytest.mark.parametrize("view", [np.s_[3:19, 5:33], np.s_[::-1], np.s_[::2, ::2], np.s_[..., 1], np.s_[:1]])
def test_slices_of_arrays_bake_as_their_copies(view):
    pixels = scene(40, 24).astype(np.uint8)[view]
    files = bake_array.bake(ctypes.CDLL(LIBRARY), pixels, "format=ktx", "encoder=etc2")
    assert files == {".ktx": bake(pixels, "expected.ktx", "-e", "etc2").read_bytes()}


def test_half_floats_bake_as_an_exr_file_does():
    light = (scene(40, 24) / 16).astype(np.float16)
    run(save_exr(light), "-o", "expected.dds", "-m")
    library = ctypes.CDLL(LIBRARY)
    assert bake_array.bake(library, light, "format=dds", "mipmaps") == {".dds": Path("expected.dds").read_bytes()}
    with pytest.raises(ValueError, match="exposure"):
        bake_array.bake(library, light, "encoder=bc1")
