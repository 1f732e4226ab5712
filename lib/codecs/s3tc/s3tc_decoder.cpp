// BC1 to BC5 as the Khronos Data Format Specification defines them: real-valued interpolation, rounded to nearest.

#include <algorithm>

#include "codecs/s3tc/s3tc.h"

namespace texbake::bc {
namespace {

using Rgba = std::array<uint8_t, 4>;

Rgba expand_565(unsigned word) {
  return {expand_code(word >> 11, 5), expand_code(word >> 5 & 63, 6), expand_code(word & 31, 5), 255};
}

template <int kWeightA, int kWeightB>
Rgba blend(const Rgba& a, const Rgba& b) {
  constexpr int kTotal = kWeightA + kWeightB;
  Rgba mixed;
  for (int c = 0; c < 4; ++c) mixed[c] = (a[c] * kWeightA + b[c] * kWeightB + kTotal / 2) / kTotal;
  return mixed;
}

BlockPixels<uint8_t, 4> color_block(const uint8_t* bytes, ColorBlockKind kind) {
  const ColorBlock block(bytes);
  std::array<Rgba, 4> palette = {expand_565(block.endpoint(0)), expand_565(block.endpoint(1))};
  if (!block.has_three_colors(kind)) {
    palette[2] = blend<2, 1>(palette[0], palette[1]);
    palette[3] = blend<1, 2>(palette[0], palette[1]);
  } else {
    palette[2] = blend<1, 1>(palette[0], palette[1]);
    palette[3][3] = kind == ColorBlockKind::Cutout ? 0 : 255;
  }
  BlockPixels<uint8_t, 4> pixels;
  for (int i = 0; i < 16; ++i) pixels[i] = palette[block.index(i)];
  return pixels;
}

/// Level `step` of kSteps between two endpoints on a scale of 0 to kFull, as a byte.
template <int kSteps, int kFull>
uint8_t level_between(int first, int last, int step) {
  static constexpr auto kBytes = [] {
    constexpr int kTop = kSteps * kFull;
    std::array<uint8_t, kTop + 1> bytes = {};
    for (int sum = 0; sum <= kTop; ++sum) bytes[sum] = (sum * 510 + kTop) / (2 * kTop);
    return bytes;
  }();
  return kBytes[first * (kSteps - step) + last * step];
}

template <int kFull>
std::array<uint8_t, 8> channel_palette(int first, int last, bool eight_levels) {
  std::array<uint8_t, 8> palette = {level_between<1, kFull>(first, last, 0), level_between<1, kFull>(first, last, 1)};
  if (eight_levels) {
    for (int step = 1; step < 7; ++step) palette[step + 1] = level_between<7, kFull>(first, last, step);
  } else {
    for (int step = 1; step < 5; ++step) palette[step + 1] = level_between<5, kFull>(first, last, step);
    palette[7] = 255;
  }
  return palette;
}

/// Fills one channel of `pixels`.
template <class Pixels>
void channel_block(const uint8_t* bytes, bool is_signed, int channel, Pixels& pixels) {
  const ChannelBlock block(bytes, is_signed);
  // Both -128 and -127 mean -1.
  const auto above_minus_one = [&](int end) { return std::max(block.endpoint(end) - 1, 0); };
  const std::array<uint8_t, 8> palette =
      is_signed ? channel_palette<254>(above_minus_one(0), above_minus_one(1), block.has_eight_levels())
                : channel_palette<255>(block.endpoint(0), block.endpoint(1), block.has_eight_levels());
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) pixels[i][channel] = palette[block.index(i)];
}

}  // namespace

BlockPixels<uint8_t, 4> color_pixels(const uint8_t* part, ColorBlockKind kind) { return color_block(part, kind); }

BlockPixels<uint8_t, 1> channel_values(const uint8_t* part, bool is_signed) {
  BlockPixels<uint8_t, 1> pixels;
  channel_block(part, is_signed, 0, pixels);
  return pixels;
}

Image decode_bc1(Bytes blocks, Extent extent, ColorBlockKind kind) {
  return decode_blocks(blocks, 8, extent, [kind](const uint8_t* block) { return color_block(block, kind); });
}

Image decode_bc2(Bytes blocks, Extent extent) {
  return decode_blocks(blocks, 16, extent, [](const uint8_t* block) {
    BlockPixels<uint8_t, 4> pixels = color_block(block + 8, ColorBlockKind::FourColor);
    const uint64_t alphas = load_part(block);
    for (int i = 0; i < 16; ++i) pixels[i][3] = explicit_alpha(alphas, i) * 17;
    return pixels;
  });
}

Image decode_bc3(Bytes blocks, Extent extent) {
  return decode_blocks(blocks, 16, extent, [](const uint8_t* block) {
    BlockPixels<uint8_t, 4> pixels = color_block(block + 8, ColorBlockKind::FourColor);
    channel_block(block, false, 3, pixels);
    return pixels;
  });
}

Image decode_bc4(Bytes blocks, Extent extent, bool is_signed) {
  return decode_blocks(blocks, 8, extent,
                       [is_signed](const uint8_t* block) { return channel_values(block, is_signed); });
}

Image decode_bc5(Bytes blocks, Extent extent, bool is_signed) {
  return decode_blocks(blocks, 16, extent, [is_signed](const uint8_t* block) {
    BlockPixels<uint8_t, 3> pixels = {};
    channel_block(block, is_signed, 0, pixels);
    channel_block(block + 8, is_signed, 1, pixels);
    return pixels;
  });
}

}  // namespace texbake::bc
