// Signed BC6H blocks in which a channel changes sign.
//
// Bit patterns are nearly logarithms, and by them 0.001 is further from -0.001 than from 1. So these blocks are
// measured by signed square roots instead, in which the small values about zero are all alike.

#if defined(TEXBAKE_CODECS_BPTC_BC6H_CROSSING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC6H_CROSSING_INL_H
#undef TEXBAKE_CODECS_BPTC_BC6H_CROSSING_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC6H_CROSSING_INL_H
#endif

#include "codecs/bptc/bptc_bits-inl.h"
#include "codecs/bptc/bptc_ranking-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

class ZeroCrossing {
 public:
  static HWY_INLINE Mask found_in(const Box& box) {
    I16 crosses = zero();
    for (const Range& range : box) crosses |= range.low & (zero() - range.high);
    return crosses < zero();
  }

  HWY_NOINLINE ZeroCrossing(const Texels& texels, const Box& box) : texels_(texels) {
    I16 largest = zero();
    for (const Range& range : box) largest = hn::Max(largest, hn::Max(range.high, zero() - range.low));
    largest_ = to_float(largest);
    for (size_t i = 0; i < 16; ++i) {
      for (size_t c = 0; c < 3; ++c) roots_[i][c] = root_of(to_float(texels[c][i]));
    }
  }

  /// Least squares on one channel's bit patterns, in which each texel counts by the slope of its root.
  HWY_NOINLINE std::array<F32, 2> solve(size_t c, const LaneSubset& subset, const Plane& weights) const {
    const F32 none = splat_float(0);
    std::array<F32, 16> shares;
    F32 count = none;
    F32 weight_sum = none;
    F32 value_sum = none;
    for (size_t i = 0; i < 16; ++i) {
      shares[i] = inside(roots_[i][c] * roots_[i][c] + kLeastShare, subset.members[i]);
      count = count + shares[i];
      weight_sum = weight_sum + shares[i] * to_float(weights[i]);
      value_sum = value_sum + shares[i] * to_float(texels_[c][i]);
    }
    const F32 centre = weight_sum / count;
    const F32 mean = value_sum / count;
    F32 squares = splat_float(kLeastShare);
    F32 products = none;
    for (size_t i = 0; i < 16; ++i) {
      const F32 place = to_float(weights[i]) - centre;
      squares = squares + shares[i] * place * place;
      products = products + shares[i] * place * (to_float(texels_[c][i]) - mean);
    }
    const F32 slope = products / squares;
    const F32 start = mean - slope * centre;
    return {start, start + slope * 64};
  }

  /// Sets the members' weights, which must be 0, to those of the nearest colours. Returns their error.
  HWY_NOINLINE F32 assign(const LaneSubset& subset, const Vector<3>& first, const Vector<3>& second,
                          const ChannelWeights& importance, int index_bits, Plane& weights) const {
    const int levels = 1 << index_bits;
    std::array<Vector<3>, 16> palette;
    for (int index = 0; index < levels; ++index) {
      const float place = bptc::kWeights[index_bits][index] / 64.0f;
      for (size_t c = 0; c < 3; ++c) palette[index][c] = root_of(first[c] + (second[c] - first[c]) * place);
    }
    F32 total = splat_float(0);
    for (size_t i = 0; i < 16; ++i) {
      const F32 far_half_penalty = inside(splat_float(1e30f), all_bits(subset.anchor == splat(i)));
      Ranking ranking;
      for (int index = 0; index < levels; ++index) {
        F32 error = index < levels / 2 ? splat_float(0) : far_half_penalty;
        for (size_t c = 0; c < 3; ++c) {
          const F32 miss = palette[index][c] - roots_[i][c];
          error = error + miss * miss * (importance[c] * kBitsPerRoot * kBitsPerRoot);
        }
        ranking.add(index, error);
      }
      const Ranking::Choice nearest = ranking.next();
      weights[i] |= IndexScale(index_bits).weight(nearest.number) & subset.members[i];
      total = total + inside(nearest.error, subset.members[i]);
    }
    return total;
  }

 private:
  /// Near the block's largest value, this makes errors comparable with those of other blocks.
  static constexpr float kBitsPerRoot = 4096;
  static constexpr float kLeastShare = 1e-4f;

  /// Roughly the root of a value's ratio to the block's largest: halving a float's bits halves its logarithm.
  HWY_INLINE F32 root_of(const F32& value) const {
    const F32 below = abs(value) - largest_;
    const I32 shift = shift_left<12>(round_small(below));
    return with_sign_of(float_from_bits(bits_of(splat_float(1)) + shift), value);
  }

  const Texels& texels_;
  F32 largest_;
  std::array<Vector<3>, 16> roots_;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
