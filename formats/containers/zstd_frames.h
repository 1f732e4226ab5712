#pragma once

// Reading what compress_with_zstd, or another tool, wrote.

#include "texbake/buffer.h"

namespace texbake {

/// Whether the frames are whole, and their headers allow this size. Expands nothing.
bool zstd_may_fill(Bytes frames, size_t size);

/// Returns false unless the frames are sound and fill `output` exactly.
bool zstd_expand_exactly(Bytes frames, MutableBytes output);

}  // namespace texbake
