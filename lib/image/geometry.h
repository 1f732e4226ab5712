#pragma once

// Steps that move whole pixels.

#include "texbake/recipe.h"

namespace texbake {

Image flip_rows(const Image& image);
Image flip_columns(const Image& image);
Image rotate_half_turn(const Image& image);

/// Extends an image to the right and downwards with what a filter would see there.
Image pad(const Image& image, Extent extent, const std::array<Wrap, 3>& wrap);

}  // namespace texbake
