#pragma once

#include "texbake/lazy_image.h"

namespace texbake {

/// Raises perceptual roughness, in place in a 16-bit image, by the spread of the normals that each pixel covers, so
/// that bumps too small to see still dull the highlight. `mean_normals` holds their unnormalised means as RGB floats.
void widen_roughness(Image& level, int channel, const LazyImage& mean_normals);

}  // namespace texbake
