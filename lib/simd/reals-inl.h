// Vector types with one block in each 32-bit lane, so half as many blocks as in lanes-inl.h, whose verbs and rules
// apply here too. They suit a kernel that computes in floats throughout, and has so many queues that wider groups would
// stay half empty.

#if defined(TEXBAKE_SIMD_REALS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_SIMD_REALS_INL_H
#undef TEXBAKE_SIMD_REALS_INL_H
#else
#define TEXBAKE_SIMD_REALS_INL_H
#endif

#include <cstring>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

using Real = hn::Vec<DF>;
using Int = hn::Vec<D32>;
using RealMask = hn::Mask<DF>;

/// Blocks in a vector: 4, 8 or 16.
inline constexpr int kBatch = kLanes / 2;

/// The same value in every lane.
HWY_INLINE Real real(float value) { return hn::Set(DF(), value); }
HWY_INLINE Int integer(int value) { return hn::Set(D32(), value); }
HWY_INLINE Real to_real(Int v) { return hn::ConvertTo(DF(), v); }
/// Truncates.
HWY_INLINE Int to_int(Real v) { return hn::ConvertTo(D32(), v); }
HWY_INLINE Real square(Real v) { return v * v; }
HWY_INLINE Real clamp(Real v, float low, float high) { return hn::Min(hn::Max(v, real(low)), real(high)); }
/// a / b for a b that is not negative, and that is 0 only if a is.
HWY_INLINE Real ratio(Real a, Real b) { return a / hn::Max(b, real(1e-12f)); }
/// Ties to even, for a magnitude below 2^22.
HWY_INLINE Real nearest(Real v) { return v + real(0x1.8p23f) - real(0x1.8p23f); }

/// For assertions.
HWY_INLINE bool all_within(Real v, float low, float high) {
  return hn::AllTrue(DF(), hn::And(v >= real(low), v <= real(high)));
}

HWY_INLINE bool any(RealMask mask) { return !hn::AllFalse(DF(), mask); }
HWY_INLINE RealMask is_below(Int v, int value) { return hn::RebindMask(DF(), v < integer(value)); }
HWY_INLINE RealMask equals(Int v, int value) { return hn::RebindMask(DF(), v == integer(value)); }
HWY_INLINE Real select(RealMask mask, Real yes, Real no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE Int select(RealMask mask, Int yes, Int no) { return hn::IfThenElse(hn::RebindMask(D32(), mask), yes, no); }
HWY_INLINE Real only_if(RealMask mask, Real v) { return hn::IfThenElseZero(mask, v); }
HWY_INLINE void swap_where(RealMask mask, Real& a, Real& b) {
  const Real first = select(mask, b, a);
  b = select(mask, a, b);
  a = first;
}

/// a * b + c. Fusing is faster, and gives the same on every processor if the caller knows the result to be exact.
template <bool kExact>
HWY_INLINE Real multiply_add(Real a, Real b, Real c) {
  return kExact ? hn::MulAdd(a, b, c) : a * b + c;
}

HWY_INLINE Int byte_of(Int word, int number) { return hn::ShiftRightSame(word, 8 * number) & integer(0xFF); }

/// A vector's values, for scalar code to read or fill.
template <class T>
struct alignas(sizeof(Real)) LaneValues : std::array<T, kBatch> {
  HWY_INLINE auto load() const { return hn::Load(hn::ScalableTag<T>(), this->data()); }
  HWY_INLINE void store(hn::Vec<hn::ScalableTag<T>> v) { hn::Store(v, hn::ScalableTag<T>(), this->data()); }
};

/// For a vector that is in memory anyway.
HWY_INLINE float lane_of(const Real& v, size_t lane) {
  float value = 0;
  std::memcpy(&value, reinterpret_cast<const char*>(&v) + lane * sizeof value, sizeof value);
  return value;
}

/// Calls `kernel` with `value` as its template argument, so that its loops can be unrolled. The last constant stands
/// for any value that is not listed.
template <int kFirst, int... kOthers, class Kernel>
HWY_INLINE void with_constant(int value, const Kernel& kernel) {
  if constexpr (sizeof...(kOthers) > 0) {
    if (value != kFirst) return with_constant<kOthers...>(value, kernel);
  }
  kernel.template operator()<kFirst>();
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
