#pragma once

// The fields of a BC7 block, and how they are read. bc7_pack-inl.h writes them.

#include <optional>

#include "codecs/bptc/bptc_tables.h"
#include "tiles/tiles.h"

namespace texbake::bptc {

/// Whether endpoints have one more low bit, common to all their channels.
enum class PBits : uint8_t { None, PerSubset, PerEndpoint };

struct Bc7Mode {
  int subsets = 1;
  int partition_bits = 0;
  /// Without the p-bit. With no alpha bits, the block is opaque.
  int color_bits = 0;
  int alpha_bits = 0;
  PBits p_bits = PBits::None;
  int index_bits = 0;
  /// Modes 4 and 5 give one channel, chosen by the rotation, indices of its own.
  int second_index_bits = 0;

  constexpr bool has_two_planes() const { return second_index_bits != 0; }
  constexpr bool has_index_selector() const { return second_index_bits > index_bits; }
  constexpr int stored_bits(size_t channel) const { return channel < 3 ? color_bits : alpha_bits; }
  /// With the p-bit.
  constexpr int precision(size_t channel) const { return stored_bits(channel) + (p_bits == PBits::None ? 0 : 1); }
};

inline constexpr std::array<Bc7Mode, 8> kBc7Modes = {{
    {.subsets = 3, .partition_bits = 4, .color_bits = 4, .p_bits = PBits::PerEndpoint, .index_bits = 3},
    {.subsets = 2, .partition_bits = 6, .color_bits = 6, .p_bits = PBits::PerSubset, .index_bits = 3},
    {.subsets = 3, .partition_bits = 6, .color_bits = 5, .index_bits = 2},
    {.subsets = 2, .partition_bits = 6, .color_bits = 7, .p_bits = PBits::PerEndpoint, .index_bits = 2},
    {.color_bits = 5, .alpha_bits = 6, .index_bits = 2, .second_index_bits = 3},
    {.color_bits = 7, .alpha_bits = 8, .index_bits = 2, .second_index_bits = 2},
    {.color_bits = 7, .alpha_bits = 7, .p_bits = PBits::PerEndpoint, .index_bits = 4},
    {.subsets = 2,
     .partition_bits = 6,
     .color_bits = 5,
     .alpha_bits = 5,
     .p_bits = PBits::PerEndpoint,
     .index_bits = 2},
}};

/// A mode, and for mode 4 its index selector: together they fix the size of every field.
struct Bc7Layout {
  int number = 0;
  /// Colour has the second set of indices and alpha the first.
  bool swaps_indices = false;

  constexpr const Bc7Mode& mode() const { return kBc7Modes[number]; }
  constexpr int color_index_bits() const { return swaps_indices ? mode().second_index_bits : mode().index_bits; }
  constexpr int alpha_index_bits() const {
    return mode().has_two_planes() && !swaps_indices ? mode().second_index_bits : mode().index_bits;
  }
};

struct Bc7Block {
  Bc7Layout layout;
  int partition = 0;
  /// 1, 2 or 3 if alpha has traded places with red, green or blue.
  int rotation = 0;
  /// RGBA widened to 8 bits, two for each subset.
  std::array<std::array<uint8_t, 4>, 6> endpoints = {};
  Indices color_indices = {};
  Indices alpha_indices = {};
};

/// Nothing for the reserved mode, which is a first byte of 0.
std::optional<Bc7Block> unpack_bc7(const uint8_t* bytes);

/// A number for each texel. Loops over these become vector code.
using TexelValues = std::array<int16_t, 16>;

/// The values of kWeights, which are the nearest 64ths.
inline TexelValues weights_of(const Indices& indices, int bits) {
  constexpr std::array<int16_t, 5> kSteps = {0, 0, 64 * 256 / 3, 64 * 256 / 7, 64 * 256 / 15};
  TexelValues weights;
#pragma GCC unroll 1
  for (size_t i = 0; i < 16; ++i)
    weights[i] = static_cast<int16_t>(static_cast<int16_t>(indices[i] * kSteps[bits] + 128) >> 8);
  return weights;
}

/// All bits set for the subset's texels.
inline TexelValues members_of(const Subset& subset) {
  static constexpr std::array<uint16_t, 16> kBits = {1,   2,   4,    8,    16,   32,   64,    128,
                                                     256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  TexelValues members;
#pragma GCC unroll 1
  for (size_t i = 0; i < 16; ++i) members[i] = (subset.members & kBits[i]) != 0 ? -1 : 0;
  return members;
}

/// R, G, B and A.
std::array<TexelValues, 4> planes_of(const Bc7Block& block);
BlockPixels<uint8_t, 4> pixels_of(const Bc7Block& block);

}  // namespace texbake::bptc
