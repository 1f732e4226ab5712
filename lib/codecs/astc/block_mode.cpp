#include "codecs/astc/block_mode.h"

#include <algorithm>

#include "codecs/astc/block.h"

namespace texbake::astc {
namespace {

int field(unsigned bits, int first, int count) { return static_cast<int>(bits >> first & ((1U << count) - 1)); }

int field(Bytes block, int first, int count) {
  const unsigned next = first / 8 + 1 < kBlockBytes ? block[first / 8 + 1] : 0;
  return field(block[first / 8] | next << 8, first % 8, count);
}

/// The grid of the modes whose lowest two bits are not both 0.
Extent small_grid(unsigned bits) {
  const int a = field(bits, 5, 2);
  const int b = field(bits, 7, 2);
  switch (field(bits, 2, 2)) {
    case 0: return {b + 4, a + 2};
    case 1: return {b + 8, a + 2};
    case 2: return {a + 2, b + 8};
    default: return b < 2 ? Extent{a + 2, b + 6} : Extent{b, a + 2};
  }
}

/// The grid of the other modes, or an empty one.
Extent large_grid(unsigned bits) {
  const int a = field(bits, 5, 2);
  switch (field(bits, 7, 2)) {
    case 0: return {12, a + 2};
    case 1: return {a + 2, 12};
    case 2: return {a + 6, field(bits, 9, 2) + 6};
    default: return a < 2 ? Extent{6 + 4 * a, 10 - 4 * a} : Extent{};
  }
}

/// By pairs, and by the bits that are left for them.
constexpr auto kEndpointRanges = [] {
  std::array<std::array<uint8_t, 128>, kMaxPairs + 1> ranges = {};
  for (int pairs = 1; pairs <= kMaxPairs; ++pairs) {
    for (size_t range = 0; range < kRanges.size(); ++range) {
      for (int bits = kRanges[range].sequence_bits(2 * pairs); bits < 128; ++bits) ranges[pairs][bits] = range;
    }
  }
  return ranges;
}();

/// A bit for each colour endpoint mode that the block's partitions use.
unsigned endpoint_modes(Bytes block) {
  const std::optional<BlockMode> mode = parse_block_mode(field(block, 0, 11));
  if (!mode) return 0;
  const int partitions = field(block, 11, 2) + 1;
  if (partitions == 1) return 1U << field(block, 13, 4);
  const int selector = field(block, 23, 2);
  if (selector == 0) return 1U << field(block, 25, 4);
  // Partitions with differing modes have a class bit and two mode bits each, which continue below the weights.
  const int extra = mixed_mode_bits(partitions);
  const unsigned bits = field(block, 25, 4) | field(block, 128 - mode->weight_bits() - extra, extra) << 4;
  unsigned modes = 0;
  for (int i = 0; i < partitions; ++i) {
    modes |= 1U << (4 * (selector - 1 + field(bits, i, 1)) + field(bits, partitions + 2 * i, 2));
  }
  return modes;
}

bool is_hdr_block(Bytes block) {
  return field(block, 0, 9) == kConstantBlock ? field(block, 9, 1) != 0 : (endpoint_modes(block) & kHdrModes) != 0;
}

}  // namespace

std::optional<BlockMode> parse_block_mode(unsigned bits) {
  const bool is_small = field(bits, 0, 2) != 0;
  const int range = field(bits, is_small ? 0 : 2, 2) << 1 | field(bits, 4, 1);
  // One layout uses the precision and plane bits for its grid.
  const bool has_flags = is_small || field(bits, 7, 2) != 2;
  const BlockMode mode = {.grid = is_small ? small_grid(bits) : large_grid(bits),
                          .weight_range = range - 2 + (has_flags ? 6 * field(bits, 9, 1) : 0),
                          .dual_plane = has_flags && field(bits, 10, 1) != 0};
  if (range < 2 || mode.weight_count() > kMaxWeights || mode.weight_bits() < 24 || mode.weight_bits() > 96)
    return std::nullopt;
  return mode;
}

int endpoint_range_of(const BlockMode& mode, int partitions, int pairs, bool mixes_modes) {
  const int below_weights = (mode.dual_plane ? 2 : 0) + (mixes_modes ? mixed_mode_bits(partitions) : 0);
  return kEndpointRanges[pairs][std::max(128 - mode.weight_bits() - below_weights - header_bits(partitions), 0)];
}

bool has_hdr_block(Bytes blocks) {
  for (size_t at = 0; at < blocks.size(); at += kBlockBytes) {
    if (is_hdr_block(blocks.subspan(at, kBlockBytes))) return true;
  }
  return false;
}

}  // namespace texbake::astc
