from pathlib import Path

import numpy as np
import pytest
from image_files import exr
from pictures import as_normal_map, bumps, scene
from program import info, json_lines, run, save

# The container, then the codec for: opaque, cut-out, smooth alpha, grey data, normals, HDR.
TABLE = {
    ("desktop", "low"): "dds bc1 bc1a bc3 bc4 bc5 bc6h",
    ("desktop", "high"): "dds bc7 bc7 bc7 bc4 bc5 bc6h",
    ("android", "low"): "ktx2 etc2 etc2-rgba etc2-rgba eac-r11 eac-rg11 rgba16f",
    ("android", "high"): "ktx2 astc-4x4 astc-4x4 astc-4x4 eac-r11 eac-rg11 rgba16f",
    ("android-legacy", "high"): "ktx etc1 etc1 etc1 etc1 etc1 refused",
    ("ios", "low"): "ktx astc-8x8 astc-6x6 astc-6x6 eac-r11 astc-6x6 astc-6x6",
    ("ios", "high"): "ktx astc-4x4 astc-4x4 astc-4x4 eac-r11 astc-4x4 astc-4x4",
    ("ios-legacy", "low"): "pvr2 pvrtc-2 pvrtc-4 pvrtc-4 pvrtc-2 pvrtc-4 refused",
    ("universal", "low"): "ktx2 etc1s etc1s etc1s uastc uastc refused",
    ("universal", "high"): "ktx2 uastc uastc uastc uastc uastc refused",
}


@pytest.mark.parametrize(("target", "budget"), TABLE)
def test_each_kind_of_image_gets_its_codec(target, budget):
    smooth = scene(16, 16, alpha=True)
    cutout = np.where(smooth[..., 3:] > 200, smooth | np.uint8([0, 0, 0, 255]), 0)
    Path("hdr.exr").write_bytes(exr(Y=np.full((16, 16), 3.0)))
    kinds = [
        [save(smooth[..., :3], "opaque.png")],
        [save(cutout, "cutout.png")],
        [save(smooth, "smooth.png")],
        [save(smooth[..., 0], "grey.png"), "--role", "data"],
        [save(as_normal_map(bumps(16, 16)), "normal.png"), "--role", "normal"],
        ["hdr.exr"],
    ]
    container, *codecs = TABLE[target, budget].split()
    for kind, codec in zip(kinds, codecs, strict=True):
        arguments = [*kind, "--target", target, "--budget", budget, "-q", 1, "-o", "out"]
        if codec == "refused":
            assert "HDR" in run(*arguments, status=1).stderr
            continue
        (line,) = json_lines(*arguments)
        assert (line["container"], line["codec"]) == (container, codec)
        assert Path("out_alpha").exists() == (target == "android-legacy" and kind[0] in ("cutout.png", "smooth.png"))
        if "normal" in kind:
            assert line["normal"] == {"desktop": "rg", "android": "rg", "ios": "rrrg"}.get(target, "rgb")


def test_desktop_labels_colour_and_yields_to_explicit_options():
    run(save(scene(8, 8)), "--target", "desktop", "-e", "bc1", "-o", "out.dds")
    assert (info("out.dds")["codec"], info("out.dds")["srgb"]) == ("bc1", True)


@pytest.mark.parametrize(
    ("target", "size", "rule"),
    [("desktop", (10, 8), "block"), ("android-legacy", (12, 8), "pot"), ("ios-legacy", (64, 32), "square-pot")],
)
def test_size_rules_name_their_remedy(target, size, rule):
    arguments = [save(scene(*size)), "--target", target, "-m", "-o", "out"]
    assert f"--resize {rule} or --pad {rule}" in run(*arguments, status=1).stderr
    run(*arguments, "--pad", rule)


def test_astc_with_a_gate_takes_the_lowest_rate_that_passes():
    options = [save(scene(60, 60)), "-q", 1, "-o", "out.ktx"]
    scores = {name: json_lines(*options, "-e", name, "-s")[0]["psnr"] for name in ("astc-12x12", "astc-12x10")}
    assert json_lines(*options, "-e", "astc", "--min-psnr", scores["astc-12x12"] - 0.01)[0]["codec"] == "astc-12x12"
    assert json_lines(*options, "-e", "astc", "--min-psnr", max(scores.values()) + 5)[0]["codec"] not in scores
    assert "astc-4x4" in run(*options, "-e", "astc", "--min-psnr", 90, status=3).stderr
