// How much errors count, and how a texel's error depends on its weight. With the colours fixed, that is a parabola, so
// choosing a weight needs only its lowest point and its steepness. Differences are in eighths of a byte's step.

#if defined(TEXBAKE_CODECS_PVRTC_ERROR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_ERROR_INL_H
#undef TEXBAKE_CODECS_PVRTC_ERROR_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_ERROR_INL_H
#endif

#include <cmath>

#include "codecs/pvrtc/enlarge-inl.h"
#include "codecs/pvrtc/pvrtc_effort.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

/// How much errors count. Factors apply to differences, not to their squares, and have 15 fraction bits.
class ErrorWeights {
 public:
  explicit ErrorWeights(const EncodeSettings& settings)
      : least_visibility_(settings.alpha_is_opacity ? kHidden : kOne),
        ordinary_(static_cast<int>(kOne / kEfforts[settings.quality - 1].leak.factor)),
        undershoot_(kEfforts[settings.quality - 1].leak.undershoot) {
    const float largest = *std::max_element(settings.weights.begin(), settings.weights.end());
    for (size_t c = 0; c < 4; ++c) {
      weights_[c] = settings.weights[c] / largest;
      factors_[c] = static_cast<int>(std::sqrt(weights_[c]) * kOne);
    }
  }

  float weight(size_t channel) const { return weights_[channel]; }
  HWY_INLINE I16 channel_factor(int channel) const { return splat(factors_[channel]); }

  /// The value that a channel of a texel aims for.
  HWY_INLINE I16 aim(I16 source, int channel) const {
    return channel == kAlphaChannel ? source - hn::IfThenElseZero(source == zero(), splat(undershoot_)) : source;
  }

  /// The further factors on the colour and on the alpha of a texel that has this alpha.
  HWY_INLINE std::array<I16, 2> texel_factors(I16 alpha) const {
    const I16 visibility = hn::Max(hn::ShiftLeft<7>(alpha), splat(least_visibility_));
    return {hn::MulFixedPoint15(visibility, splat(ordinary_)), select(alpha == zero(), splat(kOne), splat(ordinary_))};
  }

  /// The square of the first of those over the second.
  HWY_INLINE I16 color_against_alpha(I16 alpha) const {
    const I16 visibility = hn::Max(hn::ShiftLeft<7>(alpha), splat(least_visibility_));
    const I16 ratio = select(alpha == zero(), splat(least_visibility_ * ordinary_ / kOne), visibility);
    return hn::MulFixedPoint15(ratio, ratio);
  }

 private:
  static constexpr int kOne = 32767;
  /// Hidden colour still shows through filtering, and where alpha decodes too high.
  static constexpr int kHidden = kOne / 8;

  int least_visibility_;
  /// The factor on every error but a leak.
  int ordinary_;
  int undershoot_;
  ChannelWeights weights_;
  std::array<int, 4> factors_;
};

/// Noise on the ideal weights. It lets the colours drift out of arrangements that are only locally the best.
struct Jitter {
  float amplitude = 0;
  int seed = 0;
};

template <size_t kChannels>
HWY_INLINE F32 dot_product(const std::array<I16, kChannels>& a, const std::array<I16, kChannels>& b) {
  const I32 rest = kChannels == 4 ? dot2(a[2], b[2], a.back(), b.back()) : dot2(a[2], b[2], zero(), zero());
  return to_float(dot2(a[0], b[0], a[1], b[1]) + rest);
}

/// A texel's error as a function of its weight.
struct Parabola {
  HWY_INLINE F32 at(const F32& weight) const {
    const F32 miss = weight - ideal;
    return steepness * miss * miss;
  }

  F32 ideal;
  F32 steepness;
};

/// A weight or a mode, with its error.
struct Choice {
  /// Takes the other where it is better.
  HWY_INLINE void consider(const Choice& other) {
    value = select(other.error < error, other.value, value);
    error = min(other.error, error);
  }

  I16 value;
  F32 error;
};

/// All that is needed to choose a texel's weight. Errors are 64 times the weighted squares.
struct TexelError {
  Parabola parabola;
  /// What remains at the ideal weight.
  F32 least_error;
  /// The whole error as a hole.
  F32 hole_error;
};

/// More than any word's error.
inline constexpr float kForbidden = 1e12f;

/// Makes a locked texel take the weight that is sure to keep its alpha, unless every weight does: the encoder holds
/// A clear and B opaque wherever they reach such a texel.
HWY_INLINE void obey_lock(I16 lock, I16 alpha_of_a, I16 alpha_of_b, Parabola& error) {
  const Mask bound = hn::And(lock != zero(), alpha_of_a != alpha_of_b);
  if (!any(bound)) return;
  error = {select(bound, to_float(hn::IfThenElseZero(lock == splat(kAllOpaque), splat(kFullWeight))), error.ideal),
           select(bound, splat_float(kForbidden), error.steepness)};
}

template <int kChannels>
HWY_INLINE TexelError texel_error_of(const Words& words, const Tap& tap, const Ends<kChannels>& sums,
                                     const ErrorWeights& metric, Jitter jitter) {
  // The decoder rounds blends down, by this many eighths on average.
  constexpr int kRoundingLoss = 2;
  const Color<kChannels> source = words.source<kChannels>(tap);
  Color<kChannels> factors;
  Color<kChannels> offset;
  Color<kChannels> span;
  for (int c = 0; c < kChannels; ++c) {
    factors[c] = metric.channel_factor(c);
    if (kChannels == 4) factors[c] = hn::MulFixedPoint15(factors[c], metric.texel_factors(source.back())[kind_of(c)]);
    const I16 a = to_byte(sums[0][c], c);
    offset[c] = hn::MulFixedPoint15(hn::ShiftLeft<3>(metric.aim(source[c], c) - a) + splat(kRoundingLoss), factors[c]);
    span[c] = hn::MulFixedPoint15(hn::ShiftLeft<3>(to_byte(sums[1][c], c) - a), factors[c]);
  }
  const F32 along = dot_product(offset, span);
  const F32 length = dot_product(span, span);
  const F32 fraction = along / max(length, splat_float(1));
  TexelError texel = {{fraction * kFullWeight, length * (1.0f / (kFullWeight * kFullWeight))},
                      dot_product(offset, offset) - along * fraction,
                      splat_float(kForbidden)};
  if (jitter.amplitude > 0) {
    texel.parabola.ideal = texel.parabola.ideal + words.noise(jitter.seed * 32 + tap.texel) * jitter.amplitude;
  }
  if constexpr (kChannels == 4) {
    const I16 alpha = source[kAlphaChannel];
    for (int c = 0; c < 3; ++c) offset[c] -= hn::ShiftRight<1>(span[c]);
    offset[kAlphaChannel] =
        hn::MulFixedPoint15(hn::ShiftLeft<3>(metric.aim(alpha, kAlphaChannel)), factors[kAlphaChannel]);
    texel.hole_error = select(alpha < splat(128), dot_product(offset, offset), texel.hole_error);
    obey_lock(words.get(field::kLocked, tap.word), sums[0][kAlphaChannel], sums[1][kAlphaChannel], texel.parabola);
  }
  return texel;
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
