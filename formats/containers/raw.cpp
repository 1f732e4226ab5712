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
      .holds = [](const FormatIds& /*ids*/) { return true; },
      // The engine that uploads the blocks supplies the label.
      .labels_srgb = [](const FormatIds& /*ids*/) { return true; },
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
  return with_holes_detected(texture);
}

}  // namespace texbake
