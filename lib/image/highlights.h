#pragma once

// One bilinear sample for each pixel of a face can miss most of a small sun, or count it twice. That would change all
// the light of a scene, so pixels near such highlights take more samples.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "texbake/image.h"

namespace texbake {

class Highlights {
 public:
  /// Only a panorama of floats has any.
  explicit Highlights(const Image& panorama);

  /// How many samples each way a pixel needs whose centre lies so many widths across, and so many heights down.
  int samples_at(double across, double down) const {
    const std::vector<uint8_t>& row = rows_[std::min(static_cast<size_t>(down * height_), rows_.size() - 1)];
    return row.empty() ? 1 : row[static_cast<size_t>(across * 2 * height_) % row.size()];
  }

 private:
  void mark_around(int x, int y, uint8_t samples);

  int height_;
  /// Empty where one sample will do for the whole row.
  std::vector<std::vector<uint8_t>> rows_;
};

}  // namespace texbake
