#pragma once

#include "texbake/recipe.h"

namespace texbake {

struct Sizes {
  /// What the source is scaled to.
  Extent picture;
  /// That with its padding.
  Extent padded;
};

/// Applies max_size, resize and pad. Throws Error if they contradict each other for this source.
Sizes sizes_for(Extent source, const Recipe& recipe);

}  // namespace texbake
