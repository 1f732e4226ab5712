#pragma once

#include "texbake/image.h"

namespace texbake::astc {

/// Returns RGBA: floats if any block is HDR, otherwise bytes. Illegal blocks are NaN in floats and magenta in bytes.
/// Under an sRGB label, HDR colours are illegal.
Image decode(Bytes blocks, Extent footprint, Extent extent, bool srgb);

}  // namespace texbake::astc
