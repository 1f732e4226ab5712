// Where the line searches of BC6H, BC7 and UASTC start: a rough axis, first guesses at indices along it, and small
// moves of finished endpoints.

#if defined(TEXBAKE_CODECS_BPTC_BPTC_STARTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BPTC_STARTS_INL_H
#undef TEXBAKE_CODECS_BPTC_BPTC_STARTS_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BPTC_STARTS_INL_H
#endif

#include "codecs/bptc/bptc_bits-inl.h"
#include "codecs/bptc/bptc_effort.h"
#include "simd/line_fit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// The direction in which to measure weighted distance along a line. Least squares will correct it, so the row of the
/// largest variance is near enough.
template <size_t kChannels>
HWY_INLINE Vector<kChannels> rough_axis(const Covariance<kChannels>& covariance, const Vector<kChannels>& importance) {
  Covariance<kChannels> weighted;
  for (size_t a = 0; a < kChannels; ++a) {
    for (size_t b = 0; b < kChannels; ++b) weighted[a][b] = covariance[a][b] * importance[b];
  }
  return principal_axis(weighted, 0);
}

/// Sets the members' weights, which must be 0, from positions that run from 0 to a length of 8000 or more.
HWY_INLINE void add_start(const Plane& positions, const F32& inverse_length, bptc::Start start, IndexScale scale,
                          const Plane& members, Plane& weights) {
  const float high = static_cast<float>(scale.steps()) - start.high;
  // Indices have 8 bits of fraction until they are rounded.
  const I16 slope = round_to_int(inverse_length * ((high - start.low) * 256 * 32768));
  const I16 offset = splat(static_cast<int>(start.low * 256) + 128);
  for (size_t i = 0; i < 16; ++i) {
    weights[i] |= scale.weight(hn::ShiftRight<8>(hn::MulFixedPoint15(positions[i], slope) + offset)) & members[i];
  }
}

/// How far a line's second end should move against a move of its first, from the sums of the texels' weights.
HWY_INLINE F32 counterweight_of(const F32& sum, const F32& sum_of_squares) {
  return (sum * 64 - sum_of_squares) / max(sum_of_squares, splat_float(1));
}

/// Pseudo-random moves for endpoints, the same on every run.
class Nudges {
 public:
  explicit Nudges(int attempt) : state_((attempt + 1) * 0x9E3779B9U) {}

  float next() {
    state_ = state_ * 1664525 + 1013904223;
    return (static_cast<float>(state_ >> 24) / 128 - 1) * bptc::kNudgeSize;
  }

 private:
  uint32_t state_;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
