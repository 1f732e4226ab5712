#pragma once

#include "texbake/facts.h"

namespace texbake {

inline constexpr float kLargestHalf = 65504;

FloatRange find_float_range(const Image& image);

}  // namespace texbake
