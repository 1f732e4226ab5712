#include "codecs/etc1s/etc1s_refit.h"

#include <bit>
#include <limits>
#include <utility>

namespace texbake::etc1s {
namespace {

/// A table's modifiers and one channel's sums, with which to judge that channel's stored value.
class ChannelFit {
 public:
  ChannelFit(const TexelSums<int64_t>& sums, size_t channel, uint8_t table)
      : sums_(sums), channel_(channel), table_(table) {}

  /// Less a constant.
  int64_t error_at(int stored) const {
    const Endpoint endpoint = {{static_cast<uint8_t>(stored)}, table_};
    int64_t error = 0;
    for (int selector = 0; selector < 4; ++selector) {
      const int64_t value = endpoint.value(0, selector);
      error += value * (value * sums_[4 * selector + 3] - 2 * sums_[4 * selector + channel_]);
    }
    return error;
  }

  /// Walks downhill from `stored`, and returns the error there.
  int64_t descend(uint8_t& stored) const {
    int64_t least = error_at(stored);
    for (const int step : {1, -1}) {
      for (int next = stored + step; next >= 0 && next < 32; next += step) {
        const int64_t error = error_at(next);
        if (error >= least) break;
        least = error;
        stored = next;
      }
    }
    return least;
  }

 private:
  const TexelSums<int64_t>& sums_;
  size_t channel_;
  uint8_t table_;
};

Endpoint refitted(const Endpoint& start, const TexelSums<int64_t>& sums, const std::array<float, 3>& weights) {
  Endpoint best = start;
  double least = std::numeric_limits<double>::infinity();
  for (const int table : {int{start.table}, start.table - 1, start.table + 1}) {
    if (table < 0 || table > 7) continue;
    Endpoint other = {start.color, static_cast<uint8_t>(table)};
    double error = 0;
    for (size_t c = 0; c < 3; ++c)
      error += weights[c] * static_cast<double>(ChannelFit(sums, c, other.table).descend(other.color[c]));
    best = error < least ? other : best;
    least = std::min(error, least);
  }
  return best;
}

Selectors refitted(Selectors start, const std::array<uint32_t, 64>& errors) {
  Selectors selectors = 0;
  for (size_t i = 0; i < 16; ++i) {
    unsigned best = start >> 2 * i & 3;
    for (unsigned k = 0; k < 4; ++k) best = errors[16 * k + i] < errors[16 * best + i] ? k : best;
    selectors |= best << 2 * i;
  }
  return selectors;
}

struct SelectorUse {
  Selectors selectors;
  uint32_t blocks;
  /// Those that named it outright, and did not find it in the history.
  uint32_t named;
  uint8_t rate_class = 0;
};

/// Leaves one of each, with the counts of all.
void merge_equal(std::vector<SelectorUse>& uses) {
  std::sort(uses.begin(), uses.end(),
            [](const SelectorUse& a, const SelectorUse& b) { return a.selectors < b.selectors; });
  std::vector<SelectorUse> merged;
  for (const SelectorUse& use : uses) {
    if (merged.empty() || merged.back().selectors != use.selectors) merged.push_back({use.selectors, 0, 0});
    merged.back().blocks += use.blocks;
    merged.back().named += use.named;
  }
  uses = std::move(merged);
}

/// An entry is stored as its changes from the one before, so each is followed by the most similar of the next few.
void chain_similar(std::vector<Selectors>& entries) {
  constexpr size_t kReach = 64;
  for (size_t i = 1; i < entries.size(); ++i) {
    const auto count = static_cast<uint32_t>(std::min(kReach, entries.size() - i));
    const Selectors* const next = &entries[i];
    int32_t least = INT32_MAX;
    for (uint32_t j = 0; j < count; ++j) {
      // Each changed texel counts 1, a jump of two selectors 2, and each row with any change 1 more.
      const uint32_t changes = next[j] ^ next[-1];
      const uint32_t texels = ((changes | changes >> 1) & 0x55555555) + (changes >> 1 & ~changes & 0x55555555);
      const uint32_t pairs = (texels & 0x33333333) + (texels >> 2 & 0x33333333);
      uint32_t rows = (pairs + (pairs >> 4)) & 0x0F0F0F0F;
      rows += (rows + 0x0F0F0F0F) >> 4 & 0x01010101;
      rows += rows >> 16;
      least = std::min(least, static_cast<int32_t>(((rows + (rows >> 8)) & 0xFF) << 16 | j));
    }
    std::rotate(&entries[i], &entries[i] + (least & 0xFFFF), &entries[i] + (least & 0xFFFF) + 1);
  }
}

}  // namespace

void refit_endpoints(EndpointBook& book, const Tally& tally, const Objective& objective, bool is_last) {
  for (size_t i = 0; i < book.entries.size(); ++i) {
    const bool is_reserved = i >= book.first_for_alpha && (i == book.first_for_alpha || i + 1 == book.entries.size());
    if (is_reserved || (is_last && tally.serves_exact_block[i] != 0)) continue;
    book.entries[i] = refitted(book.entries[i], tally.endpoint_sums[i], objective.weights);
  }
}

SelectorBook refit_selectors(const std::vector<Selectors>& entries, const Tally& tally,
                             std::span<const Petition> petitions, const Objective& objective, float sampling) {
  // Exact blocks must find these.
  std::vector<SelectorUse> uses = {{kAllDarkest, 1, 1}, {kAllBrightest, 1, 1}};
  for (size_t i = 0; i < entries.size(); ++i) {
    if (tally.selector_uses[i] > 0)
      uses.push_back(
          {refitted(entries[i], tally.selector_errors[i]), tally.selector_uses[i], tally.symbols.selectors[i]});
  }

  // A lone block's selectors would only slow the search: it can ask for them again.
  for (const Petition& petition : petitions) {
    const auto blocks = static_cast<uint32_t>(petition.proposals.size());
    if (blocks >= 2 && uses.size() < objective.effort.most_selectors)
      uses.push_back({petition.selectors(), blocks, blocks});
  }
  merge_equal(uses);

  const auto total = static_cast<float>(tally.symbols.selector_symbols() + 2);
  for (SelectorUse& use : uses) {
    // Blocks share the cost of the entry, so one that few need is given up.
    const float share = kSelectorEntryBits / (static_cast<float>(use.blocks) * sampling);
    use.rate_class = rate_class_of(bits_for(static_cast<float>(std::max(use.named, 1U)), total) + share);
  }
  std::stable_sort(uses.begin(), uses.end(),
                   [](const SelectorUse& a, const SelectorUse& b) { return a.rate_class < b.rate_class; });
  SelectorBook book;
  for (const SelectorUse& use : uses) book.add(use.selectors, use.rate_class);
  return book;
}

std::vector<Petition> petitions_of(std::vector<Proposal>& proposals) {
  std::sort(proposals.begin(), proposals.end(),
            [](const Proposal& a, const Proposal& b) { return a.selectors < b.selectors; });
  std::vector<Petition> petitions;
  for (size_t first = 0, end = 0; first < proposals.size(); first = end) {
    int64_t gain = 0;
    for (; end < proposals.size() && proposals[end].selectors == proposals[first].selectors; ++end)
      gain += static_cast<int64_t>(proposals[end].gain);
    if (static_cast<float>(gain) > kSelectorEntryBits)
      petitions.push_back({std::span(proposals).subspan(first, end - first), gain});
  }
  std::stable_sort(petitions.begin(), petitions.end(),
                   [](const Petition& a, const Petition& b) { return a.gain > b.gain; });
  return petitions;
}

void grant(std::span<const Petition> petitions, std::vector<Selectors>& entries) {
  for (const Petition& petition : petitions.first(std::min(petitions.size(), kMostEntries - entries.size()))) {
    for (const Proposal& proposal : petition.proposals) proposal.block->selectors = entries.size();
    entries.push_back(petition.selectors());
  }
}

void tidy(IndexedTexture& texture) {
  const Codebooks old = std::exchange(texture.codebooks, {});
  std::vector<uint16_t> endpoint_places(old.endpoints.size());
  std::vector<uint16_t> selector_places(old.selectors.size());
  for (const Slice& slice : texture.slices) {
    for (const Indices& block : slice.blocks) endpoint_places[block.endpoint] = selector_places[block.selectors] = 1;
  }
  std::vector<Endpoint>& endpoints = texture.codebooks.endpoints;
  for (size_t i = 0; i < old.endpoints.size(); ++i) {
    if (endpoint_places[i] == 0) continue;
    if (endpoints.empty() || endpoints.back() != old.endpoints[i]) endpoints.push_back(old.endpoints[i]);
    endpoint_places[i] = endpoints.size() - 1;
  }
  std::vector<Selectors> sorted;
  for (size_t i = 0; i < old.selectors.size(); ++i) {
    if (selector_places[i] != 0) sorted.push_back(old.selectors[i]);
  }
  std::sort(sorted.begin(), sorted.end());
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::vector<Selectors>& selectors = texture.codebooks.selectors = sorted;
  chain_similar(selectors);
  const auto rank_of = [&](Selectors entry) {
    return std::lower_bound(sorted.begin(), sorted.end(), entry) - sorted.begin();
  };
  std::vector<uint16_t> places_by_rank(sorted.size() + 1);
  for (size_t i = 0; i < selectors.size(); ++i) places_by_rank[rank_of(selectors[i])] = i;
  for (size_t i = 0; i < old.selectors.size(); ++i) selector_places[i] = places_by_rank[rank_of(old.selectors[i])];
  for (Slice& slice : texture.slices) {
    for (Indices& block : slice.blocks) block = {endpoint_places[block.endpoint], selector_places[block.selectors]};
  }
}

}  // namespace texbake::etc1s
