#pragma once

// Steps that move whole pixels.

#include "texbake/recipe.h"

namespace texbake {

Image flip_rows(const Image& image);
Image rotate_half_turn(const Image& image);

/// Extends an image to the right and downwards with what a filter would see there.
Image pad(const Image& image, Extent extent, const std::array<Wrap, 3>& wrap);

/// One image above another of the same width and kind, in `height` rows. An odd row in the middle repeats the upper
/// image's last.
Image stack(const Image& upper, const Image& lower, int height);

}  // namespace texbake
