// Chooses modes and weights at 4 bits per pixel, while the colours stay as they are.
//
// Texels are then independent: each takes the weight nearest to its ideal one, and a word takes the mode with the lower
// sum. Weights are eighths.

#if defined(TEXBAKE_CODECS_PVRTC_MODULATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_MODULATION_INL_H
#undef TEXBAKE_CODECS_PVRTC_MODULATION_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_MODULATION_INL_H
#endif

#include "codecs/pvrtc/error-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

/// Twice the ideal weight, rounded down.
HWY_INLINE I16 half_steps(const Parabola& error) { return round_to_int(error.ideal * 2 + -0.5f); }

HWY_INLINE I16 nearest_standard_weight(I16 halves) {
  return hn::IfThenElseZero(halves > splat(2), splat(3)) + hn::IfThenElseZero(halves > splat(7), splat(2)) +
         hn::IfThenElseZero(halves > splat(12), splat(3));
}

HWY_INLINE I16 nearest_punchthrough_weight(I16 halves) {
  return hn::ShiftRight<1>(clamp(halves, 0, 12) + splat(4)) & splat(12);
}

HWY_INLINE Choice choice_of(const TexelError& texel, I16 weight) {
  return {weight, texel.least_error + texel.parabola.at(to_float(weight))};
}

/// At 4 bits per pixel, each texel takes its nearest weight.
template <int kChannels>
HWY_NOINLINE void modulate_standard(const Words& shared_words, const Window& own, const ErrorWeights& metric,
                                    Jitter jitter) {
  Enlarged<kChannels> sums;
  enlarge<kChannels>(shared_words, own, sums);
  const Words words = shared_words;  // A copy, which the stores below cannot alias.
  std::array<I16, 16> halves;
  for (int i = 0; i < 16; ++i) {
    halves[i] = half_steps(
        texel_error_of<kChannels>(words, {.word = kMiddleWord, .texel = i}, sums[i], metric, jitter).parabola);
  }
  words.set(field::kMode, zero());
  for (int i = 0; i < 16; ++i) words.set(field::weight(i), nearest_standard_weight(halves[i]));
}

/// As modulate_standard, but the word takes the punch-through mode if that is better or `forced`.
template <int kChannels>
HWY_NOINLINE void modulate_with_punchthrough(const Words& words, const Window& own, const ErrorWeights& metric,
                                             Jitter jitter, bool forced) {
  Enlarged<kChannels> sums;
  enlarge<kChannels>(words, own, sums);
  std::array<std::array<I16, 16>, 2> weights;
  F32 gain = splat_float(0);
  for (int i = 0; i < 16; ++i) {
    const TexelError texel =
        texel_error_of<kChannels>(words, {.word = kMiddleWord, .texel = i}, sums[i], metric, jitter);
    const I16 halves = half_steps(texel.parabola);
    const Choice standard = choice_of(texel, nearest_standard_weight(halves));
    Choice punched = choice_of(texel, nearest_punchthrough_weight(halves));
    if (kChannels == 4) punched.consider({splat(kPunchthroughWeights[2]), texel.hole_error});
    weights[0][i] = standard.value;
    weights[1][i] = punched.value;
    gain = gain + (standard.error - punched.error);
  }
  const Mask punch = forced ? in_all_lanes(true) : splat_float(0) < gain;
  words.set(field::kMode, hn::IfThenElseZero(punch, splat(1)));
  for (int i = 0; i < 16; ++i) words.set(field::weight(i), select(punch, weights[1][i], weights[0][i]));
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
