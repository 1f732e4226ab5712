#pragma once

// Steps that move whole pixels.

#include "texbake/lazy_image.h"
#include "texbake/recipe.h"

namespace texbake {

Image flip_rows(const Image& image);
LazyImage flip_rows(const LazyImage& image);
Image flip_columns(const Image& image);
Image rotate_half_turn(const Image& image);

/// Copies rows into an image of the same width and kind, from its row `first` on.
void paste_rows(const Image& rows, Image& image, int first);

/// Extends an image to the right and downwards with what a filter would see there.
LazyImage pad(const LazyImage& image, Extent extent, const Wraps& wrap);

}  // namespace texbake
