// Takes planes from what their samples mean to the space in which they are filtered, and back.

#if defined(TEXBAKE_IMAGE_MEANING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_IMAGE_MEANING_INL_H
#undef TEXBAKE_IMAGE_MEANING_INL_H
#else
#define TEXBAKE_IMAGE_MEANING_INL_H
#endif

#include "image/planes-inl.h"
#include "image/rows.h"
#include "image/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

// The sRGB function of IEC 61966-2-1, whose thresholds and slope of 12.92 these are. The curved parts are minimax
// rational fits, each within a quarter of a 16-bit step. linear_to_srgb's is in the square root of its argument.

HWY_INLINE Floats srgb_to_linear(Floats v) {
  constexpr std::array kNumerator = {1.06991820f, 2.09013879f, 0.56030170f, 0.03786366f, 0.00084237f};
  constexpr std::array kDenominator = {0.398690438f, 2.36037302f, 1.0f};
  const Floats curve = hn::Min(polynomial(v, kNumerator) / polynomial(v, kDenominator), floats(1));
  return hn::IfThenElse(v > floats(0.04045f), curve, v * floats(1 / 12.92f));
}

/// Saves the division, and is within a tenth of an 8-bit step.
HWY_INLINE Floats srgb_to_linear_roughly(Floats v) {
  constexpr std::array kCurve = {-0.116847955f, 0.526760578f, 0.560622305f, 0.0284183896f, 0.00104668528f};
  return hn::IfThenElse(v > floats(0.04045f), polynomial(v, kCurve), v * floats(1 / 12.92f));
}

HWY_INLINE Floats linear_to_srgb(Floats v) {
  constexpr std::array kNumerator = {17.9478611f, 17.8495901f, 1.17469846f, -0.0489377724f};
  constexpr std::array kDenominator = {0.885186676f, 20.5676996f, 14.4704495f, 1.0f};
  const Floats root = hn::Sqrt(clamp_unit(v));
  const Floats curve = polynomial(root, kNumerator) / polynomial(root, kDenominator);
  return hn::IfThenElse(v > floats(0.0031308f), curve, v * floats(12.92f));
}

HWY_INLINE Floats weigh(Floats color, Floats alpha) { return color * (alpha + floats(kHiddenWeight)); }

/// A filter's negative lobes can take the weight below zero, where the ratio still is the neighbours' colour.
HWY_INLINE Floats unweigh(Floats color, Floats alpha) {
  const Floats weight = alpha + floats(kHiddenWeight);
  return color / hn::CopySign(hn::Max(hn::Abs(weight), floats(kHiddenWeight / 4)), weight);
}

/// Applies a transfer function to colour that was multiplied by alpha after encoding. Additive colour, which exceeds
/// its alpha, comes through too.
template <Floats (*kTransfer)(Floats)>
HWY_INLINE Floats transfer_under_alpha(Floats color, Floats alpha) {
  const Floats scale = hn::Max(hn::Max(color, alpha), floats(kHiddenWeight));
  return kTransfer(color / scale) * scale;
}

template <Floats (*kChange)(Floats)>
HWY_NOINLINE void change_colors(const Planes planes) {
  for (int c = 0; c < planes.colors(); ++c) {
    float* color = planes.plane(c);
    HWY_UNROLL(2)
    for (size_t x = 0; x < planes.width; x += kPixelLanes) store(kChange(load(color + x)), color + x);
  }
}

template <Floats (*kChange)(Floats, Floats)>
HWY_NOINLINE void change_colors_by_alpha(const Planes planes) {
  const float* alpha = planes.plane(planes.count - 1);
  for (int c = 0; c < planes.colors(); ++c) {
    float* color = planes.plane(c);
    for (size_t x = 0; x < planes.width; x += kPixelLanes) store(kChange(load(color + x), load(alpha + x)), color + x);
  }
}

HWY_INLINE Floats without_negatives(Floats v) { return hn::Max(v, floats(0)); }

HWY_INLINE void scale_colors(const Planes& planes, float gain, float offset) {
  for (int c = 0; c < planes.colors(); ++c) {
    float* color = planes.plane(c);
    for (size_t x = 0; x < planes.width; x += kPixelLanes)
      store(load(color + x) * floats(gain) + floats(offset), color + x);
  }
}

HWY_INLINE AlphaUse alpha_use(const Planes& planes, const Meaning& meaning) {
  return planes.has_alpha() ? meaning.alpha : AlphaUse::Independent;
}

HWY_INLINE void to_working_space(const Planes& planes, const Meaning& meaning) {
  if (meaning.normal != NormalCoding::None) return to_unit_vectors(planes, meaning);
  const AlphaUse alpha = alpha_use(planes, meaning);
  if (meaning.srgb && alpha == AlphaUse::PremultipliedStored) {
    return change_colors_by_alpha<transfer_under_alpha<srgb_to_linear>>(planes);
  }
  if (meaning.srgb) (meaning.is_rough ? change_colors<srgb_to_linear_roughly> : change_colors<srgb_to_linear>)(planes);
  if (meaning.gain != 1) scale_colors(planes, meaning.gain, meaning.offset);
  if (alpha == AlphaUse::Straight) change_colors_by_alpha<weigh>(planes);
}

HWY_INLINE void from_working_space(const Planes& planes, const Meaning& meaning) {
  if (meaning.normal != NormalCoding::None) return from_vectors(planes, meaning.normal);
  const AlphaUse alpha = alpha_use(planes, meaning);
  if (meaning.srgb && alpha == AlphaUse::PremultipliedStored) {
    return change_colors_by_alpha<transfer_under_alpha<linear_to_srgb>>(planes);
  }
  if (alpha == AlphaUse::Straight) change_colors_by_alpha<unweigh>(planes);
  if (meaning.non_negative) change_colors<without_negatives>(planes);
  if (meaning.srgb) change_colors<linear_to_srgb>(planes);
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
