// The steps of fitting a BC1 colour block: its palette, sorting texels onto it, solving for endpoints, and its bits.
//
// Texels are numbered by their step along the line. kSteps is 3 for four colours and 2 for three.

#if defined(TEXBAKE_BC_COLOR_LINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_BC_COLOR_LINE_INL_H
#undef TEXBAKE_BC_COLOR_LINE_INL_H
#else
#define TEXBAKE_BC_COLOR_LINE_INL_H
#endif

#include <cmath>

#include "simd/blocks-inl.h"
#include "simd/line_fit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc1 {

/// The line's two ends, as 5:6:5 codes.
using Endpoints = std::array<Rgb, 2>;

inline constexpr std::array<int, 3> kMaxCode = {31, 63, 31};

HWY_INLINE I16 expand(I16 code, size_t channel) { return hn::ShiftRight<4>(code * splat(channel == 1 ? 65 : 132)); }
HWY_INLINE I16 quantize(I16 value, size_t channel) { return scale_rounded(value, kMaxCode[channel], 255); }

/// One channel of the palette, from expanded endpoints.
template <int kSteps>
HWY_INLINE std::array<I16, kSteps + 1> levels_between(I16 first, I16 last) {
  const I16 step = scale_rounded(last - first, 1, kSteps);
  if constexpr (kSteps == 3) {
    return {first, first + step, last - step, last};
  } else {
    return {first, first + step, last};
  }
}

/// Channel weights with the largest scaled to 1.
struct ColorWeights {
  /// With weights up to this, three weighted 8-bit differences add up within 16 bits.
  static constexpr float kIntegerScale = 42;

  explicit ColorWeights(const ChannelWeights& given) {
    const float largest = std::max({given[0], given[1], given[2]});
    for (size_t c = 0; c < 3; ++c) {
      weights[c] = given[c] / largest;
      integer_weights[c] = static_cast<int>(std::ceil(weights[c] * kIntegerScale));
    }
  }

  std::array<float, 3> weights;
  std::array<int, 3> integer_weights;
};

/// The magnitudes of an axis add up to about this, so that a colour's position along it fits 16 bits.
inline constexpr float kAxisTotal = 126;

HWY_INLINE Rgb axis_along(const Rgb& direction, const ColorWeights& metric) {
  const auto weighted = [&](size_t c) HWY_ATTR { return direction[c] * splat(metric.integer_weights[c]); };
  const Rgb axis = {weighted(0), weighted(1), weighted(2)};
  const I16 total = hn::Max(hn::Abs(axis[0]) + hn::Abs(axis[1]) + hn::Abs(axis[2]), splat(1));
  const I16 scale = round_to_int(splat_float(kAxisTotal * 32768) / unsigned_to_float(total));
  return {hn::MulFixedPoint15(axis[0], scale), hn::MulFixedPoint15(axis[1], scale),
          hn::MulFixedPoint15(axis[2], scale)};
}

HWY_INLINE I16 position_of(const Rgb& color, const Rgb& axis) {
  assert(all_within(hn::Abs(axis[0]) + hn::Abs(axis[1]) + hn::Abs(axis[2]), 0, INT16_MAX / 255));
  return color[0] * axis[0] + color[1] * axis[1] + color[2] * axis[2];
}

/// A texel's step is the number of thresholds that its position along the axis exceeds.
template <int kSteps>
struct Ruler {
  Rgb axis;
  std::array<I16, kSteps> thresholds;
};

/// The ruler that sends each texel to the nearest colour of a palette. Ties go to the lower step.
template <int kSteps>
HWY_INLINE Ruler<kSteps> ruler_of(const Endpoints& ends, const ColorWeights& metric) {
  std::array<std::array<I16, kSteps + 1>, 3> levels;
  Rgb direction;
  HWY_UNROLL(3)
  for (size_t c = 0; c < 3; ++c) {
    levels[c] = levels_between<kSteps>(expand(ends[0][c], c), expand(ends[1][c], c));
    direction[c] = levels[c][kSteps] - levels[c][0];
  }
  Ruler<kSteps> ruler = {axis_along(direction, metric)};
  I16 below = position_of({levels[0][0], levels[1][0], levels[2][0]}, ruler.axis);
  HWY_UNROLL(3)
  for (size_t step = 1; step <= kSteps; ++step) {
    const I16 above = position_of({levels[0][step], levels[1][step], levels[2][step]}, ruler.axis);
    ruler.thresholds[step - 1] = below + hn::ShiftRight<1>(above - below);
    below = above;
  }
  return ruler;
}

/// A number of texels and their total colour.
struct Tally {
  I16 count;
  Rgb sum;
};

/// Texels to be fitted. Hidden ones have been given the colour `filler`, and are taken back out of every tally.
struct Colors {
  const Texels& texels;
  Tally visible;
  Rgb filler;
  Tally hidden;
};

HWY_INLINE Colors all_visible(const Texels& texels) {
  const Rgb none = {zero(), zero(), zero()};
  return {texels, {splat(16), {sum_of(texels[0]), sum_of(texels[1]), sum_of(texels[2])}}, none, {zero(), none}};
}

/// Hides the texels with alpha below `limit`, unless that is all of them.
inline HWY_NOINLINE Colors hide_texels(Texels& texels, int limit) {
  const Hidden hidden = fill_hidden_texels(texels, limit);
  Colors colors = {texels, {splat(16) - hidden.count}, hidden.filler, {hidden.count}};
  for (size_t c = 0; c < 3; ++c) {
    colors.hidden.sum[c] = hidden.filler[c] * hidden.count;
    colors.visible.sum[c] = sum_of(texels[c]) - colors.hidden.sum[c];
  }
  return colors;
}

/// Element i tallies the texels at step i or beyond. This is all that fitting and scoring need to know of a block.
template <int kSteps>
using Clusters = std::array<Tally, kSteps + 1>;

template <int kSteps>
HWY_INLINE Clusters<kSteps> cluster(const Colors& colors, const Ruler<kSteps>& ruler) {
  Plane positions;
  for (size_t i = 0; i < 16; ++i) positions[i] = position_of(color_at(colors.texels, i), ruler.axis);
  const I16 filler_position = position_of(colors.filler, ruler.axis);
  Clusters<kSteps> clusters;
  clusters[0] = colors.visible;
  HWY_UNROLL(1)
  for (size_t step = 1; step <= kSteps; ++step) {
    const I16 threshold = ruler.thresholds[step - 1];
    const I16 filler_beyond = all_bits(filler_position > threshold);
    Tally tally = {hn::Neg(colors.hidden.count & filler_beyond)};
    for (size_t c = 0; c < 3; ++c) tally.sum[c] = hn::Neg(colors.hidden.sum[c] & filler_beyond);
    HWY_UNROLL(4)
    for (size_t i = 0; i < 16; ++i) {
      const I16 beyond = all_bits(positions[i] > threshold);
      tally.count -= beyond;
      HWY_UNROLL(3)
      for (size_t c = 0; c < 3; ++c) tally.sum[c] += colors.texels[c][i] & beyond;
    }
    clusters[step] = tally;
  }
  return clusters;
}

/// One channel's squared error as a function of its palette, less a part that no palette changes.
template <int kSteps>
class ChannelError {
 public:
  using Levels = std::array<I16, kSteps + 1>;

  HWY_INLINE ChannelError(const Clusters<kSteps>& clusters, size_t channel) {
    for (size_t step = 0; step <= kSteps; ++step) {
      const bool last = step == kSteps;
      counts_[step] = clusters[step].count - (last ? zero() : clusters[step + 1].count);
      const I16 sum = clusters[step].sum[channel] - (last ? zero() : clusters[step + 1].sum[channel]);
      doubled_sums_[step] = sum + sum;
    }
  }

  /// Modulo 2^16, which is enough to compare palettes that lie close together.
  HWY_INLINE I16 wrapped(const Levels& levels) const {
    I16 error = levels[0] * factor(levels, 0);
    for (size_t step = 1; step <= kSteps; ++step) error += levels[step] * factor(levels, step);
    return error;
  }

  HWY_INLINE I32 exact(const Levels& levels) const {
    return dot2(levels[0], factor(levels, 0), levels[1], factor(levels, 1)) +
           dot2(levels[2], factor(levels, 2), kSteps == 3 ? levels[kSteps] : zero(), factor(levels, kSteps));
  }

 private:
  HWY_INLINE I16 factor(const Levels& levels, size_t step) const {
    return counts_[step] * levels[step] - doubled_sums_[step];
  }

  Levels counts_;
  Levels doubled_sums_;
};

template <int kSteps>
HWY_INLINE F32 error_of(const Clusters<kSteps>& clusters, const Endpoints& ends, const ColorWeights& metric) {
  F32 error = splat_float(0);
  for (size_t c = 0; c < 3; ++c) {
    const auto levels = levels_between<kSteps>(expand(ends[0][c], c), expand(ends[1][c], c));
    error = error + to_float(ChannelError<kSteps>(clusters, c).exact(levels)) * metric.weights[c];
  }
  return error;
}

/// The best pair among the kChoices codes nearest to each of one channel's ideal endpoints.
template <int kSteps, int kChoices>
HWY_INLINE std::array<I16, 2> best_codes(const ChannelError<kSteps>& error, const std::array<F32, 2>& ideal,
                                         size_t channel) {
  const int max_code = kMaxCode[channel];
  std::array<I16, 2> lowest;
  for (size_t end = 0; end < 2; ++end) {
    const F32 code = ideal[end] * (max_code / 255.0f) + (1 - kChoices) / 2.0f;
    lowest[end] = clamp(round_to_int(code), 0, max_code - (kChoices - 1));
  }
  I16 best_error = zero();
  I16 best_choice = zero();
  for (int first = 0; first < kChoices; ++first) {
    for (int last = 0; last < kChoices; ++last) {
      const I16 trial = error.wrapped(
          levels_between<kSteps>(expand(lowest[0] + splat(first), channel), expand(lowest[1] + splat(last), channel)));
      if (first + last == 0) best_error = trial;
      const I16 change = trial - best_error;
      best_error += hn::Min(change, zero());
      best_choice = hn::Max(best_choice, hn::BroadcastSignBit(change) & splat(first * 16 + last));
    }
  }
  return {lowest[0] + hn::ShiftRight<4>(best_choice), lowest[1] + (best_choice & splat(15))};
}

template <int kSteps, int kChoices>
HWY_INLINE Endpoints solve_endpoints(const Clusters<kSteps>& clusters) {
  I16 step_sum = zero();
  I16 step_square_sum = zero();
  for (int step = 1; step <= kSteps; ++step) {
    step_sum += clusters[step].count;
    step_square_sum += clusters[step].count * splat(2 * step - 1);
  }

  const EndpointSolver solver(unsigned_to_float(clusters[0].count), unsigned_to_float(step_sum),
                              unsigned_to_float(step_square_sum), kSteps);
  Endpoints ends;
  for (size_t c = 0; c < 3; ++c) {
    I16 weighted_sum = zero();
    for (int step = 1; step <= kSteps; ++step) weighted_sum += clusters[step].sum[c];
    const std::array<F32, 2> ideal =
        solver.solve(unsigned_to_float(clusters[0].sum[c]), unsigned_to_float(weighted_sum));
    std::array<I16, 2> codes = best_codes<kSteps, kChoices>(ChannelError<kSteps>(clusters, c), ideal, c);
    // A channel at 1 throughout stays there on every step, also on those that no texel uses yet: shaders rely on it.
    const I16 full = hn::IfThenElseZero(clusters[0].sum[c] == clusters[0].count * splat(255), splat(kMaxCode[c]));
    ends[0][c] = codes[0] | full;
    ends[1][c] = codes[1] | full;
  }
  return ends;
}

/// Nearby codes whose four-colour step 1 lies within 1 of a colour.
HWY_INLINE Endpoints endpoints_for_solid(const Rgb& color) {
  Endpoints ends;
  I16 red_miss = zero();
  HWY_UNROLL(3)
  for (size_t c = 0; c < 3; ++c) {
    ends[0][c] = quantize(color[c], c);
    const I16 first = expand(ends[0][c], c);
    const I16 ideal_last = first + (color[c] - first) * splat(3);
    // Green halfway between two levels misses either way. Leaning to red's side keeps greys free of a tint.
    ends[1][c] = c == 1 ? clamp(scale_rounded(ideal_last + ideal_last - red_miss, kMaxCode[c], 510), 0, kMaxCode[c])
                        : quantize(ideal_last, c);
    if (c == 0) red_miss = color[0] - levels_between<3>(first, expand(ends[1][0], 0))[1];
  }
  return ends;
}

HWY_INLINE I16 pack_565(const Rgb& codes) {
  return hn::ShiftLeft<11>(codes[0]) | hn::ShiftLeft<5>(codes[1]) | codes[2];
}

/// Turns eight 2-bit steps into the format's indices, which list the two ends first.
template <int kSteps>
HWY_INLINE I16 steps_to_indices(I16 steps) {
  const I16 low_bits = steps & splat(0x5555);
  const I16 high_bits = hn::ShiftRight<1>(steps) & splat(0x5555);
  return high_bits | hn::ShiftLeft<1>(kSteps == 3 ? low_bits ^ high_bits : low_bits);
}

/// The finished block, from two words of steps. The order of the endpoints tells a decoder the number of colours.
/// Equal ones get index 0 throughout, which every mode reads alike.
template <int kSteps>
HWY_INLINE BlockWords pack_steps(const Endpoints& ends, const std::array<I16, 2>& steps) {
  const I16 first = pack_565(ends[0]);
  const I16 last = pack_565(ends[1]);
  const I16 smaller = min_unsigned(first, last);
  const I16 larger = first ^ last ^ smaller;
  BlockWords words = {kSteps == 3 ? larger : smaller, kSteps == 3 ? smaller : larger};
  HWY_UNROLL(2)
  for (size_t half = 0; half < 2; ++half) {
    const I16 in_order = select(words[0] == first, steps[half], splat(0x5555 * kSteps) - steps[half]);
    words[2 + half] = hn::IfThenZeroElse(first == last, steps_to_indices<kSteps>(in_order));
  }
  return words;
}

/// Two words of 2-bit steps, texel 0 lowest.
template <int kSteps>
HWY_INLINE std::array<I16, 2> steps_on(const Ruler<kSteps>& ruler, const Texels& texels) {
  std::array<I16, 2> steps = {zero(), zero()};
  HWY_UNROLL(16)
  for (int i = 15; i >= 0; --i) {
    const I16 position = position_of(color_at(texels, i), ruler.axis);
    I16 minus_step = all_bits(position > ruler.thresholds[0]) + all_bits(position > ruler.thresholds[1]);
    if constexpr (kSteps == 3) minus_step += all_bits(position > ruler.thresholds[2]);
    steps[i / 8] = hn::ShiftLeft<2>(steps[i / 8]) - minus_step;
  }
  return steps;
}

/// The finished block, with each texel on its nearest step.
template <int kSteps>
HWY_NOINLINE BlockWords pack_block(const Texels& texels, const Endpoints& ends, const ColorWeights& metric) {
  return pack_steps<kSteps>(ends, steps_on(ruler_of<kSteps>(ends, metric), texels));
}

}  // namespace texbake::HWY_NAMESPACE::bc1
HWY_AFTER_NAMESPACE();

#endif
