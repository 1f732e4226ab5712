// Fits words' colours by least squares, while the weights and the neighbours' colours stay as they are.
//
// Colours are in the grid's units, five bits times kLevel. Shares are out of 256, and 64 times a share still fits 16
// bits.

#if defined(TEXBAKE_CODECS_PVRTC_COLORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_COLORS_INL_H
#undef TEXBAKE_CODECS_PVRTC_COLORS_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_COLORS_INL_H
#endif

#include "codecs/pvrtc/error-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

/// A step of 1 in a decoded byte, in the grid's units.
constexpr float units_per_byte(int channel) { return kLevel / (channel == kAlphaChannel ? 8.5f : 8.25f); }

/// The values that one channel of a colour can take.
class Ladder {
 public:
  Ladder(int end, bool opaque, int channel) {
    const int bits = kColorBits[end][opaque ? 1 : 0][channel];
    top_ = (1 << bits) - 1;
    if (channel == kAlphaChannel) {
      eighths_ = 32;
      base_ = opaque ? kOpaqueAlpha : 0;
      codes_per_unit_ = 1.0f / (4 * kLevel);
    } else {
      eighths_ = ((1 << bits) + 1) << 8 >> 2 * bits;
      codes_per_unit_ = static_cast<float>(top_) / (31 * kLevel);
    }
  }

  /// `lean` is added to the code before rounding: -0.5 rounds down.
  HWY_INLINE I16 nearest(const F32& value, float lean = 0) const {
    const I16 code = clamp(round_to_int(value * codes_per_unit_ + lean), 0, top_);
    return hn::ShiftRight<3>(code * splat(eighths_)) * splat(kLevel) + splat(base_);
  }

 private:
  int top_;
  /// A code times this, over 8, repeats its bits to fill five.
  int eighths_;
  int base_ = 0;
  float codes_per_unit_;
};

/// How the error of a channel grows as A and B move: aa a² + 2 ab a b + bb b².
template <class Sum>
struct Curvature {
  Sum aa;
  Sum ab;
  Sum bb;
};

/// The normal equations for moving one word's colours.
template <int kChannels>
struct Equations {
  /// For each kind of channel, because holes and visibility treat them differently.
  std::array<Curvature<I32>, kChannels - 2> curvature;
  std::array<std::array<I32, 2>, kChannels> pull;
};

/// One texel's part in the equations.
template <int kChannels>
struct Term {
  /// The shares of A and B out of 256,
  std::array<I16, 2> shares;
  /// and 64 times those, times how much the texel counts.
  std::array<std::array<I16, 2>, kChannels - 2> counted;
  Color<kChannels> residual;
};

template <int kChannels>
HWY_INLINE Term<kChannels> term_of(const Words& words, const Tap& tap, int share, const Ends<kChannels>& sums,
                                   const ErrorWeights& metric) {
  const I16 stored = words.weight(tap);
  const I16 weight = stored & splat(kHole - 1);
  const Color<kChannels> source = words.source<kChannels>(tap);
  Term<kChannels> term;
  term.shares = {(splat(kFullWeight) - weight) * splat(share), weight * splat(share)};
  for (int c = 0; c < kChannels; ++c) {
    const I16 a = to_byte(sums[0][c], c);
    term.residual[c] = metric.aim(source[c], c) - a - hn::ShiftRight<3>((to_byte(sums[1][c], c) - a) * weight);
  }
  term.counted[0] = {hn::ShiftLeft<6>(term.shares[0]), hn::ShiftLeft<6>(term.shares[1])};
  if constexpr (kChannels == 4) {
    const std::array<I16, 2> factors = metric.texel_factors(source[kAlphaChannel]);
    const I16 of_alpha = hn::IfThenZeroElse(stored != weight, hn::MulFixedPoint15(factors[1], factors[1]));
    for (int end = 0; end < 2; ++end) {
      term.counted[1][end] = hn::MulFixedPoint15(term.counted[0][end], of_alpha);
      term.counted[0][end] = hn::MulFixedPoint15(term.counted[0][end], hn::MulFixedPoint15(factors[0], factors[0]));
    }
  }
  return term;
}

template <int kChannels>
HWY_NOINLINE Equations<kChannels> equations_of(const Words& words, const Window& reach, const ErrorWeights& metric) {
  Enlarged<kChannels> sums;
  enlarge<kChannels>(words, reach, sums);
  const I32 none = splat_wide(0);
  Equations<kChannels> total;
  total.curvature.fill({none, none, none});
  total.pull.fill({none, none});
  // Two texels at a time, because the multiplier adds pairs.
  for (size_t i = 0; i < reach.taps.size(); i += 2) {
    const size_t j = std::min(i + 1, reach.taps.size() - 1);
    const int first_share = reach.taps[i].share;
    const int second_share = j > i ? reach.taps[j].share : 0;
    const Term<kChannels> p = term_of<kChannels>(words, reach.taps[i], first_share, sums[i], metric);
    const Term<kChannels> q = term_of<kChannels>(words, reach.taps[j], second_share, sums[j], metric);
    for (int kind = 0; kind < kChannels - 2; ++kind) {
      Curvature<I32>& sum = total.curvature[kind];
      sum.aa = sum.aa + dot2(p.counted[kind][0], p.shares[0], q.counted[kind][0], q.shares[0]);
      sum.ab = sum.ab + dot2(p.counted[kind][0], p.shares[1], q.counted[kind][0], q.shares[1]);
      sum.bb = sum.bb + dot2(p.counted[kind][1], p.shares[1], q.counted[kind][1], q.shares[1]);
    }
    for (int c = 0; c < kChannels; ++c) {
      for (int end = 0; end < 2; ++end) {
        total.pull[c][end] = total.pull[c][end] +
                             dot2(p.counted[kind_of(c)][end], p.residual[c], q.counted[kind_of(c)][end], q.residual[c]);
      }
    }
  }
  return total;
}

/// The error of one channel as a function of A and B, less its minimum.
struct Bowl {
  Curvature<F32> curvature;
  /// The best A and B.
  F32 a;
  F32 b;
};

struct RoundedPair {
  std::array<I16, 2> values;
  F32 error;
};

/// The best A and B that the ladders allow. `clear` says where an end must be 0.
inline HWY_NOINLINE RoundedPair round_pair(const Bowl& bowl, const std::array<Ladder, 2>& ladders,
                                           const std::array<Mask, 2>& clear) {
  const auto [aa, ab, bb] = bowl.curvature;
  // Where B is out of range, A has to make up for it.
  const F32 lowest = to_float(ladders[1].nearest(splat_float(0)));
  const F32 highest = to_float(hn::IfThenZeroElse(clear[1], ladders[1].nearest(splat_float(32 * kLevel))));
  const F32 wanted_a = bowl.a - (min(max(bowl.b, lowest), highest) - bowl.b) * ab / aa;
  const F32 b_per_a = ab / bb;
  RoundedPair best = {{zero(), zero()}, splat_float(1e30f)};
  for (const float lean : {-0.5f, 0.5f}) {
    const I16 a = hn::IfThenZeroElse(clear[0], ladders[0].nearest(wanted_a, lean));
    const F32 miss_a = to_float(a) - bowl.a;
    const I16 b = hn::IfThenZeroElse(clear[1], ladders[1].nearest(bowl.b - miss_a * b_per_a));
    const F32 miss_b = to_float(b) - bowl.b;
    const F32 error = miss_a * (aa * miss_a + ab * miss_b * 2) + bb * miss_b * miss_b;
    best = {select(error < best.error, {a, b}, best.values), min(error, best.error)};
  }
  return best;
}

/// The colours with the least error, over every allowed choice of which are opaque.
template <int kChannels>
HWY_NOINLINE Ends<kChannels> round_ends(const Words& words, const std::array<Bowl, kChannels>& bowls,
                                        const ErrorWeights& metric) {
  const Mask never = in_all_lanes(false);
  Ends<kChannels> best = {};
  F32 least = splat_float(1e30f);
  for (int kinds = 3; kinds >= (kChannels == 4 ? 0 : 3); --kinds) {
    const std::array<bool, 2> opaque = {kinds % 2 == 1, kinds / 2 == 1};
    Mask barred = never;
    std::array<Mask, 2> clear = {never, never};
    if constexpr (kChannels == 4) {
      const AlphaRule rule(words);
      clear = rule.clear;
      for (int end = 0; end < 2; ++end) barred = hn::Or(barred, opaque[end] ? rule.clear[end] : rule.opaque[end]);
      if (!any(hn::Not(barred))) continue;
    }
    Ends<kChannels> ends;
    F32 error = splat_float(0);
    for (int c = 0; c < kChannels; ++c) {
      const RoundedPair pair = round_pair(bowls[c], {Ladder(0, opaque[0], c), Ladder(1, opaque[1], c)},
                                          c == kAlphaChannel ? clear : std::array{never, never});
      for (int end = 0; end < 2; ++end) ends[end][c] = pair.values[end];
      error = error + pair.error * metric.weight(c);
    }
    const Mask better = hn::AndNot(barred, error < least);
    for (int end = 0; end < 2; ++end) best[end] = select(better, ends[end], best[end]);
    least = select(better, error, least);
  }
  return best;
}

/// A `stride` of 1 goes to the least-squares solution. More goes past it, where weights and neighbours will follow.
template <int kChannels>
HWY_NOINLINE void fit_colors(const Words& words, const Window& reach, const ErrorWeights& metric, float stride) {
  const Equations<kChannels> equations = equations_of<kChannels>(words, reach, metric);
  const Ends<kChannels> old = words.ends<kChannels>();
  std::array<Bowl, kChannels> bowls;
  for (int c = 0; c < kChannels; ++c) {
    const Curvature<I32>& sums = equations.curvature[kind_of(c)];
    // Without damping, texels that all have one weight would leave A and B undetermined. Its size is
    // empirical: more slows every fit, and less lets such colours run off.
    const F32 damping = to_float(sums.aa + sums.bb) * 0.0005f + 1000;
    const F32 aa = to_float(sums.aa) + damping;
    const F32 ab = to_float(sums.ab);
    const F32 bb = to_float(sums.bb) + damping;
    const F32 pull_a = to_float(equations.pull[c][0]);
    const F32 pull_b = to_float(equations.pull[c][1]);
    const F32 scale = splat_float(256 * units_per_byte(c) * stride) / (aa * bb - ab * ab);
    bowls[c] = {{aa, ab, bb},
                to_float(old[0][c]) + (pull_a * bb - pull_b * ab) * scale,
                to_float(old[1][c]) + (pull_b * aa - pull_a * ab) * scale};
  }
  words.set_ends(round_ends<kChannels>(words, bowls, metric));
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
