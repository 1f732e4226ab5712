#pragma once

// ASTC through Arm's libastcenc, on our thread pool. Its contexts are costly to set up, so they are kept for reuse.

#include "codecs/astc/block.h"
#include "codecs/tiles.h"

namespace texbake::astc {

/// Encodes a tile, as HDR if its samples are floats. `preset` is astcenc's quality, from 0 to 100.
void encode_with_libastcenc(const Tile& tile, const EncodeSettings& settings, float preset);

/// Returns RGBA: floats if any block is HDR, otherwise bytes.
Image decode(Bytes blocks, Extent footprint, Extent extent, bool srgb);

}  // namespace texbake::astc
