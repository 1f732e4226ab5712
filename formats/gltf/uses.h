#pragma once

// Joins the uses of each image into as few textures as can serve them.

#include "gltf/references.h"

namespace texbake::gltf {

struct Uses {
  /// Where a material names a texture, and which of the uses of that texture's image serves it.
  struct Served {
    std::string place;
    size_t use;
  };

  struct Texture {
    /// The source to encode. Empty if the texture is left alone.
    std::optional<size_t> image;
    std::vector<Served> slots;
  };

  std::vector<ModelImage> images;
  std::vector<Texture> textures;
};

Uses find_uses(const Document& document);

}  // namespace texbake::gltf
