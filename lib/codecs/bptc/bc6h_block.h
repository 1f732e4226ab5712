#pragma once

// The fields of a BC6H block, and how they are read. bc6h_pack-inl.h writes them.

#include <optional>

#include "codecs/bptc/bc6h_modes.h"
#include "tiles/tiles.h"

namespace texbake::bptc {

/// RGB, two for each region.
using Bc6hEndpoints = std::array<std::array<int, 3>, 4>;

struct Bc6hBlock {
  const Bc6hMode* mode;
  /// Stretched to the 16 bits in which interpolation is done.
  Bc6hEndpoints endpoints;
  std::array<Subset, 3> subsets;
  Indices indices;
};

/// Nothing for the four reserved modes.
std::optional<Bc6hBlock> unpack_bc6h(const uint8_t* bytes, bool is_signed);

/// The reserved modes are black.
BlockPixels<float, 3> decode_bc6h_block(const uint8_t* bytes, bool is_signed);

}  // namespace texbake::bptc
