// rgb9e5: three 9-bit mantissas under one exponent, as EXT_texture_shared_exponent defines it.

#include <algorithm>
#include <bit>
#include <cstring>

#include "codecs/plain/plain.h"
#include "image/rgba_row.h"
#include "texbake/threads.h"

namespace texbake::plain {
namespace {

using Rgb = std::array<float, 3>;
constexpr int kMantissaBits = 9;

/// The value of a mantissa's lowest bit.
constexpr float unit_of(int exponent) { return std::bit_cast<float>((exponent - 15 - kMantissaBits + 127) << 23); }

/// Works on bit patterns, which order non-negative floats as their values do, so that the compiler can vectorise it.
uint32_t pack_pixel(float red, float green, float blue) {
  const auto clamped = [](float value) {
    constexpr auto kLargest = std::bit_cast<int32_t>(511 * unit_of(31));
    return std::min(std::max(std::bit_cast<int32_t>(value), 0), kLargest);
  };
  const std::array<int32_t, 3> bits = {clamped(red), clamped(green), clamped(blue)};
  // The largest value's exponent, once it is rounded to nine bits.
  const int32_t rounded = std::max({bits[0], bits[1], bits[2]}) + (1 << (23 - kMantissaBits));
  const int exponent = std::max(0, (rounded >> 23) - 127 + 16);
  const float halves_per_one = 2 / unit_of(exponent);
  const auto mantissa = [&](size_t c) -> uint32_t {
    return (static_cast<int32_t>(std::bit_cast<float>(bits[c]) * halves_per_one) + 1) >> 1;
  };
  return mantissa(0) | mantissa(1) << kMantissaBits | mantissa(2) << 2 * kMantissaBits |
         static_cast<uint32_t>(exponent) << 3 * kMantissaBits;
}

void encode(const Image& image, const EncodeSettings& settings, MutableBytes pixels) {
  const size_t width = image.width();
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    RgbaRow row(image);
    std::vector<uint32_t> packed(width);
    const float* red = row.plane(0);
    const float* green = row.plane(1);
    const float* blue = row.plane(2);
    for (int y = first; y < end; ++y) {
      row.load(y);
      uint32_t* output = packed.data();
      for (size_t x = 0, count = width; x < count; ++x) output[x] = pack_pixel(red[x], green[x], blue[x]);
      std::memcpy(&pixels[4 * width * y], output, 4 * width);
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
