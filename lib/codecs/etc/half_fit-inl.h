// Fits one half of an ETC1 block: a base colour, and the table by which its texels brighten or darken that.
//
// A modifier adds the same to R, G and B. So unless a channel clamps, the error splits into the base colour's own,
// which follows from the half's mean, and a gain that depends only on each texel's luma. All eight tables are therefore
// scored from eight numbers, without choosing selectors. The best base lies near the grey line through the mean, and
// the search walks along it.
//
// Scales: means are sixteenths of an 8-bit step, up to 4080. Luma is LumaWeights::kTotal to a step, up to 6120. Errors
// are weighted by kTotal in all, and lack the texels' own squares, so they are mostly negative.

#if defined(TEXBAKE_CODECS_ETC_HALF_FIT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ETC_HALF_FIT_INL_H
#undef TEXBAKE_CODECS_ETC_HALF_FIT_INL_H
#else
#define TEXBAKE_CODECS_ETC_HALF_FIT_INL_H
#endif

#include "codecs/etc/palette_search-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {

using Members = std::array<int, 8>;
/// The texels of each half: side by side, or stacked if the block is flipped.
inline constexpr std::array<std::array<Members, 2>, 2> kHalves = {{
    {{{0, 1, 4, 5, 8, 9, 12, 13}, {2, 3, 6, 7, 10, 11, 14, 15}}},
    {{{0, 1, 2, 3, 4, 5, 6, 7}, {8, 9, 10, 11, 12, 13, 14, 15}}},
}};

struct Half {
  HWY_INLINE Half(const Source& source, const Members& texels) : members(texels) {
    mean = {zero(), zero(), zero()};
    for (size_t i = 0; i < 8; ++i) {
      luma[i] = source.luma[members[i]];
      for (size_t c = 0; c < 3; ++c) mean[c] += source.texels[c][members[i]];
    }
    for (I16& sum : mean) {
      sum += sum;
      assert(all_within(sum, 0, 16 * 255));
    }
  }

  /// In sixteenths.
  Rgb mean;
  std::array<I16, 8> luma;
  const Members& members;
};

struct HalfFit {
  Rgb codes;
  I16 table;
  I32 error;

  HWY_INLINE void replace_where(Mask mask, const HalfFit& other) {
    for (size_t c = 0; c < 3; ++c) codes[c] = select(mask, other.codes[c], codes[c]);
    table = select(mask, other.table, table);
    error = select(mask, other.error, error);
  }
};

/// Finds the best table for a fit's base colour, as if nothing clamped, which can only overstate the error.
///
/// A modifier m takes m (2 d - m kTotal) from the error of a texel whose luma is d away from the base's. So a table
/// gains that for its small modifier, plus an amount in proportion to how far d lies past the middle of the two.
template <bool kHoles>
HWY_NOINLINE void choose_table(const Half& half, const Lattice& lattice, const LumaWeights& metric, HalfFit& fit) {
  const Rgb base = lattice.expand(fit.codes);
  const I16 base_luma = metric.luma(base);
  assert(all_within(base_luma, 0, 255 * LumaWeights::kTotal));
  // About the mean, the distances add up to 24,480 at most. From a far base the sums saturate, which understates
  // its gain.
  std::array<U16, 8> distances;
  I16 total = zero();
  for (size_t i = 0; i < 8; ++i) {
    distances[i] = as_unsigned(hn::Abs(half.luma[i] - base_luma));
    total = hn::SaturatedAdd(total, as_signed(distances[i]));
  }
  // Eight times the change in error, plus the table's number.
  I32 least = worst_error();
  HWY_UNROLL(8)
  for (int table = 0; table < 8; ++table) {
    const int small = kHoles ? 0 : etc::kSmallModifiers[table];
    const int large = etc::kLargeModifiers[table];
    const U16 middle = as_unsigned(splat((small + large) * LumaWeights::kTotal / 2));
    I16 excess = as_signed(hn::SaturatedSub(distances[0], middle));
    for (size_t i = 1; i < 8; ++i) excess = hn::SaturatedAdd(excess, as_signed(hn::SaturatedSub(distances[i], middle)));
    least = min(least, dot2(total, splat(-16 * small), excess, splat(-16 * (large - small))) +
                           splat_wide(64 * LumaWeights::kTotal * small * small + table));
  }
  // The base's own error, less the texels' squares, is base * (8 base - 2 sum). The factors lie within 4080.
  Rgb factors;
  for (size_t c = 0; c < 3; ++c) factors[c] = hn::ShiftLeft<3>(base[c]) - half.mean[c];
  fit.table = narrow(low_bits<3>(least));
  fit.error = metric.dot(base, factors) + shift_right<3>(least);
}

HWY_INLINE void fit_table(const Source& source, const Half& half, const Rgb& codes, const Lattice& lattice,
                          HalfFit& fit) {
  for (size_t c = 0; c < 3; ++c) fit.codes[c] = lattice.limit(codes[c], c);
  source.has_holes ? choose_table<true>(half, lattice, source.metric, fit)
                   : choose_table<false>(half, lattice, source.metric, fit);
}

/// The next codes along the grey line through `mean`: the channel that lags most takes a step of `direction`, 1 or -1.
HWY_INLINE Rgb step_along_grey(const Rgb& codes, const Rgb& mean, const Lattice& lattice, int direction) {
  Rgb lead;
  for (int c = 0; c < 3; ++c) {
    const I16 offset = codes[c] * lattice.sixteenths_per_code - mean[c];
    assert(all_within(offset, -8191, 8191));
    // The channel's number in the two lowest bits settles ties.
    lead[c] = offset * splat(4 * direction) + splat(c);
  }
  const I16 last = hn::Min(lead[0], hn::Min(lead[1], lead[2]));
  Rgb next;
  for (size_t c = 0; c < 3; ++c) next[c] = codes[c] + hn::IfThenElseZero(lead[c] == last, splat(direction));
  return next;
}

/// Searches whole palettes, starting from `fit` and from bases at several brightnesses.
HWY_NOINLINE inline HalfFit fit_clamped(const Source& source, const Half& half, const Lattice& lattice,
                                        const HalfFit& fit, const etc::PaletteEffort& effort) {
  // How far from the mean the base starts, in sixteenths of the large modifier. Empirical, most useful first.
  static constexpr std::array<int, 11> kShifts = {0, 9, -9, 4, -4, 15, -15, 12, -12, 20, -20};
  // Clamping pulls levels in, so wider tables gain most from it.
  static constexpr std::array<int, 8> kTableChanges = {1, 0, 2, -1, 3, -2, 4, -3};
  PaletteSearch search(source, half.members, Shape::Half, lattice);
  search.start_from({{fit.codes, fit.codes}, fit.table}, 1);
  for (int n = 0; n < effort.tables; ++n) {
    const I16 table = (hn::Min(fit.table, splat(6)) + splat(kTableChanges[n])) & splat(7);
    for (int start = 0; start < effort.starts; ++start) {
      const I16 shift = look_up(etc::kLargeModifiers, table) * splat(kShifts[start]);
      const Rgb codes = lattice.nearest({half.mean[0] + shift, half.mean[1] + shift, half.mean[2] + shift});
      search.start_from({{codes, codes}, table}, effort.rounds);
    }
  }
  search.polish(effort);
  return {search.best().codes[0], search.best().table, search.error()};
}

/// Fills `best` in place: copying a fit takes a good part of the time that finding it does.
HWY_INLINE void fit_half(const Source& source, const Half& half, const Lattice& lattice, int steps,
                         const etc::PaletteEffort& palettes, HalfFit& best) {
  fit_table(source, half, lattice.nearest(half.mean), lattice, best);
  for (int direction = -1; direction <= 1 && steps > 0; direction += 2) {
    Rgb codes = lattice.nearest(half.mean);
    for (int step = 0; step < steps; ++step) {
      codes = step_along_grey(codes, half.mean, lattice, direction);
      HalfFit fit;
      fit_table(source, half, codes, lattice, fit);
      best.replace_where(fit.error < best.error, fit);
    }
  }
  if (palettes.tables > 0) best = fit_clamped(source, half, lattice, best, palettes);
}

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#endif
