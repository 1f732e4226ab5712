// What the seeding of the selector codebook and the passes over the blocks have in common.

#if defined(TEXBAKE_CODECS_ETC1S_ETC1S_FINDER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ETC1S_ETC1S_FINDER_INL_H
#undef TEXBAKE_CODECS_ETC1S_ETC1S_FINDER_INL_H
#else
#define TEXBAKE_CODECS_ETC1S_ETC1S_FINDER_INL_H
#endif

#include <limits>

#include "codecs/etc1s/etc1s_scan-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc1s_lanes {

using etc1s::History;
using etc1s::kExact;
using etc1s::kPlainImportance;
using etc1s::Pass;
using etc1s::Tally;

inline constexpr float kInfinite = std::numeric_limits<float>::infinity();
/// So low that no block's bits are worth an error of 1.
inline constexpr float kExactBitPrice = 1.f / 128;
/// A search first looks for selectors that cost no more than a new entry and its rare index would.
inline constexpr float kFirstLimitBits = 45;
/// What the index of a new entry takes.
inline constexpr float kRareIndexBits = 14;

inline Tile whole_surface(const Pass& pass, size_t slice) {
  const Extent grid = pass.slices[slice].grid;
  return {*pass.sources[slice].image, {4, 4}, 0, grid.width, 0, static_cast<int>(grid.area()), nullptr};
}

inline std::array<int16_t, 3> fixed_weights(const Pass& pass) {
  const auto fixed = [&](size_t c) { return static_cast<int16_t>(pass.objective.weights[c] * 32767); };
  return {fixed(0), fixed(1), fixed(2)};
}

inline float bit_price_at(const Pass& pass, int importance) {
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

}  // namespace texbake::HWY_NAMESPACE::etc1s_lanes
HWY_AFTER_NAMESPACE();

#endif
