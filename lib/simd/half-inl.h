// Floats to half floats. Highway's own conversion rounds differently from target to target.

#if defined(TEXBAKE_SIMD_HALF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_SIMD_HALF_INL_H
#undef TEXBAKE_SIMD_HALF_INL_H
#else
#define TEXBAKE_SIMD_HALF_INL_H
#endif

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

/// The bits of the nearest half float, ties to even. Magnitudes stop at 65504, and NaN becomes 0.
HWY_INLINE hn::Vec<D32> half_bits(hn::Vec<DF> value) {
  const auto ints = [](int32_t v) HWY_ATTR { return hn::Set(D32(), v); };
  constexpr int32_t kInfinity = 0x7F800000;
  constexpr int32_t kLargestHalf = 0x477FE000;
  constexpr int32_t kSmallestNormalHalf = 0x38800000;
  constexpr int32_t kExponentBiasChange = (127 - 15) << 23;

  auto bits = hn::BitCast(D32(), value);
  bits = hn::IfThenZeroElse((bits & ints(0x7FFFFFFF)) > ints(kInfinity), bits);
  const auto magnitude = hn::Min(bits & ints(0x7FFFFFFF), ints(kLargestHalf));
  const auto tie_to_even = hn::ShiftRight<13>(magnitude) & ints(1);
  const auto normal = hn::ShiftRight<13>(magnitude + tie_to_even + ints(0xFFF - kExponentBiasChange));
  const auto small = hn::BitCast(DF(), hn::Min(magnitude, ints(kSmallestNormalHalf)));
  const auto subnormal = round_small(small * hn::Set(DF(), 1 << 24));
  const auto sign = hn::ShiftRight<16>(bits) & ints(0x8000);
  return sign | hn::IfThenElse(magnitude < ints(kSmallestNormalHalf), subnormal, normal);
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
