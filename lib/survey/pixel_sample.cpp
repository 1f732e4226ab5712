#include "survey/pixel_sample.h"

#include <algorithm>
#include <cmath>

namespace texbake {

PixelSample::PixelSample(const LazyImage& image) {
  const Extent grid = {std::min(kSide, image.width()), std::min(kSide, image.height())};
  colors_.reserve(grid.area());
  for (int i = 0; i < grid.height; ++i) {
    // Each row and column is shifted by its own amount, so that the grid falls in step with no pattern.
    const int top = (i * image.height() + i * 7 % grid.height * image.height() / grid.height) / grid.height;
    const Image row = image.rows(top, top + 1);
    for (int k = 0; k < grid.width; ++k) {
      const int left = (k * image.width() + (i * 5 + k * 3) % grid.width * image.width() / grid.width) / grid.width;
      const auto [r, g, b, alpha] = row.pixel(left, 0);
      constexpr float kBlack = 0.03f;
      if (r + g + b > kBlack) colors_.push_back({2 * r - 1, 2 * g - 1, 2 * b - 1});
    }
  }
  for (const std::array<float, 3>& color : colors_) {
    for (size_t c = 0; c < 3; ++c) means_[c] += color[c] / static_cast<float>(colors_.size());
  }
}

float PixelSample::covariance(size_t a, size_t b) const {
  float sum = 0;
  for (const std::array<float, 3>& color : colors_) sum += (color[a] - means_[a]) * (color[b] - means_[b]);
  return colors_.empty() ? 0 : sum / static_cast<float>(colors_.size());
}

float PixelSample::deviation(size_t channel) const { return std::sqrt(covariance(channel, channel)); }

float PixelSample::correlation(size_t a, size_t b) const {
  constexpr float kNoise = 0.02f;
  const std::array deviations = {deviation(a), deviation(b)};
  return std::min(deviations[0], deviations[1]) < kNoise ? 0 : covariance(a, b) / (deviations[0] * deviations[1]);
}

}  // namespace texbake
