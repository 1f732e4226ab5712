"""texbake as `cmake --install` and the packages deliver it."""

import os
import re
from pathlib import Path

import mesa
import numpy as np
from installed import BUILD, SAMPLES, configure, install
from pictures import largest_difference, scene
from program import TEXBAKE, bake, load, run, save


def check_programs(prefix):
    expected = bake(scene(16, 16), "expected.ktx2", "-e", "astc", "--zstd", 1).read_bytes()
    run("in.png", "-o", "out.ktx2", "-e", "astc", "--zstd", 1, program=prefix / "bin/texbake")
    assert Path("out.ktx2").read_bytes() == expected
    run("-o", "out.raw", "in.png", program=prefix / "bin/texturetool")
    assert Path("out.raw").stat().st_size == 16 * 16 // 2
    for name in ("man/man1/texturetool.1", "bash-completion/completions/texturetool"):
        assert "--bits-per-pixel" in (prefix / "share" / name).read_text().replace("\\", "")


def pack(generator, pattern):
    run("--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", Path("packages").resolve(), program="cpack")
    (package,) = Path("packages").glob(pattern)
    return package


def test_a_project_finds_the_moved_libraries_and_registers_a_codec():
    prefix = install("first place").rename(Path("second place").resolve())
    check_programs(prefix)
    configure(SAMPLES / "custom_codec", prefix, "-G", "Ninja")
    run("--build", "build", program="cmake")
    picture = scene(20, 12)
    run(save(picture), "out.ktx", "preview.png", program="build/bake_rgb332")
    header, levels = mesa.read_ktx("out.ktx")
    assert (header.internal_format, len(levels)) == (0x2A10, 5)
    steps = np.array([7, 7, 3])
    nearest = np.rint(picture / 255 * steps) * 255 / steps
    assert largest_difference(mesa.pixels("out.ktx")[..., :3], nearest) < 1
    assert largest_difference(load("preview.png")[..., :3], nearest) < 1


def test_the_archive_carries_its_libraries_and_their_licences():
    run("-xf", pack("TGZ", "*.tar.gz"), "--one-top-level=unpacked", "--strip-components=1", program="tar")
    prefix = Path("unpacked").resolve()
    check_programs(prefix)
    loaded = dict(re.findall(r"lib([\w+]+)\.so\S* => (\S+)", run(prefix / "bin/texbake", program="ldd").stdout))
    from_system = {name for name, path in loaded.items() if not path.startswith(str(prefix))}
    assert "zstd" in loaded and from_system <= {"c", "m", "gcc_s", "stdc++"}
    notices = prefix / "share/doc/texbake/third-party"
    names = " ".join(os.listdir(notices))
    assert all(name in names for name in ("isal", "zstd", "hwy", "stb", "cli11", "json", "toml"))
    assert "Apache License" in (notices / "common-licenses/Apache-2.0").read_text()


def test_no_installed_file_looks_for_libraries_in_the_working_folder():
    prefix = install("prefix")
    libraries = list(prefix.rglob("*.so"))
    assert len(libraries) >= 3
    for file in (TEXBAKE, prefix / "bin/texbake", *libraries):
        (paths,) = re.findall(r"Library r\w+: \[(.*)\]", run("--dynamic", file, program="readelf").stdout)
        assert all(path.startswith(("$ORIGIN", "/")) for path in paths.split(":"))


def test_the_debian_package_depends_on_its_libraries():
    package = pack("DEB", "*.deb")
    assert "libisal" in run("--field", package, "Depends", program="dpkg-deb").stdout
    run("--extract", package, "root", program="dpkg-deb")
    check_programs(Path("root/usr"))
    shared = {path.name.partition(".")[0] for path in Path("root").rglob("*.so*")}
    assert shared == {"libtexbake", "texbake-exr", "texbake-tiff"}
    for name in ("doc/texbake/copyright", "doc/texbake/third-party/libstb-dev.txt", "zsh/vendor-completions/_texbake"):
        assert Path("root/usr/share", name).is_file()
