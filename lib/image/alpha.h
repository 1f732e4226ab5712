#pragma once

// Steps for textures that are drawn with an alpha test. All take images with an alpha channel and integer samples.

#include "texbake/lazy_image.h"

namespace texbake {

/// The share of pixels whose alpha is at least `cutoff`.
double alpha_coverage(const LazyImage& image, float cutoff);

/// Bends the alpha of a 16-bit image, in place, so that `coverage` of it passes the test. 0 and 1 stay as they are, and
/// no value is left within `margin` of the cutoff.
void match_coverage(Image& image, float cutoff, double coverage, float margin = 0);

/// An 8-bit copy in which pixels that pass the test are opaque, and the others are transparent black.
Image cut_out(const Image& image, float cutoff);

}  // namespace texbake
