// Predicts from moments alone how well each partition or rotation of a block would fit, for BC6H and BC7.
//
// No line leaves less error than a covariance's trace less its top eigenvalue. The moments of each row's 16 subsets are
// tabulated, so those of any subset of the block take three additions.

#if defined(TEXBAKE_CODECS_BPTC_BPTC_RANKING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BPTC_RANKING_INL_H
#undef TEXBAKE_CODECS_BPTC_BPTC_RANKING_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BPTC_RANKING_INL_H
#endif

#include <bit>

#include "codecs/bptc/bptc_tables.h"
#include "simd/line_fit-inl.h"
#include "texbake/codec.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// How texels spread about the means of their subsets.
struct Spread {
  F32 total;
  /// The part that lies along each subset's line. The Frobenius norm of the covariance stands in for its top
  /// eigenvalue.
  F32 along;

  /// The error left by lines whose indices lose the share `index_noise` of the spread along them.
  HWY_INLINE F32 error(float index_noise) const { return total - along * (1 - index_noise); }
};

using PartitionSpreads = std::array<Spread, bptc::kPartitions>;

/// Sums of values and of their products over any set of texels. It holds half the lanes, to stay in the L1 cache.
template <size_t kChannels>
class MomentTable {
 public:
  using V = hn::Vec<DF>;
  static constexpr size_t kCount = kChannels * (kChannels + 3) / 2;
  using Moments = std::array<V, kCount>;

  HWY_INLINE MomentTable(const std::array<Vector<kChannels>, 16>& texels, V F32::*half) {
    for (size_t row = 0; row < 4; ++row) {
      auto& sets = rows_[row];
      sets[0].fill(hn::Zero(DF()));
      for (size_t x = 0; x < 4; ++x) {
        const Moments own = moments_of(texels[row * 4 + x], half);
        for (size_t others = 0; others < 1U << x; ++others) {
          HWY_UNROLL(14)
          for (size_t m = 0; m < kCount; ++m) sets[others | 1U << x][m] = sets[others][m] + own[m];
        }
      }
    }
  }

  HWY_INLINE Moments sum(unsigned members) const {
    Moments sums;
    HWY_UNROLL(14)
    for (size_t m = 0; m < kCount; ++m) {
      sums[m] = (rows_[0][members & 15][m] + rows_[1][members >> 4 & 15][m]) +
                (rows_[2][members >> 8 & 15][m] + rows_[3][members >> 12][m]);
    }
    return sums;
  }

  /// Adds the spread of `count` texels to `total` and `along`.
  static HWY_INLINE void add_spread(const Moments& sums, int count, V& total, V& along) {
    const V share = hn::Set(DF(), 1.0f / count);
    V diagonal = hn::Zero(DF());
    V off_diagonal = hn::Zero(DF());
    HWY_UNROLL(4)
    for (size_t a = 0; a < kChannels; ++a) {
      const V mean = sums[a] * share;
      HWY_UNROLL(4)
      for (size_t b = 0; b <= a; ++b) {
        const V entry = sums[product(a, b)] - mean * sums[b];
        if (a == b) total += entry;
        (a == b ? diagonal : off_diagonal) += entry * entry;
      }
    }
    along += hn::Sqrt(diagonal + off_diagonal + off_diagonal);
  }

 private:
  static constexpr size_t product(size_t a, size_t b) { return kChannels + a * (a + 1) / 2 + b; }

  static HWY_INLINE Moments moments_of(const Vector<kChannels>& texel, V F32::*half) {
    Moments moments;
    HWY_UNROLL(4)
    for (size_t a = 0; a < kChannels; ++a) {
      moments[a] = texel[a].*half;
      HWY_UNROLL(4)
      for (size_t b = 0; b <= a; ++b) moments[product(a, b)] = moments[a] * moments[b];
    }
    return moments;
  }

  /// By row, and by the set of that row's texels.
  std::array<std::array<Moments, 16>, 4> rows_;
};

/// Measures the first `count` partitions into `subsets` subsets. `scales` are the square roots of the channel weights.
template <size_t kChannels>
HWY_NOINLINE void measure_partitions(const Texels& texels, const ChannelWeights& scales, int subsets, int count,
                                     PartitionSpreads& spreads) {
  using Table = MomentTable<kChannels>;
  // Offsets from a texel of the block keep the products small, and so the differences between them precise.
  std::array<Vector<kChannels>, 16> offsets;
  for (size_t c = 0; c < kChannels; ++c) {
    const F32 origin = to_float(texels[c][5]);
    for (size_t i = 0; i < 16; ++i) offsets[i][c] = (to_float(texels[c][i]) - origin) * scales[c];
  }
  for (const auto half : {&F32::first, &F32::second}) {
    const Table table(offsets, half);
    const typename Table::Moments whole = table.sum(0xFFFF);
    for (int number = 0; number < count; ++number) {
      const std::array<bptc::Subset, 3> parts = bptc::subsets_of(subsets, number);
      typename Table::Moments rest = whole;
      auto total = hn::Zero(DF());
      auto along = hn::Zero(DF());
      for (int s = 1; s < subsets; ++s) {
        const typename Table::Moments sums = table.sum(parts[s].members);
        HWY_UNROLL(14)
        for (size_t m = 0; m < Table::kCount; ++m) rest[m] -= sums[m];
        Table::add_spread(sums, std::popcount(parts[s].members), total, along);
      }
      Table::add_spread(rest, std::popcount(parts[0].members), total, along);
      spreads[number].total.*half = total;
      spreads[number].along.*half = along;
    }
  }
}

/// The spread of a block when one channel has a plane of its own.
struct PlaneSpread {
  Spread line;
  F32 apart;
};

/// By rotation, from the lower triangle of a covariance.
HWY_INLINE std::array<PlaneSpread, 4> measure_rotations(const Covariance<4>& covariance,
                                                        const ChannelWeights& weights) {
  Covariance<4> squares;
  Vector<4> variances;
  HWY_UNROLL(4)
  for (size_t a = 0; a < 4; ++a) {
    variances[a] = covariance[a][a] * weights[a];
    squares[a][a] = variances[a] * variances[a];
    for (size_t b = 0; b < a; ++b) {
      squares[a][b] = squares[b][a] = covariance[a][b] * covariance[a][b] * (2 * weights[a] * weights[b]);
    }
  }
  std::array<PlaneSpread, 4> spreads;
  HWY_UNROLL(4)
  for (size_t a = 0; a < 4; ++a) {
    const size_t b = (a + 1) % 4;
    const size_t c = (a + 2) % 4;
    const size_t apart = (a + 3) % 4;
    const F32 norm = squares[a][a] + squares[b][b] + squares[c][c] + (squares[a][b] + squares[a][c] + squares[b][c]);
    spreads[a] = {{variances[a] + variances[b] + variances[c], sqrt(norm)}, variances[apart]};
  }
  return spreads;
}

/// Hands out up to 64 numbered choices in the order of their predicted errors.
class Ranking {
 public:
  struct Choice {
    I16 number;
    F32 error;
  };

  HWY_INLINE Ranking() : passed_(splat_wide(0)) {}

  /// Positive floats sort as their bits do, so the number can ride in the lowest bits.
  HWY_INLINE void add(int number, const F32& error) {
    keys_[size_++] = (bits_of(max(error, splat_float(1e-3f))) & splat_wide(-64)) + splat_wide(number);
  }

  HWY_INLINE Choice next() {
    // Keys that are already handed out wrap round to the largest distances.
    I32 distance = splat_wide(INT32_MAX);
    for (int i = 0; i < size_; ++i) distance = min(distance, (keys_[i] - passed_) & splat_wide(INT32_MAX));
    const I32 key = passed_ + distance;
    passed_ = key + splat_wide(1);
    return {narrow(key & splat_wide(63)), float_from_bits(key)};
  }

 private:
  std::array<I32, bptc::kPartitions> keys_;
  I32 passed_;
  int size_ = 0;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
