// First guesses at words' colours. B starts as the brighter or more opaque one: where neighbours disagree about
// that, the enlarged images cross and have no span left to modulate.
//
// The fractions in this file are empirical. They matter most at the fast levels, where few rounds follow. No script
// derives them: see "Tuning" in docs/architecture.md.

#if defined(TEXBAKE_CODECS_PVRTC_SEED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_SEED_INL_H
#undef TEXBAKE_CODECS_PVRTC_SEED_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_SEED_INL_H
#endif

#include "codecs/pvrtc/colors-inl.h"
#include "simd/line_fit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

/// Stores colours given as bytes. They are rounded away from each other, and made opaque where that is nearer.
template <int kChannels>
HWY_NOINLINE void set_seeds(const Words& words, const Ends<kChannels>& bytes) {
  Ends<kChannels> ends;
  HWY_UNROLL(2)
  for (int end = 0; end < 2; ++end) {
    const float lean = end == 0 ? -0.3f : 0.3f;
    Color<kChannels> translucent;
    HWY_UNROLL(4)
    for (int c = 0; c < kChannels; ++c) {
      const F32 value = to_float(bytes[end][c]) * units_per_byte(c);
      ends[end][c] = Ladder(end, true, c).nearest(value, lean);
      translucent[c] = Ladder(end, false, c).nearest(value, lean);
    }
    if constexpr (kChannels == 4) {
      constexpr int kNearerTranslucent = 246;
      const AlphaRule rule(words);
      translucent[kAlphaChannel] = hn::IfThenZeroElse(rule.clear[end], translucent[kAlphaChannel]);
      const Mask opaque = hn::Or(bytes[end][kAlphaChannel] > splat(kNearerTranslucent), rule.opaque[end]);
      ends[end] = select(hn::AndNot(rule.clear[end], opaque), ends[end], translucent);
    }
  }
  words.set_ends(ends);
}

/// The least and the greatest value of each channel among the word's own texels.
template <int kChannels>
HWY_INLINE Ends<kChannels> corners_of_box(const Words& words) {
  // Comparing bytes takes both channels of a field at once.
  std::array<hn::Vec<D8>, 2> low = {hn::Set(D8(), 255), hn::Set(D8(), 255)};
  std::array<hn::Vec<D8>, 2> high = {hn::Zero(D8()), hn::Zero(D8())};
  for (int i = 0; i < words.texels(); ++i) {
    HWY_UNROLL(2)
    for (int half = 0; half < 2; ++half) {
      const auto pair = hn::BitCast(D8(), words.get(words.source_field(i) + half));
      low[half] = hn::Min(low[half], pair);
      high[half] = hn::Max(high[half], pair);
    }
  }
  Ends<kChannels> corners;
  HWY_UNROLL(4)
  for (int c = 0; c < kChannels; ++c) {
    corners[0][c] = byte_of(hn::BitCast(D16(), low[c / 2]), c);
    corners[1][c] = byte_of(hn::BitCast(D16(), high[c / 2]), c);
  }
  return corners;
}

/// How R, G and B vary with brightness about the middle of the box, judged by every third texel.
template <int kChannels>
HWY_INLINE Rgb trends_of(const Words& words, const Ends<kChannels>& corners) {
  Rgb trends = {zero(), zero(), zero()};
  for (int i = 0; i < words.texels(); i += 3) {
    Rgb offset = words.source<3>({.word = kMiddleWord, .texel = i});
    HWY_UNROLL(3)
    for (int c = 0; c < 3; ++c) offset[c] = hn::ShiftLeft<6>(offset[c] + offset[c] - (corners[0][c] + corners[1][c]));
    const I16 brightness = hn::ShiftRight<1>(offset[0]) + offset[1] + hn::ShiftRight<2>(offset[2]);
    HWY_UNROLL(3)
    for (int c = 0; c < 3; ++c) trends[c] = hn::SaturatedAdd(trends[c], hn::MulFixedPoint15(offset[c], brightness));
  }
  return trends;
}

/// The ends of the diagonal that the word's texels follow through their box, drawn in because few reach the corners.
template <int kChannels>
HWY_NOINLINE void seed_from_box(const Words& words) {
  // A weaker trend may be noise, and following it would set the word against its neighbours.
  constexpr int kLeastFall = 8;
  Ends<kChannels> ends = corners_of_box<kChannels>(words);
  const Rgb trends = trends_of<kChannels>(words, ends);
  HWY_UNROLL(3)
  for (int c = 0; c < 3; ++c) {
    const I16 inset = scale_rounded(ends[1][c] - ends[0][c], 1, 16);
    const I16 low = ends[0][c] + inset;
    const I16 high = ends[1][c] - inset;
    const Mask falls = trends[c] < splat(-kLeastFall);
    ends[0][c] = select(falls, high, low);
    ends[1][c] = select(falls, low, high);
  }
  set_seeds<kChannels>(words, ends);
}

template <size_t kChannels>
struct Spread {
  Vector<kChannels> mean;
  Covariance<kChannels> covariance;
};

/// Of a window's texels, each counted by the word's share in it.
template <int kChannels>
HWY_NOINLINE Spread<kChannels> spread_of(const Words& words, const Window& window) {
  // A channel's products with the others, and last its plain sum.
  std::array<std::array<I32, kChannels + 1>, kChannels> sums;
  for (auto& row : sums) row.fill(splat_wide(0));
  int total = 0;
  for (const Tap& tap : window.taps) {
    const Color<kChannels> texel = words.source<kChannels>(tap);
    total += tap.share;
    for (int a = 0; a < kChannels; ++a) {
      const I16 counted = texel[a] * splat(tap.share);
      sums[a][kChannels] = sums[a][kChannels] + widen_unsigned(counted);
      for (int b = a; b < kChannels; ++b) sums[a][b] = sums[a][b] + dot2(counted, texel[b], zero(), zero());
    }
  }
  Spread<kChannels> spread;
  for (int a = 0; a < kChannels; ++a)
    spread.mean[a] = to_float(sums[a][kChannels]) * (1.0f / static_cast<float>(total));
  for (int a = 0; a < kChannels; ++a) {
    for (int b = a; b < kChannels; ++b) {
      spread.covariance[a][b] = spread.covariance[b][a] =
          to_float(sums[a][b]) - spread.mean[a] * to_float(sums[b][kChannels]);
    }
  }
  return spread;
}

/// The principal axis under the channel weights, pointing to the brighter or more opaque end.
template <size_t kChannels>
HWY_NOINLINE Vector<kChannels> rising_axis(Covariance<kChannels> covariance, const ErrorWeights& metric) {
  for (Vector<kChannels>& row : covariance) {
    for (size_t c = 0; c < kChannels; ++c) row[c] = row[c] * metric.weight(c);
  }
  Vector<kChannels> axis = principal_axis(covariance, 2);
  F32 rise = splat_float(0);
  for (size_t c = 0; c < kChannels; ++c) {
    rise = rise + axis[c] * (metric.weight(c) * (c == kAlphaChannel ? 2 : kPerceptualWeights[c]));
  }
  const F32 sign = select(rise < splat_float(0), splat_float(-1), splat_float(1));
  for (F32& component : axis) component = component * sign;
  return axis;
}

/// Two points on the principal axis of all that the word reaches. Both colours of an edge thus spread to the words
/// beside it, and the weights alone can draw it.
template <int kChannels>
HWY_NOINLINE void seed_from_axis(const Words& words, const Window& reach, const ErrorWeights& metric) {
  // How far the points lie from the mean towards the extreme texels.
  constexpr float kExtent = 0.7f;
  const Spread<kChannels> spread = spread_of<kChannels>(words, reach);
  const Vector<kChannels> axis = rising_axis(spread.covariance, metric);
  Vector<kChannels> projector;
  for (int c = 0; c < kChannels; ++c) projector[c] = axis[c] * metric.weight(c);
  const F32 middle = dot(spread.mean, projector);
  std::array<F32, 2> extremes = {middle, middle};
  for (const Tap& tap : reach.taps) {
    const Color<kChannels> texel = words.source<kChannels>(tap);
    Vector<kChannels> point;
    for (int c = 0; c < kChannels; ++c) point[c] = to_float(texel[c]);
    const F32 position = dot(point, projector);
    extremes = {min(extremes[0], position), max(extremes[1], position)};
  }
  const F32 scale = splat_float(kExtent) / max(dot(axis, projector), splat_float(1e-4f));
  Ends<kChannels> ends;
  for (int end = 0; end < 2; ++end) {
    const F32 distance = (extremes[end] - middle) * scale;
    for (int c = 0; c < kChannels; ++c) ends[end][c] = round_to_int(spread.mean[c] + axis[c] * distance);
  }
  set_seeds<kChannels>(words, ends);
}

/// From A to B of one of the 3x3 words, under the channel weights.
template <int kChannels>
HWY_INLINE Color<kChannels> span_of(const Words& words, int word, const ErrorWeights& metric) {
  Color<kChannels> span;
  for (int c = 0; c < kChannels; ++c) {
    const I16 difference = words.get(field::kColors + 4 + c, word) - words.get(field::kColors + c, word);
    span[c] = hn::MulFixedPoint15(difference, metric.channel_factor(c));
  }
  return span;
}

template <int kChannels>
HWY_NOINLINE void measure_agreements(const Words& words, const ErrorWeights& metric) {
  // The product of the two longest spans then fits 16 bits.
  constexpr float kScale = 1.0f / 128;
  const Color<kChannels> own = span_of<kChannels>(words, kMiddleWord, metric);
  for (int side = 0; side < 2; ++side) {
    const Color<kChannels> other = span_of<kChannels>(words, kMiddleWord + (side == 0 ? 1 : 3), metric);
    words.set(field::kAgreements + side, round_to_int(dot_product(own, other) * kScale));
  }
}

/// Swaps A and B where the span between them opposes those of the neighbours, as it does at random between
/// colours of equal brightness. The next fit rounds them properly again.
template <int kChannels>
HWY_NOINLINE void align_with_neighbours(const Words& words, const ErrorWeights& metric) {
  const Ends<kChannels> ends = words.ends<kChannels>();
  const Color<kChannels> span = span_of<kChannels>(words, kMiddleWord, metric);
  Color<kChannels> around;
  for (int c = 0; c < kChannels; ++c) {
    around[c] = zero();
    // The words at the sides count double.
    for (const int word : {0, 1, 1, 2, 3, 3, 5, 5, 6, 7, 7, 8})
      around[c] += words.get(field::kColors + 4 + c, word) - words.get(field::kColors + c, word);
  }
  Mask swap = dot_product(span, around) < splat_float(0);
  if (kChannels == 4) swap = hn::And(swap, words.get(field::kReachesLocked) == zero());
  words.set_ends(Ends<kChannels>{select(swap, ends[1], ends[0]), select(swap, ends[0], ends[1])});
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
