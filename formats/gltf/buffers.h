#pragma once

#include <set>

#include "gltf/document.h"

namespace texbake::gltf {

/// A model's buffers, with some views cut out of them and room for new data at their ends. All other bytes stay in
/// their order and keep their alignment.
class Buffers {
 public:
  /// Moves the offsets in `json`, which is a copy of the document's. The released views must be given new ranges.
  Buffers(const Document& document, const std::set<size_t>& released_views, Json& json);

  /// Makes `view` describe the content, which goes to the end of a buffer. That may be the next new one.
  void append(size_t buffer, Bytes content, Json& view);

  /// By buffer.
  std::vector<std::vector<uint8_t>> take_contents() { return std::move(contents_); }

 private:
  std::vector<std::vector<uint8_t>> contents_;
};

}  // namespace texbake::gltf
