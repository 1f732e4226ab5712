#pragma once

#include "rdo/reference_block.h"

namespace texbake::rdo {

/// Reads the source of any block in a surface.
class SourceBlocks {
 public:
  SourceBlocks(const Image& image, const Codec& codec, const EncodeSettings& settings);

  int columns() const { return tile_.columns; }

  /// Returns whether nobody needs the colour of the block's clear texels. They then get the mean of the others.
  bool load(int block, Texels& texels) const;
  bool are_equal(int a, int b) const;

 private:
  using Pixels = std::array<uint8_t, 4 * sizeof(float) * kMaxTexels>;

  Bytes copy(int block, Pixels& pixels) const;

  Tile tile_;
  bool is_signed_;
  bool filler_yields_;
  uint32_t filler_color_;
};

}  // namespace texbake::rdo
