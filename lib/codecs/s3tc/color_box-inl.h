// The fastest BC1 levels, which take a block's line from its bounding box and search nothing.
//
// These steps are short, and several end in a division. Each therefore runs over a batch of groups before the next
// begins, which lets the processor work on one group while it waits for another.
//
// Endpoints from an inset bounding box are J.M.P. van Waveren's idea for real-time DXT compression. Here the signs of
// the covariances also choose among the box's diagonals.

#if defined(TEXBAKE_BC_COLOR_BOX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_BC_COLOR_BOX_INL_H
#undef TEXBAKE_BC_COLOR_BOX_INL_H
#else
#define TEXBAKE_BC_COLOR_BOX_INL_H
#endif

#include <bit>
#include <span>

#include "codecs/s3tc/color_line-inl.h"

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
  std::array<I16, 2> steps;
  Moments moments;
  Endpoints ends;
  Ruler<3> ruler;
  BlockWords words;
  /// In the tile.
  int first_block;
};

/// An axis on which the diagonal spans 16 bits. Products may wrap, but no texel's total does: none leaves the box.
HWY_INLINE Rgb rising_axis(const Box& box, const ColorWeights& metric) {
  // This leaves room for rounding the axis, and the floor on the length keeps the axis within 15 bits.
  constexpr float kSpan = 65100;
  const auto side = [&](size_t c) HWY_ATTR { return unsigned_to_float(box[c].high - box[c].low); };
  const F32 red = side(0) * metric.weights[0];
  const F32 green = side(1) * metric.weights[1];
  const F32 blue = side(2) * metric.weights[2];
  const F32 scale = splat_float(kSpan) / max(red * side(0) + green * side(1) + blue * side(2), splat_float(2));
  return {narrow(round_small(red * scale)), narrow(round_small(green * scale)), narrow(round_small(blue * scale))};
}

/// Sums of products of two channels' changes, whose signs tell whether those channels rise together.
struct Trends {
  I16 red_green;
  I16 blue_green;
  I16 red_blue;

  /// No change may exceed 128.
  static HWY_INLINE Trends of(const Rgb& change) {
    return {change[0] * change[1], change[2] * change[1], change[0] * change[2]};
  }

  HWY_INLINE Trends operator+(const Trends& other) const {
    return {hn::SaturatedAdd(red_green, other.red_green), hn::SaturatedAdd(blue_green, other.blue_green),
            hn::SaturatedAdd(red_blue, other.red_blue)};
  }

  /// All bits set for the channels that fall as green rises.
  HWY_INLINE Rgb falling_channels() const {
    // Red follows blue instead where green says too little about how those two go together.
    const auto strength = [](I16 sum) HWY_ATTR { return sum ^ hn::BroadcastSignBit(sum); };
    const I16 red = select(strength(red_green) < strength(red_blue), red_blue ^ blue_green, red_green);
    return {hn::BroadcastSignBit(red), zero(), hn::BroadcastSignBit(blue_green)};
  }
};

/// Of the texels whose bits are set in kSample, about the centre of their box.
template <unsigned kSample>
HWY_INLINE Trends trends_of(const Texels& texels, const Box& box) {
  const Rgb centre = centre_of(box);
  const auto of_texel = [&](size_t i) HWY_ATTR {
    return Trends::of({texels[0][i] - centre[0], texels[1][i] - centre[1], texels[2][i] - centre[2]});
  };
  Trends trends = of_texel(std::countr_zero(kSample));
  HWY_UNROLL(16)
  for (size_t i = std::countr_zero(kSample) + 1; i < 16; ++i) {
    if ((kSample >> i & 1) != 0) trends = trends + of_texel(i);
  }
  return trends;
}

template <unsigned kSample>
HWY_INLINE void find_diagonals(std::span<BoxFit> batch, const ColorWeights& metric) {
  for (BoxFit& fit : batch) fit.diagonal.axis = rising_axis(fit.box, metric);
  for (BoxFit& fit : batch) {
    auto& [falls, axis, origin] = fit.diagonal;
    falls = trends_of<kSample>(fit.texels, fit.box).falling_channels();
    origin = axis[1] * fit.box[1].low;
    HWY_UNROLL(2)
    for (size_t c = 0; c < 3; c += 2) {
      axis[c] = (axis[c] ^ falls[c]) - falls[c];
      origin += axis[c] * select(hn::MaskFromVec(falls[c]), fit.box[c].high, fit.box[c].low);
    }
  }
}

/// The diagonal's ends, drawn in a little because few texels reach the corners, unless all lie there. The share
/// of 3/32 is empirical.
HWY_INLINE void take_ends_from_box(BoxFit& fit, Mask all_at_ends) {
  const I16 share = hn::IfThenZeroElse(all_at_ends, splat(3 * 32768 / 32));
  HWY_UNROLL(3)
  for (size_t c = 0; c < 3; ++c) {
    const I16 inset = hn::MulFixedPoint15(fit.box[c].high - fit.box[c].low, share);
    const I16 low = quantize(fit.box[c].low + inset, c);
    const I16 high = quantize(fit.box[c].high - inset, c);
    const I16 swap = c == 1 ? zero() : (low ^ high) & fit.diagonal.falls[c];
    fit.ends[0][c] = low ^ swap;
    fit.ends[1][c] = high ^ swap;
  }
}

/// Step 1 for each of eight texels.
inline constexpr int kAllOnStepOne = 0x5555;

/// For a group whose boxes are all points.
HWY_INLINE BlockWords encode_solid(const Box& box) {
  return pack_steps<3>(endpoints_for_solid(centre_of(box)), {splat(kAllOnStepOne), splat(kAllOnStepOne)});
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

/// Two words of 2-bit steps, texel 0 lowest: each texel's quarter of the diagonal.
HWY_INLINE std::array<I16, 2> quarters_of(const BoxFit& fit) {
  std::array<I16, 2> steps;
  HWY_UNROLL(16)
  for (size_t i = 0; i < 16; ++i) {
    const I16 quarter = fit.diagonal.quarter_of(fit.texels, i) & splat(0xC000);
    steps[i / 8] = i % 8 == 0 ? quarter : shift_right_unsigned<2>(steps[i / 8]) | quarter;
  }
  return steps;
}

/// Whether every step is 0 or 3, as in a block of two colours.
HWY_INLINE Mask all_at_ends(const std::array<I16, 2>& steps) {
  const I16 unlike_bits = (steps[0] ^ (steps[0] + steps[0])) | (steps[1] ^ (steps[1] + steps[1]));
  return (unlike_bits & splat(0xAAAA)) == zero();
}

inline HWY_NOINLINE void encode_from_diagonals(std::span<BoxFit> batch, const ColorWeights& metric) {
  constexpr unsigned kCorners = 0x9009;
  find_diagonals<kCorners>(batch, metric);
  for (BoxFit& fit : batch) fit.steps = quarters_of(fit);
  for (BoxFit& fit : batch) {
    take_ends_from_box(fit, all_at_ends(fit.steps));
    const Mask flat = settle_flat_blocks(fit, 1);
    // A solid block's steps are all 0 so far.
    const I16 raised = hn::IfThenElseZero(flat, splat(kAllOnStepOne));
    fit.words = pack_steps<3>(fit.ends, {fit.steps[0] | raised, fit.steps[1] | raised});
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
inline HWY_NOINLINE void refit(BoxFit& fit, const ColorWeights& metric) {
  const Endpoints refitted = solve_endpoints<3, 2>(cluster(all_visible(fit.texels), ruler_of<3>(fit.ends, metric)));
  fit.ends = select(longest_side(fit.box) == zero(), fit.ends, refitted);
}

inline HWY_NOINLINE void encode_from_fitted_diagonals(std::span<BoxFit> batch, const ColorWeights& metric,
                                                      bool fit_twice) {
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
