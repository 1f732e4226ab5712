#pragma once

#include "texbake/source.h"

namespace texbake {

/// Looks at a source whose images are in place.
PixelFacts find_pixel_facts(const Source& source);

}  // namespace texbake
