// BC6H: every block gets one region, and then two where its moments predict a gain.
//
// It shares its predictions and queues with BC7, and its specification. Errors are measured in the bit patterns of half
// floats, which are nearly logarithms.

#include <vector>

#include "codecs/bptc/bptc.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/bptc/bc6h_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/bptc/bc6h_lines-inl.h"
#include "codecs/bptc/bc6h_source-inl.h"
#include "codecs/bptc/bptc_candidates-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67::bc6h {
namespace {

/// With the largest weight at this, the error of any block fits a cost.
constexpr float kErrorScale = 1.0f / 64;

class TileEncoder {
 public:
  TileEncoder(const Tile& tile, bool is_signed, const EncodeSettings& settings)
      : best_(tile, bptc::kBc6hTypicalError),
        tile_(tile),
        effort_(bptc::kBc6hEfforts[settings.quality - 1]),
        weights_(normalized(settings.weights, 3)),
        is_signed_(is_signed),
        two_regions_(effort_.partitions) {
    for (float& weight : weights_) weight *= kErrorScale;
  }

  void run() {
    for (int first = 0; first < tile_.count; first += kLanes) start(first);
    if (two_regions_.empty()) return;
    rank_partitions();
    for (Candidate& candidate : two_regions_) {
      encode(2, candidate, best_.promising(candidate.predicted, effort_.gate), effort_.line);
    }
    if (effort_.polish.starts == 0) return;
    encode(1, one_region_, best_.promising(one_region_.achieved, effort_.polish_gate), effort_.polish);
    for (Candidate& candidate : two_regions_) {
      encode(2, candidate, best_.promising(candidate.achieved, effort_.polish_gate), effort_.polish);
    }
  }

 private:
  HWY_NOINLINE void start(int first) {
    Group(tile_, first).load<kRgb, 2>(texels_);
    const Bc6hTrial trial(texels_, weights_, is_signed_, 1, zero(), effort_.line);
    // The error is modelled without the decoder's rounding, so less than half a unit per sample is no error at all.
    const I16 cost = hn::IfThenZeroElse(trial.error() < splat_float(48 * 0.25f * kErrorScale), cost_of(trial.error()));
    best_.start(first, trial.pack(), cost);
    one_region_.variant.store(first, zero());
    one_region_.achieved.store(first, cost);
  }

  HWY_NOINLINE void rank_partitions() {
    constexpr int kCount = 1 << bptc::kBc6hPartitionBits;
    const BlockQueue queue = best_.promising(one_region_.achieved, {.discount = 0, .price = effort_.ranking_price});
    for (int i = 0; i < queue.group_count(); ++i) {
      const Group group = queue.group(tile_, i);
      group.load<kRgb, 2>(texels_);
      PartitionSpreads spreads;
      measure_partitions<3>(texels_, square_roots(weights_), 2, kCount, spreads);
      if (is_signed_) discount_zero_crossings(spreads, kCount);
      propose_partitions(group, spreads, kCount, bptc::kBc6hIndexNoise, splat_float(0), two_regions_);
    }
  }

  /// Bit patterns can rank the partitions of a block that crosses zero, but they far overstate its error.
  HWY_NOINLINE void discount_zero_crossings(PartitionSpreads& spreads, int count) const {
    const F32 discount = select(ZeroCrossing::found_in(box_of(texels_)), splat_float(1e-4f), splat_float(1));
    for (int i = 0; i < count; ++i) spreads[i] = {spreads[i].total * discount, spreads[i].along * discount};
  }

  HWY_NOINLINE void encode(int regions, Candidate& candidate, const BlockQueue& queue,
                           const bptc::HdrLineEffort& effort) {
    for (int i = 0; i < queue.group_count(); ++i) {
      const Group group = queue.group(tile_, i);
      group.load<kRgb, 2>(texels_);
      const Bc6hTrial trial(texels_, weights_, is_signed_, regions, candidate.variant.gather(group), effort);
      best_.enter(group, candidate, cost_of(trial.error()), [&]() HWY_ATTR { return trial.pack(); });
    }
  }

  Texels texels_;
  BestEncodings best_;
  Candidate one_region_;
  const Tile& tile_;
  const bptc::Bc6hEffort& effort_;
  ChannelWeights weights_;
  bool is_signed_;
  /// The best prediction first.
  std::vector<Candidate> two_regions_;
};

}  // namespace

void encode_tile(const Tile& tile, bool is_signed, const EncodeSettings& settings) {
  const Image strip = strip_of_half_bits(tile, is_signed);
  const Tile staged = {strip, tile.block, tile.block_bytes, tile.count, 0, tile.count, tile.output};
  TileEncoder(staged, is_signed, settings).run();
}

}  // namespace texbake::HWY_NAMESPACE::bc67::bc6h
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void bptc::encode_bc6h(const Tile& tile, bool is_signed, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(bc67::bc6h::encode_tile)(tile, is_signed, settings);
}

}  // namespace texbake
#endif
