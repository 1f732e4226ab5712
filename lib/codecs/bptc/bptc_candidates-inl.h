// Keeps the best encoding of each block of a tile, and queues the blocks on which another one is worth trying.

#if defined(TEXBAKE_CODECS_BPTC_BPTC_CANDIDATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BPTC_CANDIDATES_INL_H
#undef TEXBAKE_CODECS_BPTC_BPTC_CANDIDATES_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BPTC_CANDIDATES_INL_H
#endif

#include <bit>
#include <cmath>
#include <span>

#include "codecs/bptc/bptc_bits-inl.h"
#include "codecs/bptc/bptc_effort.h"
#include "codecs/bptc/bptc_ranking-inl.h"
#include "simd/queues-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

// A cost is a squared error, plus 1, as a float with 5 bits of exponent and 10 of fraction. Costs sort as errors do.
inline constexpr int kNoCost = INT16_MAX;
inline constexpr int kBitsOfOne = 0x3F800000;

HWY_INLINE I16 cost_of(const F32& error) {
  return narrow(shift_right<13>(bits_of(error + 1) - splat_wide(kBitsOfOne)));
}

HWY_INLINE F32 error_of(I16 cost) {
  return float_from_bits(pair_up(hn::ShiftLeft<13>(cost), hn::ShiftRight<3>(cost)) + splat_wide(kBitsOfOne)) + -1;
}

/// One way to encode each block of a tile: within one kernel, each block's own partition or rotation.
struct Candidate {
  Candidate() {
    predicted.values.fill(kNoCost);
    achieved.values.fill(kNoCost);
  }

  BlockValues variant;
  /// kNoCost where it is not on offer, or has been tried.
  BlockValues predicted;
  BlockValues achieved;
};

/// Fills `candidates` with the best of the first `count` partitions. `unavoidable` is added to each prediction.
HWY_NOINLINE inline void propose_partitions(const Group& group, const PartitionSpreads& spreads, int count,
                                            float index_noise, const F32& unavoidable,
                                            std::span<Candidate> candidates) {
  Ranking ranking;
  for (int number = 0; number < count; ++number) ranking.add(number, spreads[number].error(index_noise));
  for (Candidate& candidate : candidates) {
    const Ranking::Choice choice = ranking.next();
    candidate.variant.scatter(group, choice.number);
    candidate.predicted.scatter(group, cost_of(choice.error + unavoidable));
  }
}

class BestEncodings {
 public:
  /// See Gate for `typical_error`.
  BestEncodings(const Tile& tile, float typical_error) : tile_(tile), typical_error_(typical_error) {
    faintness_.values.fill(1);
  }

  /// Gives less search to those of blocks `first` onwards that show only a share of their error.
  HWY_INLINE void set_shown_shares(int first, const F32& shares) {
    faintness_.store(first, round_to_int(splat_float(1) / shares));
  }

  /// The first encoding of blocks `first` onwards.
  HWY_NOINLINE void start(int first, const BptcWords& words, I16 cost) {
    const Group group(tile_, first);
    group.store({words[0], words[1], words[2], words[3]}, 0);
    group.store({words[4], words[5], words[6], words[7]}, 8);
    costs_.store(first, cost);
  }

  /// Replaces the blocks that become better, and calls `pack` only if there are any.
  template <class Pack>
  HWY_INLINE void enter(const Group& group, Candidate& candidate, I16 cost, const Pack& pack) {
    candidate.achieved.scatter(group, cost);
    candidate.predicted.scatter(group, splat(kNoCost));
    const Mask better = hn::And(cost < costs_.gather(group), group.in_use());
    if (any(better)) replace(group, better, pack(), cost);
  }

  /// The blocks whose error would fall by more than the price if it became `discount` times the given cost.
  HWY_NOINLINE BlockQueue promising(const BlockValues& costs, bptc::Gate gate,
                                    const BlockValues* at_most = nullptr) const {
    BlockQueue queue;
    for (int first = 0; first < tile_.count; first += kLanes) {
      const I16 cost = costs.load(first);
      const Mask offered =
          cost < (at_most != nullptr ? hn::SaturatedAdd(at_most->load(first), splat(1)) : splat(kNoCost));
      if (!any(offered)) continue;
      const I16 own = costs_.load(first);
      const I16 expected =
          cost_of(error_of(cost) * gate.discount + sqrt(error_of(own) * typical_errors(first)) * gate.price);
      queue.add(Group(tile_, first), hn::And(offered, expected < own));
    }
    return queue;
  }

 private:
  HWY_INLINE F32 typical_errors(int first) const { return to_float(faintness_.load(first)) * typical_error_; }

  HWY_NOINLINE void replace(const Group& group, Mask better, const BptcWords& words, I16 cost) {
    alignas(64) std::array<std::array<int16_t, 4 * kLanes>, 2> halves;
    hn::StoreInterleaved4(words[0], words[1], words[2], words[3], D16(), halves[0].data());
    hn::StoreInterleaved4(words[4], words[5], words[6], words[7], D16(), halves[1].data());
    alignas(64) std::array<int16_t, kLanes> costs;
    hn::Store(cost, D16(), costs.data());
    for (uint64_t lanes = lane_bits(D16(), better); lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const int block = group.index(lane);
      costs_.values[block] = costs[lane];
      for (size_t half = 0; half < 2; ++half) {
        std::memcpy(tile_.output + block * bptc::kBlockBytes + 8 * half, &halves[half][4 * lane], 8);
      }
    }
  }

  BlockValues costs_;
  /// One over the share of each block's error that shows.
  BlockValues faintness_;
  const Tile& tile_;
  float typical_error_;
};

/// Weights with the largest of the first `channels` scaled to 1.
inline ChannelWeights normalized(ChannelWeights weights, size_t channels) {
  const float largest = std::max(*std::max_element(weights.begin(), weights.begin() + channels), 1e-20f);
  for (float& weight : weights) weight /= largest;
  return weights;
}

inline ChannelWeights square_roots(ChannelWeights weights) {
  for (float& weight : weights) weight = std::sqrt(weight);
  return weights;
}

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
