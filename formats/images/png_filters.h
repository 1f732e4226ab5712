#pragma once

#include <cstddef>
#include <cstdint>

namespace texbake {

/// This many bytes past the last row must be readable.
inline constexpr size_t kPngRowSlack = 8;

/// Undoes the filters of `count` PNG rows in place, and marks each row as unfiltered. A row is its filter's number and
/// then `row_bytes` bytes. Returns false for an unknown filter.
///
/// stb_image would do this itself, but several times slower, and it is most of the time that a fast bake takes.
bool unfilter_png_rows(uint8_t* rows, size_t count, size_t row_bytes, int pixel_bytes);

}  // namespace texbake
