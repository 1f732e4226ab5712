#pragma once

#include "texbake/recipe.h"

namespace texbake {

/// Gives each wholly clear pixel the colour of the visible ones nearest to it, so that filtering on the GPU draws no
/// dark or off-colour rim. The image must have an alpha channel. Time grows linearly with its size.
Image bleed_edges(const Image& image, const std::array<Wrap, 3>& wrap);

}  // namespace texbake
