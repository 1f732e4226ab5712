#pragma once

// Who refers to a model's textures and images.

#include <map>
#include <vector>

#include "gltf/document.h"

namespace texbake::gltf {

inline constexpr const char* kBasisExtension = "KHR_texture_basisu";
inline constexpr const char* kWebpExtension = "EXT_texture_webp";

/// A place in a material that takes a texture.
struct Slot {
  /// Below the material, and without the name.
  std::string_view parent;
  std::string_view name;
  /// Of red, green and blue. Alpha is always linear.
  Role role;
  /// For a base colour, the material's alpha mode decides whether alpha is read too.
  ChannelMask channels;
  /// For a base colour: the name of the factor beside it.
  std::string_view factor;
};

/// What a material does with a texture's alpha.
enum class AlphaReading : uint8_t { None, Blend, Test, Data };

struct SlotUse {
  const Slot* slot;
  size_t texture;
  /// The path of the object that holds the texture's index.
  std::string place;
  AlphaReading alpha = AlphaReading::None;
  /// For a test: what the texture's own alpha is compared with.
  double cutoff = 0;
  bool is_cutoff_animated = false;
};

/// Those of all materials, and so of every variant.
std::vector<SlotUse> find_slot_uses(const Json& json);

/// The images that a texture shows without KHR_texture_basisu: its own source, and then its WebP one.
std::vector<size_t> plain_sources_of(const Json& texture);

/// The images that something we do not know may read, each with the name of that thing. It errs towards listing them.
std::map<size_t, std::string> find_unknown_uses(const Json& json);

/// The URIs in extensions, which are not followed.
std::vector<std::string> find_unknown_links(const Json& json);

}  // namespace texbake::gltf
