#pragma once

// Takes pixels out of an input, in the form that is wanted.

#include "image/rows.h"
#include "texbake/source.h"

namespace texbake {

/// The image, or one surface of the texture.
LazyImage taken_in(const Input& input, const Intake& intake, SurfaceIndex index = {});

/// What the input's labels make of its samples, if they are colour.
Meaning color_meaning_of(const Input& input);

}  // namespace texbake
