#pragma once

#include <array>

#include "texbake/image.h"

namespace texbake {

/// Where an output channel comes from. Keep leaves what the output already holds.
enum class Pick : uint8_t { Red, Green, Blue, Alpha, Zero, One, Keep };

/// The picks for R, G, B and A. A grey output uses the first and, if it has alpha, the last.
using Picks = std::array<Pick, 4>;

/// Fills `output` from an image of the same size and sample type.
void copy_channels(const Image& source, const Picks& picks, Image& output);

Image select_channels(const Image& source, int channels, const Picks& picks);

}  // namespace texbake
