#pragma once

#include <vector>

#include "texbake/plan.h"

namespace texbake {

/// Warns of each option that the other choices keep from having any effect. One that this source merely does not
/// need, such as a cutoff for an opaque image, is not among them. The first option in each cause is the unused one.
std::vector<Diagnostic> unused_options(const Recipe& recipe, const Output& output, const PixelFacts& pixels);

// Which encoders heed which settings. A codec that a program registers gets them all.

bool heeds_weights(const Codec& codec, const Recipe& recipe);
bool heeds_dither(const Codec& codec);
bool heeds_punchthrough(const Codec& codec);

}  // namespace texbake
