"""Makes glTF models, reads them back, and has outside programs check and render them."""

import base64
import io
import json
import shutil
import struct
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
from chromium import answer_of
from PIL import Image
from program import NODE_MODULES, ROOT, needs_extra, run, save

needs_validator = needs_extra((NODE_MODULES / "node_modules/gltf-validator").is_dir())


def square(images, material, name="model.gltf", samplers=None, **more):
    """Writes a textured square. Texture i shows image i, through sampler i if there are any."""
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]], "<f4")
    positions = np.column_stack([corners[:, 0], 1 - corners[:, 1], np.zeros(6)]).astype("<f4")
    data = positions.tobytes() + corners.tobytes()
    for file, pixels in images.items():
        save(pixels, Path(name).parent / file)
    model = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 1, "componentType": 5126, "count": 6, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 72}, {"buffer": 0, "byteOffset": 72, "byteLength": 48}],
        "buffers": [
            {"byteLength": 120, "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
        ],
        "images": [{"uri": quote(file)} for file in images],
        "textures": [{"source": i, **({"sampler": i} if samplers else {})} for i in range(len(images))],
        "materials": [material],
        **({"samplers": samplers} if samplers else {}),
        **more,
    }
    Path(name).write_text(json.dumps(model))
    return name


class Model:
    def __init__(self, path):
        self.path = Path(path)
        content = self.path.read_bytes()
        self.chunks = []
        at = 12
        while content[:4] == b"glTF" and at < len(content):
            length, kind = struct.unpack_from("<I4s", content, at)
            self.chunks.append((kind, content[at + 8 : at + 8 + length]))
            at += 8 + length
        self.json = json.loads(self.chunks[0][1] if self.chunks else content)

    def linked(self, uri):
        if uri.startswith("data:"):
            return base64.b64decode(uri.split(",")[1])
        return (self.path.parent / unquote(uri)).read_bytes()

    def bytes_of(self, view):
        buffer = self.json["buffers"][view["buffer"]]
        content = self.linked(buffer["uri"]) if "uri" in buffer else self.chunks[1][1]
        return content[view.get("byteOffset", 0) :][: view["byteLength"]]

    def view(self, index):
        """What it holds, or its compressed form."""
        view = self.json["bufferViews"][index]
        compressed = [value for key, value in view.get("extensions", {}).items() if key.endswith("meshopt_compression")]
        return self.bytes_of(compressed[0] if compressed else view)

    def image(self, index):
        image = self.json["images"][index]
        return self.linked(image["uri"]) if "uri" in image else self.view(image["bufferView"])

    def save_texture(self, index, name="texture.ktx2"):
        Path(name).write_bytes(self.image(self.json["textures"][index]["extensions"]["KHR_texture_basisu"]["source"]))
        return name


def validation_errors(*files):
    output = run(ROOT / "tests/support/validate_gltf.mjs", NODE_MODULES, *files, program="node").stdout
    return [set(json.loads(line)) for line in output.splitlines()]


def render(jobs, seconds=120):
    """For each (file, family of codecs): the picture and the textures' formats, or None if the browser lacks those."""
    Path("three").symlink_to(NODE_MODULES / "node_modules/three")
    shutil.copy(ROOT / "tests/support/render_models.html", ".")
    Path("jobs.json").write_text(json.dumps(jobs))
    results = answer_of("render_models.html", seconds)
    assert [result for result in results if result and "error" in result] == []
    return [
        result
        and (np.asarray(Image.open(io.BytesIO(base64.b64decode(result["png"]))).convert("RGB")), result["formats"])
        for result in results
    ]
