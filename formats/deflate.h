#pragma once

// Deflate streams, through libdeflate.

#include "texbake/buffer.h"

namespace texbake {

/// The most bytes that one compressed byte can stand for.
inline constexpr size_t kBestDeflateRatio = 1032;

/// Returns false unless the stream is sound and fills `output` exactly.
bool inflate_exactly(Bytes stream, MutableBytes output, bool has_zlib_header = true);

/// As inflate_exactly, but the stream may hold somewhat more, which is dropped.
bool inflate_start(Bytes stream, MutableBytes output, bool has_zlib_header);

}  // namespace texbake
