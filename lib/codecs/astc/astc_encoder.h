#pragma once

#include "codecs/tiles.h"

namespace texbake::astc {

/// Encodes a tile of 8-bit pixels, in any footprint.
void encode_ldr(const Tile& tile, const EncodeSettings& settings);

}  // namespace texbake::astc
