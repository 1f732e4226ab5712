#pragma once

// The planner's decisions about a prefiltered sky.

#include "texbake/plan.h"

namespace texbake {

/// Throws Error unless the source is an opaque cube. `user` is what needs that.
void check_is_sky(const Assembly& assembly, Transparency transparency, const Phrase& user);

/// The recipe whose size options apply: the user's, but for the smaller default size of irradiance.
Recipe with_lighting_size(Recipe recipe);

/// Takes steps whose shape is final but for its levels, and makes those the prefiltered ones.
void plan_prefilter(const Recipe& recipe, Preparation& steps);

}  // namespace texbake
