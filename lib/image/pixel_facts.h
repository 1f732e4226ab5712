#pragma once

#include "texbake/source.h"

namespace texbake {

/// Looks at a source whose images are in place.
PixelFacts find_pixel_facts(const Source& source);

/// The likeliest facts, from the first rows of a source that has one image.
PixelFacts guess_pixel_facts(const Source& source);

}  // namespace texbake
