#pragma once

// What follows from the header of a texture that is an input.

#include <optional>

#include "texbake/facts.h"

namespace texbake {

/// Empty for an image, for HDR, and for a header that could not have said sRGB. There the role decides.
inline std::optional<bool> srgb_label_of(const InputFacts& input) {
  if (!input.texture || input.texture->labels().hdr) return std::nullopt;
  const Codec& codec = input.texture->codec();
  const bool could_say = codec.has_srgb && (input.header == nullptr || input.header->says_srgb(codec));
  return could_say || input.texture->labels().srgb ? std::optional(input.texture->labels().srgb) : std::nullopt;
}

inline bool has_only_red_and_green(const Codec& codec) { return (codec.channels & ~kRg) == 0; }

/// Whether a swizzle makes the texture look other than its decoded pixels do.
inline bool changes_channels(const TextureInfo& texture) {
  using enum Pick;
  const std::optional<Picks>& swizzle = texture.metadata().swizzle;
  const bool makes_grey = texture.codec().channels == kRed && swizzle == Picks{Red, Red, Red, One};
  return swizzle && swizzle != Picks{Red, Green, Blue, Alpha} && !makes_grey;
}

/// Its codec is one that holds no colour, and no label says otherwise.
inline bool is_data(const TextureInfo& texture) {
  return has_only_red_and_green(texture.codec()) && !texture.labels().srgb;
}

}  // namespace texbake
