#pragma once

#include <vector>

#include "texbake/buffer.h"

namespace texbake {

/// The rows in a PNG's inflated data: one run of them, or one for each pass of an interlaced file.
struct PngRows {
  static constexpr size_t kSlack = 8;

  struct Run {
    size_t count;
    /// Not counting the filter's number in front.
    size_t bytes;
  };
  std::vector<Run> runs;
  int pixel_bytes = 1;

  /// With room for the vector loads that run past the last row.
  size_t buffer_size() const { return inflated_size() + kSlack; }
  size_t inflated_size() const {
    size_t size = 0;
    for (const Run& run : runs) size += run.count * (1 + run.bytes);
    return size;
  }
};

/// Inflates into a buffer of rows.buffer_size() bytes, undoes the filters in place, and marks each row as unfiltered.
/// Returns the reason if the data is damaged, and otherwise null. `has_surplus` tells of data after the last row.
///
/// stb_image would do this itself, but several times slower, and it is most of the time that a fast bake takes.
const char* inflate_png_rows(Bytes compressed, bool has_zlib_header, const PngRows& rows, uint8_t* buffer,
                             bool& has_surplus);

}  // namespace texbake
