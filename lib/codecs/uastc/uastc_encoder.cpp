// UASTC: every block gets one line, and then the other modes for which its moments predict a gain.
//
// It works as BC7's encoder does, and shares its ranking and queues. The format is that of the Khronos Data Format
// Specification 1.4.

#include <vector>

#include "codecs/uastc/uastc.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/uastc/uastc_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/bptc/bptc_candidates-inl.h"
#include "codecs/uastc/uastc_trial-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::uastc_lanes {
namespace {

using bc67::Candidate;
using bc67::cost_of;
using bc67::error_of;
using bc67::kNoCost;

using uastc::kKernels;

constexpr size_t kOpaqueStart = 0, kTranslucentStart = 1, kGreyStart = 2;
/// An error that no encoding accepts.
constexpr float kForbiddenError = 1e12f;

const Mode& mode_of(size_t kernel) { return uastc::kModes[kKernels[kernel].mode_number]; }

/// Measures how texels would spread about one line for each subset of each pattern.
template <size_t kChannels>
HWY_NOINLINE void measure_patterns(const Texels& texels, const ChannelWeights& scales, const Mode& mode,
                                   bc67::PartitionSpreads& spreads) {
  using Table = bc67::MomentTable<kChannels>;
  std::array<Vector<kChannels>, 16> offsets;
  for (size_t i = 0; i < 16; ++i) {
    for (size_t c = 0; c < kChannels; ++c) offsets[i][c] = to_float(texels[c][i] - texels[c][0]) * scales[c];
  }
  for (const auto half : {&F32::first, &F32::second}) {
    const Table table(offsets, half);
    for (size_t number = 0; number < mode.patterns.size(); ++number) {
      auto total = hn::Zero(DF());
      auto along = hn::Zero(DF());
      for (int subset = 0; subset < mode.subsets(); ++subset) {
        const unsigned members = mode.patterns[number].members(subset);
        Table::add_spread(table.sum(members), std::popcount(members), total, along);
      }
      spreads[number].total.*half = total;
      spreads[number].along.*half = along;
    }
  }
}

/// The spread of a whole block about one line.
HWY_INLINE bc67::Spread spread_of(const Covariance<4>& covariance, const ChannelWeights& weights) {
  F32 total = splat_float(0);
  F32 norm = splat_float(0);
  for (size_t a = 0; a < 4; ++a) {
    total = total + covariance[a][a] * weights[a];
    for (size_t b = 0; b <= a; ++b)
      norm = norm + covariance[a][b] * covariance[a][b] * (weights[a] * weights[b] * (a == b ? 1.f : 2.f));
  }
  return {total, sqrt(norm)};
}

class TileEncoder {
 public:
  TileEncoder(const Tile& tile, const EncodeSettings& settings)
      : best_(tile, 0),
        tile_(tile),
        effort_(uastc::effort_for(settings)),
        weights_(bc67::normalized(settings.weights, 4)),
        blocks_{texels_, weights_, settings.srgb},
        has_alpha_(tile.image.has_alpha_channel()),
        hides_clear_(has_alpha_ && tile.ignores_clear_color) {
    for (size_t k = 0; k < kKernels.size(); ++k) first_candidate_[k + 1] = first_candidate_[k] + ranks(mode_of(k));
    candidates_.resize(first_candidate_.back());
    fill(texels_[3], splat(255));
  }

  void run() {
    for (int first = 0; first < tile_.count; first += kLanes) start(first);
    rank_patterns<3>(uastc::kCommonPairs);
    if (has_alpha_) rank_patterns<4>(uastc::kCommonPairs);
    if (effort_.has_rare_patterns) {
      rank_patterns<3>(uastc::kMergedTriples);
      rank_patterns<3>(uastc::kTriples);
    }
    try_favourites();
    if (effort_.others_discount > 0) try_others();
    if (effort_.polish.starts > 0) polish();
  }

 private:
  /// How many candidates a mode has in this tile. Alpha's modes have little to offer an opaque block, bar grey's first.
  int ranks(const Mode& mode) const {
    if (mode.has_alpha() && !has_alpha_) return &mode == &mode_of(kGreyStart) ? 1 : 0;
    if (mode.planes == 2) return std::min(effort_.variants, mode.channels == 2 ? 1 : mode.channels);
    return std::min(effort_.variants, static_cast<int>(mode.patterns.size()));
  }

  std::span<Candidate> candidates(size_t k) {
    return {candidates_.data() + first_candidate_[k], candidates_.data() + first_candidate_[k + 1]};
  }

  HWY_INLINE void load(const Group& group) {
    if (!has_alpha_) return group.load<kRgb>(texels_);
    group.load<kRgba>(texels_);
    if (hides_clear_) fill_hidden_texels(texels_, 1);
  }

  /// The cost that a mode cannot avoid, or kNoCost where it is of no use.
  BlockValues& floor_of(const Mode& mode) { return floors_[mode.channels - 2]; }

  /// What a mode without alpha loses. Wholly clear blocks must stay so.
  HWY_INLINE F32 error_if_opaque() const {
    I16 sum = zero();
    for (const I16& alpha : texels_[3]) sum = add_capped(sum, (splat(255) - alpha) * (splat(255) - alpha));
    return select(sum == splat(-1), splat_float(kForbiddenError), unsigned_to_float(sum) * weights_[3]);
  }

  /// Encodes blocks with one line, or exactly if they are solid, and notes what the undivided modes could do for them.
  HWY_NOINLINE void start(int first) {
    load(Group(tile_, first));
    I16 variety = zero();
    I16 tint = zero();
    for (size_t i = 0; i < 16; ++i) {
      for (const Plane& plane : texels_) variety |= plane[i] ^ plane[0];
      tint |= (texels_[0][i] ^ texels_[1][i]) | (texels_[0][i] ^ texels_[2][i]);
    }
    const Mask varied = variety != zero();
    const Mask grey = hn::And(varied, tint == zero());
    const Mask translucent = hn::And(varied, range_of(texels_[3]).low < splat(255));
    floors_[0].store(first, select(grey, zero(), splat(kNoCost)));
    floors_[1].store(first, select(varied, cost_of(error_if_opaque()), splat(kNoCost)));
    floors_[2].store(first, select(translucent, zero(), splat(kNoCost)));
    Words words = pack_solid(texels_);
    I16 costs = zero();
    if (any(varied)) predict_undivided(first, translucent);
    const auto start_with = [&](size_t k, Mask chosen) HWY_ATTR {
      if (!any(chosen)) return;
      const Trial trial(blocks_, mode_of(k), zero(), effort_.line);
      words = select(chosen, trial.pack(), words);
      costs = select(chosen, cost_of(trial.error()), costs);
      Candidate& candidate = candidates(k).front();
      candidate.achieved.store(first, select(chosen, costs, splat(kNoCost)));
      candidate.predicted.store(first, select(chosen, splat(kNoCost), candidate.predicted.load(first)));
    };
    start_with(kGreyStart, grey);
    start_with(kTranslucentStart, hn::AndNot(grey, translucent));
    start_with(kOpaqueStart, hn::AndNot(hn::Or(grey, translucent), varied));
    best_.start(first, words, costs);
  }

  /// The error that a mode has whatever its variant.
  HWY_INLINE F32 unavoidable_error(size_t k, I16 floor) const {
    const float noise = kKernels[k].rounding_noise * (weights_[0] + weights_[1] + weights_[2]);
    return select(floor == splat(kNoCost), splat_float(kForbiddenError), error_of(floor) + noise);
  }

  HWY_NOINLINE void predict_undivided(int first, Mask translucent) {
    const Covariance<4> covariance =
        covariance_of<4>(texels_, {sum_of(texels_[0]), sum_of(texels_[1]), sum_of(texels_[2]), sum_of(texels_[3])});
    const bc67::Spread whole = spread_of(covariance, weights_);
    const std::array<bc67::PlaneSpread, 4> rotations = bc67::measure_rotations(covariance, weights_);
    for (size_t k = 0; k < kKernels.size(); ++k) {
      const Mode& mode = mode_of(k);
      if (mode.subsets() > 1 || candidates(k).empty()) continue;
      // Beside grey, a second plane serves alpha alone.
      const bool needs_alpha = mode.planes == 2 && mode.channels == 2;
      const I16 floor =
          select(hn::Or(translucent, in_all_lanes(!needs_alpha)), floor_of(mode).load(first), splat(kNoCost));
      if (!any(floor < splat(kNoCost))) continue;
      const float noise = kKernels[k].index_noise;
      bc67::Ranking ranking;
      if (mode.planes == 1) ranking.add(0, whole.error(noise));
      for (int c = needs_alpha ? 3 : 0; mode.planes == 2 && c < (mode.has_alpha() ? 4 : 3); ++c) {
        const bc67::PlaneSpread& spread = rotations[(c + 1) % 4];
        ranking.add(c, spread.line.error(noise) + spread.apart * noise);
      }
      const F32 unavoidable = unavoidable_error(k, floor);
      for (Candidate& candidate : candidates(k)) {
        const bc67::Ranking::Choice choice = ranking.next();
        candidate.variant.store(first, choice.number);
        candidate.predicted.store(first, cost_of(choice.error + unavoidable));
      }
    }
  }

  /// Proposes patterns for the modes that have these, and that have alpha if kChannels is 4.
  template <size_t kChannels>
  HWY_NOINLINE void rank_patterns(std::span<const uastc::Pattern> patterns) {
    std::vector<size_t> kernels;
    for (size_t k = 0; k < kKernels.size(); ++k) {
      if (mode_of(k).patterns.data() == patterns.data() && mode_of(k).has_alpha() == (kChannels == 4))
        kernels.push_back(k);
    }
    // Kernels with the same patterns are listed with the most useful first.
    const size_t leader = kernels.front();
    BlockValues least;
    for (int first = 0; first < tile_.count; first += kLanes) {
      const I16 floor = floors_[kChannels - 2].load(first);
      least.store(first, cost_of(unavoidable_error(leader, floor) + effort_.divides_above));
    }
    const BlockQueue queue = best_.promising(least, {});
    for (int i = 0; i < queue.group_count(); ++i) {
      const Group group = queue.group(tile_, i);
      load(group);
      bc67::PartitionSpreads spreads;
      measure_patterns<kChannels>(texels_, bc67::square_roots(weights_), mode_of(leader), spreads);
      for (const size_t k : kernels) {
        bc67::propose_partitions(group, spreads, static_cast<int>(patterns.size()), kKernels[k].index_noise,
                                 unavoidable_error(k, floor_of(mode_of(k)).gather(group)), candidates(k));
      }
    }
  }

  /// Tries each block's most promising candidate, whose result then rules out many of the others.
  HWY_NOINLINE void try_favourites() {
    BlockValues least;
    for (int first = 0; first < tile_.count; first += kLanes) {
      I16 cost = splat(kNoCost);
      for (const Candidate& candidate : candidates_) cost = hn::Min(cost, candidate.predicted.load(first));
      least.store(first, cost);
    }
    for (size_t k = 0; k < kKernels.size(); ++k) {
      if (candidates(k).empty()) continue;
      Candidate& leader = candidates(k).front();
      encode(k, leader, best_.promising(leader.predicted, {effort_.favourite_discount}, &least), effort_.line);
    }
  }

  void try_others() {
    for (int rank = 0; rank < effort_.variants; ++rank) {
      for (size_t k = 0; k < kKernels.size(); ++k) {
        if (rank >= std::ssize(candidates(k))) continue;
        Candidate& candidate = candidates(k)[rank];
        encode(k, candidate, best_.promising(candidate.predicted, {effort_.others_discount}), effort_.line);
      }
    }
  }

  void polish() {
    for (size_t k = 0; k < kKernels.size(); ++k) {
      for (Candidate& candidate : candidates(k))
        encode(k, candidate, best_.promising(candidate.achieved, {effort_.polish_discount}), effort_.polish);
    }
  }

  HWY_NOINLINE void encode(size_t k, Candidate& candidate, const BlockQueue& queue, const uastc::LineEffort& effort) {
    for (int i = 0; i < queue.group_count(); ++i) {
      const Group group = queue.group(tile_, i);
      load(group);
      const Trial trial(blocks_, mode_of(k), candidate.variant.gather(group), effort);
      const F32 error = has_alpha_ && !mode_of(k).has_alpha() ? trial.error() + error_if_opaque() : trial.error();
      best_.enter(group, candidate, cost_of(error), [&]() HWY_ATTR { return trial.pack(); });
    }
  }

  Texels texels_;
  bc67::BestEncodings best_;
  /// For the modes with two, three and four channels.
  std::array<BlockValues, 3> floors_;
  const Tile& tile_;
  uastc::Effort effort_;
  ChannelWeights weights_;
  Blocks blocks_;
  bool has_alpha_;
  bool hides_clear_;
  /// Each kernel's, best prediction first.
  std::vector<Candidate> candidates_;
  std::array<size_t, kKernels.size() + 1> first_candidate_ = {};
};

}  // namespace

void encode_tile(const Tile& tile, const EncodeSettings& settings) { TileEncoder(tile, settings).run(); }

}  // namespace texbake::HWY_NAMESPACE::uastc_lanes
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void uastc::encode_blocks(const Tile& tile, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(uastc_lanes::encode_tile)(tile, settings);
}

}  // namespace texbake
#endif
