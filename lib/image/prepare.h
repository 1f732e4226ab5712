#pragma once

#include <vector>

#include "texbake/source.h"

namespace texbake {

/// One image for each of surfaces_of(steps.shape), after every step but the cutting of holes.
std::vector<LazyImage> prepare_surfaces(const Source& source, const Preparation& steps);

}  // namespace texbake
