#pragma once

// Parts of check_recipe, which the planner runs again once it knows what the recipe left open.

#include "texbake/plan.h"

namespace texbake {

/// The role that the recipe gives or implies. Empty if it is left to the input.
std::optional<Role> implied_role(const Recipe& recipe);

bool fills_channels(const Recipe& recipe);

/// The recipe's layout or its target's. Empty if it is left to the codec.
std::optional<NormalLayout> preferred_layout(const Recipe& recipe);
NormalLayout layout_in(const Codec& codec, const Recipe& recipe);

/// Throws UsageError if the recipe asks what this codec cannot do.
void check_codec(const Codec& codec, const Recipe& recipe);

/// Throws UsageError for options that do not go with a cube, array or volume.
void check_arrangement(const Recipe& recipe, bool cube, bool array, bool volume);

}  // namespace texbake
