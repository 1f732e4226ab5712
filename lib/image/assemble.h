#pragma once

// The two halves of `assemble`, for a bake that begins while its input is still being decoded.

#include "texbake/source.h"

namespace texbake {

/// Leaves Facts::pixels empty, and waits for rows only where a step needs a whole image.
Source assemble_lazily(const Inputs& inputs, const Recipe& recipe, Headers headers);

/// Waits for every row, and then looks at the pixels.
void complete_facts(const Inputs& inputs, const Recipe& recipe, Source& source);

}  // namespace texbake
