#pragma once

// A block before its fields are packed into 128 bits.

#include <array>
#include <cstdint>

#include "codecs/astc/block_mode.h"

namespace texbake::astc {

inline constexpr int kBlockBytes = 16;
inline constexpr int kMaxSideTexels = 12, kMaxTexels = 144, kMaxWeights = 64, kMaxPartitions = 4;
/// The most pairs of endpoint values in a block.
inline constexpr int kMaxPairs = 9;

/// The specification's colour endpoint modes. Adding 1 to kHdrLuma, kLumaAlpha, kColor or kColorAlpha gives base and
/// offset.
enum EndpointMode : uint8_t {
  kLuma = 0,
  kHdrLuma = 2,
  kLumaAlpha = 4,
  kScaled = 6,
  kHdrScaled = 7,
  kColor = 8,
  kScaledAlpha = 10,
  kHdrColor = 11,
  kColorAlpha = 12,
  /// Its alpha is LDR.
  kHdrColorAlpha = 14,
};

/// A bit for each mode whose colour is HDR.
inline constexpr unsigned kHdrModes = 1 << 2 | 1 << 3 | 1 << 7 | 1 << 11 | 1 << 14 | 1 << 15;

/// The lowest nine bits of a void-extent block, which has one colour.
inline constexpr int kConstantBlock = 0x1FC;

/// How many pairs of values a mode stores.
constexpr int pairs_of(int mode) { return mode / 4 + 1; }
/// Where a block's endpoint values start.
constexpr int header_bits(int partitions) { return partitions == 1 ? 17 : 29; }
/// What partitions with modes of their own need besides, just below the weights.
constexpr int mixed_mode_bits(int partitions) { return partitions == 1 ? 0 : 3 * partitions - 4; }

/// R, G, B and A, from the lowest byte up.
using PackedColor = uint32_t;
/// The same with 16 bits for each.
using WideColor = uint64_t;

struct Block {
  /// The lowest 11 bits.
  uint16_t mode;
  uint16_t pattern_seed;
  uint8_t partitions;
  /// The channel that the second plane of weights serves, or -1.
  int8_t second_plane;
  uint8_t weight_count;
  uint8_t weight_range;
  uint8_t endpoint_range;
  /// Spends bits so that each partition can have its own endpoint mode.
  bool mixes_modes;
  std::array<uint8_t, kMaxPartitions> endpoint_modes;
  /// Each channel's two stored values, unquantised. Luma is in red. LDR scaled modes have the colour in the first and
  /// the scale in the second's red. HDR modes have their values in turn in the first and the second.
  std::array<std::array<PackedColor, 2>, kMaxPartitions> endpoints;
  /// From 0 to 64, with the planes interleaved. Whole groups of five can be read.
  std::array<uint8_t, kMaxWeights + 4> weights;
};

void pack(const Block& block, uint8_t* bytes);
/// The reverse, for a block that is not constant. If the block is illegal, its weights and endpoints are left unread.
Block unpack(const uint8_t* bytes, const BlockMode& mode);
/// Whether an unpacked block's fields fit together. Its grid may still be too large for a footprint.
bool is_legal(const Block& block);
void pack_constant(PackedColor color, uint8_t* bytes);
void pack_hdr_constant(WideColor halves, uint8_t* bytes);

}  // namespace texbake::astc
