#pragma once

// ETC1S: the ETC1 blocks whose halves share one colour and table, drawn from two codebooks that serve a whole texture.
//
// In memory a block is two ordinary ETC1 blocks: colour, and then alpha as grey.

#include <algorithm>
#include <array>
#include <vector>

#include "codecs/etc/etc.h"
#include "texbake/texture.h"

namespace texbake::etc1s {

inline constexpr int kHalfBytes = 8, kBlockBytes = 16;

struct Endpoint {
  /// Five bits each.
  std::array<uint8_t, 3> color = {};
  uint8_t table = 0;

  /// What a selector, from 0 for the darkest to 3, shows in a channel.
  constexpr int value(size_t channel, int selector) const {
    const int size = (selector % 3 == 0 ? etc::kLargeModifiers : etc::kSmallModifiers)[table];
    return std::clamp((color[channel] * 33 >> 2) + (selector < 2 ? -size : size), 0, 255);
  }
  auto operator<=>(const Endpoint&) const = default;
};

/// Two bits for each texel, row by row from the lowest.
using Selectors = uint32_t;

/// These show exactly 0 and 255 with the darkest and the brightest selectors.
inline constexpr Endpoint kBlack = {}, kWhite = {{31, 31, 31}};
inline constexpr Selectors kAllDarkest = 0, kAllBrightest = 0xFFFFFFFF;

struct Codebooks {
  std::vector<Endpoint> endpoints;
  std::vector<Selectors> selectors;
};

/// A block's place in each codebook.
struct Indices {
  uint16_t endpoint = 0;
  uint16_t selectors = 0;
};

/// The colour or the alpha of one surface.
struct Slice {
  /// In blocks.
  Extent grid;
  std::vector<Indices> blocks;
};

struct IndexedTexture {
  Codebooks codebooks;
  /// Each surface's colour, followed by its alpha unless the texture is labelled opaque.
  std::vector<Slice> slices;
};

inline size_t slices_per_surface(const TextureInfo& texture) { return texture.labels().opaque ? 1 : 2; }

/// Turns indices into ETC1 blocks.
class BlockWriter {
 public:
  explicit BlockWriter(const Codebooks& codebooks);
  /// Fills the colour (0) or alpha (1) half of a run of blocks. Colour also makes them opaque, so it must come first.
  void write(std::span<const Indices> run, size_t half, uint8_t* blocks) const;

 private:
  using Word = std::array<uint8_t, 4>;
  std::vector<Word> endpoints_;
  std::vector<Word> selectors_;
};

/// Finds the codebooks of finished blocks. Throws Error for a block that is not ETC1S, or if there are too many kinds.
IndexedTexture index_blocks(const Texture& texture);

/// The lossy step: codebooks and indices with the least error for their size under BasisLZ.
IndexedTexture quantize(std::span<const Image> surfaces, bool with_alpha, const EncodeSettings& settings);

Codec codec();

}  // namespace texbake::etc1s
