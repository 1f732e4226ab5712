#pragma once

// One bilinear sample for each pixel of a face can miss most of a small sun, or count it twice. That would change all
// the light of a scene, so pixels near such highlights take more samples.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "image/panorama_places.h"
#include "texbake/image.h"

namespace texbake {

class Highlights {
 public:
  static constexpr uint8_t kMostSamples = 12;

  /// Only a panorama of floats has any.
  explicit Highlights(const Image& panorama);

  /// How many samples each way a pixel needs whose centre lies there.
  int samples_at(PanoramaPlace place) const {
    const int y = std::min(static_cast<int>(place.down * static_cast<float>(height_)), height_ - 1);
    const std::vector<uint8_t>& row = rows_[y];
    return row.empty() ? 1 : row[static_cast<size_t>(place.across * static_cast<float>(row.size())) % row.size()];
  }

 private:
  void mark_around(int x, int y, uint8_t samples);

  int height_;
  /// Empty where one sample will do for the whole row.
  std::vector<std::vector<uint8_t>> rows_;
};

}  // namespace texbake
