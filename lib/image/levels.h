#pragma once

// Builds mipmaps. Each function returns the levels in order, and for each level its faces or slices.

#include <vector>

#include "image/conversion.h"

namespace texbake {

using Levels = std::vector<std::vector<LazyImage>>;

/// One picture's levels, in the sizes given. The first are made from `supplied`, and the rest from the last of those.
std::vector<LazyImage> flat_levels(std::span<const LazyImage> supplied, std::span<const Extent> sizes,
                                   const Conversion& conversion, const Preparation& steps);

/// Filters across the edges of six faces, which must have the top level's size. The results are deep.
Levels cube_levels(std::span<const LazyImage> faces, const Shape& shape, const DeepConversion& conversion,
                   Filter filter);

/// Filters through slices too, which must have the top level's size. The results are deep.
Levels volume_levels(std::span<const LazyImage> slices, const Shape& shape, const DeepConversion& conversion,
                     const Preparation& steps);

}  // namespace texbake
