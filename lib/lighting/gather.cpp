// Sums points of light under the lobe of lobe.h. Each lane is one receiver and takes the lights in the same order, so
// the width of the vectors changes no result. Solid angles are summed exactly as powers are, which keeps white at 1.

#include "lighting/gather.h"

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lighting/gather.cpp"
#include <hwy/foreach_target.h>

#include "image/planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

using lighting::Light;
using lighting::Receivers;

void gather_lights(std::span<const Light> lights, float sharpness, Receivers& receivers) {
  // Between unit vectors, the square of the distance is 2 - 2 * cosine.
  const Floats falloff_at_horizon = floats(1 + 2 * sharpness);
  const Floats falloff_slope = floats(2 * sharpness);
  for (size_t at = 0; at < receivers.count; at += kPixelLanes) {
    const Floats x = load(&receivers.x[at]);
    const Floats y = load(&receivers.y[at]);
    const Floats z = load(&receivers.z[at]);
    Floats red = floats(0);
    Floats green = floats(0);
    Floats blue = floats(0);
    Floats total = floats(0);
    for (const Light& light : lights) {
      const Floats cosine =
          x * floats(light.direction.x) + y * floats(light.direction.y) + z * floats(light.direction.z);
      const Floats falloff = falloff_at_horizon - falloff_slope * cosine;
      const Floats weight = hn::Max(cosine, floats(0)) / (falloff * falloff);
      red = red + weight * floats(light.power[0]);
      green = green + weight * floats(light.power[1]);
      blue = blue + weight * floats(light.power[2]);
      total = total + weight * floats(light.solid_angle);
    }
    store(total, &receivers.weight[at]);
    total = hn::IfThenElse(total > floats(0), total, floats(1));
    store(red / total, &receivers.radiance[0][at]);
    store(green / total, &receivers.radiance[1][at]);
    store(blue / total, &receivers.radiance[2][at]);
  }
}

}  // namespace
}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void lighting::gather(std::span<const Light> lights, Lobe lobe, Receivers& receivers) {
  TEXBAKE_DISPATCH(gather_lights)(lights, lobe.sharpness(), receivers);
}

}  // namespace texbake
#endif
