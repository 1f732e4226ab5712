// Blocks of one colour, or nearly. Any of the 32 modifiers may be the one that leads from a base colour to it.

#if defined(TEXBAKE_ETC_FLAT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_ETC_FLAT_INL_H
#undef TEXBAKE_ETC_FLAT_INL_H
#else
#define TEXBAKE_ETC_FLAT_INL_H
#endif

#include "codecs/etc/halves-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {

/// A colour made of a base and one modifier.
struct FlatFit {
  Rgb codes;
  Rgb color;
  /// Ranks fits, but is not the block's error.
  I32 distance;
};

/// `mean` is in sixteenths.
HWY_NOINLINE inline FlatFit fit_flat(const Rgb& mean, int modifier, const Lattice& lattice, const Metric& metric) {
  const auto color_of = [&](I16 code) HWY_ATTR { return clamp(lattice.expand(code) + splat(modifier), 0, 255); };
  FlatFit fit;
  Rgb misses;
  for (size_t c = 0; c < 3; ++c) {
    const auto miss_of = [&](I16 code) HWY_ATTR { return hn::ShiftLeft<4>(color_of(code)) - mean[c]; };
    // Where the colour clamps, the farther of the two codes around the ideal one may be exact.
    const I16 nearest = lattice.limit(lattice.nearest(mean[c] - splat(16 * modifier)), c);
    const I16 other = lattice.limit(nearest + select(miss_of(nearest) < zero(), splat(1), splat(-1)), c);
    fit.codes[c] = select(hn::Abs(miss_of(other)) < hn::Abs(miss_of(nearest)), other, nearest);
    fit.color[c] = color_of(fit.codes[c]);
    misses[c] = hn::Min(hn::Abs(miss_of(fit.codes[c])), splat(INT16_MAX / Metric::kTotal));
  }
  fit.distance = metric.dot(misses, misses);
  return fit;
}

/// Paints all texels in the nearest colour to their mean that an ETC1 block can hold.
HWY_NOINLINE inline Encoded encode_flat(const Source& source) {
  const Rgb mean = {sum_of(source.texels[0]), sum_of(source.texels[1]), sum_of(source.texels[2])};
  FlatFit best = {mean, mean, worst_error()};
  // From the top: one bit for four-bit codes, three for the table, and two for the selector.
  I16 best_choice = zero();
  for (int choice = 0; choice < (source.kind == etc::ColorKind::Cutout ? 32 : 64); ++choice) {
    const int table = choice / 4 % 8;
    const int small = source.has_holes ? 0 : etc::kSmallModifiers[table];
    const int size = choice % 2 == 1 ? etc::kLargeModifiers[table] : small;
    const Lattice lattice = Lattice::whole(in_all_lanes(choice < 32));
    const FlatFit fit = fit_flat(mean, choice % 4 < 2 ? size : -size, lattice, source.metric);
    const Mask better = fit.distance < best.distance;
    best = {select(better, fit.codes, best.codes), select(better, fit.color, best.color),
            min(fit.distance, best.distance)};
    best_choice = select(better, splat(choice), best_choice);
    if (!any(splat_wide(0) < best.distance)) break;
  }
  const HalfFit half = {best.codes, hn::ShiftRight<2>(best_choice) & splat(7), best.distance};
  const SelectorBits selectors = {all_bits(hn::TestBit(best_choice, splat(2))),
                                  all_bits(hn::TestBit(best_choice, splat(1)))};
  Rgb factors;
  for (size_t c = 0; c < 3; ++c) factors[c] = hn::ShiftLeft<4>(best.color[c]) - mean[c] - mean[c];
  return {pack_halves({{half, half}, best_choice < splat(32), in_all_lanes(false)}, selectors, mode_flag(source)),
          source.metric.dot(best.color, factors) + source.energy};
}

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#endif
