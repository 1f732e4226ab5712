#pragma once

#include "texbake/facts.h"
#include "texbake/lazy_image.h"

namespace texbake {

inline constexpr float kLargestHalf = 65504;

FloatRange find_float_range(const LazyImage& image);

}  // namespace texbake
