// Fits a line through a block's colours: first its direction, then its endpoints for given indices.
//
// The direction is the principal axis of the colours' covariance, by power iteration. With the indices fixed, each
// channel's two endpoints solve a 2x2 least-squares system, whose matrix all channels share. Encoders alternate between
// that and choosing indices.

#if defined(TEXBAKE_SIMD_LINE_FIT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_SIMD_LINE_FIT_INL_H
#undef TEXBAKE_SIMD_LINE_FIT_INL_H
#else
#define TEXBAKE_SIMD_LINE_FIT_INL_H
#endif

#include "simd/texels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

template <size_t kChannels>
using Vector = std::array<F32, kChannels>;

/// Sums of products of deviations from the mean, not divided by their number. Symmetric.
template <size_t kChannels>
using Covariance = std::array<Vector<kChannels>, kChannels>;

/// The covariance of the first kChannels planes of 8-bit texels, whose totals are `sums`. Texels can be left out by
/// setting them to 0; `share` is 1 over the number of the others.
template <size_t kChannels>
HWY_INLINE Covariance<kChannels> covariance_of(const Texels& texels, const std::array<I16, kChannels>& sums,
                                               const F32& share = splat_float(1.0f / 16)) {
  std::array<std::array<I32, 8>, kChannels> pairs;
  for (size_t c = 0; c < kChannels; ++c) {
    assert(all_within(sums[c], -16 * 255, 16 * 255));
    for (size_t i = 0; i < 8; ++i) pairs[c][i] = pair_up(texels[c][2 * i], texels[c][2 * i + 1]);
  }
  Covariance<kChannels> covariance;
  for (size_t a = 0; a < kChannels; ++a) {
    for (size_t b = a; b < kChannels; ++b) {
      I32 products = multiply_pairs(pairs[a][0], pairs[b][0]);
      for (size_t i = 1; i < 8; ++i) products = products + multiply_pairs(pairs[a][i], pairs[b][i]);
      covariance[a][b] = covariance[b][a] = to_float(products) - to_float(sums[a]) * to_float(sums[b]) * share;
    }
  }
  return covariance;
}

/// The covariance of texels that are given as offsets from their mean.
template <size_t kChannels>
HWY_INLINE Covariance<kChannels> covariance_of(const std::array<Vector<kChannels>, 16>& offsets) {
  Covariance<kChannels> covariance;
  for (size_t a = 0; a < kChannels; ++a) {
    for (size_t b = a; b < kChannels; ++b) {
      F32 products = offsets[0][a] * offsets[0][b];
      for (size_t i = 1; i < 16; ++i) products = products + offsets[i][a] * offsets[i][b];
      covariance[a][b] = covariance[b][a] = products;
    }
  }
  return covariance;
}

template <size_t kChannels>
HWY_INLINE F32 dot(const Vector<kChannels>& a, const Vector<kChannels>& b) {
  F32 sum = a[0] * b[0];
  for (size_t c = 1; c < kChannels; ++c) sum = sum + a[c] * b[c];
  return sum;
}

/// Scales a vector so that its components' magnitudes add up to `total`. Zero stays zero.
template <size_t kChannels>
HWY_INLINE Vector<kChannels> with_total(Vector<kChannels> v, float total) {
  F32 sum = abs(v[0]);
  for (size_t c = 1; c < kChannels; ++c) sum = sum + abs(v[c]);
  const F32 scale = splat_float(total) / max(sum, splat_float(1e-12f));
  for (F32& component : v) component = component * scale;
  return v;
}

/// The direction of greatest spread, by power iteration, with magnitudes that add up to 1. It starts from the row of
/// the largest variance, because any fixed start is orthogonal to some block's axis.
template <size_t kChannels>
HWY_INLINE Vector<kChannels> principal_axis(const Covariance<kChannels>& covariance, int steps) {
  Vector<kChannels> axis = covariance[0];
  F32 largest = covariance[0][0];
  for (size_t c = 1; c < kChannels; ++c) {
    axis = select(largest < covariance[c][c], covariance[c], axis);
    largest = max(largest, covariance[c][c]);
  }
  axis = with_total(axis, 1);
  for (int step = 0; step < steps; ++step) {
    Vector<kChannels> next;
    for (size_t c = 0; c < kChannels; ++c) next[c] = dot(covariance[c], axis);
    axis = with_total(next, 1);
  }
  return axis;
}

/// Least squares for the two ends of a line on which texel i sits at index[i] / steps. All channels share one solver.
class EndpointSolver {
 public:
  HWY_INLINE EndpointSolver(const F32& count, const F32& index_sum, const F32& index_square_sum, float steps)
      : count_(count), index_sum_(index_sum), steps_(steps) {
    const F32 determinant = count * index_square_sum - index_sum * index_sum;
    // Where every texel has the same index, the slope's numerator is zero too and both ends land on the mean.
    inverse_determinant_ = splat_float(1) / max(determinant, splat_float(1));
    inverse_count_ = splat_float(1) / max(count, splat_float(1));
  }

  /// The values at index 0 and at index `steps`, from one channel's sums of x and of index * x.
  HWY_INLINE std::array<F32, 2> solve(const F32& sum, const F32& index_weighted_sum) const {
    const F32 slope = (count_ * index_weighted_sum - index_sum_ * sum) * inverse_determinant_;
    const F32 start = (sum - slope * index_sum_) * inverse_count_;
    return {start, start + slope * steps_};
  }

 private:
  F32 count_;
  F32 index_sum_;
  F32 inverse_determinant_;
  F32 inverse_count_;
  float steps_;
};

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
