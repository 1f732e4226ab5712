#pragma once

#include "texbake/lazy_image.h"
#include "texbake/plan.h"

namespace texbake {

/// What a texture holds of an image, for a codec without alpha. `height` is the result's. Where it leaves an odd row
/// between colour and alpha, that repeats the colour's last; a height of 1 has room for colour alone.
LazyImage alpha_part(const LazyImage& image, AlphaPart part, int height);

}  // namespace texbake
