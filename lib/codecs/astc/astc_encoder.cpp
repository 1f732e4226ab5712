// ASTC has thousands of ways to encode a block, and the encoder tries few. For one layout after another it predicts
// each configuration's error, queues the promising ones by grid, and encodes those. Candidates that come close to a
// block's best are then fitted again with more care.
//
// The format is that of the Khronos Data Format Specification, "ASTC Compressed Texture Image Formats".

#include "codecs/astc/astc_encoder.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "codecs/astc/astc_effort.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/astc/astc_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/astc/prediction-inl.h"
#include "codecs/astc/trial-inl.h"
#include "codecs/astc/variants-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {
namespace {

/// Spare lanes repeat the last subject.
Subjects batch_of(std::span<const Subject> subjects) {
  Subjects batch;
  for (size_t lane = 0; lane < batch.size(); ++lane) batch[lane] = subjects[std::min(lane, subjects.size() - 1)];
  return batch;
}

/// A Shortlist as scalar code reads it, by rank and lane.
struct RankedLanes {
  std::array<LaneValues<float>, kLongestShortlist> errors;
  std::array<LaneValues<int32_t>, kLongestShortlist> numbers;

  HWY_INLINE explicit RankedLanes(const Shortlist& best) {
    for (int rank = 0; rank < best.length(); ++rank) {
      errors[rank].store(best.error(rank));
      numbers[rank].store(best.number(rank));
    }
  }
};

class TileEncoder {
 public:
  TileEncoder(const Tile& tile, const EncodeSettings& settings)
      : tile_(tile),
        settings_(settings),
        footprint_(Footprint::of(tile.block)),
        pixels_(tile, settings),
        batch_(pixels_, footprint_),
        errors_(tile.count, kNever / 4),
        typical_errors_(tile.count),
        best_predictions_(tile.count),
        two_tone_errors_(tile.count, kNever) {}

  void run() {
    std::vector<std::pair<BlockKind, uint16_t>> pending;
    pending.reserve(tile_.count);
    for (int block = 0; block < tile_.count; ++block) {
      if (pixels_.is_solid(block)) {
        pixels_.pack_solid(block, output(block));
      } else {
        pending.emplace_back(pixels_.kind_of(block), block);
      }
    }
    while (!pending.empty()) {
      const BlockKind kind = pending.front().first;
      blocks_.clear();
      for (const auto& [its_kind, block] : pending) {
        if (its_kind == kind) blocks_.push_back({block, 0});
      }
      std::erase_if(pending, [&](const auto& entry) { return entry.first == kind; });
      encode_blocks(kind);
    }
  }

 private:
  void encode_blocks(BlockKind kind) {
    pixels_.turn_to(kind);
    effort_ = pixels_.is_hdr() ? hdr_effort_for(settings_.quality, kind.is_grey) : effort_for(settings_.quality);
    const bool needs_care = pixels_.channels() == 1 || (pixels_.is_cutout() && !pixels_.keeps_alpha_exact());
    if (needs_care && !pixels_.is_hdr()) effort_ = careful_effort_for(settings_.quality);
    // Alpha takes up one of the axes along which patterns are scored.
    if (pixels_.is_cutout() && settings_.quality >= kDefaultQuality) effort_.axes = 3;
    effort_.first_fit.measures_error |= pixels_.is_cutout();
    const float typical = typical_error(tile_.block, pixels_.is_hdr());
    for (const Subject subject : blocks_)
      typical_errors_[subject.block] = typical / pixels_.shown_share_of(subject.block);
    least_gain_ = pixels_.is_hdr() ? 0 : least_gain_before_rdo(settings_.rdo, pixels_.has_alpha());
    candidates_.clear();
    if (pixels_.keeps_alpha_exact()) give_alpha_a_plane();
    search(kOneLine, blocks_);
    for (const Layout layout : {kTwoPlanes, kTwoPartitions, kThreePartitions, kFourPartitions}) {
      const bool has_no_use = layout == kTwoPlanes && (pixels_.channels() == 1 || pixels_.keeps_alpha_exact());
      if (effort_.searches[layout].variants > 0 && !has_no_use) search(layout, propose(layout));
    }
    if (effort_.final_fit.rounds > 0) refine();
  }

  /// The one layout that is sure to hold a cut-out's alpha.
  void give_alpha_a_plane() {
    std::vector<Subject> subjects = blocks_;
    for (Subject& subject : subjects) subject.variant = 3;
    search(kTwoPlanes, subjects);
  }

  const ModeTable& mode_table_for(Layout layout) const {
    return pixels_.keeps_alpha_exact() ? footprint_.full_grid_mode_table(layout)
                                       : footprint_.mode_table(settings_.quality, layout);
  }

  uint8_t* output(int block) const { return tile_.output + block * kBlockBytes; }

  Decoding decoding() const {
    if (pixels_.is_hdr()) return Decoding::Hdr;
    return settings_.srgb ? Decoding::Srgb : Decoding::Linear;
  }

  /// What gates and prices are multiples of.
  float price_unit(int block) const { return std::sqrt(errors_[block] * typical_errors_[block]); }
  bool passes(int block, float gate) const { return errors_[block] > gate * gate * typical_errors_[block]; }

  /// The error that a block's candidate must be expected to beat.
  float limit(int block) const {
    // A smooth block with little error must not stay at its mean colour, which would show as a band.
    const float least_gain = std::min(least_gain_, 0.9f * errors_[block]);
    return errors_[block] - effort_.price * price_unit(block) - effort_.tolerance * pixels_.texels() - least_gain;
  }

  /// The blocks that are bad enough for a layout, each with its most promising variants.
  std::vector<Subject> propose(Layout layout) {
    std::vector<Subject> blocks;
    for (const Subject subject : blocks_) {
      const int block = subject.block;
      // A further partition seldom helps where the one before was predicted, and came nowhere near.
      const bool is_out_of_reach = layout > kTwoPartitions && best_predictions_[block] < kNever &&
                                   best_predictions_[block] > effort_.lead * errors_[block];
      if (passes(block, effort_.searches[layout].gate) && !is_out_of_reach) blocks.push_back(subject);
    }
    std::vector<Subject> proposals;
    add_proposals(blocks, layout, false, proposals);
    if (layout != kTwoPlanes) {
      std::erase_if(blocks,
                    [&](Subject s) { return two_tone_errors_[s.block] >= effort_.two_tone_lead * errors_[s.block]; });
      const auto plain = std::ssize(proposals);
      add_proposals(blocks, layout, true, proposals);
      std::inplace_merge(proposals.begin(), proposals.begin() + plain, proposals.end());
    }
    proposals.erase(std::unique(proposals.begin(), proposals.end()), proposals.end());
    return proposals;
  }

  HWY_NOINLINE void add_proposals(std::span<const Subject> blocks, Layout layout, bool two_tones,
                                  std::vector<Subject>& proposals) {
    for (size_t first = 0; first < blocks.size(); first += kBatch) {
      stop_if_cancelled();
      batch_.load(batch_of(blocks.subspan(first)), kOneLine);
      Shortlist best(effort_.searches[layout].variants);
      rank_variants(batch_, layout, effort_, two_tones, best);
      const RankedLanes ranked(best);
      for (size_t lane = 0; lane < std::min<size_t>(kBatch, blocks.size() - first); ++lane) {
        const uint16_t block = blocks[first + lane].block;
        const float highest = limit(block) / effort_.variant_discount;
        const auto own = std::ssize(proposals);
        for (int rank = 0; rank < best.length() && ranked.errors[rank][lane] < highest; ++rank)
          proposals.push_back({block, static_cast<uint16_t>(ranked.numbers[rank][lane])});
        std::sort(proposals.begin() + own, proposals.end());
      }
    }
  }

  void search(Layout layout, const std::vector<Subject>& subjects) {
    for (const Subject subject : blocks_) best_predictions_[subject.block] = kNever;
    if (subjects.empty()) return;
    const Search& search = effort_.searches[layout];
    const ModeTable& table = mode_table_for(layout);
    const size_t first_new = candidates_.size();
    candidates_.reserve(first_new + subjects.size() * search.ranks);
    seeds_.reserve_more((subjects.size() + kBatch) * partitions_of(layout), pixels_.is_hdr());
    Predictor predictor(batch_, effort_);
    for (size_t first = 0; first < subjects.size(); first += kBatch) {
      stop_if_cancelled();
      const auto some = std::span(subjects).subspan(first, std::min<size_t>(kBatch, subjects.size() - first));
      batch_.load(batch_of(some), layout);
      Shortlist best(search.ranks);
      predictor.rank(table, best);
      if (layout == kOneLine && !pixels_.keeps_alpha_exact()) start_with_means(some, predictor.moments());
      add_candidates(some, table, predictor, best);
    }
    const auto is_dropped = [&](const Candidate& candidate) { return !deserves_trial(candidate); };
    candidates_.erase(std::remove_if(candidates_.begin() + first_new, candidates_.end(), is_dropped),
                      candidates_.end());
    try_all(std::span(candidates_).subspan(first_new), effort_.first_fit);
  }

  /// The error that luck in rounding could leave a candidate with.
  float best_case(const Candidate& candidate) const {
    return candidate.error - effort_.noise_margin * std::max(candidate.error - candidate.floor, 0.0f);
  }

  /// A candidate must be able to beat the block as it stands, and the layout's best prediction too.
  bool deserves_trial(const Candidate& candidate) const {
    const int block = candidate.subject.block;
    const float leader = best_predictions_[block];
    if (candidate.error > effort_.spread * leader || best_case(candidate) > limit(block)) return false;
    return best_case(candidate) <= leader;
  }

  bool deserves_refining(const Candidate& candidate) const {
    // Refining makes no block harder to compress, so it need gain less.
    constexpr float kRefiningShare = 0.15f;
    const int block = candidate.subject.block;
    const float best = errors_[block];
    return passes(block, effort_.final_gate) && candidate.error <= best * effort_.final_spread &&
           best_case(candidate) <= best - effort_.final_price * price_unit(block) - kRefiningShare * least_gain_;
  }

  /// A block's first encoding is its mean colour.
  HWY_NOINLINE void start_with_means(std::span<const Subject> subjects, const Moments& moments) {
    Color mean;
    Color errors;
    for (int c = 0; c < 4; ++c) {
      const Real sum = moments.sums[c];
      mean[c] = pixels_.is_hdr() ? sum / moments.count : nearest(sum / moments.count);
      errors[c] = moments.products[c][c] - mean[c] * sum - mean[c] * (sum - mean[c] * moments.count);
    }
    mean = plus(mean, batch_.origin);
    if (pixels_.is_grey()) mean[1] = mean[2] = mean[0];
    if (!pixels_.has_alpha()) mean[3] = real(pixels_.full_alpha());
    LaneValues<float> totals = {};
    totals.store(dot(errors, batch_.weights));
    for (size_t lane = 0; lane < subjects.size(); ++lane) errors_[subjects[lane].block] = totals[lane];
    write_constants(subjects, mean);
  }

  HWY_INLINE void write_constants(std::span<const Subject> subjects, const Color& color) {
    std::array<LaneValues<uint32_t>, 2> words = {};
    const WideWords packed = pixels_.is_hdr() ? pack_wide(color) : WideWords{pack_color(color), integer(0)};
    for (int i = 0; i < 2; ++i) words[i].store(hn::BitCast(hn::ScalableTag<uint32_t>(), packed[i]));
    for (size_t lane = 0; lane < subjects.size(); ++lane) {
      uint8_t* bytes = output(subjects[lane].block);
      if (pixels_.is_hdr()) {
        const float alpha = static_cast<float>(words[1][lane] >> 16) / (16 * kHdrOpaque);
        pack_hdr_constant(to_halves(WideColor{words[1][lane]} << 32 | words[0][lane], alpha), bytes);
      } else {
        pack_constant(words[0][lane], bytes);
      }
    }
  }

  HWY_NOINLINE void add_candidates(std::span<const Subject> subjects, const ModeTable& table,
                                   const Predictor& predictor, const Shortlist& best) {
    const int partitions = batch_.partitions();
    const int seeds = seeds_.next_place();
    for (int p = 0; p < partitions; ++p) seeds_.add(batch_, predictor.ends(p));
    std::array<LaneValues<int32_t>, kMaxPairs + 1> modes;
    for (int pairs = predictor.fewest_pairs(); pairs <= predictor.most_pairs(); ++pairs)
      modes[pairs].store(predictor.modes(pairs));
    const RankedLanes ranked(best);
    for (size_t lane = 0; lane < subjects.size(); ++lane) {
      const int block = subjects[lane].block;
      const float error_to_beat = limit(block);
      for (int rank = 0; rank < best.length(); ++rank) {
        const float error = ranked.errors[rank][lane];
        if (error > effort_.spread * best_predictions_[block] || error > kNever / 2) break;
        best_predictions_[block] = std::min(best_predictions_[block], error);
        if (error * effort_.discount >= error_to_beat) break;
        const Configuration& configuration = table.configurations[ranked.numbers[rank][lane]];
        const uint32_t own_modes = modes[configuration.pairs][lane];
        const bool differ = own_modes != (own_modes & 0xFF) * (0x01010101U >> (32 - 8 * partitions));
        if (differ && configuration.mixed_endpoint_range < kCoarsestEndpointRange) continue;
        const bool mixes = differ || configuration.mixed_endpoint_range == configuration.endpoint_range;
        Candidate& candidate = candidates_.emplace_back();
        candidate.subject = subjects[lane];
        candidate.layout = batch_.layout;
        candidate.mixes_modes = mixes;
        candidate.configuration = &configuration;
        candidate.error = error;
        candidate.floor = predictor.floor_of(configuration, lane);
        candidate.modes = own_modes;
        candidate.seeds = seeds + static_cast<int>(lane);
      }
    }
  }

  /// Encodes candidates of one layout. A batch needs only the same grid, but it is faster if it has one configuration.
  void try_all(std::span<Candidate> candidates, const Fit& fit) {
    if (candidates.empty()) return;
    const ModeTable& table = mode_table_for(candidates[0].layout);
    std::vector<int> places(table.configurations.size() + 1);
    for (const Candidate& candidate : candidates) ++places[candidate.configuration->queue + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    std::vector<Candidate*> queued(candidates.size());
    for (Candidate& candidate : candidates) queued[places[candidate.configuration->queue]++] = &candidate;

    for (auto first = queued.begin(); first != queued.end();) {
      const int number = (*first)->configuration->grid;
      const auto end = std::partition_point(first, queued.end(),
                                            [&](const Candidate* c) { return c->configuration->grid == number; });
      const GridFitter grid(footprint_, table.grids[number]);
      while (first != end) {
        const size_t count = std::min<size_t>(kBatch, end - first);
        stop_if_cancelled();
        try_batch({first, count}, grid, fit);
        first += count;
      }
    }
  }

  HWY_NOINLINE void try_batch(std::span<Candidate*> candidates, const GridFitter& grid, const Fit& fit) {
    Candidates lanes;
    Subjects subjects;
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane] = candidates[std::min(lane, candidates.size() - 1)];
      subjects[lane] = lanes[lane]->subject;
    }
    batch_.load(subjects, lanes[0]->layout);
    Trial trial(batch_, lanes, seeds_, grid, decoding());
    trial.run(fit);
    for (size_t lane = 0; lane < candidates.size(); ++lane) {
      Candidate& candidate = *candidates[lane];
      candidate.error = trial.results().errors[lane];
      if (candidate.configuration->weight_range == 0) {
        float& lowest = two_tone_errors_[candidate.subject.block];
        lowest = std::min(lowest, candidate.error);
      }
      if (candidate.error >= errors_[candidate.subject.block]) continue;
      errors_[candidate.subject.block] = candidate.error;
      write(candidate, trial.results(), lane, grid.count() * planes_of(candidate.layout));
    }
  }

  HWY_INLINE void write(const Candidate& candidate, const Trial::Results& results, size_t lane, int weight_count) {
    const int partitions = partitions_of(candidate.layout);
    const int variant = candidate.subject.variant;
    Block block = {
        .mode = candidate.configuration->mode,
        .pattern_seed = static_cast<uint16_t>(partitions > 1 ? footprint_.patterns(partitions)[variant].seed : 0),
        .partitions = static_cast<uint8_t>(partitions),
        .second_plane = static_cast<int8_t>(candidate.layout == kTwoPlanes ? variant : -1),
        .weight_count = static_cast<uint8_t>(weight_count),
        .weight_range = candidate.configuration->weight_range,
        .endpoint_range = static_cast<uint8_t>(candidate.endpoint_range()),
        .mixes_modes = candidate.mixes_modes,
    };
    std::memcpy(block.endpoint_modes.data(), &results.modes[lane], 4);
    for (int i = 0; i < 2 * partitions; ++i) block.endpoints[i / 2][i % 2] = results.endpoints[i / 2][i % 2][lane];
    for (int i = 0; i < weight_count; i += 4) std::memcpy(&block.weights[i], &results.weights[i / 4][lane], 4);
    pack(block, output(candidate.subject.block));
  }

  void refine() {
    std::erase_if(candidates_, [&](const Candidate& candidate) { return !deserves_refining(candidate); });
    for (auto first = candidates_.begin(); first != candidates_.end();) {
      const auto end =
          std::find_if(first, candidates_.end(), [&](const Candidate& c) { return c.layout != first->layout; });
      try_all({first, end}, effort_.final_fit);
      first = end;
    }
  }

  const Tile& tile_;
  const EncodeSettings& settings_;
  Footprint& footprint_;
  TilePixels pixels_;
  Effort effort_;
  Batch batch_;
  /// Of each block as it stands in the output.
  std::vector<float> errors_;
  /// What each block's error is held against: more for a faint one.
  std::vector<float> typical_errors_;
  /// Each block's lowest prediction for the latest layout.
  std::vector<float> best_predictions_;
  /// Each block's lowest error with one bit for each weight.
  std::vector<float> two_tone_errors_;
  /// All that have been queued, by layout.
  std::vector<Candidate> candidates_;
  SeedTable seeds_;
  /// The blocks of the kind that is being encoded.
  std::vector<Subject> blocks_;
  float least_gain_ = 0;
};

}  // namespace

void encode_tile(const Tile& tile, const EncodeSettings& settings) { TileEncoder(tile, settings).run(); }

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void astc::encode_tile(const Tile& tile, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(astc_lanes::encode_tile)(tile, settings);
}

}  // namespace texbake
#endif
