#include <fmt/ranges.h>

#include "containers/containers.h"
#include "texbake/error.h"
#include "texbake/formats/image_file.h"
#include "texbake/text.h"

namespace texbake {
namespace {

/// Throws unless the container passes the test.
void require(const Container& container, std::string_view what, const std::function<bool(const Container&)>& test) {
  if (test(container)) return;
  std::vector<std::string_view> others;
  for (const Container& other : all_containers()) {
    if (test(other)) others.push_back(other.name);
  }
  throw UsageError(
      fmt::format("{} cannot hold {}; change that, or choose one of these with -f or the output's extension: {}",
                  container.name, what, fmt::join(others, ", ")));
}

}  // namespace

const std::vector<Container>& all_containers() {
  static const std::vector<Container> containers = {
      dds_container(),  ktx_container(),  ktx2_container(), pvr2_container(),
      pvr3_container(), astc_container(), pkm_container(),  raw_container(),
  };
  return containers;
}

const Container& container_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Container& container : all_containers()) {
    if (container.name == to_lower(name)) return container;
    names.emplace_back(container.name);
  }
  throw UsageError(fmt::format("there is no format '{}'; did you mean {}? 'texbake formats' lists them all", name,
                               nearest_word(name, names)));
}

const Container* recognise_container(Bytes file) {
  for (const Container& container : all_containers()) {
    if (container.recognises != nullptr && container.recognises(file)) return &container;
  }
  return nullptr;
}

void check_holds(const Container& container, const Codec& codec, bool srgb) {
  const FormatIds& ids = format_ids_of(codec);
  require(container, codec.name, [&](const Container& c) { return c.holds(ids); });
  if (!srgb) return;
  require(container, codec.name + " with an sRGB label",
          [&](const Container& c) { return c.holds(ids) && c.labels_srgb(ids); });
}

void check_holds(const Container& container, const Shape& shape) {
  if (shape.levels > 1) require(container, "mipmaps", [](const Container& c) { return c.shapes.levels; });
  if (shape.faces > 1) require(container, "a cube map", [](const Container& c) { return c.shapes.cubes; });
  if (shape.layers > 1) require(container, "an array", [](const Container& c) { return c.shapes.arrays; });
  if (shape.depth > 1) require(container, "a volume", [](const Container& c) { return c.shapes.volumes; });
}

Texture read_texture(Bytes file) {
  const Container* container = recognise_container(file);
  if (container == nullptr) {
    if (peek_image_size(file)) throw Error("the file is an image, not a texture; encode it first");
    throw Error(fmt::format("{}; 'texbake formats' lists the kinds that can be read",
                            file.empty() ? "the file is empty" : "the file has no texture header"));
  }
  const Texture texture = container->read(file);
  const Codec& codec = texture.codec();
  Labels labels = texture.labels();
  labels.hdr =
      labels.hdr || codec.is_float() || (!labels.srgb && codec.detect_hdr && codec.detect_hdr(texture.bytes()));
  return texture.relabelled(codec, labels);
}

void write_texture(const Texture& texture, const Container& container, const WriteOptions& options,
                   const ByteSink& sink) {
  check_holds(container, texture.codec(), texture.labels().srgb);
  check_holds(container, texture.shape());
  container.write(texture, options, sink);
}

std::vector<uint8_t> write_texture(const Texture& texture, const Container& container, const WriteOptions& options) {
  std::vector<uint8_t> file;
  write_texture(texture, container, options, [&](Bytes piece) { file.insert(file.end(), piece.begin(), piece.end()); });
  return file;
}

}  // namespace texbake
