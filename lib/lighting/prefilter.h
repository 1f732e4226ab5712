#pragma once

#include <span>

#include "image/levels.h"

namespace texbake::lighting {

/// The levels of a prefiltered cube, from six faces of any one size. For GGX the first, a mirror, is left empty.
Levels prefiltered_levels(std::span<const LazyImage> faces, const Conversion& conversion, const Preparation& steps);

/// A bound on what that holds in memory besides the faces.
uint64_t memory_to_prefilter(int face_size, const Preparation& steps);

}  // namespace texbake::lighting
