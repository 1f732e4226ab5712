#pragma once

// What the stages of the ETC1S encoder hand to each other. docs/codecs/universal.md has the method.

#include "codecs/etc1s/etc1s_effort.h"
#include "codecs/etc1s/etc1s_rates.h"

namespace texbake::etc1s {

/// How errors and bits count.
struct Objective {
  /// For R, G and B. The largest is 1.
  std::array<float, 3> weights;
  /// The weighted squared error that a bit is worth in a block of plain importance.
  float bit_price;
  /// How many more times it counts when a whole block is too bright, too dark or tinted.
  float shift_boost;
  Effort effort;
};

/// A block's error counts its importance over this.
inline constexpr int kPlainImportance = 12;
/// Marks alpha that is wholly 0 or wholly 255, and must stay so.
inline constexpr int kExact = 255;

/// About what a codebook's entry takes in the file, with its share of the code tables.
inline constexpr float kEndpointEntryBits = 12, kSelectorEntryBits = 28;

/// An endpoint as a number: that of a colour block, or after all those, the grey of an alpha block.
using Cell = uint32_t;
inline constexpr Cell kColorCells = 1 << 18, kCells = kColorCells + (1 << 8);

/// What the encoder knows of the blocks of one Slice.
struct SliceSource {
  const Image* image;
  bool is_alpha;
  std::vector<uint8_t> importances;
  /// The Cell that suits each block best, and after cluster_endpoints the index of the entry that stands for it.
  std::vector<uint32_t> homes;
};

/// Fills in the importance and the Cell of the tile's blocks.
void fit_blocks(const Tile& tile, const Objective& objective, const EncodeSettings& settings, SliceSource& source);

struct EndpointBook {
  /// Similar ones lie side by side. Those for alpha are grey and come last, from kBlack to kWhite.
  std::vector<Endpoint> entries;
  size_t first_for_alpha = 0;
};

EndpointBook cluster_endpoints(std::span<SliceSource> sources, const Objective& objective);

/// The sums of R, G and B and the count, for the texels at each selector in turn.
template <class Number>
using TexelSums = std::array<Number, 16>;

/// Selectors that would serve a block better than any in the codebook.
struct Proposal {
  Selectors selectors;
  /// In bits.
  float gain;
  Indices* block;
};

/// What a pass learns. All sums are integers, so they do not depend on how the blocks were shared out among threads.
struct Tally {
  /// Weighted by importance.
  std::vector<TexelSums<int64_t>> endpoint_sums;
  std::vector<uint8_t> serves_exact_block;
  /// For each entry, the error that its blocks would have with each selector at each texel. Empty in the last pass.
  std::vector<std::array<uint32_t, 64>> selector_errors;
  std::vector<uint32_t> selector_uses;
  SymbolCounts symbols;
  std::vector<Proposal> proposals;
};

/// A rectangle of a slice's blocks.
struct Patch {
  size_t slice;
  int left;
  int top;
  Extent size;
};

/// What stays the same throughout a pass.
struct Pass {
  const Objective& objective;
  std::span<const SliceSource> sources;
  std::span<Slice> slices;
  const EndpointBook& endpoints;
  const EndpointTerms& endpoint_terms;
  const SelectorBook& selectors;
  const Rates& rates;
  /// A block that would gain more bits than this from selectors of its own can count on getting them.
  float new_entry_bits;
};

/// Grows a first selector codebook over a sample of all blocks, and tallies errors, uses and proposals for no block.
std::vector<Selectors> seed_selectors(const Pass& pass, Tally& tally);

/// Gives each block the indices with the least error + price * bits. The patches share one history.
void search_patches(const Pass& pass, std::span<const Patch> patches, Tally& tally);

}  // namespace texbake::etc1s
