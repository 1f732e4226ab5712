// The moments of a partition's colours, their covariance, and its principal axis by power iteration. Whatever variation
// lies off that axis is an error that no endpoints or weights can avoid.

#if defined(TEXBAKE_CODECS_ASTC_MOMENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_MOMENTS_INL_H
#undef TEXBAKE_CODECS_ASTC_MOMENTS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_MOMENTS_INL_H
#endif

#include "codecs/astc/batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

using Matrix = std::array<Color, 4>;

struct Moments {
  Real count;
  Color sums;
  /// The upper triangle.
  Matrix products;
};

inline HWY_NOINLINE void measure(const Batch& batch, const Field& members, Moments& moments) {
  batch.with_channels_and_exactness([&]<int kChannels, bool kExact>() HWY_ATTR {
    Real count = real(0);
    Color sums = zeros();
    Matrix products = {zeros(), zeros(), zeros(), zeros()};
    for (int i = 0; i < batch.texels(); ++i) {
      count += hn::And(members[i], real(1));
      HWY_UNROLL(4)
      for (int j = 0; j < kChannels; ++j) {
        const int a = channel_at(j, kChannels);
        const Real value = hn::And(members[i], batch.colors[i][a]);
        sums[a] += value;
        HWY_UNROLL(4)
        for (int k = j; k < kChannels; ++k) {
          const int b = channel_at(k, kChannels);
          products[a][b] = multiply_add<kExact>(value, batch.colors[i][b], products[a][b]);
        }
      }
    }
    moments = {count, sums, products};
  });
}

/// Colours in the space where each channel is scaled by the root of its weight, so that distance is error.
struct Cloud {
  Real count;
  Color scales;
  /// Unscaled.
  Color mean;
  Matrix covariance;
};

inline HWY_NOINLINE void describe(const Moments& moments, const Color& weights, Cloud& cloud) {
  cloud.count = moments.count;
  cloud.mean = times(moments.sums, real(1) / moments.count);
  HWY_UNROLL(4)
  for (int c = 0; c < 4; ++c) cloud.scales[c] = hn::Sqrt(weights[c]);
  HWY_UNROLL(4)
  for (int a = 0; a < 4; ++a) {
    HWY_UNROLL(4)
    for (int b = a; b < 4; ++b) {
      const Real deviations = moments.products[a][b] - moments.sums[a] * cloud.mean[b];
      cloud.covariance[a][b] = cloud.covariance[b][a] = deviations * cloud.scales[a] * cloud.scales[b];
    }
  }
}

HWY_INLINE Real trace_of(const Matrix& m) { return (m[0][0] + m[1][1]) + (m[2][2] + m[3][3]); }
HWY_INLINE Color times(const Matrix& m, const Color& v) {
  return {dot(m[0], v), dot(m[1], v), dot(m[2], v), dot(m[3], v)};
}
HWY_INLINE Color unit(const Color& v) { return times(v, ratio(real(1), hn::Sqrt(dot(v, v)))); }

struct Axis {
  /// Of length 1, or 0 if there is no spread.
  Color direction;
  /// The sum of squared deviations along it.
  Real spread;
};

/// Power iteration from the row of the largest variance.
inline HWY_NOINLINE void find_axis(const Matrix& covariance, Axis& axis) {
  Color direction = covariance[0];
  Real largest = covariance[0][0];
  HWY_UNROLL(3)
  for (int row = 1; row < 4; ++row) {
    const RealMask larger = largest < covariance[row][row];
    HWY_UNROLL(4)
    for (int c = 0; c < 4; ++c) direction[c] = select(larger, covariance[row][c], direction[c]);
    largest = hn::Max(largest, covariance[row][row]);
  }
  // Dividing first keeps the square of the result in range.
  const Real shrink = real(1) / hn::Max(largest, real(1e-3f));
  direction = times(direction, only_if(largest > real(1e-6f), shrink * shrink));
  axis.direction = unit(times(covariance, times(covariance, direction)));
  axis.spread = dot(axis.direction, times(covariance, axis.direction));
}

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
