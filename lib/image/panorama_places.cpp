// Turns points on a cube's face into directions, and those into the longitude and latitude of an equirectangular
// panorama. Each lane is one point.

#include "image/panorama_places.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "image/cube.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/panorama_places.cpp"
#include <hwy/foreach_target.h>

#include "image/planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

/// atan2 in turns, from a series, because libm's last bits differ between systems and would change our output.
HWY_INLINE Floats angle_of(Floats y, Floats x) {
  // Halving the angle twice makes the series converge quickly. At a pole, where both are 0, any angle will do.
  const Floats half = y / hn::Max(hn::Sqrt(x * x + y * y) + hn::Abs(x), floats(1e-20f));
  const Floats quarter = half / (floats(1) + hn::Sqrt(floats(1) + half * half));
  constexpr std::array kSeries = {-1 / 15.0f, 1 / 13.0f, -1 / 11.0f, 1 / 9.0f, -1 / 7.0f, 1 / 5.0f, -1 / 3.0f, 1.0f};
  const Floats angle = quarter * polynomial(quarter * quarter, kSeries) * floats(2 / std::numbers::pi_v<float>);
  return hn::IfThenElse(x < floats(0), hn::CopySign(floats(0.5f), y) - angle, angle);
}

void find_places(const FaceAxes& axes, std::span<const float> rights, float down, std::span<PanoramaPlace> places) {
  std::array<float, kPixelLanes> lanes = {};
  std::array<float, kPixelLanes> acrosses = {};
  std::array<float, kPixelLanes> downs = {};
  const auto component = [&](size_t axis) TEXBAKE_INLINE_LAMBDA {
    return load(lanes.data()) * floats(static_cast<float>(axes.right[axis])) +
           floats(static_cast<float>(axes.out[axis] + down * axes.down[axis]));
  };
  for (size_t first = 0; first < rights.size(); first += kPixelLanes) {
    const size_t count = std::min(kPixelLanes, rights.size() - first);
    std::copy_n(&rights[first], count, lanes.begin());
    const Floats x = component(0);
    const Floats z = component(2);
    store(clamp_unit(angle_of(x, z) + floats(0.5f)), acrosses.data());
    store(clamp_unit(floats(2) * angle_of(hn::Sqrt(x * x + z * z), component(1))), downs.data());
    for (size_t i = 0; i < count; ++i) places[first + i] = {acrosses[i], downs[i]};
  }
}

}  // namespace
}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void find_panorama_places(int face, std::span<const float> rights, float down, std::span<PanoramaPlace> places) {
  TEXBAKE_DISPATCH(find_places)(kCubeFaces[face], rights, down, places);
}

}  // namespace texbake
#endif
