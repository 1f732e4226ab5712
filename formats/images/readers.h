#pragma once

// stb_image decodes the pixels. It trusts its input, so each reader first checks that the file is whole and within
// our limits.

#include "byte_io.h"
#include "texbake/image.h"

namespace texbake {

Image read_png(Bytes file);
Image read_jpeg(Bytes file);
Image read_bmp(Bytes file);
/// TGA has no signature, so this goes by whether the header makes sense.
bool looks_like_tga(Bytes file);
Image read_tga(Bytes file);

/// Decodes a checked file. For PNG, `inflated_size` is the exact size of its filtered rows.
Image decode_with_stb(Bytes file, std::string_view kind, SampleType type, size_t inflated_size = 0);

}  // namespace texbake
