// Arm's .astc files: one image, and nothing about what its values mean.

#include <fmt/core.h>

#include "containers/containers.h"

namespace texbake {
namespace {

constexpr std::string_view kMagic = "\x13\xAB\xA1\x5C";
constexpr size_t kHeaderSize = 16;

void write(const Texture& texture, const WriteOptions& /*options*/, const ByteSink& sink) {
  const Extent block = texture.codec().block;
  const Extent extent = texture.shape().extent;
  ByteWriter header;
  header.text(kMagic).u8(block.width).u8(block.height).u8(1);
  sink(header.number(extent.width, 3).number(extent.height, 3).number(1, 3).bytes());
  sink(texture.bytes());
}

Texture read(Bytes file, Reading& /*reading*/) {
  ByteReader reader(file, "ASTC");
  reader.seek(kMagic.size());
  const Extent block = {reader.u8(), reader.u8()};
  if (reader.u8() != 1) throw_unsupported("ASTC", "three-dimensional blocks");
  const Codec* codec = find_codec(fmt::format("astc-{}x{}", block.width, block.height));
  if (codec == nullptr) throw_damaged("ASTC", fmt::format("there is no {}x{} footprint", block.width, block.height));
  const auto side = [&] { return static_cast<int>(reader.number(3)); };
  const Shape shape = {.extent = {side(), side()}, .depth = side()};
  Texture texture = texture_to_fill(reader, format_ids_of(*codec), shape, {});
  fill(texture.bytes(), reader);
  return texture;
}

}  // namespace

Container astc_container() {
  return {
      .name = "astc",
      .extension = "astc",
      .summary = "Arm's format for one ASTC image",
      .headers = {{.shapes = {.levels = false, .cubes = false, .arrays = false, .volumes = false},
                   .holds = [](const Codec& codec) { return codec.family == Family::Astc; },
                   .file_bytes = [](const TextureInfo& texture) -> uint64_t {
                     return kHeaderSize + texture.byte_size();
                   }}},
      .recognises = [](Bytes file) { return starts_with(file, kMagic); },
      .read = read,
      .write = write,
  };
}

}  // namespace texbake
