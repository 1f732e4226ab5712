// rgb9e5: three 9-bit mantissas under one exponent, as EXT_texture_shared_exponent defines it.

#include <algorithm>
#include <bit>
#include <cstring>

#include "codecs/plain/plain.h"
#include "texbake/threads.h"

namespace texbake::plain {
namespace {

using Rgb = std::array<float, 3>;
constexpr int kMantissaBits = 9;

/// The value of a mantissa's lowest bit.
float unit_of(int exponent) { return std::bit_cast<float>((exponent - 15 - kMantissaBits + 127) << 23); }

uint32_t pack_pixel(Rgb color) {
  for (float& value : color) value = value > 0 ? std::min(value, 511 * unit_of(31)) : 0;
  const float largest = std::max({color[0], color[1], color[2]});
  int exponent = std::max(0, (std::bit_cast<int>(largest) >> 23) - 127 + 16);
  if (largest / unit_of(exponent) >= 511.5f) ++exponent;
  uint32_t pixel = static_cast<uint32_t>(exponent) << 3 * kMantissaBits;
  for (size_t c = 0; c < 3; ++c)
    pixel |= (static_cast<uint32_t>(2 * color[c] / unit_of(exponent)) + 1) / 2 << c * kMantissaBits;
  return pixel;
}

void encode(const Image& image, const EncodeSettings& settings, MutableBytes pixels) {
  const Image rgb = convert(image, 3, SampleType::F32);
  parallel_rows(rgb.width(), rgb.height(), [&](int first, int end) {
    for (size_t y = first; y < static_cast<size_t>(end); ++y) {
      for (int x = 0; x < rgb.width(); ++x) {
        const uint32_t pixel = pack_pixel(rgb.row<Rgb>(y)[x]);
        std::memcpy(&pixels[4 * (y * rgb.width() + x)], &pixel, 4);
      }
    }
  });
  if (settings.progress) settings.progress(image.extent().area());
}

Image decode(Bytes pixels, Extent extent, bool /*srgb*/) {
  Image image(extent, 3, SampleType::F32);
  auto* colors = image.mutable_row<Rgb>(0);
  for (size_t i = 0; i < extent.area(); ++i) {
    uint32_t pixel = 0;
    std::memcpy(&pixel, &pixels[4 * i], 4);
    for (size_t c = 0; c < 3; ++c)
      colors[i][c] = (pixel >> c * kMantissaBits & 511) * unit_of(pixel >> 3 * kMantissaBits);
  }
  return image;
}

}  // namespace

Codec shared_exponent_codec() {
  return {.name = "rgb9e5",
          .summary = "Uncompressed HDR with a shared exponent",
          .block = {1, 1},
          .block_bytes = 4,
          .layout = {{{0, kMantissaBits}, {kMantissaBits, kMantissaBits}, {2 * kMantissaBits, kMantissaBits}}},
          .numeric = Numeric::UnsignedFloat,
          .input = SampleType::F32,
          .encode = encode,
          .decode = decode};
}

}  // namespace texbake::plain
