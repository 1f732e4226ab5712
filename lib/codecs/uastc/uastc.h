#pragma once

// UASTC: a subset of ASTC 4x4 with a simpler layout, and with hints for transcoding to ETC.

#include "rdo/rdo.h"
#include "tiles/tiles.h"

namespace texbake::uastc {

Codec codec();

/// Leaves the hints at 0.
void encode_blocks(const Tile& tile, const EncodeSettings& settings);
/// Sets the ETC hints of the tile's finished blocks to suit the tile's image.
void write_hints(const Tile& tile, const EncodeSettings& settings);

void transcode_to_astc(Bytes blocks, MutableBytes astc_blocks);

rdo::Parts parts(const Codec& codec, const EncodeSettings& settings);

}  // namespace texbake::uastc
