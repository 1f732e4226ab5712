#pragma once

// ETC1, ETC2 and EAC are built from two 8-byte parts: colour, and one channel. Each is a big-endian 64-bit word whose
// selectors run down the block's columns.

#include "tiles/tiles.h"

namespace texbake::etc {

enum class ColorKind : uint8_t {
  /// Two halves, each with a base colour and a table of changes in brightness.
  Etc1,
  /// Adds the T, H and planar modes.
  Etc2,
  /// ETC2 in which the flag for differential colours tells instead whether the block has no holes.
  Cutout,
};

enum class ChannelKind : uint8_t { Alpha, Unsigned, Signed };

/// What a half's table adds to, or takes from, all three channels of its base colour.
inline constexpr std::array<uint8_t, 16> kSmallModifiers = {2, 5, 9, 13, 18, 24, 33, 47};
inline constexpr std::array<uint8_t, 16> kLargeModifiers = {8, 17, 29, 42, 60, 80, 106, 183};
/// The same for the T and H modes. All three lists are padded to the length of a vector shuffle.
inline constexpr std::array<uint8_t, 16> kDistances = {3, 6, 11, 16, 23, 32, 41, 64};

/// EAC's modifiers for selectors 4 to 7, by table. Where selector 4 + i has m, selector i has -1 - m.
inline constexpr std::array<std::array<uint8_t, 16>, 4> kChannelModifiers = {{
    {2, 2, 1, 1, 2, 2, 3, 2, 1, 1, 1, 1, 2, 0, 3, 2},
    {5, 6, 4, 3, 5, 6, 6, 4, 5, 4, 3, 4, 3, 1, 5, 4},
    {8, 9, 7, 5, 7, 8, 7, 7, 7, 7, 7, 6, 6, 2, 7, 6},
    {14, 12, 12, 12, 11, 10, 10, 10, 9, 9, 9, 9, 9, 9, 8, 8},
}};

/// Turns a texel's number in row order into its number in column order, and back.
constexpr int transposed(int texel) { return texel % 4 * 4 + texel / 4; }

/// Each encoder writes its part of every block in a tile, `offset` bytes into the block.
void encode_color(const Tile& tile, int offset, ColorKind kind, const EncodeSettings& settings);
/// `channel` is kRed, kGreen or kAlpha. The image may have 16-bit samples.
void encode_channel(const Tile& tile, int offset, ChannelMask channel, ChannelKind kind, int quality);

/// One part of one block, decoded. Levels have 8 bits for alpha, and otherwise 16.
BlockPixels<uint8_t, 4> color_pixels(const uint8_t* part, ColorKind kind);
BlockPixels<uint16_t, 1> channel_levels(const uint8_t* part, ChannelKind kind);

Image decode_color(Bytes blocks, Extent extent, ColorKind kind);
Image decode_rgba(Bytes blocks, Extent extent);
Image decode_r11(Bytes blocks, Extent extent, ChannelKind kind);
Image decode_rg11(Bytes blocks, Extent extent, ChannelKind kind);

}  // namespace texbake::etc
