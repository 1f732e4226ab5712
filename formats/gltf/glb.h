#pragma once

// The binary container: a header, then chunks of JSON, of buffer 0, and of anything else.

#include <optional>
#include <string_view>
#include <vector>

#include "texbake/buffer.h"

namespace texbake::gltf {

/// EXT_structural_metadata needs this of chunks and buffer views, and the core specification half of it.
inline constexpr size_t kAlignment = 8;

struct Chunks {
  std::string_view json;
  std::optional<Bytes> binary;
  /// With their headers.
  std::vector<Bytes> others;
};

/// A .gltf file is all JSON.
Chunks read_chunks(Bytes file);
std::vector<uint8_t> write_glb(const Chunks& chunks);

}  // namespace texbake::gltf
