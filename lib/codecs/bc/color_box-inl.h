// The fastest BC1 levels, which take a block's line from its bounding box and search nothing.
//
// These steps are short, and several end in a division. Each therefore runs over a batch of groups before the next
// begins, which lets the processor work on one group while it waits for another.

#if defined(TEXBAKE_BC_COLOR_BOX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_BC_COLOR_BOX_INL_H
#undef TEXBAKE_BC_COLOR_BOX_INL_H
#else
#define TEXBAKE_BC_COLOR_BOX_INL_H
#endif

#include <span>

#include "codecs/bc/color_line-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc1 {

HWY_INLINE I16 middle_of(Range range) {
  return as_signed(hn::AverageRound(as_unsigned(range.low), as_unsigned(range.high)));
}

HWY_INLINE Rgb centre_of(const Box& box) { return {middle_of(box[0]), middle_of(box[1]), middle_of(box[2])}; }

/// The box's diagonal along which the texels lie. Green always rises along it.
struct Diagonal {
  /// All bits set where a channel falls.
  Rgb falls;
  Rgb axis;
  I16 origin;

  /// The quarter of the diagonal that a texel lies in, in the top two bits.
  HWY_INLINE I16 quarter_of(const Texels& texels, size_t i) const {
    return texels[0][i] * axis[0] + texels[1][i] * axis[1] + texels[2][i] * axis[2] - origin;
  }
};

/// Sums over a block's texels of their step, its square, their colour, and step times colour.
struct Moments {
  I16 steps;
  I16 squared_steps;
  Rgb colors;
  Rgb weighted_colors;
};

/// One group of a batch, and what each step leaves for the next.
struct BoxFit {
  Texels texels;
  Box box;
  Diagonal diagonal;
  Moments moments;
  Endpoints ends;
  Ruler<3> ruler;
  BlockWords words;
};

/// An axis on which the diagonal spans 16 bits. Products may wrap, but no texel's total does: none leaves the box.
HWY_INLINE Rgb rising_axis(const Box& box, const Metric& metric) {
  // This leaves room for rounding the axis, and the floor on the length keeps the axis within 15 bits.
  constexpr float kSpan = 65100;
  const auto side = [&](size_t c) HWY_ATTR { return unsigned_to_float(box[c].high - box[c].low); };
  const F32 red = side(0) * metric.weights[0];
  const F32 green = side(1) * metric.weights[1];
  const F32 blue = side(2) * metric.weights[2];
  const F32 scale = splat_float(kSpan) / max(red * side(0) + green * side(1) + blue * side(2), splat_float(2));
  return {round_to_int(red * scale), round_to_int(green * scale), round_to_int(blue * scale)};
}

/// Which channels fall as green rises, judged by the texels whose bits are set in kSample.
template <unsigned kSample>
HWY_INLINE Rgb falling_channels(const Texels& texels, const Box& box) {
  const Rgb centre = centre_of(box);
  I16 red_green = zero();
  I16 blue_green = zero();
  I16 red_blue = zero();
  HWY_UNROLL(16)
  for (size_t i = 0; i < 16; ++i) {
    if ((kSample >> i & 1) == 0) continue;
    const Rgb offset = {texels[0][i] - centre[0], texels[1][i] - centre[1], texels[2][i] - centre[2]};
    red_green = hn::SaturatedAdd(red_green, offset[0] * offset[1]);
    blue_green = hn::SaturatedAdd(blue_green, offset[2] * offset[1]);
    red_blue = hn::SaturatedAdd(red_blue, offset[0] * offset[2]);
  }
  // Red follows blue instead where green says too little about how those two go together.
  const auto strength = [](I16 sum) HWY_ATTR { return sum ^ hn::BroadcastSignBit(sum); };
  const I16 red = select(strength(red_green) < strength(red_blue), red_blue ^ blue_green, red_green);
  return {hn::BroadcastSignBit(red), zero(), hn::BroadcastSignBit(blue_green)};
}

template <unsigned kSample>
HWY_INLINE void find_diagonals(std::span<BoxFit> batch, const Metric& metric) {
  for (BoxFit& fit : batch) fit.box = box_of(fit.texels);
  for (BoxFit& fit : batch) fit.diagonal.axis = rising_axis(fit.box, metric);
  for (BoxFit& fit : batch) {
    auto& [falls, axis, origin] = fit.diagonal;
    falls = falling_channels<kSample>(fit.texels, fit.box);
    origin = axis[1] * fit.box[1].low;
    HWY_UNROLL(2)
    for (size_t c = 0; c < 3; c += 2) {
      axis[c] = (axis[c] ^ falls[c]) - falls[c];
      origin += axis[c] * select(hn::MaskFromVec(falls[c]), fit.box[c].high, fit.box[c].low);
    }
  }
}

/// The diagonal's ends, drawn in a little because few texels reach the corners.
HWY_INLINE void take_ends_from_box(BoxFit& fit) {
  HWY_UNROLL(3)
  for (size_t c = 0; c < 3; ++c) {
    const I16 inset = scale_rounded(fit.box[c].high - fit.box[c].low, 3, 32);
    const I16 low = quantize(fit.box[c].low + inset, c);
    const I16 high = quantize(fit.box[c].high - inset, c);
    const I16 swap = c == 1 ? zero() : (low ^ high) & fit.diagonal.falls[c];
    fit.ends[0][c] = low ^ swap;
    fit.ends[1][c] = high ^ swap;
  }
}

/// Gives blocks whose colours differ by less than `limit` the endpoints of a solid colour. Returns those blocks.
HWY_INLINE Mask settle_flat_blocks(BoxFit& fit, int limit) {
  const Mask flat = longest_side(fit.box) < splat(limit);
  if (!any(flat)) return flat;
  const Endpoints solid = endpoints_for_solid(centre_of(fit.box));
  HWY_UNROLL(6)
  for (size_t i = 0; i < 6; ++i) fit.ends[i / 3][i % 3] = select(flat, solid[i / 3][i % 3], fit.ends[i / 3][i % 3]);
  return flat;
}

inline HWY_NOINLINE void encode_from_diagonals(std::span<BoxFit> batch, const Metric& metric) {
  constexpr unsigned kCorners = 0x9009;
  find_diagonals<kCorners>(batch, metric);
  for (BoxFit& fit : batch) {
    take_ends_from_box(fit);
    const Mask flat = settle_flat_blocks(fit, 1);
    std::array<I16, 2> steps = {zero(), zero()};
    HWY_UNROLL(16)
    for (size_t i = 0; i < 16; ++i) {
      steps[i / 8] = shift_right_unsigned<2>(steps[i / 8]) | (fit.diagonal.quarter_of(fit.texels, i) & splat(0xC000));
    }
    fit.words = pack_steps<3>(fit.ends, {select(flat, splat(0x5555), steps[0]), select(flat, splat(0x5555), steps[1])});
  }
}

/// With each texel on the step of its quarter of the diagonal.
HWY_INLINE void sum_moments(BoxFit& fit) {
  Plane steps;
  I16 squares = zero();
  HWY_UNROLL(16)
  for (size_t i = 0; i < 16; ++i) {
    steps[i] = shift_right_unsigned<14>(fit.diagonal.quarter_of(fit.texels, i));
    squares += steps[i] * steps[i];
  }
  fit.moments.steps = sum_of(steps);
  fit.moments.squared_steps = squares;
  HWY_UNROLL(1)
  for (size_t c = 0; c < 3; ++c) {
    I16 sum = zero();
    I16 weighted = zero();
    HWY_UNROLL(16)
    for (size_t i = 0; i < 16; ++i) {
      sum += fit.texels[c][i];
      weighted += steps[i] * fit.texels[c][i];
    }
    fit.moments.colors[c] = sum;
    fit.moments.weighted_colors[c] = weighted;
  }
}

/// The least-squares endpoints, each rounded by itself.
HWY_INLINE void take_ends_from_moments(BoxFit& fit) {
  const Moments& moments = fit.moments;
  const EndpointSolver solver(splat_float(16), unsigned_to_float(moments.steps),
                              unsigned_to_float(moments.squared_steps), 3);
  HWY_UNROLL(3)
  for (size_t c = 0; c < 3; ++c) {
    std::array<F32, 2> ideal =
        solver.solve(unsigned_to_float(moments.colors[c]), unsigned_to_float(moments.weighted_colors[c]));
    fit.ends[0][c] = clamp(quantize(round_to_int(ideal[0]), c), 0, kMaxCode[c]);
    fit.ends[1][c] = clamp(quantize(round_to_int(ideal[1]), c), 0, kMaxCode[c]);
  }
}

/// A second fit, which picks among the nearest codes by their exact error.
inline HWY_NOINLINE void refit(BoxFit& fit, const Metric& metric) {
  const Endpoints refitted = solve_endpoints<3, 2>(cluster(all_visible(fit.texels), ruler_of<3>(fit.ends, metric)));
  fit.ends = select(longest_side(fit.box) == zero(), fit.ends, refitted);
}

inline HWY_NOINLINE void encode_from_fitted_diagonals(std::span<BoxFit> batch, const Metric& metric, bool fit_twice) {
  constexpr unsigned kCornersAndCentre = 0x9249;
  find_diagonals<kCornersAndCentre>(batch, metric);
  for (BoxFit& fit : batch) sum_moments(fit);
  for (BoxFit& fit : batch) take_ends_from_moments(fit);
  for (BoxFit& fit : batch) {
    settle_flat_blocks(fit, 3);
    if (fit_twice) refit(fit, metric);
  }
  for (BoxFit& fit : batch) fit.ruler = ruler_of<3>(fit.ends, metric);
  for (BoxFit& fit : batch) fit.words = pack_steps<3>(fit.ends, steps_on(fit.ruler, fit.texels));
}

}  // namespace texbake::HWY_NAMESPACE::bc1
HWY_AFTER_NAMESPACE();

#endif
