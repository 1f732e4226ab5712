#pragma once

#include <cstddef>

namespace texbake {

struct PlaneError {
  double squared_sum = 0;
  double largest = 0;
};

/// `count` is a padded_width. The result is the same on every CPU, since quality gates can choose a codec by it.
PlaneError plane_error(const float* a, const float* b, size_t count);

}  // namespace texbake
