#pragma once

#include <cstdint>
#include <vector>

#include "texbake/recipe.h"

namespace texbake {

/// The weights that resample one axis. Output i is the sum over the taps of weight(i, tap) * source[first[i] + tap].
struct AxisFilter {
  /// The source's first and last `border` pixels lie outside the picture, and are only there for the taps to reach.
  AxisFilter(int from_size, int to_size, Filter filter, int border = 0);

  /// Every output has the same weights, two source pixels further on.
  bool halves() const { return picture_size == 2 * size; }
  float weight(int i, int tap) const { return halves() ? weights[tap] : weights[tap * first.size() + i]; }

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
