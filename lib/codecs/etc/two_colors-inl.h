// ETC2's T and H modes, in which any texel may take either of two base colours. They draw edges between hues.

#if defined(TEXBAKE_ETC_TWO_COLORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_ETC_TWO_COLORS_INL_H
#undef TEXBAKE_ETC_TWO_COLORS_INL_H
#else
#define TEXBAKE_ETC_TWO_COLORS_INL_H
#endif

#include "codecs/etc/palette_search-inl.h"
#include "simd/line_fit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {

inline constexpr std::array<int, 16> kAllTexels = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/// Where each texel lies along the direction in which the block's colours differ most, brightness aside.
HWY_NOINLINE inline Plane hue_positions(const Source& source) {
  Texels chroma;
  for (size_t i = 0; i < 16; ++i) {
    const I16 grey = scale_rounded(source.luma[i], 1, LumaWeights::kTotal);
    for (size_t c = 0; c < 3; ++c) chroma[c][i] = source.texels[c][i] - grey;
  }
  Covariance<3> covariance = covariance_of<3>(chroma, {sum_of(chroma[0]), sum_of(chroma[1]), sum_of(chroma[2])});
  for (size_t c = 0; c < 3; ++c) {
    for (F32& entry : covariance[c]) entry = entry * static_cast<float>(source.metric.weights[c]);
  }
  const Vector<3> direction = principal_axis(covariance, 1);
  Plane positions;
  positions.fill(zero());
  for (size_t c = 0; c < 3; ++c) {
    // Short enough for the distance between two positions to fit 16 bits.
    const I16 axis = round_to_int(direction[c] * 60);
    for (size_t i = 0; i < 16; ++i) positions[i] += chroma[c][i] * axis;
  }
  return positions;
}

/// The texels on one side of a threshold.
struct Side {
  /// In sixteenths.
  Rgb mean;
  I16 count;
  /// The sum of their distances from the mean in brightness, in 8-bit steps.
  I16 spread;
};

HWY_NOINLINE inline Side side_of(const Source& source, const Plane& positions, I16 threshold, bool above) {
  Side side = {{zero(), zero(), zero()}, zero(), zero()};
  Plane inside;
  for (size_t i = 0; i < 16; ++i) {
    inside[i] = all_bits(positions[i] > threshold) ^ splat(above ? 0 : -1);
    side.count -= inside[i];
    for (size_t c = 0; c < 3; ++c) side.mean[c] += source.texels[c][i] & inside[i];
  }
  const F32 scale = splat_float(16) / to_float(hn::Max(side.count, splat(1)));
  Rgb rounded;
  for (size_t c = 0; c < 3; ++c) {
    side.mean[c] = round_to_int(to_float(side.mean[c]) * scale);
    rounded[c] = scale_rounded(side.mean[c], 1, 16);
  }
  const I16 mean_luma = source.metric.luma(rounded);
  for (size_t i = 0; i < 16; ++i) {
    side.spread += scale_rounded(hn::Abs(source.luma[i] - mean_luma), 1, LumaWeights::kTotal) & inside[i];
  }
  return side;
}

/// The table whose distance is nearest to spread / count.
HWY_INLINE I16 table_for(I16 spread, I16 count) {
  I16 table = zero();
  for (size_t i = 0; i < 7; ++i) {
    table -= all_bits(spread + spread > count * splat(etc::kDistances[i] + etc::kDistances[i + 1]));
  }
  return table;
}

HWY_INLINE I16 twelve_bits(const Rgb& codes) {
  return hn::ShiftLeft<8>(codes[0]) | hn::ShiftLeft<4>(codes[1]) | codes[2];
}

HWY_INLINE BlockWords pack_t(const Paint& paint, const SelectorBits& selectors, I16 flag) {
  const Rgb& first = paint.codes[0];
  return {hn::ShiftLeft<8>(overflowing_byte(first[0])) | hn::ShiftLeft<4>(first[1]) | first[2],
          hn::ShiftLeft<4>(twelve_bits(paint.codes[1])) | hn::ShiftLeft<1>(paint.table & splat(6)) | flag |
              (paint.table & splat(1)),
          selectors[0], selectors[1]};
}

HWY_INLINE BlockWords pack_h(const Paint& paint, const SelectorBits& selectors) {
  const I16 a = twelve_bits(paint.codes[0]);
  const I16 b = twelve_bits(paint.codes[1]);
  // The table is odd exactly if the first colour is not the lesser.
  const Mask swap = hn::Xor(a < b, (paint.table & splat(1)) == zero());
  const I16 first = select(swap, b, a);
  return {
      hn::ShiftLeft<8>(safe_byte(hn::ShiftRight<5>(first))) | overflowing_byte(hn::ShiftRight<1>(first) & splat(15)),
      hn::ShiftLeft<15>(first) | hn::ShiftLeft<3>(select(swap, a, b)) | (paint.table & splat(4)) | splat(2) |
          (hn::ShiftRight<1>(paint.table) & splat(1)),
      selectors[0] ^ all_bits(swap), selectors[1]};
}

/// Parts the texels in two by hue or by brightness, and searches from the means of the two sides.
HWY_NOINLINE inline Encoded encode_two_colors(const Source& source, const etc::PaletteEffort& effort) {
  // Where to part them, in sixteenths of their range.
  static constexpr std::array<int, 9> kCuts = {8, 4, 12, 2, 14, 6, 10, 1, 15};
  const Lattice lattice = Lattice::whole(in_all_lanes(false));
  const Plane hues = hue_positions(source);
  PaletteSearch t(source, kAllTexels, Shape::T, lattice);
  PaletteSearch h(source, kAllTexels, Shape::H, lattice);
  for (int start = 0; start < effort.starts; ++start) {
    const Plane& positions = start % 2 == 0 ? hues : source.luma;
    const Range range = range_of(positions);
    const I16 threshold = range.low + scale_rounded(range.high - range.low, kCuts[start / 2], 16);
    const Side low = side_of(source, positions, threshold, false);
    const Side high = side_of(source, positions, threshold, true);
    const auto search = [&](PaletteSearch& mode, const Side& first, const Side& second, I16 table) HWY_ATTR {
      for (int n = 0; n < effort.tables; ++n) {
        mode.start_from(
            {{lattice.nearest(first.mean), lattice.nearest(second.mean)}, (table + splat(outwards(n))) & splat(7)},
            effort.rounds);
      }
    };
    // A third of the texels on the T's bar stay in its middle, so the others lie half as far out again.
    search(t, low, high, table_for(high.spread + hn::ShiftRight<1>(high.spread), high.count));
    search(t, high, low, table_for(low.spread + hn::ShiftRight<1>(low.spread), low.count));
    // With holes, H would lose a colour that depends on the order of its two.
    if (!source.has_holes) search(h, low, high, table_for(low.spread + high.spread, splat(16)));
  }
  t.polish(effort);
  Encoded best = {pack_t(t.best(), t.selectors_for(t.best()), mode_flag(source)), t.error() + source.energy};
  if (source.has_holes) return best;
  h.polish(effort);
  best.keep_better({pack_h(h.best(), h.selectors_for(h.best())), h.error() + source.energy});
  return best;
}

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#endif
