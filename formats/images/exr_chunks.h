#pragma once

// OpenEXR compresses an image in chunks of a few rows, or in tiles. Uncompressed, a chunk is row after row, and a row
// is one channel's samples after another's.

#include <cstdint>
#include <vector>

#include "texbake/image.h"

namespace texbake {

/// By their numbers in a file. There are more, which all lose data.
enum class ExrCompression : uint8_t { None, RunLength, ZipRows, Zip, Piz };

/// In a file that has no tiles.
constexpr int rows_per_chunk(ExrCompression compression) {
  if (compression == ExrCompression::Piz) return 32;
  return compression == ExrCompression::Zip ? 16 : 1;
}

struct ExrChunkLayout {
  Extent extent;
  /// 2 or 4 for each channel.
  std::span<const int> sample_sizes;
};

/// Both throw Error unless the data expands to exactly `size` bytes.
Buffer expand_exr_chunk(ExrCompression compression, Bytes stored, const ExrChunkLayout& layout, size_t size);
Buffer expand_piz(Bytes stored, const ExrChunkLayout& layout, size_t size);

[[noreturn]] void throw_corrupt_exr_chunk();

/// For ExrCompression::Zip. A chunk that would not shrink comes back as it is, as the format demands.
Buffer zip_exr_chunk(const Buffer& chunk);

}  // namespace texbake
