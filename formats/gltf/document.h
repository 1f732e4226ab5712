#pragma once

#include <vector>

#include "gltf/json.h"
#include "texbake/formats/gltf.h"

namespace texbake::gltf {

/// The bytes of a buffer or an image, and where the model keeps them.
struct Resource {
  enum class Storage : uint8_t {
    /// A buffer that a loader fills by decompressing meshopt data.
    Nowhere,
    /// The binary chunk, or for an image a buffer view.
    Binary,
    DataUri,
    File,
  };

  Storage storage = Storage::Nowhere;
  Bytes content;
  /// Of a file.
  std::string path;
  Buffer owner;
};

/// A model whose indices and offsets have been checked, with all that it links to.
struct Document {
  Json json;
  std::vector<Resource> buffers;
  std::vector<Resource> images;
  std::vector<Bytes> unknown_chunks;
  Buffer file;
};

/// The objects that name a stretch of a buffer by `buffer`, `byteOffset` and `byteLength`.
inline constexpr std::array<std::string_view, 3> kBufferRanges = {"bufferViews/*",
                                                                  "bufferViews/*/extensions/EXT_meshopt_compression",
                                                                  "bufferViews/*/extensions/KHR_meshopt_compression"};

struct BufferRange {
  explicit BufferRange(const Json& json);

  size_t end() const { return offset + length; }

  size_t buffer;
  size_t offset;
  size_t length;
};

Document read_document(const Buffer& file, const LinkReader& read_link);

/// Throws Error unless the value is an index into the top-level list of that name.
size_t checked_index(const Json& root, const Json* value, const std::string& place, std::string_view list);

}  // namespace texbake::gltf
