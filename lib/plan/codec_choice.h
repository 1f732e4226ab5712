#pragma once

#include <vector>

#include "plan/header_choice.h"

namespace texbake {

/// The alpha test that one-bit codecs imply.
inline constexpr float kDefaultCutoff = 0.5f;

/// What a codec must hold.
struct Content {
  Role role;
  AlphaMode alpha;
  PixelFacts pixels;
  bool is_hdr;
  /// The pixels are not the input's own channels, so its codec may not suit them.
  bool has_new_channels;
};

/// Whether the recipe names a codec, a family or a footprint.
bool names_codec(const Recipe& recipe);

/// Null if it names none. Throws UsageError if its bit rate or footprint does not agree.
const Codec* named_codec(const Recipe& recipe);

/// The named codec, or else the inputs' own, or else the one that the target or the format has for this content.
const Codec& choose_codec(const Recipe& recipe, const Content& content, const std::vector<InputFacts>& inputs,
                          const HeaderChoice& headers);

/// For ASTC with a gate and no bit rate: every footprint, smallest file first. Otherwise empty.
std::vector<const Codec*> codecs_to_try(const Recipe& recipe);

/// The codec, or its variant, that keeps the content's alpha. Throws Error if there is none, or if it would erase the
/// picture.
const Codec& variant_with_alpha(const Codec& codec, const Recipe& recipe, const Content& content);

}  // namespace texbake
