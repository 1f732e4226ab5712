#pragma once

// The fields at the start of an ASTC block, and how they divide its other bits.

#include <array>
#include <optional>

#include "texbake/image.h"

namespace texbake::astc {

/// A range of integers, stored as plain bits and perhaps one base-3 or base-5 digit each.
struct IntegerRange {
  int bits = 0;
  /// 1, 3 or 5.
  int radix = 1;

  constexpr int levels() const { return radix << bits; }
  /// The length of a sequence: five base-3 digits take 8 bits, and three base-5 digits take 7.
  constexpr int sequence_bits(int count) const {
    return count * bits + (radix == 3 ? (8 * count + 4) / 5 : 0) + (radix == 5 ? (7 * count + 2) / 3 : 0);
  }
};

/// Every range, from 2 to 256 levels. Weights use the first twelve.
inline constexpr std::array<IntegerRange, 21> kRanges = {{{1},    {0, 3}, {2},    {0, 5}, {1, 3}, {3},    {1, 5},
                                                          {2, 3}, {4},    {2, 5}, {3, 3}, {5},    {3, 5}, {4, 3},
                                                          {6},    {4, 5}, {5, 3}, {7},    {5, 5}, {6, 3}, {8}}};

/// How a block stores its weights.
struct BlockMode {
  Extent grid;
  /// An index into kRanges.
  int weight_range = 0;
  bool dual_plane = false;

  int weight_count() const { return static_cast<int>(grid.area()) * (dual_plane ? 2 : 1); }
  int weight_bits() const { return kRanges[weight_range].sequence_bits(weight_count()); }
};

/// Reads a block's lowest 11 bits. Empty for constant blocks and for modes that no footprint allows.
std::optional<BlockMode> parse_block_mode(unsigned bits);

/// The finest range in which a block's pairs of endpoint values fit, as a decoder finds it. May be too coarse to be
/// legal.
int endpoint_range_of(const BlockMode& mode, int partitions, int pairs, bool mixes_modes);

/// Most containers do not say whether ASTC data needs an HDR decoder; only its blocks do.
bool has_hdr_block(Bytes blocks);

}  // namespace texbake::astc
