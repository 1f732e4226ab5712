"""Files large enough to be decoded, filtered, encoded and written in overlapping parts."""

import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from image_files import encoded, png
from machines import limited_to
from pictures import noise, scene
from PIL import Image
from program import info, load, run, save, write


def filtered_png(samples, filters):
    """Row y has the filter type filters[y]."""
    height, width, channels = samples.shape
    step = channels * samples.itemsize
    rows = samples.astype(samples.dtype.newbyteorder(">")).view(np.uint8).reshape(height, -1).astype(int)
    padded = np.pad(rows, ((1, 0), (step, 0)))
    left, above, corner = padded[1:, :-step], padded[:-1, step:], padded[:-1, :-step]
    neighbours = np.stack([left, above, corner])
    paeth = np.choose(np.abs(left + above - corner - neighbours).argmin(axis=0), neighbours)
    predicted = np.choose(filters[:, None], [0, left, above, (left + above) // 2, paeth])
    data = np.column_stack([filters, rows - predicted]).astype(np.uint8).tobytes()
    color_type = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    return png(width, height, color_type, [], depth=8 * samples.itemsize, deflate=lambda _: zlib.compress(data, 1))


@pytest.mark.parametrize("sample", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize(("width", "height"), [(1, 40), (3, 40), (37, 70), (701, 403)])
def test_png_filters_in_any_order(width, height, channels, sample):
    random = np.random.default_rng(width)
    samples = random.integers(0, np.iinfo(sample).max + 1, (height, width, channels)).astype(sample)
    # Runs of one filter, short and long, as writers make them.
    filters = np.repeat(random.choice([0, 1, 2, 3, 4, 4, 4], height), random.choice([1, 1, 2, 5, 19], height))[:height]
    source = write(filtered_png(samples, filters), "in.png")
    if sample == np.uint8:
        assert np.array_equal(np.asarray(Image.open(source)).reshape(samples.shape), samples)
    expected = np.full((height, width, 4), np.iinfo(sample).max, sample)
    expected[..., :3] = samples[..., :3] if channels > 2 else samples[..., :1]
    if channels % 2 == 0:
        expected[..., 3] = samples[..., -1]
    options = ["-e", f"rgba{8 * samples.itemsize}", "--role", "data", "--alpha", "straight", "-f", "raw", "-o", "-"]
    for simd in ("portable", "sse4", "avx512"):
        assert run(source, *options, env=limited_to(simd), text=False).stdout == expected.tobytes()


def large_picture(alpha):
    pixels = np.tile(scene(250, 220), (6, 6, 1))
    if alpha == "none":
        return pixels
    pixels = np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])
    if alpha == "soft at the end":
        pixels[-1, -1, 3] = 128
    elif alpha == "holes at the end":
        pixels[-9:, 40:90] = 0
    elif alpha == "holes, then soft":
        pixels[:9, 40:90] = 0
        pixels[-1, -1, 3] = 128
    return pixels


@pytest.mark.parametrize(
    "options", ["-m", "-m --filter lanczos --wrap repeat --alpha opacity", "-m --target android-legacy"]
)
@pytest.mark.parametrize("alpha", ["none", "opaque", "soft at the end", "holes at the end", "holes, then soft"])
def test_a_bake_that_starts_early_equals_one_that_waits(alpha, options):
    pixels = large_picture(alpha)
    results = []
    # TGA is read whole before anything else happens.
    for name, threads in (("in.tga", 1), ("in.png", 1), ("in.png", 5)):
        source = save(pixels, name, compress_level=1)
        folder = Path(f"{name}{threads}")
        folder.mkdir()
        run(source, "-o", folder / "out.ktx", "-q", 1, "--resize", "1024x1024" if "target" in options else "1500x1320",
            "-j", threads, *options.split())  # fmt: skip
        results.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert results[0] and results[0] == results[1] == results[2]


@pytest.mark.parametrize("progressive", [False, True])
def test_a_large_jpeg(progressive):
    source = write(encoded(large_picture("none"), "JPEG", progressive=progressive), "in.jpg")
    stored = run(source, "-e", "rgba8", "-f", "raw", "-o", "-", "-j", 4, text=False).stdout
    expected = load(source)
    assert np.abs(np.frombuffer(stored, np.uint8).reshape(expected.shape) - expected).max() <= 1


def with_wrong_checksum(pixels):
    def deflate(data):
        return zlib.compress(data, 1)[:-4] + struct.pack(">I", zlib.adler32(data) ^ 1)

    return png(pixels.shape[1], pixels.shape[0], 2, [row.tobytes() for row in pixels], deflate=deflate)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    "damaged",
    [
        with_wrong_checksum,
        lambda pixels: encoded(pixels, "PNG", compress_level=1)[:-3000],
        lambda pixels: encoded(pixels, "JPEG")[:-3000],
    ],
)
def test_damage_at_the_end_leaves_the_output_alone(damaged, threads):
    source = write(damaged(large_picture("none")))
    write(b"earlier", "out.dds")
    assert "source: " in run(source, "-o", "out.dds", "-m", "-q", 1, "-j", threads, status=1).stderr
    assert {path.name for path in Path().iterdir()} == {"source", "out.dds"}
    assert Path("out.dds").read_bytes() == b"earlier"


def test_a_large_zstd_level_is_one_frame_on_any_number_of_threads():
    source = save(np.tile(noise(512, 96, 4) & 0xE0, (16, 4, 1)), "in.tga")
    options = [source, "-e", "rgba8", "--alpha", "straight", "-o", "-"]
    files = {run(*options, "-f", "ktx2", "--zstd", 3, "-j", threads, text=False).stdout for threads in (1, 2, 7)}
    assert len(files) == 1
    file = files.pop()
    offset, length = struct.unpack_from("<2Q", file, 80)
    frame = write(file[offset : offset + length], "level.zst")
    assert subprocess.check_output(["zstd", "--list", frame], text=True).splitlines()[1].split()[0] == "1"
    assert subprocess.check_output(["zstd", "-dc", frame]) == run(*options, "-f", "raw", text=False).stdout


@pytest.mark.parametrize("channels", [3, 4])
def test_a_png_written_in_parts(channels):
    pixels = np.tile(scene(251, 173, alpha=channels == 4), (7, 5, 1))
    run(save(pixels, "in.tga"), "-e", "rgba8", "--alpha", "straight", "-o", "out.ktx")
    assert info("out.ktx")["width"] == 1255
    for threads in (1, 4):
        run("decode", "out.ktx", "-o", f"{threads}.png", "-j", threads)
    Image.open("4.png").verify()
    assert np.array_equal(load("4.png")[..., :channels], pixels)
    assert Path("1.png").read_bytes() == Path("4.png").read_bytes()
