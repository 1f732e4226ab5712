#pragma once

#include <vector>

#include "texbake/facts.h"
#include "texbake/recipe.h"

namespace texbake {

/// The options that turn a texture's decoded pixels, perhaps edited or resized, into a texture of the same container,
/// codec, labels, shape and levels. They go before the user's own, which make up `request`. Throws Error if the input
/// is no texture from a file, or one that cannot be matched.
std::vector<Option> options_like(const InputFacts& original, const Recipe& request);

}  // namespace texbake
