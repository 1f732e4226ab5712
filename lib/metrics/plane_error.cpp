// Sums of squared error, plain and over exposures. A change of exposure only scales a gamma-encoded value, so each
// value is raised to the power once, and not once for each exposure.

#include "metrics/plane_error.h"

#include <numeric>
#include <utility>

#include "image/rows.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrics/plane_error.cpp"
#include <hwy/foreach_target.h>

#include "image/planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

/// Adds up term(x) over a plane. The number of partial sums, and so the order of the additions, does not depend on the
/// width of a vector.
template <class Term>
HWY_INLINE double sum_over(size_t count, Term term) {
  constexpr size_t kSums = padded_width(1);
  std::array<float, kSums> sums;
  for (size_t part = 0; part < kSums; part += kPixelLanes) {
    Floats sum = floats(0);
    for (size_t x = part; x < count; x += kSums) sum += term(x);
    store(sum, &sums[part]);
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// value^(1 / 2.2), to four parts in a million, from minimax fits for the mantissa and for 2^x.
HWY_INLINE Floats gamma_encoded(Floats value) {
  constexpr std::array kOfMantissa = {0.00535458636f, -0.0507517574f, 0.206644459f,
                                      -0.491625207f,  0.993999998f,   0.336379067f};
  // NOLINTNEXTLINE(modernize-use-std-numbers): a fitted value, only near ln 2
  constexpr std::array kPowerOfTwo = {0.00957011324f, 0.0559178942f, 0.240247449f, 0.693121811f, 0.999999261f};
  const Ints bits = hn::Max(hn::BitCast(D32(), value), hn::Zero(D32()));
  const Ints exponent = hn::ShiftRight<23>(bits) - hn::Set(D32(), 127);
  const Floats mantissa = hn::BitCast(DF(), bits - hn::ShiftLeft<23>(exponent));
  const Floats power = hn::ConvertTo(DF(), exponent) * floats(1 / 2.2f);
  const Ints whole = round_small(power);
  const Floats rest = polynomial(mantissa, kOfMantissa) * polynomial(power - hn::ConvertTo(DF(), whole), kPowerOfTwo);
  return hn::BitCast(DF(), hn::BitCast(D32(), rest) + hn::ShiftLeft<23>(whole));
}

/// What each exposure multiplies a gamma-encoded value by, darkest first.
constexpr std::array<float, kExposures> kGains = [] {
  constexpr double kOneStop = 1.3703509847201238;  // 2^(1 / 2.2)
  double gain = 1;
  for (int stop = 0; stop < kExposures / 2; ++stop) gain /= kOneStop;
  std::array<float, kExposures> gains = {};
  for (float& entry : gains) entry = static_cast<float>(std::exchange(gain, gain * kOneStop));
  return gains;
}();

}  // namespace

PlaneError plane_error(const float* a, const float* b, size_t count) {
  Floats peak = floats(0);
  const double sum = sum_over(count, [&](size_t x) HWY_ATTR {
    const Floats difference = hn::Abs(load(a + x) - load(b + x));
    peak = hn::Max(peak, difference);
    return difference * difference;
  });
  return {sum, hn::GetLane(hn::MaxOfLanes(DF(), peak))};
}

double exposures_error(const float* a, const float* b, size_t count) {
  return sum_over(count, [&](size_t x) HWY_ATTR {
    const Floats shown_a = gamma_encoded(load(a + x));
    const Floats shown_b = gamma_encoded(load(b + x));
    Floats sum = floats(0);
    HWY_UNROLL(kExposures)
    for (const float gain : kGains) {
      const Floats white = floats(1 / gain);
      const Floats difference = (hn::Min(shown_a, white) - hn::Min(shown_b, white)) * floats(gain);
      sum += difference * difference;
    }
    return sum;
  });
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

PlaneError plane_error(const float* a, const float* b, size_t count) {
  return TEXBAKE_DISPATCH(plane_error)(a, b, count);
}

double exposures_error(const float* a, const float* b, size_t count) {
  return TEXBAKE_DISPATCH(exposures_error)(a, b, count);
}

}  // namespace texbake
#endif
