#pragma once

#include <vector>

#include "texbake/lazy_image.h"

namespace texbake {

/// The colours of a few pixels from all over an image, each channel from -1 to 1. Black ones are left out, since bakers
/// leave the unused parts of an atlas so.
class PixelSample {
 public:
  static constexpr int kSide = 16;

  explicit PixelSample(const LazyImage& image);

  const std::vector<std::array<float, 3>>& colors() const { return colors_; }
  float mean(size_t channel) const { return means_[channel]; }
  float deviation(size_t channel) const;
  /// From -1 to 1, and 0 if either channel hardly varies.
  float correlation(size_t a, size_t b) const;

 private:
  float covariance(size_t a, size_t b) const;

  std::vector<std::array<float, 3>> colors_;
  std::array<float, 3> means_ = {};
};

}  // namespace texbake
