// BC7: every block gets mode 6, and then the other modes for which its moments predict a gain.
//
// A prediction is what lies off a mode's lines, plus the noise of its indices and endpoints. Blocks are queued by mode,
// so each kernel has a fixed layout and full lanes, with each lane's own partition or rotation. The format is that of
// the Khronos Data Format Specification, "BPTC Compressed Texture Image Formats".

#include <vector>

#include "codecs/bptc/bptc.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/bptc/bc7_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/bptc/bc7_modes-inl.h"
#include "codecs/bptc/bptc_candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67::bc7 {
namespace {

using bptc::Bc7Effort;
using bptc::Kernel;
using bptc::kKernels;

constexpr size_t kMode5 = 1;
static_assert(kKernels[kMode5].layout.number == 5);

HWY_INLINE Mask is_solid(const Texels& texels) {
  I16 differences = zero();
  for (const Plane& plane : texels) {
    for (size_t i = 1; i < 16; ++i) differences |= plane[i] ^ plane[0];
  }
  return differences == zero();
}

class TileEncoder {
 public:
  TileEncoder(const Tile& tile, const EncodeSettings& settings)
      : best_(tile, bptc::kBc7TypicalError),
        tile_(tile),
        effort_(bptc::kBc7Efforts[settings.quality - 1]),
        weights_(normalized(settings.weights, 4)),
        has_alpha_(tile.image.has_alpha_channel()),
        hides_clear_(has_alpha_ && tile.ignores_clear_color),
        shuns_haze_(settings.alpha_is_opacity || settings.filler_yields) {
    for (size_t k = 0; k < kKernels.size(); ++k) first_candidate_[k + 1] = first_candidate_[k] + ranks(kKernels[k]);
    candidates_.resize(first_candidate_.back());
    texels_[3].fill(splat(255));
  }

  void run() {
    for (int first = 0; first < tile_.count; first += kLanes) start(first);
    encode(kMode5, candidates(kMode5)[0], cutouts_, effort_.line);
    rank_partitions<3>(opaque_floor_, 2, effort_.two_subsets);
    if (has_alpha_)
      rank_partitions<4>(translucent_floor_, 2, {effort_.translucent_partitions, effort_.two_subsets.price});
    try_favourites();
    if (effort_.three_subsets.partitions > 0) rank_partitions<3>(opaque_floor_, 3, effort_.three_subsets);
    if (effort_.others) try_others(*effort_.others);
    if (effort_.polish.starts > 0) polish();
  }

 private:
  /// How many candidates a kernel has in this tile.
  int ranks(const Kernel& kernel) const {
    const bptc::Bc7Mode& mode = kernel.layout.mode();
    if (mode.subsets == 1) return mode.has_two_planes() ? effort_.rotations : 1;
    const int opaque_ranked = mode.subsets == 2 ? effort_.two_subsets.partitions : effort_.three_subsets.partitions;
    const int ranked = mode.alpha_bits > 0 ? effort_.translucent_partitions : opaque_ranked;
    return mode.alpha_bits > 0 && !has_alpha_ ? 0 : std::min({effort_.partitions, ranked, 1 << mode.partition_bits});
  }

  std::span<Candidate> candidates(size_t k) {
    return {candidates_.data() + first_candidate_[k], candidates_.data() + first_candidate_[k + 1]};
  }

  HWY_INLINE void load(const Group& group) {
    if (!has_alpha_) return group.load<kRgb>(texels_);
    group.load<kRgba>(texels_);
    if (hides_clear_) fill_hidden_texels(texels_, 1);
  }

  HWY_INLINE Bc7Source source() const { return {texels_, weights_, has_alpha_, shuns_haze_}; }

  /// Encodes blocks in mode 6, or exactly if they are solid, and notes what the other modes could do for them.
  HWY_NOINLINE void start(int first) {
    const Group group(tile_, first);
    load(group);
    const Mask solid = is_solid(texels_);
    if (hn::AllTrue(D16(), solid)) {
      opaque_floor_.store(first, splat(kNoCost));
      translucent_floor_.store(first, splat(kNoCost));
      return best_.start(first, encode_solid(texels_), zero());
    }
    const Bc7Source blocks = source();
    Bc7Trial trial(blocks, kKernels[0].layout, zero(), effort_.line);
    const I16 cost = hn::IfThenZeroElse(solid, cost_of(trial.error()));
    best_.start(first, any(solid) ? select(solid, encode_solid(texels_), trial.pack()) : trial.pack(), cost);
    candidates_[0].variant.store(first, zero());
    candidates_[0].achieved.store(first, cost);
    if (has_alpha_ && shuns_haze_) {
      // A wholly clear block keeps its colour for some other use.
      const I16 highest = range_of(texels_[3]).high;
      const F32 opacity = to_float(select(highest == zero(), splat(255), highest)) * (1.0f / 255);
      best_.set_shown_shares(first, opacity * opacity * (1 - kLeastShownShare) + kLeastShownShare);
    }
    cutouts_.add(group, blocks.is_cutout);
    opaque_floor_.store(first, select(blocks.is_cutout, splat(kNoCost), cost_of(blocks.error_if_opaque())));
    const Mask is_binary = hn::Or(blocks.is_cutout, blocks.fixed_alpha == splat(255));
    translucent_floor_.store(first, hn::IfThenElseZero(is_binary, splat(kNoCost)));
    rank_rotations(first, trial.covariance(), blocks.is_cutout);
  }

  HWY_NOINLINE void rank_rotations(int first, const Covariance<4>& covariance, Mask is_cutout) {
    std::array<PlaneSpread, 4> spreads = measure_rotations(covariance, weights_);
    // A cut-out needs the second plane for its alpha.
    for (size_t r = 1; r < 4; ++r)
      spreads[r].line.total = select(is_cutout, splat_float(kForbiddenError), spreads[r].line.total);
    for (size_t k = 0; k < kKernels.size(); ++k) {
      const Kernel& kernel = kKernels[k];
      if (!kernel.layout.mode().has_two_planes()) continue;
      Ranking ranking;
      for (int r = 0; r < 4; ++r) {
        ranking.add(r, spreads[r].line.error(kernel.index_noise) + spreads[r].apart * kernel.second_index_noise);
      }
      for (Candidate& candidate : candidates(k)) {
        const Ranking::Choice choice = ranking.next();
        candidate.variant.store(first, choice.number);
        candidate.predicted.store(first, cost_of(choice.error + rounding_noise(kernel)));
      }
    }
  }

  float rounding_noise(const Kernel& kernel) const {
    return kernel.rounding_noise * (weights_[0] + weights_[1] + weights_[2]);
  }

  /// Proposes partitions for the modes with this many channels and subsets. `floor` is the cost that they cannot avoid.
  template <size_t kChannels>
  HWY_NOINLINE void rank_partitions(const BlockValues& floor, int subsets, bptc::RankingEffort effort) {
    const int count = effort.partitions;
    const BlockQueue queue = best_.promising(floor, {1, effort.price});
    for (int i = 0; i < queue.group_count(); ++i) {
      const Group group = queue.group(tile_, i);
      load(group);
      PartitionSpreads spreads;
      measure_partitions<kChannels>(texels_, square_roots(weights_), subsets, count, spreads);
      const F32 unavoidable = error_of(floor.gather(group));
      for (size_t k = 0; k < kKernels.size(); ++k) {
        const bptc::Bc7Mode& mode = kKernels[k].layout.mode();
        if (mode.subsets != subsets || (mode.alpha_bits > 0) != (kChannels == 4)) continue;
        propose_partitions(group, spreads, std::min(count, 1 << mode.partition_bits), kKernels[k].index_noise,
                           unavoidable + rounding_noise(kKernels[k]), candidates(k));
      }
    }
  }

  /// Tries each block's one most promising candidate, whose result then rules out many of the others.
  HWY_NOINLINE void try_favourites() {
    BlockValues least;
    for (int first = 0; first < tile_.count; first += kLanes) {
      I16 cost = splat(kNoCost);
      for (size_t k = 1; k < kKernels.size(); ++k) {
        if (!candidates(k).empty()) cost = hn::Min(cost, candidates(k)[0].predicted.load(first));
      }
      least.store(first, cost);
    }
    for (size_t k = 1; k < kKernels.size(); ++k) {
      if (candidates(k).empty()) continue;
      Candidate& leader = candidates(k)[0];
      encode(k, leader, best_.promising(leader.predicted, effort_.favourite, &least), effort_.line);
    }
  }

  void try_others(bptc::Gate gate) {
    for (int rank = 0; rank < std::max(effort_.partitions, effort_.rotations); ++rank) {
      for (size_t k = 1; k < kKernels.size(); ++k) {
        if (rank >= std::ssize(candidates(k))) continue;
        Candidate& candidate = candidates(k)[rank];
        encode(k, candidate, best_.promising(candidate.predicted, gate), effort_.line);
      }
    }
  }

  void polish() {
    for (size_t k = 0; k < kKernels.size(); ++k) {
      for (Candidate& candidate : candidates(k)) {
        encode(k, candidate, best_.promising(candidate.achieved, effort_.polish_gate), effort_.polish);
      }
    }
  }

  HWY_NOINLINE void encode(size_t k, Candidate& candidate, const BlockQueue& queue, const bptc::LineEffort& effort) {
    for (int i = 0; i < queue.group_count(); ++i) {
      const Group group = queue.group(tile_, i);
      load(group);
      Bc7Trial trial(source(), kKernels[k].layout, candidate.variant.gather(group), effort);
      best_.enter(group, candidate, cost_of(trial.error()), [&]() HWY_ATTR { return trial.pack(); });
    }
  }

  Texels texels_;
  BestEncodings best_;
  /// The least cost of the modes without alpha, and of mode 7. kNoCost where they are of no use.
  BlockValues opaque_floor_;
  BlockValues translucent_floor_;
  const Tile& tile_;
  const Bc7Effort& effort_;
  ChannelWeights weights_;
  bool has_alpha_;
  bool hides_clear_;
  bool shuns_haze_;
  /// Mode 5 is sure to hold their alpha.
  BlockQueue cutouts_;
  /// Each kernel's, best prediction first.
  std::vector<Candidate> candidates_;
  std::array<size_t, kKernels.size() + 1> first_candidate_ = {};
};

}  // namespace

void encode_tile(const Tile& tile, const EncodeSettings& settings) { TileEncoder(tile, settings).run(); }

}  // namespace texbake::HWY_NAMESPACE::bc67::bc7
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void bptc::encode_bc7(const Tile& tile, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(bc67::bc7::encode_tile)(tile, settings);
}

}  // namespace texbake
#endif
