#include "codecs/uastc/uastc.h"
#include "codecs/uastc/uastc_block.h"

namespace texbake::uastc {
namespace {

BlockPixels<uint8_t, 4> block_pixels(const uint8_t* bytes, bool srgb) {
  const std::array<TexelWords, 4> planes = decode(unpack(bytes), srgb);
  BlockPixels<uint8_t, 4> pixels;
  for (size_t i = 0; i < 16; ++i) {
    for (size_t c = 0; c < 4; ++c) pixels[i][c] = static_cast<uint8_t>(planes[c][i]);
  }
  return pixels;
}

Image decode_surface(Bytes blocks, Extent extent, bool srgb) {
  return decode_blocks(blocks, kBlockBytes, extent, [=](const uint8_t* bytes) { return block_pixels(bytes, srgb); });
}

/// Hints that follow from a block's own bytes are equal wherever the rate-distortion pass has made blocks equal.
void write_hints_for_decoded(MutableBytes blocks, const EncodeSettings& settings) {
  const int count = static_cast<int>(blocks.size() / kBlockBytes);
  Image row({4 * count, 4}, 4, SampleType::U8);
  for (int i = 0; i < count; ++i) {
    const BlockPixels<uint8_t, 4> pixels = block_pixels(blocks.data() + i * kBlockBytes, false);
    paste_blocks(&pixels, 1, 4 * i, 0, row);
  }
  write_hints({row, {4, 4}, kBlockBytes, count, 0, count, blocks.data(), settings.alpha_is_opacity}, settings);
}

void encode_tile(const Tile& tile, const EncodeSettings& settings) {
  encode_blocks(tile, settings);
  // The source is near enough to what a transcoder will decode, and is at hand.
  if (settings.rdo <= 0) write_hints(tile, settings);
}

}  // namespace

Codec codec() {
  const Codec plain =
      with_tile_encoder({.name = "uastc",
                         .summary = "Basis Universal at high quality: becomes ASTC, BC7 or ETC on loading",
                         .block_bytes = kBlockBytes,
                         .channels = kRgba,
                         .has_srgb = true,
                         .decode = decode_surface,
                         .lossless_targets = {{"astc-4x4", transcode_to_astc}}},
                        encode_tile);
  Codec codec = rdo::with_rdo({plain}, parts).front();
  codec.encode = [encode = codec.encode](const Image& image, const EncodeSettings& settings, MutableBytes blocks) {
    encode(image, settings, blocks);
    if (settings.rdo <= 0) return;
    // encode_tiles would leave out blocks with equal pixels, whose bytes may now differ.
    const size_t total = blocks.size() / kBlockBytes;
    parallel_for((total + kTileBlocks - 1) / kTileBlocks, [&](size_t i) {
      const size_t first = i * kTileBlocks;
      const size_t count = std::min<size_t>(kTileBlocks, total - first);
      write_hints_for_decoded(blocks.subspan(first * kBlockBytes, count * kBlockBytes), settings);
    });
  };
  return codec;
}

}  // namespace texbake::uastc
