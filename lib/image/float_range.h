#pragma once

#include "texbake/bake.h"

namespace texbake {

inline constexpr float kLargestHalf = 65504;

FloatRange find_float_range(const Image& image);

}  // namespace texbake
