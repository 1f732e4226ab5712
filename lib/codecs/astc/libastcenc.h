#pragma once

// Decoding, which Arm's libastcenc does on our thread pool.

#include "texbake/image.h"

namespace texbake::astc {

/// Returns RGBA: floats if any block is HDR, otherwise bytes.
Image decode(Bytes blocks, Extent footprint, Extent extent, bool srgb);

}  // namespace texbake::astc
