// Reads a model, and checks that its indices and offsets lead somewhere.

#include "gltf/document.h"

#include <fmt/core.h>

#include "byte_io.h"
#include "gltf/glb.h"
#include "gltf/uri.h"
#include "texbake/error.h"

namespace texbake::gltf {
namespace {

using Storage = Resource::Storage;

/// Where indices stand, and the lists that they are into. Materials' textures are checked as their uses are found.
constexpr auto kIndices = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"accessors/*/bufferView", "bufferViews"},
    {"accessors/*/sparse/*/bufferView", "bufferViews"},
    {"animations/*/channels/*/target/node", "nodes"},
    {"animations/*/samplers/*/input", "accessors"},
    {"animations/*/samplers/*/output", "accessors"},
    {"images/*/bufferView", "bufferViews"},
    {"meshes/*/primitives/*/attributes/*", "accessors"},
    {"meshes/*/primitives/*/extensions/KHR_draco_mesh_compression/bufferView", "bufferViews"},
    {"meshes/*/primitives/*/extensions/KHR_materials_variants/mappings/*/material", "materials"},
    {"meshes/*/primitives/*/indices", "accessors"},
    {"meshes/*/primitives/*/material", "materials"},
    {"meshes/*/primitives/*/targets/*/*", "accessors"},
    {"nodes/*/camera", "cameras"},
    {"nodes/*/children/*", "nodes"},
    {"nodes/*/mesh", "meshes"},
    {"nodes/*/skin", "skins"},
    {"scene", "scenes"},
    {"scenes/*/nodes/*", "nodes"},
    {"skins/*/inverseBindMatrices", "accessors"},
    {"skins/*/joints/*", "nodes"},
    {"textures/*/extensions/*/source", "images"},
    {"textures/*/sampler", "samplers"},
    {"textures/*/source", "images"},
});

void check_version(const Json& json) {
  const std::string_view version = text_at(json, "asset/version");
  if (version.starts_with("2.")) return;
  throw Error(Code::UnsupportedFile,
              version.empty() ? "the file states no glTF version" : phrase("the file is glTF {}", version),
              "export it as glTF 2.0");
}

/// Those that we edit.
void check_types(const Json& json) {
  for (const char* list : {"buffers", "bufferViews", "images", "textures", "extensionsUsed", "extensionsRequired"})
    elements_of(json, list);
  for (const char* pattern : {"buffers/*", "images/*", "textures/*", "textures/*/extensions"}) {
    for_each_at(json, pattern, [](const Json& value, const std::string& place) {
      if (!value.is_object()) throw_damaged(kKind, place + " is not an object");
    });
  }
}

void check_indices(const Json& json) {
  for (const auto& row : kIndices) {
    for_each_at(json, row.first,
                [&](const Json& value, const std::string& place) { checked_index(json, &value, place, row.second); });
  }
}

size_t checked_size(const Json& object, const std::string& place, const char* name, bool is_required = true) {
  const Json* value = find(object, name);
  if (value == nullptr && !is_required) return 0;
  if (!as_count(value)) throw_damaged(kKind, fmt::format("{}/{} is missing or is no whole number", place, name));
  return *as_count(value);
}

void check_buffer_ranges(const Json& json) {
  for (const std::string_view pattern : kBufferRanges) {
    for_each_at(json, pattern, [&](const Json& range, const std::string& place) {
      const size_t index = checked_index(json, find(range, "buffer"), place + "/buffer", "buffers");
      const size_t end = checked_size(range, place, "byteOffset", false) + checked_size(range, place, "byteLength");
      const size_t size = checked_size(json["buffers"][index], fmt::format("buffers/{}", index), "byteLength");
      if (end > size) throw_damaged(kKind, fmt::format("{} ends at byte {} of a buffer of {}", place, end, size));
    });
  }
}

/// Without the padding that matrices of small components have, so it never refuses a sound accessor.
size_t element_bytes(const Json& accessor) {
  constexpr size_t kShort = 5122, kUnsignedInt = 5125;
  const size_t component_type = count_at(accessor, "componentType").value_or(0);
  const size_t component_bytes = component_type >= kUnsignedInt ? 4 : component_type >= kShort ? 2 : 1;
  const std::string_view type = text_at(accessor, "type");
  const size_t side = type.size() == 4 && type[3] >= '2' && type[3] <= '4' ? type[3] - '0' : 1;
  return component_bytes * side * (type.starts_with("MAT") ? side : 1);
}

void check_accessors(const Json& json) {
  for_each_at(json, "accessors/*", [&](const Json& accessor, const std::string& place) {
    const std::optional<size_t> index = count_at(accessor, "bufferView");
    const size_t count = checked_size(accessor, place, "count");
    if (!index || count == 0) return;
    const Json& view = json["bufferViews"][*index];
    const size_t length = BufferRange(view).length;
    const size_t first_end = checked_size(accessor, place, "byteOffset", false) + element_bytes(accessor);
    const size_t stride = std::max(element_bytes(accessor), count_at(view, "byteStride").value_or(0));
    if (first_end > length || count - 1 > (length - first_end) / stride)
      throw_damaged(kKind, fmt::format("{} runs past the end of bufferViews/{}", place, *index));
  });
}

/// Reads each file once, however many objects link to it.
class Links {
 public:
  explicit Links(const LinkReader& read) : read_(read) {}

  Resource follow(std::string_view uri) {
    if (is_data_uri(uri)) {
      const Buffer content = content_of_data_uri(uri);
      return {Storage::DataUri, content.bytes(), "", content};
    }
    const std::string path = path_of_uri(uri);
    if (!files_.contains(path)) files_.emplace(path, read_(path));
    return {Storage::File, files_[path].bytes(), path, files_[path]};
  }

 private:
  const LinkReader& read_;
  std::map<std::string, Buffer> files_;
};

bool is_meshopt_fallback(const Json& buffer) {
  return find(buffer, "extensions/EXT_meshopt_compression") != nullptr ||
         find(buffer, "extensions/KHR_meshopt_compression") != nullptr;
}

Resource read_buffer(const Json& json, size_t index, const Chunks& chunks, Links& links) {
  const Json& buffer = json["buffers"][index];
  const std::string place = fmt::format("buffers/{}", index);
  Resource resource;
  if (buffer.contains("uri")) {
    resource = about(place, [&] { return links.follow(text_at(buffer, "uri")); });
  } else if (index == 0 && chunks.binary) {
    resource = {Storage::Binary, *chunks.binary};
  } else {
    // The extension does not insist that such a buffer is marked.
    const Json::array_t& required = elements_of(json, "extensionsRequired");
    const bool may_be_fallback = std::any_of(required.begin(), required.end(), [](const Json& name) {
      return text_at(name, "").ends_with("_meshopt_compression");
    });
    if (!may_be_fallback && !is_meshopt_fallback(buffer)) throw_damaged(kKind, place + " has no data");
    return resource;
  }
  const size_t length = checked_size(buffer, place, "byteLength");
  if (resource.content.size() < length)
    throw_damaged(kKind, fmt::format("{} has {} of its {} bytes", place, resource.content.size(), length));
  resource.content = resource.content.first(length);
  return resource;
}

Resource read_image(const Document& document, const Json& image, const std::string& place, Links& links) {
  const std::optional<size_t> view = count_at(image, "bufferView");
  if (!view) return about(place, [&] { return links.follow(text_at(image, "uri")); });
  const BufferRange range(document.json["bufferViews"][*view]);
  const Resource& buffer = document.buffers[range.buffer];
  if (buffer.storage == Storage::Nowhere) throw_damaged(kKind, place + " lies in a buffer without data");
  return {Storage::Binary, buffer.content.subspan(range.offset, range.length)};
}

}  // namespace

BufferRange::BufferRange(const Json& json)
    : buffer(count_at(json, "buffer").value()),
      offset(count_at(json, "byteOffset").value_or(0)),
      length(count_at(json, "byteLength").value()) {}

size_t checked_index(const Json& root, const Json* value, const std::string& place, std::string_view list) {
  const std::optional<size_t> index = as_count(value);
  if (!index) throw_damaged(kKind, place + " is missing or is no index");
  const size_t count = elements_of(root, list).size();
  if (*index >= count) throw_damaged(kKind, fmt::format("{} is {}, but there are {} {}", place, *index, count, list));
  return *index;
}

Document read_document(const Buffer& file, const LinkReader& read_link) {
  const Chunks chunks = read_chunks(file.bytes());
  Document document = {.json = parse_json(chunks.json), .unknown_chunks = chunks.others, .file = file};
  const Json& json = document.json;
  check_version(json);
  check_types(json);
  check_indices(json);
  check_buffer_ranges(json);
  check_accessors(json);
  Links links(read_link);
  for (size_t i = 0; i < elements_of(json, "buffers").size(); ++i)
    document.buffers.push_back(read_buffer(json, i, chunks, links));
  for_each_at(json, "images/*", [&](const Json& image, const std::string& place) {
    document.images.push_back(read_image(document, image, place, links));
  });
  return document;
}

}  // namespace texbake::gltf
