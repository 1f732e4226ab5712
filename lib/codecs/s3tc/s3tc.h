#pragma once

// BC1 to BC5 are built from three 8-byte parts: colour, one interpolated channel, and explicit 4-bit alpha.

#include "codecs/s3tc/s3tc_block.h"
#include "tiles/tiles.h"

namespace texbake::bc {

/// Each encoder writes its part of every block in a tile, `offset` bytes into the block.
void encode_color(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings);
/// `channel` is kRed, kGreen or kAlpha. The image may have 16-bit samples.
void encode_channel(const Tile& tile, int offset, ChannelMask channel, bool is_signed, int quality);
void encode_explicit_alpha(const Tile& tile, int offset);
/// Writes both parts.
void encode_bc3(const Tile& tile, const EncodeSettings& settings);

/// One part of one block, decoded.
BlockPixels<uint8_t, 4> color_pixels(const uint8_t* part, ColorBlockKind kind);
BlockPixels<uint8_t, 1> channel_values(const uint8_t* part, bool is_signed);

Image decode_bc1(Bytes blocks, Extent extent, ColorBlockKind kind);
Image decode_bc2(Bytes blocks, Extent extent);
Image decode_bc3(Bytes blocks, Extent extent);
Image decode_bc4(Bytes blocks, Extent extent, bool is_signed);
Image decode_bc5(Bytes blocks, Extent extent, bool is_signed);

}  // namespace texbake::bc
