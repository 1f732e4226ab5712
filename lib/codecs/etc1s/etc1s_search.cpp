// Chooses each ETC1S block's endpoint and selectors by error + price * bits, in the order in which BasisLZ codes them.

#include <limits>

#include "codecs/etc1s/etc1s_work.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/etc1s/etc1s_search.cpp"
#include <hwy/foreach_target.h>

#include "codecs/etc1s/etc1s_scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc1s_lanes {
namespace {

using etc1s::History;
using etc1s::kDelta;
using etc1s::kExact;
using etc1s::kNoNeighbour;
using etc1s::kPlainImportance;
using etc1s::Neighbours;
using etc1s::Pass;
using etc1s::Tally;

constexpr float kInfinite = std::numeric_limits<float>::infinity();
/// So low that no block's bits are worth an error of 1.
constexpr float kExactBitPrice = 1.f / 128;
/// A search first looks for selectors that cost no more than a new entry and its rare index would.
constexpr float kFirstLimitBits = 45;
/// What the index of a new entry takes.
constexpr float kRareIndexBits = 14;

Tile whole_surface(const Pass& pass, size_t slice) {
  const Extent grid = pass.slices[slice].grid;
  return {*pass.sources[slice].image, {4, 4}, 0, grid.width, 0, static_cast<int>(grid.area()), nullptr};
}

std::array<int16_t, 3> fixed_weights(const Pass& pass) {
  const auto fixed = [&](size_t c) { return static_cast<int16_t>(pass.objective.weights[c] * 32767); };
  return {fixed(0), fixed(1), fixed(2)};
}

float bit_price_at(const Pass& pass, int importance) {
  return importance == kExact ? kExactBitPrice
                              : pass.objective.bit_price * kPlainImportance / static_cast<float>(importance);
}

/// Each term is kept below 2^15, so that the sums over kMostTrainingBlocks fit.
HWY_INLINE void add_errors(const TexelErrors& errors, int importance, std::array<uint32_t, 64>& sums) {
  const hn::CappedTag<uint32_t, 16> d;
  for (size_t k = 0; k < 4; ++k) {
    for (size_t i = 0; i < 16; i += hn::MaxLanes(d)) {
      const auto excess = hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint16_t, decltype(d)>(), &errors.excess[k][i]));
      const auto term = hn::Min(hn::ShiftRight<4>(excess * hn::Set(d, importance) + hn::Set(d, 15)), hn::Set(d, 32767));
      hn::StoreU(hn::LoadU(d, &sums[16 * k + i]) + term, d, &sums[16 * k + i]);
    }
  }
}

struct SelectorChoice {
  size_t index = 0;
  /// The error above the floor, plus the price of the bits.
  float cost = kInfinite;
};

/// Finds selectors in a codebook and, if there is one, in the history.
class SelectorFinder {
 public:
  SelectorFinder(const etc1s::SelectorBook& book, size_t most_entries)
      : book_(book), scores_(most_entries + SelectorGroup::kSize) {}

  /// Nothing unless the cost is below `limit`.
  HWY_NOINLINE SelectorChoice below(float limit, const TexelErrors& errors, float bit_price,
                                    const SelectorGroup* recent = nullptr, const History* history = nullptr) {
    const SelectorScan scan(errors, bit_price, limit);
    const Found hit = recent != nullptr ? scan.best_of({recent, 1}, kTooHigh, scores_.data()) : Found();
    const auto groups = std::span(book_.groups).first(book_.groups_below[scan.classes_below(hit.steps)]);
    const Found named = scan.best_of(groups, hit.steps, scores_.data());
    if (named.steps < kTooHigh) return {named.index, scan.cost_of(named.steps)};
    return hit.steps < kTooHigh ? SelectorChoice{(*history)[hit.index], scan.cost_of(hit.steps)} : SelectorChoice();
  }

  /// Raises the limit until there is a result.
  HWY_INLINE SelectorChoice at_any_cost(const TexelErrors& errors, float bit_price,
                                        const SelectorGroup* recent = nullptr, const History* history = nullptr) {
    for (float limit = kFirstLimitBits * bit_price + errors.floor;; limit *= 4) {
      const SelectorChoice choice = below(limit, errors, bit_price, recent, history);
      if (choice.cost < kInfinite) return choice;
    }
  }

 private:
  const etc1s::SelectorBook& book_;
  std::vector<uint8_t> scores_;
};

/// An endpoint that deserves a search for selectors of its own.
struct Candidate {
  TexelErrors errors;
  int endpoint;
  /// The floor, plus the price of the endpoint's bits.
  float cost;
};

class PatchSearch {
 public:
  PatchSearch(const Pass& pass, Tally& tally)
      : pass_(pass),
        tally_(tally),
        finder_(pass.selectors, pass.selectors.entries.size()),
        history_(etc1s::kHistorySlots, pass.selectors.entries.size()),
        weights_(fixed_weights(pass)) {
    static_assert(etc1s::kHistorySlots <= SelectorGroup::kSize);
    std::copy_n(pass.rates.history_classes().begin(), etc1s::kHistorySlots, recent_.rate_classes.begin());
    for (size_t slot = 0; slot < etc1s::kHistorySlots; ++slot) mirror(slot);
  }

  HWY_NOINLINE void run(const etc1s::Patch& patch) {
    const Tile surface = whole_surface(pass_, patch.slice);
    const etc1s::SliceSource& source = pass_.sources[patch.slice];
    const etc1s::EndpointBook& endpoints = pass_.endpoints;
    first_endpoint_ = source.is_alpha ? static_cast<int>(endpoints.first_for_alpha) : 0;
    end_endpoint_ = static_cast<int>(source.is_alpha ? endpoints.entries.size() : endpoints.first_for_alpha);
    std::vector<uint8_t> symbols((patch.size.width + 1) / 2);
    for (int y = 0; y < patch.size.height; ++y) {
      const size_t first = static_cast<size_t>(patch.top + y) * surface.columns + patch.left;
      // The first rows of a patch lack neighbours that they will have in the file.
      is_typical_ = y >= 2 || patch.top == 0;
      if (y % 2 == 0) std::fill(symbols.begin(), symbols.end(), 0);
      for (int x = 0; x < patch.size.width; ++x) {
        etc1s::Indices* const indices = &pass_.slices[patch.slice].blocks[first + x];
        const auto before = [&](bool exists, int distance) {
          return exists ? indices[-distance].endpoint : kNoNeighbour;
        };
        neighbours_ = {before(x > 0, 1), before(y > 0, surface.columns), before(x > 0 && y > 0, surface.columns + 1)};
        const int place = x % 2 + 2 * (y % 2);
        prediction_bits_ = pass_.rates.prediction_bits(place, symbols[x / 2]);
        const BlockPlanes last_block = block_;
        block_.load(surface, patch.left + x, patch.top + y, source.is_alpha);
        const bool repeats =
            x > 0 && run_ > 0 && importance_ == source.importances[first + x] && block_.equals(last_block);
        importance_ = source.importances[first + x];
        if (!repeats) choose(static_cast<int>(source.homes[first + x]), indices->endpoint);
        symbols[x / 2] |= etc1s::prediction_of(endpoint_, neighbours_) << 2 * place;
        if (place == 3 && is_typical_) ++tally_.symbols.predictions[symbols[x / 2]];
        commit(*indices);
      }
    }
  }

 private:
  HWY_INLINE float bits_of(int endpoint) const {
    const etc1s::Prediction prediction = etc1s::prediction_of(endpoint, neighbours_);
    return prediction_bits_[prediction] + (prediction == kDelta ? pass_.rates.delta_bits(last_endpoint_)[endpoint] : 0);
  }

  /// `earlier` is what the pass before chose.
  HWY_INLINE void choose(int home, int earlier) {
    price_ = bit_price_at(pass_, importance_);
    size_t count = 0;
    size_t cheapest = 0;
    for (const int endpoint : {neighbours_[0], neighbours_[1], neighbours_[2], earlier, home}) {
      const auto is_same = [&](const Candidate& known) { return known.endpoint == endpoint; };
      if (endpoint == kNoNeighbour || std::any_of(candidates_.begin(), candidates_.begin() + count, is_same)) continue;
      Candidate& candidate = candidates_[count];
      candidate.endpoint = endpoint;
      candidate.errors.measure(block_, pass_.endpoint_terms.palettes[endpoint], weights_);
      candidate.cost = candidate.errors.floor + price_ * bits_of(endpoint);
      cheapest = candidate.cost < candidates_[cheapest].cost ? count : cheapest;
      ++count;
    }
    winner_ = &candidates_[cheapest];
    selectors_ = finder_.at_any_cost(winner_->errors, price_, &recent_, &history_);
    for (size_t i = 0; i < count; ++i) {
      if (i != cheapest) challenge_with(candidates_[i]);
    }
    endpoint_ = winner_->endpoint;
    sums_ = texel_sums(block_, pass_.selectors.entries[selectors_.index]);
    if (importance_ != kExact) try_windows(home, std::span(candidates_).first(count));
  }

  HWY_INLINE void challenge_with(Candidate& candidate) {
    const float limit = winner_->cost + selectors_.cost - candidate.cost;
    if (limit <= std::max(pass_.objective.effort.hope * selectors_.cost, price_)) return;
    const SelectorChoice other = finder_.below(limit, candidate.errors, price_, &recent_, &history_);
    if (other.cost >= limit) return;
    winner_ = &candidate;
    selectors_ = other;
  }

  /// The error with the chosen selectors, less a constant.
  HWY_INLINE float error_of(int endpoint) const {
    std::array<float, 4> parts = {};
    HWY_UNROLL(16)
    for (size_t i = 0; i < 16; ++i)
      parts[i % 4] += static_cast<float>(sums_[i]) * pass_.endpoint_terms.terms[i][endpoint];
    return (parts[0] + parts[1]) + (parts[2] + parts[3]);
  }

  /// Keeps the selectors, and looks for a better endpoint among those near the block's own, and those cheap to reach.
  HWY_NOINLINE void try_windows(int home, std::span<const Candidate> candidates) {
    float least = error_of(endpoint_) + price_ * bits_of(endpoint_);
    for (const Candidate& candidate : candidates) {
      if (&candidate == winner_ || candidate.cost > winner_->cost + selectors_.cost) continue;
      const float cost = error_of(candidate.endpoint) + price_ * bits_of(candidate.endpoint);
      endpoint_ = cost < least ? candidate.endpoint : endpoint_;
      least = std::min(cost, least);
    }
    if (winner_->cost + selectors_.cost < price_ * (prediction_bits_[kDelta] + 6)) return;
    const int width = pass_.objective.effort.window;
    const auto start_around = [&](int centre) {
      return std::max(std::min(centre - width / 2, end_endpoint_ - width), first_endpoint_);
    };
    try_window(start_around(home), width, least);
    if (std::abs(start_around(last_endpoint_) - start_around(home)) > width / 4)
      try_window(start_around(last_endpoint_), width, least);
  }

  HWY_INLINE void try_window(int start, int width, float& least) {
    using D = hn::CappedTag<float, 16>;
    constexpr int kStep = hn::MaxLanes(D());
    const float* const bits = pass_.rates.delta_bits(last_endpoint_) + start;
    alignas(64) std::array<float, 16> sums;
    for (size_t i = 0; i < 16; ++i) sums[i] = static_cast<float>(sums_[i]);
    alignas(64) std::array<float, etc1s::kWidestWindow> costs;
    auto lowest = hn::Set(D(), kInfinite);
    const int count = std::min(width, end_endpoint_ - start);
    for (int first = 0; first < count; first += kStep) {
      std::array<hn::Vec<D>, 4> parts;
      HWY_UNROLL(16)
      for (size_t i = 0; i < 16; ++i) {
        const auto term = hn::Set(D(), sums[i]) * hn::LoadU(D(), &pass_.endpoint_terms.terms[i][start + first]);
        parts[i % 4] = i < 4 ? term : parts[i % 4] + term;
      }
      const auto price = (hn::LoadU(D(), bits + first) + hn::Set(D(), prediction_bits_[kDelta])) * hn::Set(D(), price_);
      const auto cost = hn::IfThenElse(hn::FirstN(D(), std::min(count - first, kStep)),
                                       (parts[0] + parts[1]) + (parts[2] + parts[3]) + price, hn::Set(D(), kInfinite));
      hn::Store(cost, D(), &costs[first]);
      lowest = hn::Min(lowest, cost);
    }
    lowest = hn::MinOfLanes(D(), lowest);
    if (hn::GetLane(lowest) >= least) return;
    least = hn::GetLane(lowest);
    for (int first = 0;; first += kStep) {
      const intptr_t lane = hn::FindFirstTrue(D(), hn::Load(D(), &costs[first]) == lowest);
      endpoint_ = start + first + static_cast<int>(lane);
      if (lane >= 0) return;
    }
  }

  /// Stores the choice, and moves the coder's state on.
  HWY_INLINE void commit(etc1s::Indices& indices) {
    indices = {static_cast<uint16_t>(endpoint_), static_cast<uint16_t>(selectors_.index)};
    if (is_typical_ && etc1s::prediction_of(endpoint_, neighbours_) == kDelta)
      ++tally_.symbols
            .deltas[endpoint_ < last_endpoint_ ? 1 : 0][etc1s::delta_bin_of(std::abs(endpoint_ - last_endpoint_))];
    last_endpoint_ = endpoint_;
    code_selectors(indices.selectors);
    ++tally_.selector_uses[indices.selectors];
    if (importance_ == kExact) {
      tally_.serves_exact_block[endpoint_] = 1;
      return;
    }
    for (size_t i = 0; i < 16; ++i) tally_.endpoint_sums[endpoint_][i] += static_cast<uint32_t>(sums_[i] * importance_);
    learn_of_selectors(indices);
  }

  HWY_INLINE void code_selectors(uint16_t selectors) {
    const size_t slot = history_.slot_of(selectors);
    run_ = slot == 0 ? run_ + 1 : 0;
    const bool is_running = run_ + 1 >= etc1s::kShortestRun;
    recent_.rate_classes[0] = is_running ? 0 : pass_.rates.history_classes()[0];
    if (slot == History::kAbsent) {
      ++tally_.symbols.selectors[selectors];
      return mirror(history_.add(selectors));
    }
    if (run_ < etc1s::kShortestRun) ++tally_.symbols.history_hits[slot];
    if (slot == 0) return;
    history_.promote(slot);
    mirror(slot);
    mirror(slot / 2);
  }

  HWY_INLINE void mirror(size_t slot) { recent_.set(slot, pass_.selectors.entries[history_[slot]]); }

  HWY_INLINE void learn_of_selectors(etc1s::Indices& indices) {
    const bool is_training = !tally_.selector_errors.empty();
    const float gain = selectors_.cost / price_ - kRareIndexBits;
    const bool proposes = gain > 14;
    if (!is_training && !proposes) return;
    if (winner_->endpoint != endpoint_) {
      winner_->endpoint = endpoint_;
      winner_->errors.measure(block_, pass_.endpoint_terms.palettes[endpoint_], weights_);
    }
    if (proposes) tally_.proposals.push_back({winner_->errors.best_selectors(), gain, &indices});
    if (is_training) add_errors(winner_->errors, importance_, tally_.selector_errors[indices.selectors]);
  }

  /// The history's entries, laid out for a scan.
  SelectorGroup recent_;
  std::array<Candidate, 5> candidates_;
  BlockPlanes block_ = {};
  const Pass& pass_;
  Tally& tally_;
  SelectorFinder finder_;
  History history_;
  std::array<int16_t, 3> weights_;
  /// The endpoints that this slice may use.
  int first_endpoint_ = 0;
  int end_endpoint_ = 0;
  int last_endpoint_ = 0;
  /// How many blocks in a row have taken the history's first slot.
  uint32_t run_ = 0;
  bool is_typical_ = true;

  // The block at hand, and what is best for it so far.
  Neighbours neighbours_ = {};
  const float* prediction_bits_ = nullptr;
  int importance_ = 0;
  float price_ = 0;
  Candidate* winner_ = nullptr;
  int endpoint_ = 0;
  SelectorChoice selectors_;
  etc1s::TexelSums<int32_t> sums_ = {};
};

/// Visits blocks spread evenly over all slices, in an order that has nothing to do with their places.
template <class Visit>
HWY_INLINE void visit_sample(const Pass& pass, size_t most, const Visit& visit) {
  std::vector<size_t> starts = {0};
  for (const etc1s::Slice& slice : pass.slices) starts.push_back(starts.back() + slice.blocks.size());
  const size_t total = starts.back();
  const size_t count = std::min(most, total);
  // A prime above any count, so that its multiples reach every place in the sample once.
  constexpr uint64_t kStride = 2654435761;
  for (size_t i = 0; i < count; ++i) {
    const size_t place = i * kStride % count;
    const size_t first = place * total / count;
    const size_t block = first + (i * kStride >> 12) % ((place + 1) * total / count - first);
    const size_t slice = std::upper_bound(starts.begin(), starts.end(), block) - starts.begin() - 1;
    visit(slice, block - starts[slice], static_cast<float>(total) / static_cast<float>(count));
  }
}

}  // namespace

/// Each entry runs up a debt of the error that its blocks could shed. Where that would pay for another entry, the block
/// at hand founds one. This follows Meyerson, "Online facility location" (FOCS 2001), with the debt in place of chance.
std::vector<Selectors> seed(const Pass& pass, Tally& tally) {
  const etc1s::Effort& effort = pass.objective.effort;
  etc1s::SelectorBook book;
  for (const Selectors flat : {etc1s::kAllDarkest, 0x55555555U, 0xAAAAAAAAU, etc1s::kAllBrightest}) book.add(flat, 0);
  SelectorFinder finder(book, effort.most_selectors);
  std::vector<float> debts(effort.most_selectors);
  tally.selector_errors.resize(book.entries.size());
  tally.selector_uses.resize(book.entries.size());
  const std::array<int16_t, 3> weights = fixed_weights(pass);
  visit_sample(pass, effort.seed_blocks, [&](size_t slice, size_t index, float stands_for) HWY_ATTR {
    const etc1s::SliceSource& source = pass.sources[slice];
    const int importance = source.importances[index];
    if (importance == kExact) return;
    const Tile surface = whole_surface(pass, slice);
    BlockPlanes block;
    block.load(surface, static_cast<int>(index % surface.columns), static_cast<int>(index / surface.columns),
               source.is_alpha);
    TexelErrors errors;
    errors.measure(block, pass.endpoint_terms.palettes[source.homes[index]], weights);
    const float price = bit_price_at(pass, importance);
    SelectorChoice nearest = finder.at_any_cost(errors, price);
    float& debt = debts[nearest.index];
    debt += std::max(nearest.cost / price - 4, 0.f) * stands_for;
    if (debt > 100 && nearest.cost > price * 4 && book.entries.size() < effort.most_selectors) {
      debt = 0;
      nearest.index = book.entries.size();
      book.add(errors.best_selectors(), 0);
      tally.selector_errors.emplace_back();
      tally.selector_uses.emplace_back();
    }
    add_errors(errors, importance, tally.selector_errors[nearest.index]);
    ++tally.selector_uses[nearest.index];
  });
  return book.entries;
}

void search(const Pass& pass, std::span<const etc1s::Patch> patches, Tally& tally) {
  PatchSearch search(pass, tally);
  for (const etc1s::Patch& patch : patches) search.run(patch);
}

}  // namespace texbake::HWY_NAMESPACE::etc1s_lanes
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

std::vector<etc1s::Selectors> etc1s::seed_selectors(const Pass& pass, Tally& tally) {
  return TEXBAKE_DISPATCH(etc1s_lanes::seed)(pass, tally);
}

void etc1s::search_patches(const Pass& pass, std::span<const Patch> patches, Tally& tally) {
  TEXBAKE_DISPATCH(etc1s_lanes::search)(pass, patches, tally);
}

}  // namespace texbake
#endif
