#pragma once

// A run of blocks that repeats a run in an earlier stripe, as in a tiled picture, costs next to nothing. It must stay a
// repeat, which it would not if each stripe made its own choices.

#include <vector>

#include "rdo/source_blocks.h"

namespace texbake::rdo {

/// For each block, the earlier one that it is to be a copy of, or kNoDonor.
std::vector<int> find_repeats(Bytes blocks, int block_bytes, const SourceBlocks& source, int stripe_blocks);

}  // namespace texbake::rdo
