#pragma once

#include "tiles/tiles.h"

namespace texbake::astc {

/// Encodes a tile in any footprint: as HDR if its samples are floats, and otherwise from 8-bit ones.
void encode_tile(const Tile& tile, const EncodeSettings& settings);

}  // namespace texbake::astc
