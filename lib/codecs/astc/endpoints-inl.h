// What rounding endpoints takes in every mode. With the weights fixed, a channel's error is a quadratic in its two
// ends, so roundings are compared without going back to the texels.

#if defined(TEXBAKE_CODECS_ASTC_ENDPOINTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_ENDPOINTS_INL_H
#undef TEXBAKE_CODECS_ASTC_ENDPOINTS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_ENDPOINTS_INL_H
#endif

#include "codecs/astc/colors-inl.h"
#include "codecs/astc/quantization.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// With the weights fixed, missing a channel's ideal ends by d0 and d1 adds
/// first * d0^2 + 2 * cross * d0 * d1 + second * d1^2 to its squared error.
struct Curvature {
  Real first;
  Real cross;
  Real second;
};

struct IdealEnds {
  Ends ends;
  std::array<Curvature, 4> curvatures;

  HWY_INLINE void reverse_where(RealMask mask) {
    for (int c = 0; c < 4; ++c) {
      swap_where(mask, ends[0][c], ends[1][c]);
      swap_where(mask, curvatures[c].first, curvatures[c].second);
    }
  }

  HWY_INLINE Real error_of(int channel, Real weight, Real first, Real second) const {
    const Curvature& curvature = curvatures[channel];
    const Real d0 = first - ends[0][channel];
    const Real d1 = second - ends[1][channel];
    return weight * (d0 * (curvature.first * d0 + curvature.cross * (d1 + d1)) + curvature.second * d1 * d1);
  }
};

/// Endpoints in some mode, with what a decoder makes of them. LDR keeps those packed, to move less.
template <class Decoded>
struct EndpointCode {
  /// As in Block.
  std::array<Int, 2> stored;
  std::array<Decoded, 2> decoded;
  /// Beyond that of the ideal ends.
  Real error;
};

template <class Decoded>
HWY_INLINE void replace_where(RealMask mask, const EndpointCode<Decoded>& other, EndpointCode<Decoded>& code) {
  HWY_UNROLL(2)
  for (int end = 0; end < 2; ++end) {
    code.stored[end] = select(mask, other.stored[end], code.stored[end]);
    code.decoded[end] = select(mask, other.decoded[end], code.decoded[end]);
  }
  code.error = select(mask, other.error, code.error);
}

using Pair = std::array<Real, 2>;

/// The values from 0 to 255 that each lane's endpoint range can store.
class EndpointRange {
 public:
  HWY_INLINE explicit EndpointRange(Int range) : row_(hn::ShiftLeft<8>(range)) {}

  HWY_INLINE Real round(Real wanted) const {
    const Real target = clamp(wanted, 0, 255);
    const Pair near = neighbours(target);
    return select(target + target > near[0] + near[1], near[1], near[0]);
  }

  /// Keeps to `count` numbers from `lowest` up, of which the range must have one.
  HWY_INLINE Real round_within(Real wanted, Real lowest, Real count) const {
    const Real end = lowest + count;
    const Real target = hn::Min(hn::Max(wanted, lowest), end - real(1));
    const Pair near = neighbours(target);
    const RealMask upper = hn::Or(near[0] < lowest, hn::And(target + target > near[0] + near[1], near[1] < end));
    return select(upper, near[1], near[0]);
  }

  /// Rounds the first value, and lets the second make up for its error by `follow`.
  HWY_INLINE Pair round_pair(const Pair& target, Real follow) const {
    const Real first = round(target[0]);
    return {first, round(target[1] + (target[0] - first) * follow)};
  }

 private:
  /// The values on either side of a target.
  HWY_INLINE Pair neighbours(Real target) const {
    const Int entry = hn::GatherIndex(D32(), table_, row_ + to_int(target));
    return {to_real(entry & integer(0xFF)), to_real(hn::ShiftRight<8>(entry))};
  }

  Int row_;
  const int32_t* table_ = quantization().endpoint_neighbours.data();
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
