#pragma once

// The chunks of a PNG file, with the flaws that libpng lets pass.

#include <string>
#include <vector>

#include "texbake/image.h"

namespace texbake {

struct PngHeader {
  Extent extent;
  int bit_depth = 0;
  int color_type = 0;
  int channels = 0;
  bool interlaced = false;
  bool has_palette = false;

  SampleType type() const { return bit_depth == 16 ? SampleType::U16 : SampleType::U8; }
};

/// What the pixels need of a file.
struct PngChunks {
  PngHeader header;
  /// The content of each IDAT chunk, whose checksum is still to be verified.
  std::vector<Bytes> data;
  size_t data_size = 0;
  Bytes palette;
  /// The alpha of each entry of the palette, or the one transparent colour.
  Bytes transparency;
  /// Xcode rewrites the files in an app bundle as premultiplied BGR, with no zlib header.
  bool is_from_xcode = false;
  /// The file stops without its last chunk, so its image data may or may not be whole.
  bool is_cut_short = false;
  /// The first that libpng would let pass.
  std::string flaw;

  void note(std::string_view cause) {
    if (flaw.empty()) flaw = cause;
  }
};

PngHeader read_png_header(Bytes chunk);
PngChunks read_png_chunks(Bytes file);

/// Throws Error unless the checksum after one of PngChunks::data is right.
void verify_png_data(Bytes content);

}  // namespace texbake
