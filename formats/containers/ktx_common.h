#pragma once

// What both versions of KTX lay out alike.

#include <map>
#include <string>

#include "byte_io.h"
#include "texbake/texture.h"

namespace texbake {

/// Width, height, depth, layers, faces and levels, with 0 for a dimension that the texture lacks.
void write_ktx_shape(ByteWriter& header, const Shape& shape);
Shape read_ktx_shape(ByteReader& reader);

/// Sorted, as KTX 2 requires. Values are any bytes, and text ends with a zero.
using KtxKeys = std::map<std::string, std::string>;

/// The texture's entries that belong in this container.
KtxKeys ktx_keys_of(const TextureInfo& texture, std::string_view container);
ByteWriter write_ktx_keys(const KtxKeys& keys);

/// The letters for columns, rows and slices, such as "rdi". The last is left out unless the texture is a volume.
std::string ktx_orientation_of(const TextureInfo& texture);

/// What a file's keys say.
struct KtxMetadata {
  Metadata metadata;
  bool bottom_up = false;
};
KtxMetadata read_ktx_keys(Bytes section, std::string_view container, Endian endian = Endian::Little);

/// Four letters from rgba01.
std::string swizzle_letters(const Picks& swizzle);

}  // namespace texbake
