// Finds blocks whose hues are visibly wrong. A codec with one hue to a block, as ETC1S, turns edges between colours
// into steps. PSNR cannot tell those from the harmless error in a busy photograph.

#include <numeric>

#include "metrics/image_pair.h"
#include "texbake/metrics.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr int kBlockSide = 4;

/// Sums over the pixels of a block, or of one of its columns.
struct BlockSums {
  float count = 0;
  float brightness = 0;
  float squared_brightness = 0;
  /// The squared error that is left once the error in brightness is taken out.
  float hue_error = 0;

  BlockSums operator+(const BlockSums& other) const {
    return {count + other.count, brightness + other.brightness, squared_brightness + other.squared_brightness,
            hue_error + other.hue_error};
  }

  /// An error of 10 steps in 255 shows in a flat block, and detail hides more. Both figures were set by eye.
  bool is_miscolored() const {
    constexpr float kVisibleError = 10.0f / 255, kHiddenPerVariance = 0.05f;
    const float mean = brightness / count;
    const float variance = squared_brightness / count - mean * mean;
    return hue_error / count > kVisibleError * kVisibleError + kHiddenPerVariance * variance;
  }
};

void add_row(RgbaRow& reference, RgbaRow& other, bool as_seen, std::vector<BlockSums>& columns) {
  const std::array a = {reference.plane(0), reference.plane(1), reference.plane(2), reference.plane(3)};
  const std::array b = {other.plane(0), other.plane(1), other.plane(2)};
  for (size_t x = 0; x < columns.size(); ++x) {
    const float weight = as_seen ? a[3][x] : 1;
    const std::array errors = {a[0][x] - b[0][x], a[1][x] - b[1][x], a[2][x] - b[2][x]};
    const float mean_error = (errors[0] + errors[1] + errors[2]) / 3;
    const float squared_error = (errors[0] * errors[0] + errors[1] * errors[1] + errors[2] * errors[2]) / 3;
    const float brightness = weight * (a[0][x] + a[1][x] + a[2][x]) / 3;
    columns[x] = columns[x] + BlockSums{1, brightness, brightness * brightness,
                                        weight * weight * (squared_error - mean_error * mean_error)};
  }
}

}  // namespace

double miscolored_share(const LazyImage& reference, const LazyImage& other, bool as_seen) {
  check_same_size(reference, other);
  const int width = reference.width();
  const Extent blocks = {(width + kBlockSide - 1) / kBlockSide, (reference.height() + kBlockSide - 1) / kBlockSide};
  std::vector<int> miscolored(blocks.height);
  parallel_rows(width * kBlockSide, blocks.height, [&](int first, int end) {
    RgbaRow row_a(reference);
    RgbaRow row_b(other);
    for (int row = first; row < end; ++row) {
      std::vector<BlockSums> columns(width);
      for (int y = row * kBlockSide; y < std::min((row + 1) * kBlockSide, reference.height()); ++y) {
        row_a.load(y);
        row_b.load(y);
        add_row(row_a, row_b, as_seen, columns);
      }
      for (int x = 0; x < width; x += kBlockSide) {
        const BlockSums block =
            std::accumulate(columns.begin() + x, columns.begin() + std::min(x + kBlockSide, width), BlockSums());
        miscolored[row] += block.is_miscolored() ? 1 : 0;
      }
    }
  });
  return std::accumulate(miscolored.begin(), miscolored.end(), 0.0) / static_cast<double>(blocks.area());
}

}  // namespace texbake
