// Blocks with no header, in the texture's own order: level, layer, face, slice.

#include <fmt/core.h>

#include "containers/containers.h"
#include "texbake/error.h"

namespace texbake {

Container raw_container() {
  return {
      .name = "raw",
      .extension = "raw",
      .summary = "The blocks alone, largest level first",
      // The engine that uploads the blocks supplies their labels.
      .headers = {{.shapes = {.arrays_of_one = true},
                   .says_srgb = every_codec,
                   .says_premultiplied = every_codec,
                   .says_row_order = true,
                   .tells_black_from_holes = true,
                   .file_bytes = [](const TextureInfo& texture) -> uint64_t { return texture.byte_size(); }}},
      .write = [](const Texture& texture, const WriteOptions& /*options*/,
                  const ByteSink& sink) { sink(texture.bytes()); },
  };
}

Texture read_raw(Bytes blocks, const Codec& codec, Extent extent) {
  Shape shape = {.extent = extent};
  while (Texture::byte_size(codec, shape) < blocks.size() && shape.levels < shape.full_chain()) ++shape.levels;
  if (Texture::byte_size(codec, shape) != blocks.size()) {
    throw Error(fmt::format("{} bytes are no whole number of {} levels from {}x{} down; check the codec and the size",
                            blocks.size(), codec.name, extent.width, extent.height));
  }
  ByteReader reader(blocks, "raw");
  Texture texture = texture_to_fill(reader, {.codec = codec.name}, shape, {});
  fill(texture.bytes(), reader);
  return with_hdr_detected(with_holes_detected(texture));
}

}  // namespace texbake
