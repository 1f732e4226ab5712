#pragma once

// The codebooks and the code lengths, in the forms in which the search reads them.

#include "codecs/etc1s/basislz.h"

namespace texbake::etc1s {

/// The sizes, in bits, to which the codes of selectors are rounded, so that a byte shuffle can look up their price.
inline constexpr std::array<float, 16> kRateClasses = {0.5f, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11.3f, 13, 16, 20, 27, 40};
uint8_t rate_class_of(float bits);

/// Codebook entries side by side, as many as fill the widest vector.
struct SelectorGroup {
  static constexpr size_t kSize = 64;

  /// Each entry's four bits for each two texels.
  alignas(64) std::array<std::array<uint8_t, kSize>, 8> pairs;
  /// Places without an entry have a class with the top bit set.
  alignas(64) std::array<uint8_t, kSize> rate_classes;

  SelectorGroup() : pairs() { rate_classes.fill(0x80); }
  void set(size_t place, Selectors selectors) {
    for (size_t pair = 0; pair < 8; ++pair) pairs[pair][place] = selectors >> 4 * pair & 15;
  }
};

/// Entries are added cheapest first, so that a search can stop where the bits alone cost too much.
struct SelectorBook {
  std::vector<Selectors> entries;
  std::vector<SelectorGroup> groups;
  /// How many groups hold the entries below each rate class.
  std::array<size_t, kRateClasses.size() + 1> groups_below = {};

  void add(Selectors selectors, uint8_t rate_class);
};

/// An endpoint's error for some texels, less the sum of their squares, is the sum over these 16 terms of the term
/// times the texels' TexelSums.
struct EndpointTerms {
  EndpointTerms(std::span<const Endpoint> endpoints, const std::array<float, 3>& weights);

  /// By term and entry, with room for a window to reach past the end.
  std::array<std::vector<float>, 16> terms;
  /// By entry, selector and channel.
  std::vector<std::array<std::array<int16_t, 3>, 4>> palettes;
};

/// The sizes of the steps between endpoint indices fall into bins that widen with the distance.
inline constexpr int kDeltaBins = 64;
int delta_bin_of(int distance);

struct SymbolCounts {
  std::array<uint32_t, 256> predictions = {};
  /// Forwards and backwards.
  std::array<std::array<uint32_t, kDeltaBins>, 2> deltas = {};
  /// Without the blocks that lengthen a run.
  std::array<uint32_t, kHistorySlots> history_hits = {};
  /// For each entry, how often it was named outright.
  std::vector<uint32_t> selectors;
  /// Those that are to get an entry of their own.
  uint32_t new_selectors = 0;

  void add(const SymbolCounts& other);
  /// How many symbols the selector code had.
  uint64_t selector_symbols() const;
};

/// What symbols will cost, in bits, going by those of the pass before.
class Rates {
 public:
  /// Without any counts, it makes a guess that suits photographs.
  Rates(const SymbolCounts& counts, size_t endpoint_count);

  /// By Prediction, for the block at `place` in its 2x2, given the bits of the symbol that those before it have set.
  const float* prediction_bits(int place, unsigned earlier) const { return predictions_[place][earlier].data(); }
  /// By endpoint index, after a block with index `last`. It can be read a window past the end.
  const float* delta_bits(size_t last) const { return &deltas_[endpoint_count_ - last]; }
  const std::array<uint8_t, kHistorySlots>& history_classes() const { return history_classes_; }

 private:
  void price_predictions(const SymbolCounts& counts);
  void price_deltas(const SymbolCounts& counts);

  size_t endpoint_count_;
  std::array<std::array<std::array<float, 4>, 64>, 4> predictions_;
  std::vector<float> deltas_;
  std::array<uint8_t, kHistorySlots> history_classes_;
};

/// The length of the code for a symbol with this share of all. Unlike std::log2, it is the same in every C library.
float bits_for(float count, float total);

}  // namespace texbake::etc1s
