"""A run stays within the memory and the cores that it is given."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pictures import as_normal_map, bumps, scene
from program import TEXBAKE, run, save

MIB = 1 << 20
SIDE = 2048


def peak_memory(*arguments):
    """From a small parent, since a child's peak starts at what its parent holds."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", measure, TEXBAKE, *arguments]).split()[-1]) * 1024


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    sprite = scene(256, 256, alpha=True)
    sprite[..., 3] *= sprite[..., 3] > 100
    for name, tile in {"sprite": sprite, "normals": as_normal_map(bumps(256, 256))}.items():
        save(np.tile(tile, (SIDE // 256, SIDE // 256, 1)), folder / f"{name}.png", compress_level=0)
    run(folder / "sprite.png", "-o", folder / "sprite.ktx2", "-e", "bc3", "-q", 1, "--zstd", 1)
    return folder


@pytest.mark.skipif(b"__asan_init" in TEXBAKE.read_bytes(), reason="AddressSanitizer holds freed memory back")
@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("sprite.png", "-e rgba32f -m"),
        ("sprite.png", "-e bc3 -q 1 -m --stats --html report.html"),
        ("sprite.png", "-e rgba8 --resize 3000x3000"),
        ("sprite.png", "-e bc1a -q 1 -m"),
        ("sprite.png", "-e pvrtc-4 -q 1"),
        ("normals.png", "-e bc5 -q 1 -m --role normal --stats"),
        ("sprite.ktx2", "-e rgba16f -m"),
    ],
)
def test_memory_is_a_bound(originals, source, options):
    sources = [shutil.copy(originals / source, f"{i}{Path(source).suffix}") for i in range(8)]
    peak = peak_memory(*sources, "-o", "out/", "-f", "ktx", "-j", "8", "--memory", "300M", *options.split())
    assert len(list(Path("out").iterdir())) == 8
    shutil.rmtree("out")
    assert peak <= (300 + 64) * MIB


def defaults_with(kernel_files, *options):
    for name, text in kernel_files.items():
        path = Path("kernel", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    program = TEXBAKE.with_name("texbake_failing")
    arguments = [save(scene(8, 8)), "-o", "out.ktx", "--dry-run", *options]
    said = run(*arguments, program=program, env={"TEXBAKE_KERNEL_FILES": "kernel"}).stderr
    threads, memory = re.search(r"--threads (\d+) --memory (\d+)M", said).groups()
    return int(threads), int(memory)


VERSION_2 = {
    "proc/self/cgroup": "0::/ci/job",
    "sys/fs/cgroup/ci/job/cpu.max": "max 100000",
    "sys/fs/cgroup/ci/job/memory.max": str(400 * MIB),
    "sys/fs/cgroup/ci/cpu.max": "50000 100000",
    "sys/fs/cgroup/ci/memory.max": str(800 * MIB),
}
VERSION_1 = {
    "proc/self/cgroup": "5:memory:/docker/1\n3:cpu,cpuacct:/docker/1",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "100000",
    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": str(400 * MIB),
}


@pytest.mark.parametrize("kernel_files", [VERSION_1, VERSION_2], ids=["cgroup1", "cgroup2"])
def test_defaults_follow_a_container(kernel_files):
    assert defaults_with(kernel_files) == (1, 300)
    assert defaults_with(kernel_files, "-j", 3, "--memory", "1G") == (3, 1024)


def test_defaults_without_limits():
    unlimited = {"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "max 100000", "sys/fs/cgroup/memory.max": "max"}
    assert defaults_with(unlimited) == (len(os.sched_getaffinity(0)), 4096)
