// The first selector codebook, whose size follows from the price of a bit.

#include "codecs/etc1s/etc1s_work.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/etc1s/etc1s_seeds.cpp"
#include <hwy/foreach_target.h>

#include "codecs/etc1s/etc1s_finder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc1s_lanes {
namespace {

/// Errors, as the bits that they are worth: what a block would lose again by a longer index, and the debt at which an
/// entry splits.  Halving or doubling that limit moves sizes by under 1%.
constexpr float kTolerableBits = 4, kFoundingDebt = 100;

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
    if (const float gain = nearest.cost / price - kRareIndexBits; gain > etc1s::kSelectorEntryBits)
      tally.proposals.push_back({errors.best_selectors(), gain, nullptr});
    float& debt = debts[nearest.index];
    debt += std::max(nearest.cost / price - kTolerableBits, 0.f) * stands_for;
    if (debt > kFoundingDebt && nearest.cost > price * kTolerableBits && book.entries.size() < effort.most_selectors) {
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

}  // namespace texbake::HWY_NAMESPACE::etc1s_lanes
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

std::vector<etc1s::Selectors> etc1s::seed_selectors(const Pass& pass, Tally& tally) {
  return TEXBAKE_DISPATCH(etc1s_lanes::seed)(pass, tally);
}

}  // namespace texbake
#endif
