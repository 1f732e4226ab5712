// Vector types with one block in each 16-bit lane, so that a kernel reads like scalar code for a single block.
//
// Every operation here gives the same result on every target. Kernels must keep to such operations: no approximate
// reciprocals, NaN or float sums across lanes, and MulAdd only where its result is exact. 16-bit arithmetic wraps, so
// kernels state the ranges that they rely on, and assert them with all_within.

#if defined(TEXBAKE_SIMD_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_SIMD_LANES_INL_H
#undef TEXBAKE_SIMD_LANES_INL_H
#else
#define TEXBAKE_SIMD_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using D8 = hn::ScalableTag<uint8_t>;
using D16 = hn::ScalableTag<int16_t>;
using DU16 = hn::ScalableTag<uint16_t>;
using D32 = hn::ScalableTag<int32_t>;
using DF = hn::ScalableTag<float>;
using I16 = hn::Vec<D16>;
using U16 = hn::Vec<DU16>;
using Mask = hn::Mask<D16>;

/// Blocks in a vector: 8, 16 or 32.
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(D16()));

/// Wraps values past 32767, so that bit patterns can be written as they read.
HWY_INLINE I16 splat(int value) { return hn::Set(D16(), static_cast<int16_t>(value)); }
HWY_INLINE I16 zero() { return hn::Zero(D16()); }
HWY_INLINE U16 as_unsigned(I16 v) { return hn::BitCast(DU16(), v); }
HWY_INLINE I16 as_signed(U16 v) { return hn::BitCast(D16(), v); }
/// -1 where the mask holds and 0 elsewhere.
HWY_INLINE I16 all_bits(Mask mask) { return hn::VecFromMask(D16(), mask); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(D16(), mask); }
HWY_INLINE Mask in_all_lanes(bool value) { return hn::FirstN(D16(), value ? kLanes : 0); }
HWY_INLINE I16 select(Mask mask, I16 yes, I16 no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE I16 clamp(I16 v, int low, int high) { return hn::Min(hn::Max(v, splat(low)), splat(high)); }
/// Adds as unsigned numbers, stopping at 65535.
HWY_INLINE I16 add_capped(I16 a, I16 b) { return as_signed(hn::SaturatedAdd(as_unsigned(a), as_unsigned(b))); }
HWY_INLINE I16 min_unsigned(I16 a, I16 b) { return as_signed(hn::Min(as_unsigned(a), as_unsigned(b))); }
HWY_INLINE Mask less_unsigned(I16 a, I16 b) { return (a ^ splat(0x8000)) < (b ^ splat(0x8000)); }

/// For assertions, on the first `lanes` lanes.
HWY_INLINE bool all_within(I16 v, int low, int high, int lanes = kLanes) {
  return !any(hn::And(v != clamp(v, low, high), hn::FirstN(D16(), lanes)));
}

/// Bit i is set if the mask holds in lane i.
template <class D>
HWY_INLINE uint64_t lane_bits(D d, hn::Mask<D> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

template <int kBits>
HWY_INLINE I16 shift_right_unsigned(I16 v) {
  return as_signed(hn::ShiftRight<kBits>(as_unsigned(v)));
}

/// Byte `number` of a sequence, from the little-endian word that holds it.
HWY_INLINE I16 byte_of(I16 word, int number) {
  return number % 2 == 0 ? word & splat(0xFF) : shift_right_unsigned<8>(word);
}

/// v * numerator / denominator, rounded to nearest, for a fraction below 1 held to 15 bits.
HWY_INLINE I16 scale_rounded(I16 v, int numerator, int denominator) {
  assert(0 <= numerator && numerator < denominator);
  return hn::MulFixedPoint15(v, splat((numerator * 32768 + denominator / 2) / denominator));
}

/// Fills each 128-bit part of a vector with the 16 bytes that lie `stride` after those of the part before.
template <class D>
HWY_INLINE hn::Vec<D> load_parts(D d, const uint8_t* bytes, size_t stride) {
  constexpr size_t kParts = hn::MaxLanes(D()) / 16;
  if constexpr (kParts == 1) {
    return hn::LoadU(d, bytes);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_parts(half, bytes + kParts / 2 * stride, stride), load_parts(half, bytes, stride));
  }
}

/// Entry `index`, from 0 to 15, of a table of bytes.
HWY_INLINE I16 look_up(const std::array<uint8_t, 16>& table, I16 index) {
  return hn::TableLookupBytes(hn::LoadDup128(D8(), table.data()), index) & splat(0xFF);
}

/// A 32-bit value for each block takes two vectors. Only widen and narrow know which lane is where.
template <class V>
struct Wide {
  V first;
  V second;
};
using I32 = Wide<hn::Vec<D32>>;
using F32 = Wide<hn::Vec<DF>>;

#define TEXBAKE_WIDE_OPERATION(name, Operation)                                  \
  template <class V>                                                             \
  HWY_INLINE Wide<V> name(const Wide<V>& a, const Wide<V>& b) {                  \
    return {hn::Operation(a.first, b.first), hn::Operation(a.second, b.second)}; \
  }
TEXBAKE_WIDE_OPERATION(operator+, Add)
TEXBAKE_WIDE_OPERATION(operator-, Sub)
TEXBAKE_WIDE_OPERATION(operator*, Mul)
TEXBAKE_WIDE_OPERATION(operator/, Div)
TEXBAKE_WIDE_OPERATION(operator&, And)
TEXBAKE_WIDE_OPERATION(min, Min)
TEXBAKE_WIDE_OPERATION(max, Max)
#undef TEXBAKE_WIDE_OPERATION

HWY_INLINE F32 splat_float(float value) { return {hn::Set(DF(), value), hn::Set(DF(), value)}; }
HWY_INLINE I32 splat_wide(int value) { return {hn::Set(D32(), value), hn::Set(D32(), value)}; }
HWY_INLINE F32 operator*(const F32& a, float b) { return a * splat_float(b); }
HWY_INLINE F32 operator+(const F32& a, float b) { return a + splat_float(b); }
HWY_INLINE F32 abs(const F32& v) { return {hn::Abs(v.first), hn::Abs(v.second)}; }
HWY_INLINE F32 sqrt(const F32& v) { return {hn::Sqrt(v.first), hn::Sqrt(v.second)}; }
HWY_INLINE F32 with_sign_of(const F32& magnitude, const F32& sign) {
  return {hn::CopySign(magnitude.first, sign.first), hn::CopySign(magnitude.second, sign.second)};
}

HWY_INLINE I32 bits_of(const F32& v) { return {hn::BitCast(D32(), v.first), hn::BitCast(D32(), v.second)}; }
HWY_INLINE F32 float_from_bits(const I32& v) { return {hn::BitCast(DF(), v.first), hn::BitCast(DF(), v.second)}; }

template <int kBits>
HWY_INLINE I32 low_bits(const I32& v) {
  return v & splat_wide((1 << kBits) - 1);
}

template <int kBits>
HWY_INLINE I32 shift_left(const I32& v) {
  return {hn::ShiftLeft<kBits>(v.first), hn::ShiftLeft<kBits>(v.second)};
}

template <int kBits>
HWY_INLINE I32 shift_right(const I32& v) {
  return {hn::ShiftRight<kBits>(v.first), hn::ShiftRight<kBits>(v.second)};
}

/// Puts two 16-bit values side by side in each block's 32 bits.
HWY_INLINE I32 pair_up(I16 low, I16 high) {
  return {hn::BitCast(D32(), hn::InterleaveLower(D16(), low, high)),
          hn::BitCast(D32(), hn::InterleaveUpper(D16(), low, high))};
}

HWY_INLINE I32 widen(I16 v) { return pair_up(v, hn::BroadcastSignBit(v)); }
HWY_INLINE I32 widen_unsigned(I16 v) { return pair_up(v, zero()); }
/// Saturates.
HWY_INLINE I16 narrow(const I32& v) { return hn::ReorderDemote2To(D16(), v.first, v.second); }

HWY_INLINE F32 to_float(const I32& v) { return {hn::ConvertTo(DF(), v.first), hn::ConvertTo(DF(), v.second)}; }
HWY_INLINE F32 to_float(I16 v) { return to_float(widen(v)); }
HWY_INLINE F32 unsigned_to_float(I16 v) { return to_float(widen_unsigned(v)); }

/// The nearest integer, ties to even, for a magnitude below 2^22. Adding 1.5 * 2^23 leaves it in the low bits, which
/// takes less than half the instructions of Highway's NearestInt.
HWY_INLINE hn::Vec<D32> round_small(hn::Vec<DF> v) {
  const auto bias = hn::Set(DF(), 0x1.8p23f);
  return hn::BitCast(D32(), v + bias) - hn::BitCast(D32(), bias);
}
HWY_INLINE I32 round_small(const F32& v) { return {round_small(v.first), round_small(v.second)}; }

/// Rounds ties to even and saturates.
HWY_INLINE I16 round_to_int(const F32& v) { return narrow(round_small(max(v, splat_float(-65536)))); }

/// a.low * b.low + a.high * b.high, for values from pair_up.
HWY_INLINE hn::Vec<D32> multiply_pairs(hn::Vec<D32> a, hn::Vec<D32> b) {
  auto odd = hn::Zero(D32());
  const auto even =
      hn::ReorderWidenMulAccumulate(D32(), hn::BitCast(D16(), a), hn::BitCast(D16(), b), hn::Zero(D32()), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}
HWY_INLINE I32 multiply_pairs(const I32& a, const I32& b) {
  return {multiply_pairs(a.first, b.first), multiply_pairs(a.second, b.second)};
}

/// a0 * b0 + a1 * b1, exactly.
HWY_INLINE I32 dot2(I16 a0, I16 b0, I16 a1, I16 b1) { return multiply_pairs(pair_up(a0, a1), pair_up(b0, b1)); }

HWY_INLINE I32 sum_of_squares(I16 a, I16 b) {
  const I32 pair = pair_up(a, b);
  return multiply_pairs(pair, pair);
}

template <class V>
HWY_INLINE Mask operator<(const Wide<V>& a, const Wide<V>& b) {
  const hn::DFromV<V> d;
  return hn::MaskFromVec(narrow({hn::BitCast(D32(), hn::VecFromMask(d, a.first < b.first)),
                                 hn::BitCast(D32(), hn::VecFromMask(d, a.second < b.second))}));
}

template <class V>
HWY_INLINE Wide<V> select(Mask mask, const Wide<V>& yes, const Wide<V>& no) {
  const hn::DFromV<V> d;
  const I32 bits = pair_up(all_bits(mask), all_bits(mask));
  return {hn::IfThenElse(hn::MaskFromVec(hn::BitCast(d, bits.first)), yes.first, no.first),
          hn::IfThenElse(hn::MaskFromVec(hn::BitCast(d, bits.second)), yes.second, no.second)};
}

template <class V, size_t kCount>
HWY_INLINE std::array<V, kCount> select(Mask mask, const std::array<V, kCount>& yes, const std::array<V, kCount>& no) {
  std::array<V, kCount> chosen;
  for (size_t i = 0; i < kCount; ++i) chosen[i] = select(mask, yes[i], no[i]);
  return chosen;
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
