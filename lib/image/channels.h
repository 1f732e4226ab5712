#pragma once

#include <array>

#include "texbake/image.h"

namespace texbake {

inline constexpr Picks kSameChannels = {Pick::Red, Pick::Green, Pick::Blue, Pick::Alpha};

/// Fills `output` from an image of the same size and sample type.
void copy_channels(const Image& source, const Picks& picks, Image& output);

Image select_channels(const Image& source, int channels, const Picks& picks);

/// As RGBA, as RGB if alpha is to be 1, or as grey if there is no pick for green.
inline Image swizzled(const Image& source, const Picks& picks) {
  return select_channels(source, picks[1] == Pick::Keep ? 1 : picks[3] == Pick::One ? 3 : 4, picks);
}

}  // namespace texbake
