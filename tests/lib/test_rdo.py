"""--rdo, judged by LZMA and by Mesa's decoders."""

import lzma
from pathlib import Path

import mesa
import numpy as np
import pytest
from machines import limited_to
from pictures import as_normal_map, bumps, largest_difference, noise, psnr, scene
from program import bake, codecs, decode, json_lines, run, save, save_exr
from test_astc_hdr import decoded_by_astcenc

ROWS = {row["name"]: row for row in codecs()}
CODECS = [
    *("bc1", "bc1a", "bc2", "bc3", "bc4", "bc4s", "bc5", "bc5s", "bc7"),
    *("etc1", "etc2", "etc2-a1", "etc2-rgba", "eac-r11", "eac-r11s", "eac-rg11", "eac-rg11s"),
    *("astc-4x4", "astc-6x5"),
]


def blocks(picture, codec, *options):
    return bake(picture, "out.raw", "-e", codec, *options).read_bytes()


def packed_size(data):
    return len(lzma.compress(data, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA1, "dict_size": 1 << 20}]))


def baked(picture, codec, *options):
    """Returns the size under LZMA, and the pixels that Mesa sees."""
    texture = bake(picture, "out.ktx", "-e", codec, "--role", "data", *options)
    return packed_size(texture.read_bytes()), mesa.pixels(texture, signed=codec.endswith("s"))


@pytest.mark.parametrize("codec", CODECS)
def test_a_larger_lambda_gives_a_smaller_file_for_a_little_error(codec):
    picture, channels = scene(126, 94), min(len(ROWS[codec]["channels"]), 3)
    sizes, pixels = zip(*(baked(picture, codec, "--rdo", amount, "-q", 4) for amount in (0, 1, 8)), strict=True)
    errors = [np.mean((picture[..., :channels] - each[..., :channels]) ** 2) for each in pixels]
    assert sizes[1] < sizes[0]
    assert sizes[2] < 0.98 * sizes[1]
    # Lambda 1 pays at most 8 in a block's squared error for a bit. The estimate of bits may be off by half.
    assert (errors[1] - errors[0]) * 126 * 94 < 1.5 * 8 * 8 * (sizes[0] - sizes[1])
    assert largest_difference(decode("out.ktx")[..., :channels], pixels[2][..., :channels]) <= 2


@pytest.mark.parametrize("codec", ["dxt2", "dxt4"])
def test_premultiplied_variants_shrink_too(codec):
    picture = scene(128, 64, alpha=True)
    assert packed_size(blocks(picture, codec, "--rdo", 2)) < 0.95 * packed_size(blocks(picture, codec))


def test_lambda_0_changes_nothing():
    assert blocks(scene(64, 64), "bc7", "--rdo", 0) == blocks(scene(64, 64), "bc7")


@pytest.mark.parametrize("codec", ["bc1a", "bc3", "bc5", "bc7", "etc2-rgba", "astc-6x5"])
def test_bytes_do_not_depend_on_the_cpu_or_the_thread_count(codec):
    # Only the first is large enough for two stripes.
    picture, quality = (scene(512, 272, alpha=True), 1) if codec == "bc1a" else (scene(96, 64, codec != "bc5"), 4)
    source, outputs = save(picture), set()
    for simd, threads in [("avx512", 1), ("avx2", 3), ("sse4", 16), ("portable", 2)]:
        options = ["-e", codec, "--rdo", 2, "-q", quality, "-m", "-j", threads]
        outputs.add(run(source, "-f", "raw", "-o", "-", *options, env=limited_to(simd), text=False).stdout)
    assert len(outputs) == 1


@pytest.mark.parametrize("codec", ["bc1a", "bc2", "bc3", "bc7", "etc2-a1", "etc2-rgba", "astc-4x4"])
def test_exact_alpha_stays_exact(codec):
    picture = scene(128, 128, alpha=True)
    picture[:32, :, 3] = np.where(noise(128, 32)[..., 0] < 20, 250, 255)
    before, after = (baked(picture, codec, "--rdo", amount)[1][..., 3] for amount in (0, 100))
    if codec in ("bc1a", "etc2-a1"):
        assert np.array_equal(before, after)
    for extreme in (0, 255):
        exact = (picture[..., 3] == extreme) & (before == extreme)
        if codec.startswith("astc"):  # Decoders round differently, so only whole blocks are sure to be exact.
            exact = exact.reshape(32, 4, 32, 4).all(axis=(1, 3)).repeat(4, axis=0).repeat(4, axis=1)
        assert exact.sum() > 300
        assert np.all(after[exact] == extreme)


def test_opaque_bc1_gets_no_holes():
    data = blocks(scene(128, 128) // 8, "bc1", "--rdo", 100, "--channel-weighting", "1,1,1,0")
    mesa.write_ktx("holes.ktx", 0x83F1, 128, 128, data)
    assert np.all(mesa.pixels("holes.ktx")[..., 3] == 255)


def test_dxtnm_keeps_red_at_1():
    texture = bake(as_normal_map(bumps(128, 128)), "out.ktx", "-e", "bc3", "--normal", "dxtnm", "--rdo", 100)
    assert np.all(mesa.pixels(texture)[..., 0] == 255)


def test_etc1_never_overflows():
    parts = np.frombuffer(blocks(noise(128, 128) // 128 * 255, "etc1", "--rdo", 100), np.uint8).reshape(-1, 8)
    colors = parts[parts[:, 3] & 2 != 0, :3].astype(int)
    second = (colors >> 3) + ((colors & 7) ^ 4) - 4
    assert second.min() >= 0 and second.max() <= 31


def test_eac_has_no_forbidden_values():
    picture = scene(128, 128, alpha=True)
    picture[..., 0], picture[64:, :, 3] = picture[..., 3], 100 + noise(128, 64)[..., 0] // 128
    assert all(byte >> 4 != 0 for byte in blocks(picture, "etc2-rgba", "--rdo", 4)[1::16])
    assert 0x80 not in blocks(picture[..., :3], "eac-r11s", "--rdo", 4, "--role", "data")[::8]


@pytest.mark.parametrize("codec", ["astc-4x4", "astc-8x8", "astc-12x10"])
def test_astc_has_no_error_blocks(codec):
    picture = scene(120, 120, alpha=True)
    picture[..., 0] //= 2
    assert not np.all(baked(picture, codec, "--rdo", 100)[1] == (255, 0, 255, 255), axis=-1).any()


@pytest.mark.parametrize("codec", ["bc1", "bc7", "etc2"])
def test_a_gradient_suffers_less_than_grain(codec):
    y, x = np.mgrid[:128, :128]
    gradient = np.rint(np.dstack([70 + np.hypot(x, y) / 3, 110 + x / 4, 200 - y / 5]))
    grain = gradient + noise(128, 128, 1) // 16

    def added_error(picture):
        before, after = (np.mean((picture - baked(picture, codec, "--rdo", a)[1][..., :3]) ** 2) for a in (0, 1))
        return after - before

    assert added_error(gradient) < min(0.6, added_error(grain) / 3)


@pytest.mark.parametrize("codec", ["bc1", "bc5", "bc7"])
def test_weights_decide_which_channel_pays(codec):
    picture = np.dstack([scene(128, 128, seed=seed)[..., seed] for seed in range(3)])
    red, green = (
        baked(picture, codec, "--rdo", 4, "--channel-weighting", weights)[1] for weights in ("30,1,1,1", "1,30,1,1")
    )
    assert psnr(picture[..., 0], red[..., 0]) > psnr(picture[..., 0], green[..., 0]) + 2
    assert psnr(picture[..., 1], green[..., 1]) > psnr(picture[..., 1], red[..., 1]) + 2


def test_a_tiled_picture_stays_as_cheap_as_its_tile():
    tile = scene(512, 100)
    one, many = (packed_size(blocks(np.tile(tile, (n, 1, 1)), "bc1", "--rdo", 1, "-q", 3)) for n in (1, 8))
    assert many < 1.25 * one


def test_the_summary_and_the_report_give_the_compressed_size():
    source = save(scene(128, 128))
    options = [source, "-e", "bc7", "-o", "out.ktx2"]
    assert "zstd_bytes" not in json_lines(*options)[0]
    size = json_lines(*options, "--rdo", 1, "--zstd", 19)[0]["zstd_bytes"]
    assert 0 < Path("out.ktx2").stat().st_size - size < 400
    result = run(*options, "--rdo", 1, "--stats")
    assert f"{size / 1024:.1f} KiB under zstd" in result.stdout + result.stderr


@pytest.mark.parametrize("codec", ["pvrtc-4", "rgba8", "rgba16f"])
def test_other_codecs_refuse(codec):
    result = run(save(scene(16, 16)), "-o", "out.ktx", "-e", codec, "--rdo", 1, status=2)
    assert f"--rdo does not work with {codec}" in result.stderr
    assert not Path("out.ktx").exists()


@pytest.mark.parametrize("codec", ["bc6h", "bc6hs", "astc-4x4", "astc-6x6"])
def test_hdr_shrinks_for_a_little_error(codec):
    picture = 2 ** (scene(126, 96) / 48 - 3)
    if codec == "bc6hs":
        picture[:48] *= -1
    sizes, errors = [], []
    for amount in (0, 1, 8):
        texture = Path("out.astc" if codec.startswith("astc") else "out.ktx")
        run(save_exr(picture), "-o", texture, "-e", codec, "--rdo", amount)
        decoded = decoded_by_astcenc(texture) if codec.startswith("astc") else mesa.texels(texture)
        sizes.append(packed_size(texture.read_bytes()))
        errors.append(np.mean((32 * np.log2(decoded[..., :3] / picture)) ** 2))
    assert sizes[1] < sizes[0]
    assert sizes[2] < 0.95 * sizes[0]
    # As in LDR, with steps of 1/32 of a stop.
    assert (errors[1] - errors[0]) * 126 * 96 < 1.5 * 8 * 8 * (sizes[0] - sizes[1])


@pytest.mark.parametrize("amount", ["-1", "101", "nan", "much"])
def test_a_bad_lambda_is_refused(amount):
    assert "--rdo" in run(save(scene(16, 16)), "-o", "out.dds", f"--rdo={amount}", status=2).stderr
