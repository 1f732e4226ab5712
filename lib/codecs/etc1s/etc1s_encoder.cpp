// ETC1S as entropy-constrained vector quantisation (Chou, Lookabaugh and Gray, 1989): passes that choose indices by
// error and bits take turns with refits of the codebooks and of the code lengths.

#include <atomic>

#include "codecs/etc1s/etc1s_refit.h"

namespace texbake::etc1s {
namespace {

/// At lambda 1, a bit is worth this much squared error in a block, averaged over the colour channels.
constexpr float kBitPrice = 8;
/// Blotches show more than noise. This is for colour; fitted to butteraugli and SSIMULACRA at equal size.
constexpr float kShiftBoost = 6;
/// Stands in for 0, which would leave nothing to decide between equal errors.
constexpr float kLeastLambda = 1.f / 64;
/// A task's first row of blocks cannot be predicted from above, and it starts with an empty history.
constexpr int kLeastStripeRows = 32, kTaskBlocks = 8192;
constexpr Extent kSamplePatch = {32, 8};

Objective objective_of(const EncodeSettings& settings) {
  const float largest = std::max({settings.weights[0], settings.weights[1], settings.weights[2]});
  Objective objective = {.shift_boost = settings.srgb ? kShiftBoost : 0, .effort = kEfforts[settings.quality - 1]};
  for (size_t c = 0; c < 3; ++c) {
    objective.weights[c] = largest > 0 ? settings.weights[c] / largest : 1;
    objective.bit_price += kBitPrice * std::max(settings.rdo, kLeastLambda) * objective.weights[c];
  }
  return objective;
}

/// Patches that one thread searches in turn.
using Task = std::vector<Patch>;

size_t block_count(const Task& task) {
  size_t count = 0;
  for (const Patch& patch : task) count += patch.size.area();
  return count;
}

/// Cuts the slices into stripes, or if they have more than `most_blocks`, into small patches of which some are taken.
std::vector<Task> tasks_for(std::span<const Slice> slices, size_t total_blocks, size_t most_blocks) {
  std::vector<Task> tasks(1);
  const bool samples = most_blocks < total_blocks;
  size_t seen = 0;
  size_t taken = 0;
  for (size_t slice = 0; slice < slices.size(); ++slice) {
    const Extent grid = slices[slice].grid;
    const int stripe_rows = std::max(kLeastStripeRows, kTaskBlocks / grid.width / 2 * 2);
    const Extent size = samples ? kSamplePatch : Extent{grid.width, stripe_rows};
    for (int top = 0; top < grid.height; top += size.height) {
      const int columns = (grid.width + size.width - 1) / size.width;
      for (int i = 0; i < columns; ++i) {
        // Each row starts further along, so that a regular choice does not keep to some columns.
        const int left = (i + top / size.height * 5 / 3) % columns * size.width;
        const Patch patch = {
            slice, left, top, {std::min(size.width, grid.width - left), std::min(size.height, grid.height - top)}};
        seen += patch.size.area();
        if (samples && (taken + patch.size.area()) * total_blocks > seen * most_blocks) continue;
        taken += patch.size.area();
        if (2 * block_count(tasks.back()) >= kTaskBlocks) tasks.emplace_back();
        tasks.back().push_back(patch);
      }
    }
  }
  return tasks;
}

void merge(Tally& sum, const Tally& more) {
  const auto add_all = [](auto& sums, const auto& terms) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
  };
  for (size_t i = 0; i < sum.endpoint_sums.size(); ++i) {
    add_all(sum.endpoint_sums[i], more.endpoint_sums[i]);
    sum.serves_exact_block[i] |= more.serves_exact_block[i];
  }
  for (size_t i = 0; i < sum.selector_errors.size(); ++i) add_all(sum.selector_errors[i], more.selector_errors[i]);
  add_all(sum.selector_uses, more.selector_uses);
  sum.symbols.add(more.symbols);
  sum.proposals.insert(sum.proposals.end(), more.proposals.begin(), more.proposals.end());
}

class Quantizer {
 public:
  Quantizer(std::span<const Image> surfaces, bool with_alpha, const EncodeSettings& settings)
      : settings_(settings), objective_(objective_of(settings)) {
    for (const Image& image : surfaces) {
      const Extent grid = {(image.width() + 3) / 4, (image.height() + 3) / 4};
      for (int half = 0; half < (with_alpha ? 2 : 1); ++half) {
        sources_.push_back({&image, half == 1, std::vector<uint8_t>(grid.area()), std::vector<uint32_t>(grid.area())});
        slices_.push_back({grid, std::vector<Indices>(grid.area())});
        total_blocks_ += grid.area();
      }
    }
  }

  IndexedTexture run() {
    start_endpoints();
    start_selectors();
    const std::vector<Task> training = tasks_for(slices_, total_blocks_, objective_.effort.training_blocks);
    for (int pass = 0; pass < objective_.effort.training_passes; ++pass) train_on(training);

    Tally tally = search(tasks_for(slices_, total_blocks_, total_blocks_), true);
    refit_endpoints(endpoints_, tally, objective_, true);
    grant(petitions_of(tally.proposals), selectors_.entries);
    IndexedTexture texture = {{std::move(endpoints_.entries), std::move(selectors_.entries)}, std::move(slices_)};
    tidy(texture);
    return texture;
  }

 private:
  void start_endpoints() {
    parallel_for(slices_.size(), [&](size_t i) {
      const int total = static_cast<int>(slices_[i].blocks.size());
      parallel_for((total + kTileBlocks - 1) / kTileBlocks, [&](size_t tile) {
        const int first = static_cast<int>(tile) * kTileBlocks;
        fit_blocks({*sources_[i].image,
                    {4, 4},
                    0,
                    slices_[i].grid.width,
                    first,
                    std::min(kTileBlocks, total - first),
                    nullptr},
                   objective_, settings_, sources_[i]);
      });
    });
    endpoints_ = cluster_endpoints(sources_, objective_);
    for (size_t i = 0; i < slices_.size(); ++i) {
      for (size_t block = 0; block < slices_[i].blocks.size(); ++block)
        slices_[i].blocks[block].endpoint = sources_[i].homes[block];
    }
  }

  void start_selectors() {
    const EndpointTerms terms(endpoints_.entries, objective_.weights);
    const Rates rates(symbols_, endpoints_.entries.size());
    Tally tally;
    const std::vector<Selectors> seeds =
        seed_selectors({objective_, sources_, slices_, endpoints_, terms, selectors_, rates, new_entry_bits_}, tally);
    tally.symbols.selectors = tally.selector_uses;
    renew_selectors(seeds, tally, objective_.effort.seed_blocks);
  }

  void train_on(const std::vector<Task>& tasks) {
    Tally tally = search(tasks, false);
    refit_endpoints(endpoints_, tally, objective_, false);
    renew_selectors(selectors_.entries, tally, objective_.effort.training_blocks);
    symbols_ = std::move(tally.symbols);
  }

  /// Where more blocks want selectors of their own than the codebook has room for, the price of an entry rises.
  void renew_selectors(const std::vector<Selectors>& entries, Tally& tally, size_t most_blocks) {
    const float sampling = std::max(static_cast<float>(total_blocks_) / static_cast<float>(most_blocks), 1.f);
    const std::vector<Petition> petitions = petitions_of(tally.proposals);
    selectors_ = refit_selectors(entries, tally, petitions, objective_, sampling);
    const auto room = static_cast<size_t>(static_cast<float>(kMostEntries - selectors_.entries.size()) / sampling);
    new_entry_bits_ = room < petitions.size() ? static_cast<float>(petitions[room].gain)
                                              : std::max(new_entry_bits_ / 2, kSelectorEntryBits);
  }

  Tally empty_tally(bool is_last) const {
    Tally tally;
    tally.endpoint_sums.resize(endpoints_.entries.size());
    tally.serves_exact_block.resize(endpoints_.entries.size());
    tally.selector_errors.resize(is_last ? 0 : selectors_.entries.size());
    tally.selector_uses.resize(selectors_.entries.size());
    tally.symbols.selectors.resize(selectors_.entries.size());
    return tally;
  }

  /// Tallies are large, so there is one for each thread and not for each task.
  Tally search(const std::vector<Task>& tasks, bool is_last) {
    const EndpointTerms terms(endpoints_.entries, objective_.weights);
    const Rates rates(symbols_, endpoints_.entries.size());
    const Pass pass = {objective_, sources_, slices_, endpoints_, terms, selectors_, rates, new_entry_bits_};
    std::vector<Tally> tallies(std::min<size_t>(thread_count(), tasks.size()));
    std::atomic<size_t> next = 0;
    parallel_for(tallies.size(), [&](size_t worker) {
      tallies[worker] = empty_tally(is_last);
      for (size_t i = next++; i < tasks.size(); i = next++) {
        stop_if_cancelled();
        search_patches(pass, tasks[i], tallies[worker]);
        if (is_last) report_progress(tasks[i]);
      }
    });
    for (const Tally& more : std::span(tallies).subspan(1)) merge(tallies.front(), more);
    return std::move(tallies.front());
  }

  void report_progress(const Task& task) const {
    for (const Patch& patch : task) {
      if (settings_.progress && !sources_[patch.slice].is_alpha) settings_.progress(16 * patch.size.area());
    }
  }

  const EncodeSettings& settings_;
  Objective objective_;
  std::vector<SliceSource> sources_;
  std::vector<Slice> slices_;
  size_t total_blocks_ = 0;
  EndpointBook endpoints_;
  SelectorBook selectors_;
  float new_entry_bits_ = kSelectorEntryBits;
  /// Those of the latest pass.
  SymbolCounts symbols_;
};

}  // namespace

IndexedTexture quantize(std::span<const Image> surfaces, bool with_alpha, const EncodeSettings& settings) {
  return Quantizer(surfaces, with_alpha, settings).run();
}

}  // namespace texbake::etc1s
