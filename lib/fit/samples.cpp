#include "fit/samples.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "texbake/texture.h"

namespace texbake {
namespace {

// Samples of twice these sizes lowered the pooled error of twelve photographs by less than 0.01 dB.
constexpr size_t kShareOfBlocks = 8, kFewestBlockPixels = 1024, kMostBlockPixels = 32768;
constexpr size_t kShareOfPixels = 32, kFewestPixels = 64, kMostPixels = 2048;

struct Place {
  int x;
  int y;
};

/// Point i of a Fibonacci lattice on a grid. It covers the grid evenly, and falls in step with no pattern in it.
Place lattice_point(size_t i, size_t count, Extent grid) {
  constexpr uint32_t kGoldenRatio = 0x9E3779B9;
  const uint64_t across = static_cast<uint32_t>(i + 1) * kGoldenRatio;
  return {static_cast<int>(across * grid.width >> 32), static_cast<int>((2 * i + 1) * grid.height / (2 * count))};
}

std::array<float, 4> bilinear(const Image& image, Extent picture, float x, float y) {
  x = std::clamp(x - 0.5f, 0.0f, static_cast<float>(picture.width - 1));
  y = std::clamp(y - 0.5f, 0.0f, static_cast<float>(picture.height - 1));
  const Place first = {static_cast<int>(x), static_cast<int>(y)};
  const Place last = {std::min(first.x + 1, picture.width - 1), std::min(first.y + 1, picture.height - 1)};
  const auto mix = [](std::array<float, 4> a, const std::array<float, 4>& b, float share) {
    for (size_t c = 0; c < 4; ++c) a[c] += (b[c] - a[c]) * share;
    return a;
  };
  const auto along = [&](int row) {
    return mix(image.pixel(first.x, row), image.pixel(last.x, row), x - static_cast<float>(first.x));
  };
  return mix(along(first.y), along(last.y), y - static_cast<float>(first.y));
}

}  // namespace

Image sample_blocks(const Image& image, const Codec& codec) {
  // Where blocks lean on their neighbours, the seams between cells must be few.
  constexpr Extent kLargeCell = {32, 32};
  const Extent cell = has_local_blocks(codec) ? codec.block : kLargeCell;
  const Extent grid = {image.width() / cell.width, image.height() / cell.height};
  const size_t pixels = std::clamp(image.extent().area() / kShareOfBlocks, kFewestBlockPixels, kMostBlockPixels);
  const auto wanted = std::max(1U, static_cast<unsigned>(pixels / cell.area()));
  const unsigned columns = 1U << std::bit_width(wanted) / 2;
  const unsigned rows = codec.needs_power_of_two ? std::bit_ceil(wanted) / columns : (wanted + columns - 1) / columns;
  const size_t count = size_t{columns} * rows;
  if (2 * count > grid.area()) return image;

  Image mosaic({static_cast<int>(columns) * cell.width, static_cast<int>(rows) * cell.height}, image.channels(),
               image.type());
  const size_t cell_bytes = static_cast<size_t>(cell.width) * image.pixel_bytes();
  for (size_t i = 0; i < count; ++i) {
    const Place from = lattice_point(i, count, grid);
    for (int y = 0; y < cell.height; ++y) {
      std::copy_n(image.row(from.y * cell.height + y) + from.x * cell_bytes, cell_bytes,
                  mosaic.mutable_row(static_cast<int>(i / columns) * cell.height + y) + i % columns * cell_bytes);
    }
  }
  return mosaic;
}

std::array<Image, 2> sample_both(const Image& image, Extent picture, const Image& resized, Extent resized_picture) {
  const size_t count = std::clamp(picture.area() / kShareOfPixels, kFewestPixels, kMostPixels);
  const Extent extent = {static_cast<int>(count), 1};
  std::array samples = {Image(extent, 4, SampleType::F32), Image(extent, 4, SampleType::F32)};
  const auto scaled = [](int position, int from, int to) {
    return (static_cast<float>(position) + 0.5f) * static_cast<float>(to) / static_cast<float>(from);
  };
  for (size_t i = 0; i < count; ++i) {
    const Place at = lattice_point(i, count, picture);
    const std::array values = {image.pixel(at.x, at.y),
                               bilinear(resized, resized_picture, scaled(at.x, picture.width, resized_picture.width),
                                        scaled(at.y, picture.height, resized_picture.height))};
    for (size_t k = 0; k < 2; ++k)
      std::copy(values[k].begin(), values[k].end(), samples[k].mutable_row<float>(0) + 4 * i);
  }
  // Floats would be taken for linear light.
  if (image.type() == SampleType::F32) return samples;
  return {convert(samples[0], 4, SampleType::U16), convert(samples[1], 4, SampleType::U16)};
}

}  // namespace texbake
