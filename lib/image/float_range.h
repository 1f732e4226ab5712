#pragma once

#include "texbake/image.h"

namespace texbake {

inline constexpr float kLargestHalf = 65504;

/// The unusual values among an image's floats.
struct FloatRange {
  bool has_negative = false;
  /// Beyond what a half float holds, infinities and NaN included.
  bool has_excessive = false;
};

FloatRange find_float_range(const Image& image);

}  // namespace texbake
