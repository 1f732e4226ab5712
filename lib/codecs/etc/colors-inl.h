// Colours, their weights and their codes, as every mode of ETC1 and ETC2 uses them.

#if defined(TEXBAKE_ETC_COLORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_ETC_COLORS_INL_H
#undef TEXBAKE_ETC_COLORS_INL_H
#else
#define TEXBAKE_ETC_COLORS_INL_H
#endif

#include <cmath>

#include "codecs/etc/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {

/// Channel weights as integers that add up to kTotal. Errors are squared differences times these.
struct LumaWeights {
  /// The most that lets the brightness deviations of a half add up within 16 bits.
  static constexpr int kTotal = 24;

  explicit LumaWeights(const ChannelWeights& given) {
    const float sum = given[0] + given[1] + given[2];
    for (size_t c = 0; c < 3; ++c) {
      weights[c] = given[c] > 0 ? std::max(1, static_cast<int>(std::lround(given[c] / sum * kTotal))) : 0;
    }
    *std::max_element(weights.begin(), weights.end()) += kTotal - weights[0] - weights[1] - weights[2];
  }

  /// Brightness, on a scale of kTotal to each 8-bit step.
  HWY_INLINE I16 luma(const Rgb& color) const {
    return color[0] * splat(weights[0]) + color[1] * splat(weights[1]) + color[2] * splat(weights[2]);
  }

  HWY_INLINE I32 dot(const Rgb& color, const Rgb& other) const {
    return dot2(color[0] * splat(weights[0]), other[0], color[1] * splat(weights[1]), other[1]) +
           dot2(color[2] * splat(weights[2]), other[2], zero(), zero());
  }

  std::array<int, 3> weights;
};

/// A group of blocks to encode.
///
/// Searches compare errors less the block's `energy`, the error of painting it black, which saves them squaring texels.
struct Source {
  /// Sets `luma` and `energy` from the texels.
  HWY_INLINE void measure() {
    for (size_t i = 0; i < 16; ++i) luma[i] = metric.luma(color_at(texels, i));
    energy = splat_wide(0);
    for (size_t c = 0; c < 3; ++c) {
      I32 squares = splat_wide(0);
      for (size_t i = 0; i < 16; i += 2) squares = squares + sum_of_squares(texels[c][i], texels[c][i + 1]);
      energy = energy + squares * splat_wide(metric.weights[c]);
    }
  }

  Texels texels;
  Plane luma;
  I32 energy;
  LumaWeights metric;
  etc::ColorKind kind;
  /// Selector 2 is reserved for holes, and a half's small modifier is zero.
  bool has_holes;
};

/// The codes that a base colour may take: 4 or 5 bits, within limits.
struct Lattice {
  static HWY_INLINE Lattice whole(Mask five_bits) {
    const I16 top = select(five_bits, splat(31), splat(15));
    return {select(five_bits, splat(132), splat(272)), top * splat(257), {zero(), zero(), zero()}, {top, top, top}};
  }

  HWY_INLINE I16 expand(I16 code) const { return hn::ShiftRight<4>(code * sixteenths_per_code); }
  HWY_INLINE Rgb expand(const Rgb& codes) const { return {expand(codes[0]), expand(codes[1]), expand(codes[2])}; }
  HWY_INLINE I16 limit(I16 code, size_t c) const { return hn::Min(hn::Max(code, low[c]), high[c]); }
  HWY_INLINE Rgb limit(const Rgb& codes) const { return {limit(codes[0], 0), limit(codes[1], 1), limit(codes[2], 2)}; }
  /// Takes sixteenths of an 8-bit step, and ignores the limits.
  HWY_INLINE I16 nearest(I16 value) const { return hn::ShiftRight<4>(hn::MulHigh(value, codes_per_step) + splat(8)); }
  HWY_INLINE Rgb nearest(const Rgb& color) const { return {nearest(color[0]), nearest(color[1]), nearest(color[2])}; }

  I16 sixteenths_per_code;
  /// A 16-bit fraction.
  I16 codes_per_step;
  Rgb low;
  Rgb high;
};

/// The 26 neighbours of three codes, as pairs of opposites, the most useful first.
HWY_INLINE Rgb moved(const Rgb& codes, int move) {
  static constexpr std::array<std::array<int, 3>, 13> kMoves = {{{1, 1, 1},
                                                                 {1, 0, 0},
                                                                 {0, 1, 0},
                                                                 {0, 0, 1},
                                                                 {1, 1, 0},
                                                                 {1, 0, 1},
                                                                 {0, 1, 1},
                                                                 {1, -1, 0},
                                                                 {1, 0, -1},
                                                                 {0, 1, -1},
                                                                 {1, -1, -1},
                                                                 {1, -1, 1},
                                                                 {1, 1, -1}}};
  Rgb result;
  for (size_t c = 0; c < 3; ++c) result[c] = codes[c] + splat(kMoves[move / 2][c] * (1 - move % 2 * 2));
  return result;
}

// ETC2 names its modes by which of the first three bytes, read as a 5-bit code and a signed 3-bit change, leaves 0..31.

/// A byte that carries four bits, as ...xx.xx, and leaves the range.
HWY_INLINE I16 overflowing_byte(I16 bits) {
  const I16 code = hn::ShiftRight<2>(bits);
  const I16 change = bits & splat(3);
  return hn::ShiftLeft<3>(code) | change | select(code + change > splat(3), splat(0xE0), splat(0x04));
}

/// A byte that carries seven bits and stays in range.
HWY_INLINE I16 safe_byte(I16 bits) { return bits | hn::ShiftLeft<5>(bits & splat(4)); }

/// In the second word: differential colours or, in a cut-out texture, no holes.
HWY_INLINE I16 mode_flag(const Source& source) { return splat(source.has_holes ? 0 : 2); }

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#endif
