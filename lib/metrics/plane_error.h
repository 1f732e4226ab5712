#pragma once

// Errors between two planes. Each `count` is a padded_width. The results are the same on every CPU, since quality
// gates can choose a codec by them.

#include <cstddef>

namespace texbake {

struct PlaneError {
  double squared_sum = 0;
  double largest = 0;
};

PlaneError plane_error(const float* a, const float* b, size_t count);

/// From -10 to +10 stops.
inline constexpr int kExposures = 21;

/// The squared errors of linear light as shown with gamma 2.2, summed over all exposures.
double exposures_error(const float* a, const float* b, size_t count);

}  // namespace texbake
