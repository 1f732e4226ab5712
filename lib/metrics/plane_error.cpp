#include "metrics/plane_error.h"

#include <algorithm>
#include <numeric>

#include "image/rows.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrics/plane_error.cpp"
#include <hwy/foreach_target.h>

#include "image/planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

PlaneError plane_error(const float* a, const float* b, size_t count) {
  // The number of partial sums, and so the order of the additions, does not depend on the width of a vector.
  constexpr size_t kSums = padded_width(1);
  std::array<float, kSums> sums;
  std::array<float, kSums> peaks;
  for (size_t part = 0; part < kSums; part += kPixelLanes) {
    Floats sum = floats(0);
    Floats peak = floats(0);
    for (size_t x = part; x < count; x += kSums) {
      const Floats difference = hn::Abs(load(a + x) - load(b + x));
      sum += difference * difference;
      peak = hn::Max(peak, difference);
    }
    store(sum, &sums[part]);
    store(peak, &peaks[part]);
  }
  return {std::accumulate(sums.begin(), sums.end(), 0.0), *std::max_element(peaks.begin(), peaks.end())};
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

PlaneError plane_error(const float* a, const float* b, size_t count) {
  return TEXBAKE_DISPATCH(plane_error)(a, b, count);
}

}  // namespace texbake
#endif
