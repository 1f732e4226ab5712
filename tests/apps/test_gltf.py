import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from chromium import needs_chromium
from models import Model, needs_validator, render, square, validation_errors
from pictures import as_normal_map, bumps, noise, psnr, scene, solid
from program import SHARED, decode, info, json_lines, needs_shared, posix_only, run, save, tree


def slot(index):
    return {"index": index}


def colored(**more):
    return {"pbrMetallicRoughness": {"baseColorTexture": slot(0)}, **more}


def soft(width, height, alpha=False):
    """One hue, which ETC1S can hold."""
    pixels = scene(width, height, alpha)
    pixels[..., :3] = pixels[..., :1] // 2 + (90, 60, 30)
    return pixels


def pbr_square(**more):
    images = {"base colour é.png": soft(64, 64), "normal.png": as_normal_map(bumps(64, 64)), "orm.jpg": scene(62, 30)}
    material = {
        "pbrMetallicRoughness": {
            "baseColorTexture": slot(0),
            "metallicRoughnessTexture": slot(2),
            "metallicFactor": 0.3,
        },
        "normalTexture": slot(1),
        "occlusionTexture": slot(2),
    }
    return square(images, material, **more)


def convert(source, *options, output="out.glb"):
    run("gltf", source, "-o", output, *options)
    return Model(output)


def described(model, texture, *fields):
    return [info(model.save_texture(texture))[field] for field in fields]


def edit(name, change):
    model = json.loads(Path(name).read_text())
    change(model)
    Path(name).write_text(json.dumps(model))


def assert_only_textures_differ(before, after):
    edited = {"images", "textures", "buffers", "bufferViews", "extensionsUsed", "extensionsRequired", "materials"}

    def without_indices(value):
        if isinstance(value, dict):
            return {key: without_indices(item) for key, item in value.items() if key != "index"}
        return [without_indices(item) for item in value] if isinstance(value, list) else value

    assert {k: v for k, v in after.json.items() if k not in edited} == {
        k: v for k, v in before.json.items() if k not in edited
    }
    has_new_textures = len(after.json["textures"]) > len(before.json["textures"])
    view = without_indices if has_new_textures else lambda materials: materials
    assert view(after.json["materials"]) == view(before.json["materials"])
    of_images = {image.get("bufferView") for image in before.json["images"]}
    others = [i for i in range(len(before.json["bufferViews"])) if i not in of_images]
    assert others and [after.view(i) for i in others] == [before.view(i) for i in others]


def test_each_image_is_baked_for_its_slot():
    model = convert(pbr_square())
    fields = ["codec", "srgb", "width", "height", "levels"]
    assert described(model, 0, *fields) == ["etc1s", True, 64, 64, 7]
    assert described(model, 1, *fields) == ["uastc", False, 64, 64, 7]
    assert described(model, 2, *fields) == ["uastc", False, 64, 32, 7]
    assert model.json["extensionsRequired"] == ["KHR_texture_basisu"]
    assert [image["mimeType"] for image in model.json["images"]] == ["image/ktx2"] * 3
    assert not any("source" in texture for texture in model.json["textures"])


@needs_validator
def test_every_form_is_valid_and_keeps_the_rest():
    extras = {"big": 2**63 + 1, "fine": 0.1 + 0.2, "text": "<é\n>", "index": [None]}
    source = pbr_square(extras=extras, extensionsUsed=["ACME_x"], extensions={"ACME_x": {"a": [1.5]}})
    steps = [("a.glb", ["--keep-originals"]), ("b.glb", []), ("web/c d.gltf", []), ("web/e.gltf", ["--keep-originals"])]
    for output, options in steps:
        assert_only_textures_differ(Model(source), convert(source, *options, output=output))
    assert_only_textures_differ(Model("b.glb"), convert("b.glb", output="web/again.gltf"))
    assert validation_errors(*[output for output, _ in steps], "web/again.gltf") == [set()] * 5
    kept = Model("a.glb")
    assert kept.image(kept.json["textures"][1]["source"]) == Path("normal.png").read_bytes()
    assert "extensionsRequired" not in kept.json


def test_unknown_chunks_survive():
    convert(pbr_square(), "--rules", rules('match = "*"\nskip = true'), output="plain.glb")
    glb = Path("plain.glb").read_bytes() + struct.pack("<I4s", 4, b"ACME") + b"data"
    Path("plain.glb").write_bytes(glb[:8] + struct.pack("<I", len(glb)) + glb[12:])
    model = convert("plain.glb")
    assert model.chunks[2:] == [(b"ACME", b"data")] and described(model, 1, "codec") == ["uastc"]
    assert "extra chunks" in run("gltf", "plain.glb", "-o", "out.gltf", status=1).stderr


def test_an_image_with_conflicting_uses_gets_two_textures():
    model = convert(square({"a.png": soft(16, 16)}, colored(occlusionTexture=slot(0), emissiveTexture=slot(0))))
    material = model.json["materials"][0]
    color, data = material["emissiveTexture"]["index"], material["occlusionTexture"]["index"]
    assert material["pbrMetallicRoughness"]["baseColorTexture"]["index"] == color
    assert described(model, color, "srgb") == [True] and described(model, data, "srgb") == [False]
    assert psnr(decode(model.save_texture(data))[..., :3], soft(16, 16)[..., [0, 0, 0]]) > 35


def test_alpha_follows_the_mode():
    leaves = np.dstack([soft(64, 64), noise(64, 64)[..., 0]])
    assert decode(convert(square({"a.png": leaves}, colored())).save_texture(0))[..., 3].min() == 255
    masked = convert(square({"a.png": leaves}, colored(alphaMode="MASK", alphaCutoff=0.7)), "-e", "uastc")
    coverage = (decode(masked.save_texture(0), "--level", 2)[..., 3] >= 0.7 * 255).mean()
    assert coverage == pytest.approx((leaves[..., 3] >= 0.7 * 255).mean(), abs=0.05)


def test_samplers_decide_mipmaps_and_edges():
    ramp = np.dstack([np.tile(np.linspace(0, 255, 30), (30, 1))] * 3)

    def baked(**sampler):
        return convert(square({"a.png": ramp}, colored(), samplers=[sampler]), "-e", "uastc")

    assert described(baked(minFilter=9729), 0, "levels") == [1]
    clamped, repeated = (decode(baked(wrapS=mode).save_texture(0))[8, 0, 0] for mode in (33071, 10497))
    assert clamped < 8 < repeated


def test_colour_that_etc1s_would_harm_gets_uastc():
    stripes = np.where((np.arange(64) // 3 % 2 == 0)[None, :, None], solid(64, 64, (220, 30, 30)), (30, 90, 220))
    source = square({"a.png": stripes}, colored())
    assert described(convert(source), 0, "codec") == ["uastc"]
    assert described(convert(source, "-e", "etc1s"), 0, "codec") == ["etc1s"]


def test_an_image_of_unknown_use_is_left_alone():
    material = colored(extensions={"ACME_ids": {"idTexture": slot(1)}})
    source = square({"a.png": soft(8, 8), "ids.png": noise(8, 8)}, material, extensionsUsed=["ACME_ids"])
    lines = json_lines("gltf", source, "-o", "out.glb")
    assert lines[-1]["warning_codes"] == ["left-alone"] and "ACME_ids" in lines[-1]["warnings"][0]
    assert Model("out.glb").image(1) == Path("ids.png").read_bytes()


def rules(*tables):
    Path("rules.toml").write_text("".join(f"[[rule]]\n{table}\n" for table in tables))
    return "rules.toml"


def test_rules_choose_by_name_and_slot():
    file = rules('match = "base*"\nencoder = "uastc"', 'slot = "normalTexture"\nmax-size = 16', 'match = "x"\nrdo = 1')
    assert "rules.toml:7 matches no image" in run("gltf", pbr_square(), "-o", "out.glb", "--rules", file).stderr
    model = Model("out.glb")
    assert described(model, 0, "codec", "width") == ["uastc", 64] and described(model, 1, "width") == [16]
    for table in ('match = "*"\nencoder = "bc7"', 'match = "*"\nflip-y = true', "rdo = 1"):
        assert "rules.toml:" in run("gltf", "model.gltf", "-o", "x.glb", "--rules", rules(table), status=2).stderr


def test_reports_cache_gates_and_depfile():
    command = ["gltf", pbr_square(), "-o", "out.glb", "--cache", "cache"]
    run(*command, "--report", "report.jsonl", "--html", "report.html")
    *images, whole = map(json.loads, Path("report.jsonl").read_text().splitlines())
    assert [(line["input"], line["image"]) for line in images] == [("model.gltf", i) for i in range(3)]
    assert sorted(images[2]["slots"]) == ["metallicRoughnessTexture", "occlusionTexture"] and images[2]["resized"]
    assert (images[0]["source_gpu_bytes"], images[0]["gpu_bytes"]) == (21844, 2744)
    assert whole["bytes"] == os.path.getsize("out.glb") and whole["gpu_bytes"] == sum(i["gpu_bytes"] for i in images)
    assert Path("report.html").read_text().count("<details") == 3
    first = Path("out.glb").read_bytes()
    assert "0 encoded, 3 cached" in run(*command, "--depfile", "out.d").stderr and Path("out.glb").read_bytes() == first
    assert "orm.jpg" in Path("out.d").read_text()
    assert "was not written" in run("gltf", "model.gltf", "-o", "gated.glb", "--min-psnr", 90, status=3).stderr
    assert "3 planned" in run("gltf", "model.gltf", "-o", "gated.glb", "--dry-run").stderr
    assert not Path("gated.glb").exists()


def test_models_in_a_manifest():
    Path("art").mkdir()
    pbr_square(name="art/model.gltf")
    Path("m.toml").write_text(
        'source = "art"\nsources = ["gltf"]\noutput = "baked"\n[defaults]\nmax-size = 32\n'
        '[[rule]]\nmatch = "*.gltf"\noutput = "{stem}.glb"\n'
    )
    assert "3 encoded" in run("batch", "m.toml").stderr
    assert list(tree()) == ["model.glb"] and described(Model("baked/model.glb"), 0, "width") == [32]
    Path("art/model.gltf").rename("art/other.gltf")
    run("batch", "m.toml", "--prune")
    assert list(tree()) == ["other.glb"]


def link_to(uri):
    return lambda model: model["images"][0].update(uri=uri)


FAULTS = {
    "no file": (link_to("gone.png"), "cannot-read", "gone.png"),
    "no image": (link_to("model.gltf"), "bad-input", "images/0"),
    "cut image": (link_to("cut.png"), "damaged-file", "image 0 (cut.png)"),
    "parent": (link_to("../secret.png"), "outside-folder", "--allow-outside"),
    "encoded parent": (link_to("%2E%2E%2Fsecret.png"), "outside-folder", "secret.png"),
    "symbolic link": (link_to("link.png"), "outside-folder", "link.png"),
    "network": (link_to("http://example.invalid/a.png"), "outside-folder", "example.invalid"),
    "index": (lambda model: model["textures"][0].update(source=9), "damaged-file", "textures/0/source is 9"),
    "offset": (lambda model: model["bufferViews"][1].update(byteOffset=100), "damaged-file", "bufferViews/1"),
    "count": (lambda model: model["accessors"][0].update(count=2**40), "damaged-file", "accessors/0"),
    "nesting": (lambda model: model.update(extras=json.loads("[" * 200 + "]" * 200)), "over-limit", "128"),
}


@pytest.mark.parametrize("fault", [pytest.param(f, marks=posix_only) if f == "symbolic link" else f for f in FAULTS])
def test_a_faulty_model_is_refused_and_nothing_is_written(fault):
    change, code, words = FAULTS[fault]
    Path("in").mkdir()
    source = pbr_square(name="in/model.gltf")
    save(soft(8, 8), "secret.png")
    Path("in/link.png").symlink_to("../secret.png")
    Path("in/cut.png").write_bytes(Path("in/normal.png").read_bytes()[:900])
    edit(source, change)
    failure = next(line for line in json_lines("gltf", source, "-o", "out/a.gltf", status=1) if "error" in line)
    assert failure["code"] == code and words in failure["error"] and source in failure["error"]
    assert not Path("out").exists()
    if code == "outside-folder":
        run("gltf", source, "-o", "out/a.gltf", "--allow-outside", status=int(fault == "network"))


def test_no_input_is_replaced():
    source = square({"a.png": soft(8, 8)}, colored())
    run("gltf", source, "-o", source, status=2)
    Path("a.png").rename("out.image0.ktx2")
    edit(source, link_to("out.image0.ktx2"))
    assert "would replace" in run("gltf", source, "-o", "out.gltf", status=2).stderr


@needs_chromium
def test_three_js_renders_it_alike():
    convert(pbr_square())
    expected = {"astc": "RGBA_ASTC_4x4_Format", "bptc": "RGBA_BPTC_Format", "etc2": "RGB_ETC2_Format"}
    (before, _), *afters = render([("model.gltf", "astc"), *[("out.glb", family) for family in expected]])
    assert before.std() > 10
    for format_name, (picture, formats) in zip(expected.values(), afters, strict=True):
        assert format_name in formats and psnr(before, picture) > 30


@needs_shared
@needs_validator
def test_public_models():
    sources = sorted(path for path in (SHARED / "testfiles/gltf").rglob("*") if path.suffix in (".glb", ".gltf"))
    assert len(sources) == 20
    outputs = [f"{i}{'.gltf' if i % 2 else '.glb'}" for i in range(len(sources))]
    for source, output in zip(sources, outputs, strict=True):
        assert_only_textures_differ(Model(source), convert(source, "-q", 1, "--max-size", 64, output=output))
    for before, after in zip(validation_errors(*sources), validation_errors(*outputs), strict=True):
        assert after <= before
