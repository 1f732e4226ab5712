// HDR blocks interpolate 16-bit numbers that are nearly the logarithms of the half floats that they stand for: the same
// exponent, and a mantissa that is bent along three lines. The encoder works in sixteenths of those, as endpoints do.

#if defined(TEXBAKE_CODECS_ASTC_LOGARITHMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_LOGARITHMS_INL_H
#undef TEXBAKE_CODECS_ASTC_LOGARITHMS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_LOGARITHMS_INL_H
#endif

#include "codecs/astc/colors-inl.h"
#include "simd/half-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// Alpha is linear, and scaled so that its whole range counts about as much as that of a colour channel.
inline constexpr float kHdrAlphaStep = 16, kHdrOpaque = 255 * kHdrAlphaStep;

/// The lowest number that decodes to the nearest half float. Negative values give 0.
HWY_INLINE Int to_logarithm(Real value) {
  const Int bits = half_bits(value);
  const Int half = hn::IfThenElseZero(bits < integer(0x8000), bits);
  const Real bent = to_real(hn::ShiftLeft<3>(half & integer(0x3FF)));
  const Real mantissa = hn::Min(hn::Min((bent + real(2.5f)) * real(1.0f / 3), (bent + real(515.5f)) * real(0.25f)),
                                (bent + real(2052.5f)) * real(0.2f));
  return hn::ShiftLeft<1>(half & integer(0x7C00)) + to_int(mantissa);
}

/// The half floats of a colour of three logarithms, with `alpha` in place of its own.
inline WideColor to_halves(WideColor color, float alpha) {
  WideColor halves = static_cast<WideColor>(hn::GetLane(half_bits(real(alpha)))) << 48;
  for (int shift = 0; shift < 48; shift += 16) {
    const auto mantissa = static_cast<int>(color >> shift & 0x7FF);
    const WideColor bent = std::max({3 * mantissa, 4 * mantissa - 512, 5 * mantissa - 2048});
    halves |= ((color >> shift & 0xF800) / 2 + bent / 8) << shift;
  }
  return halves;
}

/// From 0 to 1. NaN gives 0.
HWY_INLINE Real to_opacity(Real value) { return hn::Min(only_if(value > real(0), value), real(1)); }

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
