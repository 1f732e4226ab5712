#pragma once

// stb_image decodes the pixels of PNG, JPEG and TGA. It trusts its input, so each of those readers first checks that
// the file is whole and within our limits.

#include "byte_io.h"
#include "texbake/formats/image_file.h"

namespace texbake {

inline constexpr std::string_view kPngMagic = "\x89PNG\r\n\x1A\n", kExrMagic = "v/1\x01";

Image read_png(Bytes file);
Image read_jpeg(Bytes file);
Image read_bmp(Bytes file);
Image read_radiance(Bytes file);
Image read_exr(Bytes file);
/// TGA has no signature, so this goes by whether the header makes sense.
bool looks_like_tga(Bytes file);
Image read_tga(Bytes file);

/// Each throws Error unless `start` holds a whole and valid header.
ImageSize peek_png_size(Bytes start);
ImageSize peek_jpeg_size(Bytes start);
ImageSize peek_bmp_size(Bytes start);
ImageSize peek_radiance_size(Bytes start);
ImageSize peek_exr_size(Bytes start);
ImageSize peek_tga_size(Bytes start);

/// For files that do not declare alpha. Many programs save it there all the same, but a fourth byte that is 0 in every
/// pixel is only padding.
Image without_padding_for_alpha(const Image& image);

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
