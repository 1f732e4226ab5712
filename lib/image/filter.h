#pragma once

#include <cstdint>
#include <vector>

#include "image/rows.h"
#include "texbake/recipe.h"

namespace texbake {

/// The weights that resample one axis. Output i is the sum over the taps of weight(i, tap) * source[first[i] + tap].
struct AxisFilter {
  static constexpr size_t kTapsPerRun = 4;
  static constexpr size_t kOutputsPerGroup = padded_width(1);

  /// The source's first and last `border` pixels lie outside the picture, and are only there for the taps to reach.
  AxisFilter(int from_size, int to_size, Filter filter, int border = 0);

  /// Every output has the same weights, two source pixels further on.
  bool halves() const { return picture_size == 2 * size; }
  bool averages_pairs() const { return halves() && taps == 2 && first[0] == 0; }
  float weight(int i, int tap) const { return weights[weight_index(i, tap)]; }

  /// Unless the filter halves, weights lie in the order in which filter_line loads them with vectors of any width: by
  /// group of outputs, then by run of taps, and within that outputs 0, 4, 8, 12, 1, 5 and so on.
  size_t weight_index(size_t i, size_t tap) const {
    if (halves()) return tap;
    const size_t run = i / kOutputsPerGroup * runs() + tap / kTapsPerRun;
    const size_t place = i % 4 * (kOutputsPerGroup / 4) + i % kOutputsPerGroup / 4;
    return (run * kOutputsPerGroup + place) * kTapsPerRun + tap % kTapsPerRun;
  }
  size_t runs() const { return (taps + kTapsPerRun - 1) / kTapsPerRun; }

  int source_size;
  int picture_size;
  int size;
  int taps = 1;
  /// May lie outside the source. The last entry is repeated up to a whole number of vectors.
  std::vector<int32_t> first;
  std::vector<float> weights;
};

/// The pixel that a filter sees at a position, which may lie outside 0..size-1.
int wrap_position(int position, int size, Wrap wrap);

}  // namespace texbake
