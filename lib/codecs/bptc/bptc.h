#pragma once

// BC7 and BC6H, which OpenGL calls BPTC.

#include "tiles/tiles.h"

namespace texbake::bptc {

void encode_bc7(const Tile& tile, const EncodeSettings& settings);
/// The image has float samples.
void encode_bc6h(const Tile& tile, bool is_signed, const EncodeSettings& settings);

Image decode_bc7(Bytes blocks, Extent extent);
/// Returns three channels of floats.
Image decode_bc6h(Bytes blocks, Extent extent, bool is_signed);

}  // namespace texbake::bptc
