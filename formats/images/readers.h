#pragma once

// stb_image decodes the pixels. It trusts its input, so each reader first checks that the file is whole and within
// our limits.

#include "byte_io.h"
#include "texbake/formats/image_file.h"

namespace texbake {

Image read_png(Bytes file);
Image read_jpeg(Bytes file);
Image read_bmp(Bytes file);
Image read_radiance(Bytes file);
Image read_exr(Bytes file);
/// TGA has no signature, so this goes by whether the header makes sense.
bool looks_like_tga(Bytes file);
Image read_tga(Bytes file);

std::optional<ImageSize> peek_exr_size(Bytes start);
std::optional<ImageSize> peek_jpeg_size(Bytes start);
/// Not for JPEG, whose tables stb_image would read unchecked.
std::optional<ImageSize> peek_size_with_stb(Bytes start);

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

/// Decodes a checked file.
Image decode_with_stb(Bytes file, std::string_view kind, SampleType type, const PngRows& png_rows = {});

}  // namespace texbake
