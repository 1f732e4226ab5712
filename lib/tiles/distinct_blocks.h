#pragma once

// Sprites and atlases are mostly blocks that repeat others. Since a block's bytes depend on its pixels alone, each
// needs encoding only once, and those that are left fill the encoders' lanes.

#include <optional>

#include "tiles/tiles.h"

namespace texbake {

/// Whether a sample of the run has blocks that equal the one before them.
bool has_repeats(const Tile& run);

/// Hands `encode_tile` the distinct blocks of a run of fewer than 2^15, and copies the results to all. With
/// `filler_color`, those that have filler come in tiles of their own, which ignore the colour of clear texels.
void encode_distinct_blocks(const Tile& run, std::optional<uint32_t> filler_color,
                            const std::function<void(const Tile&)>& encode_tile);

/// For a run that has been encoded without regard to filler: encodes those blocks again that have it.
void redo_blocks_with_filler(const Tile& run, uint32_t filler_color,
                             const std::function<void(const Tile&)>& encode_tile);

}  // namespace texbake
