#include <algorithm>
#include <cmath>

#include "support/test.h"
#include "texbake/metrics.h"

namespace texbake::test {

Image draw(Extent extent, const std::function<Rgba(int, int)>& color_at) {
  Image image(extent, 4, SampleType::U8);
  for (int y = 0; y < extent.height; ++y) {
    for (int x = 0; x < extent.width; ++x) std::copy_n(color_at(x, y).begin(), 4, image.mutable_row(y) + 4 * x);
  }
  return image;
}

Image solid(Extent extent, Rgba color) {
  return draw(extent, [&](int /*x*/, int /*y*/) { return color; });
}

Image noise(Extent extent, int channels, SampleType type, uint32_t seed) {
  Image image(extent, channels, SampleType::U16);
  auto* samples = image.mutable_row<uint16_t>(0);
  for (size_t i = 0; i < extent.area() * channels; ++i) {
    seed = seed * 1664525 + 1013904223;
    samples[i] = seed >> 16;
  }
  return convert(image, channels, type);
}

Rgba pixel_at(const Image& image, int x, int y) {
  Rgba bytes;
  for (size_t c = 0; c < 4; ++c) bytes[c] = static_cast<int>(std::lround(255 * image.pixel(x, y)[c]));
  return bytes;
}

int largest_difference(const Image& a, const Image& b, ChannelMask channels) {
  const ErrorStats stats = measure_error(a, b);
  double largest = 0;
  for (size_t c = 0; c < 4; ++c) largest = std::max(largest, (channels >> c & 1) != 0 ? stats.largest[c] : 0);
  return static_cast<int>(std::lround(255 * largest));
}

Recipe recipe_for(std::string_view codec, int quality) { return {.codec = &codec_named(codec), .quality = quality}; }

}  // namespace texbake::test
