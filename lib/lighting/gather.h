#pragma once

#include <array>
#include <span>

#include "lighting/light_tree.h"
#include "lighting/lobe.h"

namespace texbake::lighting {

/// Directions, and the light that they receive.
struct Receivers {
  static constexpr size_t kMost = 64;
  using Plane = std::array<float, kMost>;

  void set_direction(size_t i, Vector3 direction) {
    x[i] = direction.x;
    y[i] = direction.y;
    z[i] = direction.z;
  }

  /// Those past the count are worked on too, up to a whole vector, and must be finite.
  size_t count = 0;
  Plane x = {};
  Plane y = {};
  Plane z = {};
  /// The mean radiance under the lobe.
  std::array<Plane, 3> radiance = {};
  /// The sum of weight times solid angle, which that mean was divided by.
  Plane weight = {};
};

/// Sums the lights under the lobe around each receiver.
void gather(std::span<const Light> lights, Lobe lobe, Receivers& receivers);

}  // namespace texbake::lighting
