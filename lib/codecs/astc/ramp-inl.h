// What a decoder makes of ends and weights, and how far that lies from the texels.
//
// In LDR, the decoder's integer interpolation is a product and a sum that floats hold exactly, so they may be fused and
// still agree on every processor.

#if defined(TEXBAKE_CODECS_ASTC_RAMP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_RAMP_INL_H
#undef TEXBAKE_CODECS_ASTC_RAMP_INL_H
#else
#define TEXBAKE_CODECS_ASTC_RAMP_INL_H
#endif

#include "codecs/alpha_rules.h"
#include "codecs/astc/batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

enum class Decoding : uint8_t { Linear, Srgb, Hdr };

/// A decoder's 8-bit result is nearest(start + slope * weight), exactly. HDR results have too many bits for their
/// rounding to matter.
struct Ramp {
  Color start;
  Color slope;

  HWY_INLINE Ramp(const Ends& ends, Decoding decoding) {
    const bool is_linear = decoding == Decoding::Linear;
    const float gain = is_linear ? 257.0f / 256 : 1;
    const float bias = decoding == Decoding::Hdr ? 0 : (is_linear ? -0.5f : 0) + 0x1p-9f + 0x1p-15f;
    for (int c = 0; c < 4; ++c) {
      start[c] = ends[0][c] * real(gain) + real(bias);
      slope[c] = (ends[1][c] - ends[0][c]) * real(gain / 64);
    }
  }

  template <bool kEightBits>
  HWY_INLINE Real at(Real weight, int channel) const {
    const Real value = multiply_add<kEightBits>(slope[channel], weight, start[channel]);
    return kEightBits ? nearest(value) : value;
  }
};

inline HWY_NOINLINE Real decoded_error(const Batch& batch, const Share& share, const Ramp& ramp, const Field& field) {
  Color errors = zeros();
  batch.with_channels_and_exactness([&]<int kChannels, bool kExact>() HWY_ATTR {
    Color sums = zeros();
    for (int i = 0; i < batch.texels(); ++i) {
      HWY_UNROLL(4)
      for (int k = 0; k < kChannels; ++k) {
        const int c = channel_at(k, kChannels);
        const Real miss = hn::And((*share.members)[i], ramp.at<kExact>(field[i], c) - batch.colors[i][c]);
        sums[c] = multiply_add<kExact>(miss, miss, sums[c]);
      }
    }
    errors = sums;
  });
  return dot(errors, share.weights);
}

/// What an LDR line's alpha costs beyond its squared error: a haze over clear texels, and in a cut-out, texels that
/// move too far.
inline HWY_NOINLINE Real alpha_penalty(const Batch& batch, const Share& share, const Ramp& ramp, const Field& field) {
  const TilePixels& pixels = batch.pixels();
  const Real tolerance = real(pixels.keeps_alpha_exact() ? 0 : 127);
  Real haze = real(0);
  Real strays = real(0);
  for (int i = 0; i < batch.texels(); ++i) {
    const Real alpha = batch.colors[i][3];
    const Real miss = hn::And((*share.members)[i], ramp.at<true>(field[i], 3) - alpha);
    haze += only_if(alpha == real(0), miss * miss);
    strays += only_if(hn::Abs(miss) > tolerance, real(1));
  }
  Real penalty = haze * real(pixels.shuns_haze() && !pixels.is_cutout() ? kHazeBoost : 0);
  if (pixels.is_cutout()) penalty += strays * real(255 * 255);
  const Real forbidden = only_if(hn::And(strays > real(0), share.weights[3] > real(0)), real(kNever));
  return pixels.keeps_alpha_exact() ? forbidden : penalty * share.weights[3];
}

/// Gives clear texels the colour that they decode to, so that they neither count nor pull.
inline HWY_NOINLINE void excuse_clear_texels(Batch& batch, const Share& share, const Ramp& ramp, const Field& field) {
  const bool is_hdr = batch.pixels().is_hdr();
  const Real clear_alpha = hn::Neg(batch.origin[3]);
  for (int i = 0; i < batch.texels(); ++i) {
    Color& color = batch.colors[i];
    const RealMask clear = hn::And(hn::MaskFromVec((*share.members)[i]), color[3] == clear_alpha);
    for (int c = 0; c < 3; ++c) {
      const Real decoded = is_hdr ? ramp.at<false>(field[i], c) : ramp.at<true>(field[i], c);
      color[c] = select(hn::And(clear, share.weights[c] > real(0)), decoded, color[c]);
    }
  }
}

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
