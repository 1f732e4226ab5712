#pragma once

// A sky's texels as the light that they give.

#include <algorithm>
#include <array>
#include <cmath>

#include "image/conversion.h"

namespace texbake::lighting {

using Rgb = std::array<float, 3>;

inline float brightness_of(const Rgb& color) { return std::abs(color[0]) + std::abs(color[1]) + std::abs(color[2]); }

inline float bounded(float radiance) {
  // Far beyond any real light, and low enough that sums and squares stay finite.
  constexpr float kBrightest = 1e15f;
  return std::min(std::max(radiance, -kBrightest), kBrightest);
}

/// A face as opaque, linear RGB floats.
Image radiance_of(const LazyImage& face, const Conversion& conversion);

}  // namespace texbake::lighting
