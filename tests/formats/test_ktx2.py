import hashlib
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import scene
from program import NODE_MODULES, ROOT, bake, codecs, decode, needs_extra, run, save

needs_ktx_parse = needs_extra(NODE_MODULES.is_dir())


def parse(*files):
    output = run(ROOT / "tests/formats/read_ktx2.mjs", NODE_MODULES, *files, program="node").stdout
    return [json.loads(line) for line in output.splitlines()]


@needs_ktx_parse
def test_ktx_parse_finds_every_codecs_blocks():
    # ETC1S is never stored as blocks.
    rows, source = [row for row in codecs() if row["name"] != "etc1s"], save(scene(32, 16))
    for row in rows:
        for extension in ("ktx2", "raw"):
            run(source, "-e", row["name"], "-q", 1, "-m", "-o", f"{row['name']}.{extension}")
    for row, found in zip(rows, parse(*[f"{row['name']}.ktx2" for row in rows]), strict=True):
        (descriptor,) = found["dataFormatDescriptor"]
        assert found["sha256"] == hashlib.sha256(Path(f"{row['name']}.raw").read_bytes()).hexdigest(), row["name"]
        assert (found["pixelWidth"], found["pixelHeight"], found["levels"]) == (32, 16, 6)
        assert descriptor["texelBlockDimension"][:2] == [row["block_width"] - 1, row["block_height"] - 1]
        assert 8 * descriptor["bytesPlane"][0] == pytest.approx(
            row["bits_per_pixel"] * row["block_width"] * row["block_height"]
        )
        by_transfer_alone = row["name"] in ("rgb565", "rgba4444", "rgba5551", "rgb10a2", "a2rgb10", "rgba16")
        assert (descriptor["transferFunction"] == 2) == (row["srgb"] or by_transfer_alone), row["name"]
        assert found["keyValue"]["KTXorientation"] == "rd"


@needs_ktx_parse
def test_ktx_parse_finds_the_shape():
    source = save(scene(8, 8))
    run(*[source] * 12, "--cube", "--array", "-e", "bc7", "-o", "cubes.ktx2")
    run(*[source] * 3, "--volume", "-e", "rgba8", "--zstd", 3, "-o", "volume.ktx2")
    keys = ("vkFormat", "layerCount", "faceCount", "pixelDepth", "supercompressionScheme")
    assert [[found[key] for key in keys] for found in parse("cubes.ktx2", "volume.ktx2")] == [
        [146, 2, 6, 0, 0],
        [43, 0, 1, 3, 2],
    ]


def test_levels_are_stored_smallest_first_and_aligned():
    data = bake(scene(5, 3), "out.ktx2", "-e", "rgb8", "-m").read_bytes()
    offsets, sizes, _ = np.reshape(struct.unpack_from("<9Q", data, 80), (3, 3)).T
    assert sizes.tolist() == [45, 6, 3]
    assert all(offsets % 12 == 0) and np.diff(offsets).tolist() == [-12, -12] and offsets[0] + 45 == len(data)


def test_zstd_shrinks_the_file_and_keeps_the_blocks():
    picture = np.tile(scene(16, 16), (8, 8, 1))
    plain, packed = (
        bake(picture, "plain.ktx2", "-e", "bc1", "-m"),
        bake(picture, "packed.ktx2", "-e", "bc1", "-m", "--zstd", 19),
    )
    assert packed.stat().st_size < plain.stat().st_size / 5
    assert np.array_equal(decode(packed, "--level", 1), decode(plain, "--level", 1))
    assert "KTX 2" in run("in.png", "--zstd", 3, "-o", "out.dds", status=2).stderr


def test_a_header_that_promises_too_much_or_too_little_is_refused():
    data = bake(np.zeros((64, 64, 3)), "out.ktx2", "-e", "rgba8", "--zstd", 3).read_bytes()
    for side in (8, 16000):
        Path("bad.ktx2").write_bytes(data[:20] + struct.pack("<2I", side, side) + data[28:])
        assert "bad.ktx2: the KTX 2 file is" in run("info", "bad.ktx2", status=1).stderr
