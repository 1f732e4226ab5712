// Chooses the partition patterns, or the channels for a second plane, that deserve a prediction.
//
// Both are ranked by the variation, a sum of squared deviations, that their lines would leave unexplained. For
// patterns, colours are first reduced to the block's two or three main axes.

#if defined(TEXBAKE_CODECS_ASTC_VARIANTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_VARIANTS_INL_H
#undef TEXBAKE_CODECS_ASTC_VARIANTS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_VARIANTS_INL_H
#endif

#include "codecs/astc/astc_effort.h"
#include "codecs/astc/moments-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// Ranks channels by what the best line through the others leaves.
inline HWY_NOINLINE void rank_channels(const Batch& batch, const Moments& moments, Shortlist& best) {
  const int channels = batch.pixels().channels();
  // With two channels, either choice is the same, and only alpha can leave the others grey.
  for (int k = channels == 2 ? 1 : 0; k < channels; ++k) {
    const int channel = channel_at(k, channels);
    Color weights = batch.weights;
    weights[channel] = real(0);
    Cloud cloud;
    describe(moments, weights, cloud);
    Axis axis;
    find_axis(cloud.covariance, axis);
    // The bias settles ties in favour of alpha.
    best.offer(
        hn::Max(trace_of(cloud.covariance) - axis.spread * real(0.998f), real(0)) + real(channel == 3 ? 0 : 0.25f),
        channel);
  }
}

/// Takes an axis out of a covariance, even if it is not quite an eigenvector.
HWY_INLINE void flatten(const Axis& axis, Matrix& covariance) {
  const Color pull = minus(times(covariance, axis.direction), times(axis.direction, axis.spread * real(0.5f)));
  for (int c = 0; c < 4; ++c) {
    covariance[c] = minus(minus(covariance[c], times(pull, axis.direction[c])), times(axis.direction, pull[c]));
  }
}

/// Texels' places along up to three axes, with a mean of 0, and padded with zeros to a multiple of four.
using Coordinates = std::array<Field, 3>;

/// Takes the block's main axes, and returns its whole variation.
inline HWY_NOINLINE Real find_coordinates(const Batch& batch, const Moments& moments, int axes,
                                          Coordinates& coordinates) {
  Cloud cloud;
  describe(moments, batch.weights, cloud);
  const Real variation = trace_of(cloud.covariance);
  for (int number = 0; number < axes; ++number) {
    Axis axis;
    find_axis(cloud.covariance, axis);
    // What is left of a flat cloud is rounding noise, which may point along an earlier axis.
    const Color direction =
        times(times(axis.direction, cloud.scales), only_if(axis.spread > variation * real(1e-5f), real(1)));
    project(batch, batch.shares[0], direction, hn::Neg(dot(direction, cloud.mean)), coordinates[number]);
    flatten(axis, cloud.covariance);
  }
  for (Field& field : coordinates) {
    for (int i = batch.texels(); i % 4 != 0; ++i) field[i] = real(0);
  }
  return variation;
}

/// A sharp edge in a large block leaves one bit for each weight, and then a line no longer explains all that lies
/// along it. This splits the first coordinate into its two tones and, as coordinate `axis`, what they miss.
inline HWY_NOINLINE void split_tones(int texels, int axis, Coordinates& coordinates) {
  Field& main = coordinates[0];
  Real middle = real(0);
  Real low = real(0);
  Real high = real(0);
  for (int round = 0; round < 3; ++round) {
    Real count = real(0);
    Real sum = real(0);
    for (int i = 0; i < texels; ++i) {
      count += only_if(main[i] > middle, real(1));
      sum += only_if(main[i] > middle, main[i]);
    }
    high = sum / hn::Max(count, real(1));
    low = hn::Neg(sum) / hn::Max(real(texels) - count, real(1));
    if (round < 2) middle = (low + high) * real(0.5f);
  }
  for (int i = 0; i < texels; ++i) {
    const Real tone = select(main[i] > middle, high, low);
    coordinates[axis][i] = main[i] - tone;
    main[i] = tone;
  }
}

/// Scores every pattern from moments along a block's kAxes main axes. The moments of each subset of four texels are
/// tabulated, so that those of a partition take one addition for every four texels.
template <int kAxes>
class PatternSearch {
 public:
  /// `variation` is that of the whole block, which may have more axes.
  HWY_INLINE PatternSearch(const Coordinates& coordinates, int texels, Real variation)
      : variation_(variation), quads_((texels + 3) / 4) {
    tabulate(coordinates);
  }

  /// `line_loss` is the share of the spread along a line that its weights are expected to lose.
  HWY_NOINLINE void rank(std::span<const Pattern> patterns, int partitions, float line_loss, Shortlist& best) const {
    best.offer_each(0, static_cast<int>(patterns.size()), [&](int number) HWY_ATTR {
      const Pattern& pattern = patterns[number];
      Sums rest = total_;
      Real error = variation_;
      for (int p = 1; p < partitions; ++p) {
        const Sums sums = sums_over(pattern.members[p]);
        HWY_UNROLL(9)
        for (int t = 0; t < kTerms; ++t) rest[t] -= sums[t];
        error -= explained(sums, pattern.shares[p], line_loss);
      }
      return hn::Max(error - explained(rest, pattern.shares[0], line_loss), real(0));
    });
  }

 private:
  static constexpr int kTerms = kAxes + kAxes * (kAxes + 1) / 2;
  /// Of the coordinates, and then of their products.
  using Sums = std::array<Real, kTerms>;

  HWY_NOINLINE void tabulate(const Coordinates& coordinates) {
    total_.fill(real(0));
    for (unsigned quad = 0; quad < quads_; ++quad) {
      std::array<Sums, 16>& subsets = subsets_[quad];
      subsets[0].fill(real(0));
      for (int bit = 0; bit < 4; ++bit) {
        Sums own;
        for (int a = 0, t = kAxes; a < kAxes; ++a) {
          own[a] = coordinates[a][4 * quad + bit];
          for (int b = 0; b <= a; ++b) own[t++] = own[a] * own[b];
        }
        for (int lower = 0; lower < 1 << bit; ++lower) {
          for (int t = 0; t < kTerms; ++t) subsets[1 << bit | lower][t] = subsets[lower][t] + own[t];
        }
      }
      for (int t = 0; t < kTerms; ++t) total_[t] += subsets[15][t];
    }
  }

  HWY_INLINE Sums sums_over(const TexelSet& members) const {
    Sums sums;
    HWY_UNROLL(9)
    for (int t = 0; t < kTerms; ++t) sums[t] = subsets_[0][members[0] & 15][t];
    for (unsigned quad = 1; quad < quads_; ++quad) {
      const Sums& subset = subsets_[quad][members[quad / 8] >> quad % 8 * 4 & 15];
      HWY_UNROLL(9)
      for (int t = 0; t < kTerms; ++t) sums[t] += subset[t];
    }
    return sums;
  }

  /// The variation that a partition's mean and line account for. The Frobenius norm stands in for the top eigenvalue.
  static HWY_INLINE Real explained(const Sums& sums, float share, float line_loss) {
    Real by_mean = real(0);
    Real diagonal = real(0);
    Real others = real(0);
    HWY_UNROLL(3)
    for (int a = 0; a < kAxes; ++a) {
      const int row = kAxes + a * (a + 1) / 2;
      const Real mean = sums[a] * real(share);
      by_mean += mean * sums[a];
      diagonal += square(sums[row + a] - mean * sums[a]);
      HWY_UNROLL(2)
      for (int b = 0; b < a; ++b) others += square(sums[row + b] - mean * sums[b]);
    }
    return by_mean + hn::Sqrt(diagonal + others + others) * real(1 - line_loss);
  }

  std::array<std::array<Sums, 16>, kMaxTexels / 4> subsets_;
  Sums total_;
  Real variation_;
  unsigned quads_;
};

/// `batch` holds whole blocks, on one line. The errors are rough estimates.
inline HWY_NOINLINE void rank_variants(const Batch& batch, Layout layout, const Effort& effort, bool two_tones,
                                       Shortlist& best) {
  Moments moments;
  measure(batch, *batch.shares[0].members, moments);
  if (layout == kTwoPlanes) return rank_channels(batch, moments, best);
  const int partitions = partitions_of(layout);
  std::span<const Pattern> patterns = batch.footprint().patterns(partitions);
  patterns = patterns.first(std::min<size_t>(patterns.size(), effort.searches[layout].patterns));
  const int plain_axes = batch.pixels().is_grey() ? 2 : effort.axes;
  const int axes = two_tones ? std::min(batch.pixels().channels(), 2) + 1 : plain_axes;
  Coordinates coordinates;
  const Real variation = find_coordinates(batch, moments, two_tones ? axes - 1 : axes, coordinates);
  if (two_tones) split_tones(batch.texels(), axes - 1, coordinates);
  // Larger blocks have fewer bits for each texel's weight. The slope is empirical.
  const float line_loss = two_tones ? 0 : 0.0005f * static_cast<float>(batch.texels() - 8);
  with_constant<2, 3>(axes, [&]<int kAxes>() HWY_ATTR {
    PatternSearch<kAxes>(coordinates, batch.texels(), variation).rank(patterns, partitions, line_loss, best);
  });
}

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
