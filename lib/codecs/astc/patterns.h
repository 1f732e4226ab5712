#pragma once

// The ways in which a footprint's texels can be shared among partitions.

#include <vector>

#include "codecs/astc/block.h"
#include "texbake/image.h"

namespace texbake::astc {

/// A bit for each texel, row by row.
using TexelSet = std::array<uint32_t, (kMaxTexels + 31) / 32>;

struct Pattern {
  std::array<TexelSet, kMaxPartitions> members = {};
  /// 1 over the size of each partition.
  std::array<float, kMaxPartitions> shares = {};
  int seed = 0;
};

/// Every distinct pattern that leaves no partition empty. Those with the shortest borders, which pictures need most
/// often, come first.
std::vector<Pattern> distinct_patterns(Extent footprint, int partitions);

/// For each of the 1,024 seeds in turn, the partition of each texel.
std::vector<uint8_t> owners_by_seed(Extent footprint, int partitions);

}  // namespace texbake::astc
