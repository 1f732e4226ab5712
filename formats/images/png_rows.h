#pragma once

#include <vector>

#include "texbake/buffer.h"

namespace texbake {

inline constexpr const char* kCorruptPngData = "its image data is corrupt, or not of the size that its header states";
inline constexpr const char* kUnknownPngFilter = "a row has an unknown filter";

/// The rows in a PNG's inflated data: one run of them, or one for each pass of an interlaced file.
struct PngRows {
  struct Run {
    size_t count;
    /// Not counting the filter's number in front.
    size_t bytes;
  };
  std::vector<Run> runs;
  int pixel_bytes = 1;

  size_t inflated_size() const {
    size_t size = 0;
    for (const Run& run : runs) size += run.count * (1 + run.bytes);
    return size;
  }
};

/// Inflates into a buffer of rows.inflated_size() bytes, undoes the filters, and marks each row as unfiltered.
/// Returns the reason if the data is damaged, and otherwise null. `has_surplus` tells of data after the last row.
///
/// stb_image would do this itself, but several times slower.
const char* inflate_png_rows(Bytes compressed, bool has_zlib_header, const PngRows& rows, uint8_t* buffer,
                             bool& has_surplus);

}  // namespace texbake
