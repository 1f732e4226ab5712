#pragma once

#include "texbake/recipe.h"

namespace texbake {

/// The size that a rule gives when resizing: the nearest one that obeys it.
Extent resized_extent(Extent extent, const SizeRule& rule, Extent block);

}  // namespace texbake
