// ETC1 blocks, which ETC2 has too: how to halve them, how to pair the halves' base colours, and their bits.
//
// Both flips are fitted. In a differential pair, one half leads, and the other is fitted within its reach.

#if defined(TEXBAKE_ETC_HALVES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_ETC_HALVES_INL_H
#undef TEXBAKE_ETC_HALVES_INL_H
#else
#define TEXBAKE_ETC_HALVES_INL_H
#endif

#include "codecs/etc/half_fit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {

/// How a block's two base colours are chosen. Five-bit codes are differential: the second is within -4..3 of the first.
enum class Pairing : uint8_t {
  /// MeetHalfway where the means are within reach of each other, and Individual elsewhere.
  ByMeans,
  MeetHalfway,
  Individual,
  SecondLeads,
  FirstLeads,
};
inline constexpr std::array kPairings = {Pairing::MeetHalfway, Pairing::Individual, Pairing::SecondLeads,
                                         Pairing::FirstLeads};

/// All of a block but its selectors.
struct HalfPair {
  std::array<HalfFit, 2> fits;
  Mask differential;
  Mask flip;

  HWY_INLINE I32 error() const { return fits[0].error + fits[1].error; }
  HWY_INLINE void keep_better(const HalfPair& other) {
    const Mask better = other.error() < error();
    for (size_t i = 0; i < 2; ++i) fits[i].replace_where(better, other.fits[i]);
    differential = hn::Or(hn::And(better, other.differential), hn::AndNot(better, differential));
    flip = hn::Or(hn::And(better, other.flip), hn::AndNot(better, flip));
  }
};

/// Fits blocks with one way of halving them.
class HalvesSearch {
 public:
  HWY_INLINE HalvesSearch(const Source& source, const etc::HalvesEffort& effort, int flip)
      : halves_{Half(source, kHalves[flip][0]), Half(source, kHalves[flip][1])},
        source_(source),
        effort_(effort),
        flip_(flip) {}

  HWY_INLINE HalfPair run() const {
    HalfPair best = fit(effort_.pairings == 0 ? Pairing::ByMeans : kPairings[0]);
    for (int n = 1; n < effort_.pairings; ++n) {
      if (kPairings[n] != Pairing::Individual || has_individual_mode()) best.keep_better(fit(kPairings[n]));
    }
    return best;
  }

 private:
  bool has_individual_mode() const { return source_.kind != etc::ColorKind::Cutout; }

  /// By how many five-bit codes the second mean is out of the first's reach.
  HWY_INLINE Rgb shortfall() const {
    const Lattice lattice = Lattice::whole(in_all_lanes(true));
    Rgb codes;
    for (size_t c = 0; c < 3; ++c) {
      const I16 change = lattice.nearest(halves_[1].mean[c]) - lattice.nearest(halves_[0].mean[c]);
      codes[c] = change - clamp(change, -4, 3);
    }
    return codes;
  }

  HWY_NOINLINE HalfPair fit(Pairing pairing) const {
    const Rgb gap = shortfall();
    const Mask differential = pairing == Pairing::ByMeans && has_individual_mode()
                                  ? hn::Abs(gap[0]) + hn::Abs(gap[1]) + hn::Abs(gap[2]) < splat(2)
                                  : in_all_lanes(pairing != Pairing::Individual);
    Lattice lattice = Lattice::whole(differential);
    for (size_t c = 0; c < 3 && (pairing == Pairing::ByMeans || pairing == Pairing::MeetHalfway); ++c) {
      const I16 needed = hn::IfThenElseZero(differential, gap[c]);
      const I16 halfway = lattice.nearest(halves_[0].mean[c]) + hn::ShiftRight<1>(needed);
      lattice.low[c] = hn::IfThenElseZero(needed > zero(), halfway);
      lattice.high[c] = select(needed < zero(), halfway, lattice.high[c]);
    }
    const int leader = pairing == Pairing::SecondLeads ? 1 : 0;
    const int steps = pairing == Pairing::Individual ? effort_.individual_steps : effort_.steps;
    HalfPair pair;
    pair.differential = differential;
    pair.flip = in_all_lanes(flip_ == 1);
    fit_half(source_, halves_[leader], lattice, steps, effort_.palettes, pair.fits[leader]);
    for (size_t c = 0; c < 3; ++c) {
      const I16 code = pair.fits[leader].codes[c];
      lattice.low[c] = hn::IfThenElseZero(differential, hn::Max(code - splat(4 - leader), zero()));
      lattice.high[c] = select(differential, hn::Min(code + splat(3 + leader), splat(31)), splat(15));
    }
    fit_half(source_, halves_[1 - leader], lattice, steps, effort_.palettes, pair.fits[1 - leader]);
    return pair;
  }

  std::array<Half, 2> halves_;
  const Source& source_;
  const etc::HalvesEffort& effort_;
  int flip_;
};

/// Gives each texel the modifier nearest to its brightness, which is right unless a colour clamps.
HWY_INLINE SelectorBits selectors_by_luma(const Source& source, const HalfPair& pair) {
  const Lattice lattice = Lattice::whole(pair.differential);
  std::array<I16, 2> base_lumas;
  std::array<I16, 2> middles;
  for (size_t i = 0; i < 2; ++i) {
    const HalfFit& fit = pair.fits[i];
    const I16 small = source.has_holes ? zero() : look_up(etc::kSmallModifiers, fit.table);
    base_lumas[i] = source.metric.luma(lattice.expand(fit.codes));
    middles[i] = (small + look_up(etc::kLargeModifiers, fit.table)) * splat(LumaWeights::kTotal / 2);
  }
  SelectorBits bits = {zero(), zero()};
  HWY_UNROLL(4)
  for (int quarter = 0; quarter < 4; ++quarter) {
    const int right = quarter % 2;
    const int lower = quarter / 2;
    const I16 base_luma = select(pair.flip, base_lumas[lower], base_lumas[right]);
    const I16 middle = select(pair.flip, middles[lower], middles[right]);
    // Ties go outwards, where clamping makes black and white exact.
    const I16 darker_below = base_luma - all_bits(base_luma < splat(128 * LumaWeights::kTotal));
    for (const int offset : {0, 1, 4, 5}) {
      const int texel = 8 * lower + 2 * right + offset;
      const I16 place = splat(1 << etc::transposed(texel));
      bits[0] |= hn::IfThenElseZero(source.luma[texel] < darker_below, place);
      bits[1] |= hn::IfThenElseZero(hn::Abs(source.luma[texel] - base_luma) > middle, place);
    }
  }
  if (source.has_holes) bits[0] &= bits[1];
  return bits;
}

HWY_NOINLINE inline SelectorBits nearest_selectors(const Source& source, const HalfPair& pair) {
  std::array<SelectorBits, 2> by_flip = {{{zero(), zero()}, {zero(), zero()}}};
  for (size_t flip = 0; flip < 2; ++flip) {
    for (size_t i = 0; i < 2; ++i) {
      const HalfFit& fit = pair.fits[i];
      PaletteSearch search(source, kHalves[flip][i], Shape::Half, Lattice::whole(pair.differential));
      const SelectorBits bits = search.selectors_for({{fit.codes, fit.codes}, fit.table});
      by_flip[flip] = {by_flip[flip][0] | bits[0], by_flip[flip][1] | bits[1]};
    }
  }
  return select(pair.flip, by_flip[1], by_flip[0]);
}

HWY_INLINE BlockWords pack_halves(const HalfPair& pair, const SelectorBits& selectors, I16 flag) {
  const auto& [first, second] = pair.fits;
  Rgb bytes;
  for (size_t c = 0; c < 3; ++c) {
    const I16 change = (second.codes[c] - first.codes[c]) & splat(7);
    bytes[c] = select(pair.differential, hn::ShiftLeft<3>(first.codes[c]) | change,
                      hn::ShiftLeft<4>(first.codes[c]) | second.codes[c]);
  }
  const I16 flags = hn::IfThenElseZero(pair.differential, flag) | hn::IfThenElseZero(pair.flip, splat(1));
  return {hn::ShiftLeft<8>(bytes[0]) | bytes[1],
          hn::ShiftLeft<8>(bytes[2]) | hn::ShiftLeft<5>(first.table) | hn::ShiftLeft<2>(second.table) | flags,
          selectors[0], selectors[1]};
}

HWY_NOINLINE inline Encoded encode_halves(const Source& source, const etc::HalvesEffort& effort) {
  HalfPair best = HalvesSearch(source, effort, 0).run();
  best.keep_better(HalvesSearch(source, effort, 1).run());
  const SelectorBits selectors =
      effort.palettes.tables > 0 ? nearest_selectors(source, best) : selectors_by_luma(source, best);
  return {pack_halves(best, selectors, mode_flag(source)), best.error() + source.energy};
}

// In a block of one colour, or nearly, any of the 32 modifiers may be the one that leads from a base colour to it.

/// A colour made of a base and one modifier.
struct FlatFit {
  Rgb codes;
  Rgb color;
  /// Ranks fits, but is not the block's error.
  I32 distance;
};

/// `mean` is in sixteenths.
HWY_NOINLINE inline FlatFit fit_flat(const Rgb& mean, int modifier, const Lattice& lattice, const LumaWeights& metric) {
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
    misses[c] = hn::Min(hn::Abs(miss_of(fit.codes[c])), splat(INT16_MAX / LumaWeights::kTotal));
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
