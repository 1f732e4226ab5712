#pragma once

#include "texbake/recipe.h"
#include "texbake/texture.h"

namespace texbake {

struct Sizes {
  /// What the source is scaled to.
  Extent picture;
  /// That with its padding.
  Extent padded;
};

/// Applies max_size, resize and pad. Throws Error if they contradict each other for this source.
Sizes sizes_for(Extent source, const Recipe& recipe, const Codec& codec);

/// Throws Error if the finished shape breaks a limit of the recipe or its target.
void check_size_rules(const Shape& shape, const Recipe& recipe, const Codec& codec);

}  // namespace texbake
