"""The sample loader takes our files to OpenGL."""

import re

import numpy as np
import pytest
from pictures import largest_difference, scene
from program import TEXBAKE, bake, decode, run

LOADER = TEXBAKE.with_name("load_texture")


def listed_levels(result):
    """Returns format, width, height, length and offset for each level."""
    return [[int(number, 0) for number in re.findall(r"0x\w+|\d+", line)] for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "name, options, gl_format",
    [
        ("a.dds", "-e bc1", 0x83F1),
        ("a.dds", "-e bc3 --srgb", 0x8C4F),
        ("a.dds", "-e bc7 --linear", 0x8E8C),
        ("a.ktx", "-e etc2-rgba", 0x9279),
        ("a.ktx", "-e rgba8 --linear", 0x8058),
        ("a.pvr", "-e etc2", 0x9275),
        ("a.pvr", "-e rgba8", 0x8C43),
        ("a.pvr", "-e etc1 -f pvr2", 0x9274),
    ],
)
def test_opengl_sees_every_level_as_we_decode_it(name, options, gl_format):
    texture = bake(scene(20, 12, alpha="rgba" in options or "bc3" in options), name, "-m", *options.split())
    levels = listed_levels(run(texture, "seen.rgba", program=LOADER))
    assert [level[:3] for level in levels] == [
        [gl_format, *size] for size in ((20, 12), (10, 6), (5, 3), (2, 1), (1, 1))
    ]
    ours = np.concatenate([decode(texture, "--level", level).ravel() for level in range(5)])
    assert largest_difference(np.fromfile("seen.rgba", np.uint8), ours) <= 2


@pytest.mark.parametrize("container", ["pvr2", "pvr3", "ktx"])
@pytest.mark.parametrize("rate, gl_format, lengths", [(4, 0x8C02, [128] + [32] * 4), (2, 0x8C03, [64] + [32] * 4)])
def test_pvrtc_levels_are_found_though_mesa_cannot_take_them(container, rate, gl_format, lengths):
    picture, options = scene(16, 16, alpha=True), ["-e", f"pvrtc-{rate}", "-m", "--linear"]
    texture = bake(picture, "texture", "-f", container, *options)
    result = run(texture, program=LOADER, status=1)
    assert "lacks the pixel format" in result.stderr
    levels = listed_levels(result)
    assert [(level[0], level[3]) for level in levels] == [(gl_format, length) for length in lengths]
    found = b"".join(texture.read_bytes()[offset : offset + length] for *_, length, offset in levels)
    assert found == bake(picture, "blocks.raw", *options).read_bytes()


def test_a_short_file_is_refused():
    texture = bake(scene(16, 16), "a.dds", "-m")
    texture.write_bytes(texture.read_bytes()[:-1])
    assert "cut short" in run(texture, program=LOADER, status=1).stderr
