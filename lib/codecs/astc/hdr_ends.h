#pragma once

#include "codecs/astc/symbolic.h"

namespace texbake::astc {

/// For one of kHdrModes: logarithms of 12 bits. The alpha of kHdrColorAlpha is a plain byte.
Ends hdr_ends_of(int mode, const std::array<PackedColor, 2>& stored);

}  // namespace texbake::astc
