// The fastest BC1 levels, which take a block's line from its bounding box and search nothing.

#if defined(TEXBAKE_BC_COLOR_BOX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_BC_COLOR_BOX_INL_H
#undef TEXBAKE_BC_COLOR_BOX_INL_H
#else
#define TEXBAKE_BC_COLOR_BOX_INL_H
#endif

#include "codecs/bc/color_line-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc1 {

using Box = std::array<Range, 3>;

HWY_INLINE Box box_of(const Texels& texels) { return {range_of(texels[0]), range_of(texels[1]), range_of(texels[2])}; }

HWY_INLINE I16 longest_side(const Box& box) {
  return hn::Max(box[0].high - box[0].low, hn::Max(box[1].high - box[1].low, box[2].high - box[2].low));
}

HWY_INLINE Rgb centre_of(const Box& box) {
  Rgb centre;
  for (size_t c = 0; c < 3; ++c) {
    centre[c] = as_signed(hn::AverageRound(as_unsigned(box[c].low), as_unsigned(box[c].high)));
  }
  return centre;
}

/// The box's diagonal along which the texels lie. Green always rises along it.
class Diagonal {
 public:
  /// Judges by the texels whose bits are set in `sample`.
  HWY_INLINE Diagonal(const Texels& texels, const Box& box, const Metric& metric, unsigned sample) : box_(box) {
    find_signs(texels, sample);
    scale_axis(metric);
  }

  /// The quarter of the diagonal that a colour lies in, in the top two bits.
  HWY_INLINE I16 quarter_of(const Rgb& color) const { return position_of(color, axis_) - origin_; }

  /// The diagonal's ends, drawn in a little because few texels reach the corners.
  HWY_INLINE Endpoints ends() const {
    Endpoints ends;
    for (size_t c = 0; c < 3; ++c) {
      const I16 inset = scale_rounded(box_[c].high - box_[c].low, 3, 32);
      const I16 low = quantize(box_[c].low + inset, c);
      const I16 high = quantize(box_[c].high - inset, c);
      const I16 swap = c == 1 ? zero() : (low ^ high) & falls_[c];
      ends[0][c] = low ^ swap;
      ends[1][c] = high ^ swap;
    }
    return ends;
  }

 private:
  HWY_INLINE void find_signs(const Texels& texels, unsigned sample) {
    const Rgb centre = centre_of(box_);
    I16 red_green = zero();
    I16 blue_green = zero();
    I16 red_blue = zero();
    HWY_UNROLL(16)
    for (size_t i = 0; i < 16; ++i) {
      if ((sample >> i & 1) == 0) continue;
      const Rgb offset = {texels[0][i] - centre[0], texels[1][i] - centre[1], texels[2][i] - centre[2]};
      red_green = hn::SaturatedAdd(red_green, offset[0] * offset[1]);
      blue_green = hn::SaturatedAdd(blue_green, offset[2] * offset[1]);
      red_blue = hn::SaturatedAdd(red_blue, offset[0] * offset[2]);
    }
    // Red follows blue instead where green says too little about how those two go together.
    const auto strength = [](I16 sum) HWY_ATTR { return sum ^ hn::BroadcastSignBit(sum); };
    const I16 red = select(strength(red_green) < strength(red_blue), red_blue ^ blue_green, red_green);
    falls_ = {hn::BroadcastSignBit(red), zero(), hn::BroadcastSignBit(blue_green)};
  }

  /// Makes the diagonal span 16 bits. Products may wrap, but no texel's total does, since none lies outside the box.
  HWY_INLINE void scale_axis(const Metric& metric) {
    // This leaves room for rounding the axis, and the floor on the length keeps the axis within 15 bits.
    constexpr float kSpan = 65100;
    std::array<F32, 3> weighted;
    F32 length = splat_float(0);
    for (size_t c = 0; c < 3; ++c) {
      const F32 side = to_float(widen_unsigned(box_[c].high - box_[c].low));
      weighted[c] = side * metric.weights[c];
      length = length + weighted[c] * side;
    }
    const F32 scale = splat_float(kSpan) / max(length, splat_float(2));
    origin_ = zero();
    for (size_t c = 0; c < 3; ++c) {
      axis_[c] = round_to_int(weighted[c] * scale);
      if (c != 1) axis_[c] = (axis_[c] ^ falls_[c]) - falls_[c];
      origin_ += axis_[c] * (c == 1 ? box_[c].low : select(hn::MaskFromVec(falls_[c]), box_[c].high, box_[c].low));
    }
  }

  const Box& box_;
  /// All bits set where a channel falls along the diagonal.
  Rgb falls_;
  Rgb axis_;
  I16 origin_;
};

/// Orders the endpoints for four colours, and turns two words of steps into indices to match.
HWY_INLINE BlockWords pack_steps(const Endpoints& ends, const std::array<I16, 2>& steps) {
  const I16 first = pack_565(ends[0]);
  const I16 last = pack_565(ends[1]);
  const I16 larger = as_signed(hn::Max(as_unsigned(first), as_unsigned(last)));
  const I16 reversed = all_bits(larger == last);
  const auto indices = [&](I16 word)
                           HWY_ATTR { return hn::IfThenZeroElse(first == last, steps_to_indices<3>(word ^ reversed)); };
  return {larger, first ^ last ^ larger, indices(steps[0]), indices(steps[1])};
}

inline HWY_NOINLINE BlockWords encode_from_diagonal(const Texels& texels, const Metric& metric) {
  constexpr unsigned kCorners = 0x9009;
  const Box box = box_of(texels);
  const Diagonal diagonal(texels, box, metric, kCorners);
  std::array<I16, 2> steps = {zero(), zero()};
  HWY_UNROLL(16)
  for (size_t i = 0; i < 16; ++i) {
    steps[i / 8] = shift_right_unsigned<2>(steps[i / 8]) | (diagonal.quarter_of(color_at(texels, i)) & splat(0xC000));
  }
  Endpoints ends = diagonal.ends();
  if (const Mask flat = longest_side(box) < splat(3); any(flat)) {
    ends = select(flat, endpoints_for_solid(centre_of(box)), ends);
    steps = select(flat, {splat(0x5555), splat(0x5555)}, steps);
  }
  return pack_steps(ends, steps);
}

/// The least-squares endpoints, each rounded by itself, for texels sorted by the diagonal's quarters.
HWY_INLINE Endpoints fit_to_quarters(const Texels& texels, const Diagonal& diagonal) {
  I16 step_sum = zero();
  I16 step_square_sum = zero();
  Rgb sums = {zero(), zero(), zero()};
  Rgb weighted_sums = sums;
  HWY_UNROLL(1)
  for (size_t i = 0; i < 16; ++i) {
    const Rgb color = color_at(texels, i);
    const I16 step = shift_right_unsigned<14>(diagonal.quarter_of(color));
    step_sum += step;
    step_square_sum += step * step;
    for (size_t c = 0; c < 3; ++c) {
      sums[c] += color[c];
      weighted_sums[c] += step * color[c];
    }
  }
  const EndpointSolver solver(splat_float(16), count_to_float(step_sum), count_to_float(step_square_sum), 3);
  Endpoints ends;
  for (size_t c = 0; c < 3; ++c) {
    const std::array<F32, 2> ideal = solver.solve(count_to_float(sums[c]), count_to_float(weighted_sums[c]));
    for (size_t end = 0; end < 2; ++end) {
      ends[end][c] = clamp(round_to_int(ideal[end] * (kMaxCode[c] / 255.0f)), 0, kMaxCode[c]);
    }
  }
  return ends;
}

/// With `score_roundings`, a second fit picks among the nearest codes by their exact error.
inline HWY_NOINLINE BlockWords encode_from_fitted_diagonal(const Texels& texels, const Metric& metric,
                                                           bool score_roundings) {
  constexpr unsigned kCheckerboard = 0xA5A5;
  const Box box = box_of(texels);
  Endpoints ends = fit_to_quarters(texels, Diagonal(texels, box, metric, kCheckerboard));
  if (const Mask flat = longest_side(box) < splat(3); any(flat)) {
    ends = select(flat, endpoints_for_solid(centre_of(box)), ends);
  }
  if (score_roundings) {
    const Endpoints refitted = solve_endpoints<3, 2>(cluster(all_visible(texels), ruler_of<3>(ends, metric)));
    ends = select(longest_side(box) == zero(), ends, refitted);
  }
  return pack_block<3>(texels, ends, metric);
}

}  // namespace texbake::HWY_NAMESPACE::bc1
HWY_AFTER_NAMESPACE();

#endif
