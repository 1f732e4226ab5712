// One float for each block. ASTC has so many queues that vectors as wide as those of lanes-inl.h would stay half empty.

#if defined(TEXBAKE_CODECS_ASTC_REALS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_REALS_INL_H
#undef TEXBAKE_CODECS_ASTC_REALS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_REALS_INL_H
#endif

#include <algorithm>
#include <cstring>

#include "codecs/astc/astc_effort.h"
#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

using namespace astc;

using Real = hn::Vec<DF>;
using Int = hn::Vec<D32>;
using Flag = hn::Mask<DF>;
using Color = std::array<Real, 4>;
using Ends = std::array<Color, 2>;
/// A value for each texel, row by row.
using Field = std::array<Real, kMaxTexels>;

inline constexpr int kBatch = kLanes / 2;
/// An error that rules a choice out, and that can still be added to others.
inline constexpr float kNever = 1e18f;

HWY_INLINE Real real(float value) { return hn::Set(DF(), value); }
HWY_INLINE Int integer(int value) { return hn::Set(D32(), value); }
HWY_INLINE Real to_real(Int v) { return hn::ConvertTo(DF(), v); }
/// Truncates.
HWY_INLINE Int to_int(Real v) { return hn::ConvertTo(D32(), v); }
HWY_INLINE Real square(Real v) { return v * v; }
HWY_INLINE Real bound(Real v, float low, float high) { return hn::Min(hn::Max(v, real(low)), real(high)); }
/// a / b for a b that is not negative, and that is 0 only if a is.
HWY_INLINE Real ratio(Real a, Real b) { return a / hn::Max(b, real(1e-12f)); }
/// Ties to even, for a magnitude below 2^22.
HWY_INLINE Real nearest(Real v) { return v + real(0x1.8p23f) - real(0x1.8p23f); }

HWY_INLINE bool any_of(Flag flag) { return !hn::AllFalse(DF(), flag); }
HWY_INLINE Flag is_below(Int v, int value) { return hn::RebindMask(DF(), v < integer(value)); }
HWY_INLINE Flag equals(Int v, int value) { return hn::RebindMask(DF(), v == integer(value)); }
HWY_INLINE Real pick(Flag flag, Real yes, Real no) { return hn::IfThenElse(flag, yes, no); }
HWY_INLINE Int pick(Flag flag, Int yes, Int no) { return hn::IfThenElse(hn::RebindMask(D32(), flag), yes, no); }
HWY_INLINE Real only_if(Flag flag, Real v) { return hn::IfThenElseZero(flag, v); }
HWY_INLINE void swap_where(Flag flag, Real& a, Real& b) {
  const Real first = pick(flag, b, a);
  b = pick(flag, a, b);
  a = first;
}

/// a * b + c. Fusing is faster, and gives the same on every processor if the caller knows the result to be exact.
template <bool kExact>
HWY_INLINE Real multiply_add(Real a, Real b, Real c) {
  return kExact ? hn::MulAdd(a, b, c) : a * b + c;
}

HWY_INLINE Real dot(const Color& a, const Color& b) {
  return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}
HWY_INLINE Color times(const Color& a, Real b) { return {a[0] * b, a[1] * b, a[2] * b, a[3] * b}; }
HWY_INLINE Color times(const Color& a, const Color& b) { return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}; }
HWY_INLINE Color plus(const Color& a, const Color& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]}; }
HWY_INLINE Color minus(const Color& a, const Color& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]}; }
HWY_INLINE Color pick(Flag flag, const Color& yes, const Color& no) {
  return {pick(flag, yes[0], no[0]), pick(flag, yes[1], no[1]), pick(flag, yes[2], no[2]), pick(flag, yes[3], no[3])};
}
HWY_INLINE Color zeros() { return {real(0), real(0), real(0), real(0)}; }

HWY_INLINE Int byte_of(Int word, int number) { return hn::ShiftRightSame(word, 8 * number) & integer(0xFF); }
HWY_INLINE Color unpack_color(Int word) {
  return {to_real(byte_of(word, 0)), to_real(byte_of(word, 1)), to_real(byte_of(word, 2)), to_real(byte_of(word, 3))};
}
/// For whole numbers from 0 to 255.
HWY_INLINE Int pack_color(const Color& color) {
  return to_int(color[0] + color[1] * real(256) + color[2] * real(65536)) | hn::ShiftLeft<24>(to_int(color[3]));
}

/// The halves of a WideColor, in which a channel's lowest four bits are a fraction.
using WideWords = std::array<Int, 2>;
HWY_INLINE Color unpack_wide(Int low, Int high) {
  const auto part = [](Int v) HWY_ATTR { return to_real(v & integer(0xFFFF)) * real(1.0f / 16); };
  return {part(low), part(hn::ShiftRight<16>(low)), part(high), part(hn::ShiftRight<16>(high))};
}
HWY_INLINE WideWords pack_wide(const Color& color) {
  const auto part = [](Real v) HWY_ATTR { return to_int(nearest(bound(v * real(16), 0, 0xFFFF))); };
  return {part(color[0]) | hn::ShiftLeft<16>(part(color[1])), part(color[2]) | hn::ShiftLeft<16>(part(color[3]))};
}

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

/// Keeps each lane's smallest errors in order, with the number of the choice that gave each.
class Shortlist {
 public:
  /// Numbers replace this many of an error's lowest bits, so that one integer comparison orders both.
  static constexpr int kNumberMask = 0xFFF;

  HWY_INLINE explicit Shortlist(int length) : length_(length) {
    for (int i = 0; i < length; ++i) keys_[i] = hn::BitCast(D32(), real(kNever));
  }

  HWY_INLINE void offer(Real error, int number) { insert(error, number, keys_.data(), length_); }

  /// Offers error_of(number) for the numbers from `first` up to `end`. A short list stays in registers meanwhile.
  template <class ErrorOf>
  HWY_INLINE void offer_each(int first, int end, const ErrorOf& error_of) {
    if (length_ > kShort) {
      for (int number = first; number < end; ++number) offer(error_of(number), number);
      return;
    }
    with_constant<1, 2, 3, kShort>(length_, [&]<int kLength>() HWY_ATTR {
      std::array<Int, kLength> keys;
      HWY_UNROLL(4)
      for (int i = 0; i < kLength; ++i) keys[i] = keys_[i];
      for (int number = first; number < end; ++number) insert(error_of(number), number, keys.data(), kLength);
      HWY_UNROLL(4)
      for (int i = 0; i < kLength; ++i) keys_[i] = keys[i];
    });
  }

  int length() const { return length_; }
  HWY_INLINE Real error(int rank) const { return hn::BitCast(DF(), keys_[rank] & integer(~kNumberMask)); }
  HWY_INLINE Int number(int rank) const { return keys_[rank] & integer(kNumberMask); }

 private:
  static constexpr int kShort = 4;

  static HWY_INLINE void insert(Real error, int number, Int* keys, int length) {
    Int key = (hn::BitCast(D32(), error) & integer(~kNumberMask)) | integer(number);
    HWY_UNROLL(4)
    for (int i = 0; i < length; ++i) {
      const Int held = keys[i];
      keys[i] = hn::Min(held, key);
      key = hn::Max(held, key);
    }
  }

  std::array<Int, kLongestShortlist> keys_;
  int length_;
};

/// Multiplies `lines` lines of `side` values by a matrix of `rows` rows, and transposes: `output` has `rows` lines.
/// The matrix is one of GridAxis, and so the identity if it is square.
inline HWY_NOINLINE void transform(const float* matrix, int rows, int side, int lines, const Real* HWY_RESTRICT input,
                                   Real* HWY_RESTRICT output) {
  with_constant<4, 6, 8, 5, 10, 12>(side, [&]<int kSide>() HWY_ATTR {
    for (int line = 0; line < lines; ++line) {
      const Real* values = input + line * kSide;
      if (rows == kSide) {
        HWY_UNROLL(12)
        for (int row = 0; row < kSide; ++row) output[row * lines + line] = values[row];
        continue;
      }
      for (int row = 0; row < rows; ++row) {
        const float* factors = matrix + row * kSide;
        Real sum = values[0] * real(factors[0]);
        HWY_UNROLL(12)
        for (int i = 1; i < kSide; ++i) sum += values[i] * real(factors[i]);
        output[row * lines + line] = sum;
      }
    }
  });
}

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
