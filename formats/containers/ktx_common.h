#pragma once

// What both versions of KTX lay out alike.

#include <string>

#include "byte_io.h"
#include "texbake/texture.h"

namespace texbake {

/// Width, height, depth, layers, faces and levels, with 0 for a dimension that the texture lacks.
void write_ktx_shape(ByteWriter& header, const Shape& shape);
Shape read_ktx_shape(ByteReader& reader);

inline void write_ktx_key(ByteWriter& section, std::string_view key, std::string_view value) {
  section.u32(key.size() + value.size() + 2).text(key).u8(0).text(value).u8(0).pad_to_multiple(4);
}

/// The text under a key, or nothing. Letter case is ignored, because PVRTexTool writes "KTXOrientation".
std::string read_ktx_key(Bytes section, std::string_view key, Endian endian = Endian::Little);

}  // namespace texbake
