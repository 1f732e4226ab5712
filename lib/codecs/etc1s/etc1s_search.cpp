// Chooses each ETC1S block's endpoint and selectors by error + price * bits, in the order in which BasisLZ codes them.

#include "codecs/etc1s/etc1s_work.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/etc1s/etc1s_search.cpp"
#include <hwy/foreach_target.h>

#include "codecs/etc1s/etc1s_finder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc1s_lanes {
namespace {

using etc1s::kDelta;
using etc1s::kNoNeighbour;
using etc1s::Neighbours;

/// No endpoint but a neighbour's is had for much less.
constexpr float kShortDeltaBits = 6;
/// A block whose best selectors cost this many times as much as its own would is not worth further searches.
constexpr float kGiveUpFactor = 1.5f;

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
    const float own_cost = price_ * (kRareIndexBits + pass_.new_entry_bits);
    gets_own_selectors_ = candidates_[cheapest].cost + own_cost < winner_->cost + selectors_.cost;
    gain_ = (winner_->cost + selectors_.cost - candidates_[cheapest].cost) / price_ - kRareIndexBits;
    if (gets_own_selectors_) winner_ = &candidates_[cheapest];
    endpoint_ = winner_->endpoint;
    sums_ = texel_sums(
        block_, gets_own_selectors_ ? winner_->errors.best_selectors() : pass_.selectors.entries[selectors_.index]);
    if (importance_ != kExact) try_windows(home, std::span(candidates_).first(count));
  }

  HWY_INLINE void challenge_with(Candidate& candidate) {
    const float limit = winner_->cost + selectors_.cost - candidate.cost;
    if (limit <= std::max(pass_.objective.effort.discount * selectors_.cost, price_)) return;
    if (selectors_.cost > kGiveUpFactor * price_ * (kRareIndexBits + pass_.new_entry_bits)) return;
    const SelectorChoice other = finder_.below(limit, candidate.errors, price_, &recent_, &history_);
    if (other.cost >= limit) return;
    winner_ = &candidate;
    selectors_ = other;
  }

  /// The errors of a vector of endpoints with the chosen selectors, less a constant.
  template <class D>
  HWY_INLINE hn::Vec<D> errors_from(D d, int endpoint) const {
    const auto term = [&](size_t i) HWY_ATTR { return hn::LoadU(d, &pass_.endpoint_terms.terms[i][endpoint]); };
    std::array<hn::Vec<D>, 4> parts;
    HWY_UNROLL(16)
    for (size_t i = 0; i < 16; ++i) {
      const auto product = hn::Set(d, float_sums_[i]) * term(i);
      parts[i % 4] = i < 4 ? product : parts[i % 4] + product;
    }
    for (size_t c = 0; c < 3 && pass_.objective.shift_boost > 0; ++c) {
      // The terms hold -2 * weight * value, so this is -2 * weight times the sum of the texels' misses.
      const float weight = std::max(pass_.objective.weights[c], 1e-6f);
      auto shift =
          hn::Set(d, 2 * weight * (float_sums_[c] + float_sums_[4 + c] + float_sums_[8 + c] + float_sums_[12 + c]));
      HWY_UNROLL(4)
      for (size_t k = 0; k < 4; ++k) shift += hn::Set(d, float_sums_[4 * k + 3]) * term(4 * k + c);
      parts[3] += shift * shift * hn::Set(d, pass_.objective.shift_boost / (64 * weight));
    }
    return (parts[0] + parts[1]) + (parts[2] + parts[3]);
  }

  HWY_INLINE float error_of(int endpoint) const {
    return hn::GetLane(errors_from(hn::CappedTag<float, 1>(), endpoint));
  }

  /// Keeps the selectors, and looks for a better endpoint among those near the block's own, and those cheap to reach.
  HWY_NOINLINE void try_windows(int home, std::span<const Candidate> candidates) {
    for (size_t i = 0; i < 16; ++i) float_sums_[i] = static_cast<float>(sums_[i]);
    float least = error_of(endpoint_) + price_ * bits_of(endpoint_);
    for (const Candidate& candidate : candidates) {
      if (&candidate == winner_ || candidate.cost > winner_->cost + selectors_.cost) continue;
      const float cost = error_of(candidate.endpoint) + price_ * bits_of(candidate.endpoint);
      endpoint_ = cost < least ? candidate.endpoint : endpoint_;
      least = std::min(cost, least);
    }
    const float most_to_gain = (winner_->cost + selectors_.cost) * (1 + pass_.objective.shift_boost / 2);
    if (most_to_gain < price_ * (prediction_bits_[kDelta] + kShortDeltaBits)) return;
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
    alignas(64) std::array<float, etc1s::kWidestWindow> costs;
    auto lowest = hn::Set(D(), kInfinite);
    const int count = std::min(width, end_endpoint_ - start);
    for (int first = 0; first < count; first += kStep) {
      const auto price = (hn::LoadU(D(), bits + first) + hn::Set(D(), prediction_bits_[kDelta])) * hn::Set(D(), price_);
      const auto cost = hn::IfThenElse(hn::FirstN(D(), std::min(count - first, kStep)),
                                       errors_from(D(), start + first) + price, hn::Set(D(), kInfinite));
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
    if (gets_own_selectors_) {
      run_ = 0;
      ++tally_.symbols.new_selectors;
    } else {
      code_selectors(indices.selectors);
      ++tally_.selector_uses[indices.selectors];
    }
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
    const bool is_training = !tally_.selector_errors.empty() && !gets_own_selectors_;
    const bool proposes = 2 * gain_ > pass_.new_entry_bits;
    if (!is_training && !proposes) return;
    if (winner_->endpoint != endpoint_) {
      winner_->endpoint = endpoint_;
      winner_->errors.measure(block_, pass_.endpoint_terms.palettes[endpoint_], weights_);
    }
    if (proposes) tally_.proposals.push_back({winner_->errors.best_selectors(), gain_, &indices});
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
  /// The bits that selectors of its own would gain. If it gets them, `selectors_` is only a fallback.
  float gain_ = 0;
  bool gets_own_selectors_ = false;
  etc1s::TexelSums<int32_t> sums_ = {};
  etc1s::TexelSums<float> float_sums_ = {};
};

}  // namespace

void search(const Pass& pass, std::span<const etc1s::Patch> patches, Tally& tally) {
  PatchSearch search(pass, tally);
  for (const etc1s::Patch& patch : patches) search.run(patch);
}

}  // namespace texbake::HWY_NAMESPACE::etc1s_lanes
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void etc1s::search_patches(const Pass& pass, std::span<const Patch> patches, Tally& tally) {
  TEXBAKE_DISPATCH(etc1s_lanes::search)(pass, patches, tally);
}

}  // namespace texbake
#endif
