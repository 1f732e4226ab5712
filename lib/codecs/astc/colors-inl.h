// What all of the ASTC encoder's kernels share: colours as floats, their packed forms, shortlists, and the separable
// transform of a block. Colours run from 0 to 255 in LDR, and from 0 to 4095 in HDR.

#if defined(TEXBAKE_CODECS_ASTC_COLORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_COLORS_INL_H
#undef TEXBAKE_CODECS_ASTC_COLORS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_COLORS_INL_H
#endif

#include <algorithm>

#include "codecs/astc/astc_effort.h"
#include "simd/reals-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

using namespace astc;
// The overloads below must not hide the others.
using HWY_NAMESPACE::select;

using Color = std::array<Real, 4>;
using Ends = std::array<Color, 2>;
/// A value for each texel, row by row.
using Field = std::array<Real, kMaxTexels>;

/// An error that rules a choice out, and that can still be added to others.
inline constexpr float kNever = 1e18f;

HWY_INLINE Real dot(const Color& a, const Color& b) {
  return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}
HWY_INLINE Color times(const Color& a, Real b) { return {a[0] * b, a[1] * b, a[2] * b, a[3] * b}; }
HWY_INLINE Color times(const Color& a, const Color& b) { return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}; }
HWY_INLINE Color plus(const Color& a, const Color& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]}; }
HWY_INLINE Color minus(const Color& a, const Color& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]}; }
HWY_INLINE Color select(RealMask mask, const Color& yes, const Color& no) {
  return {select(mask, yes[0], no[0]), select(mask, yes[1], no[1]), select(mask, yes[2], no[2]),
          select(mask, yes[3], no[3])};
}
HWY_INLINE Color zeros() { return {real(0), real(0), real(0), real(0)}; }

HWY_INLINE Color unpack_color(Int word) {
  return {to_real(byte_of(word, 0)), to_real(byte_of(word, 1)), to_real(byte_of(word, 2)), to_real(byte_of(word, 3))};
}
/// For whole numbers from 0 to 255.
HWY_INLINE Int pack_color(const Color& color) {
  assert(all_within(color[0], 0, 255) && all_within(color[1], 0, 255) && all_within(color[2], 0, 255) &&
         all_within(color[3], 0, 255));
  return to_int(color[0] + color[1] * real(256) + color[2] * real(65536)) | hn::ShiftLeft<24>(to_int(color[3]));
}

/// The halves of a WideColor, in which a channel's lowest four bits are a fraction.
using WideWords = std::array<Int, 2>;
HWY_INLINE Color unpack_wide(Int low, Int high) {
  const auto part = [](Int v) HWY_ATTR { return to_real(v & integer(0xFFFF)) * real(1.0f / 16); };
  return {part(low), part(hn::ShiftRight<16>(low)), part(high), part(hn::ShiftRight<16>(high))};
}
HWY_INLINE WideWords pack_wide(const Color& color) {
  const auto part = [](Real v) HWY_ATTR { return to_int(nearest(clamp(v * real(16), 0, 0xFFFF))); };
  return {part(color[0]) | hn::ShiftLeft<16>(part(color[1])), part(color[2]) | hn::ShiftLeft<16>(part(color[3]))};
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
    assert(number <= kNumberMask);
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
