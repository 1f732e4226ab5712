#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "texbake/texture.h"

namespace texbake {

/// The shapes that a header can describe, beyond one plain image.
struct ShapeSupport {
  bool levels = true;
  bool cubes = true;
  bool arrays = true;
  bool volumes = true;
  /// It can tell an array of one layer from a plain texture.
  bool arrays_of_one = false;
};

constexpr bool every_codec(const Codec& /*codec*/) { return true; }
constexpr bool no_codec(const Codec& /*codec*/) { return false; }
/// For headers that have names for DXT2 and DXT4, and no flag for premultiplied alpha.
inline bool premultiplied_codecs(const Codec& codec) { return codec.premultiplied; }

/// What one kind of file header can say. The formats library describes its containers to the planner in these terms.
struct Header {
  std::string_view container;
  /// Tells apart the headers of a container that has several.
  std::string_view variant;
  /// Without the dot.
  std::string_view extension;
  ShapeSupport shapes;
  bool (*holds)(const Codec&) = every_codec;
  bool (*says_srgb)(const Codec&) = no_codec;
  bool (*says_premultiplied)(const Codec&) = no_codec;
  bool says_row_order = false;
  /// Of columns and slices.
  bool says_mirroring = false;
  /// Metadata::swizzle, primaries and transfer.
  bool says_swizzle_and_gamut = false;
  /// It has different names for BC1 with black and BC1 with holes.
  bool tells_black_from_holes = false;
  /// It takes the entries that belong to no one container.
  bool takes_keys = false;
  bool takes_zstd = false;
  /// Without supercompression. Throws Error if the texture is too large for the header's fields.
  uint64_t (*file_bytes)(const TextureInfo&) = nullptr;
};

/// A container's headers are listed together, the most widely read first. With none, plans are for textures that stay
/// in memory, where every label holds.
using Headers = std::span<const Header>;

/// The variant of DDS that can label colour.
inline constexpr std::string_view kDx10 = "dx10";

/// Throws a UsageError, which names the containers that would do, unless one of the container's headers holds this.
void check_holds(Headers all, std::string_view container, const TextureInfo& texture);

}  // namespace texbake
