#pragma once

#include "gltf/uses.h"

namespace texbake::gltf {

/// An entry of the list of images that is to hold a KTX 2 file.
struct NewImage {
  /// Past the old images for one that was appended.
  size_t index;
  /// The image that it was made from.
  size_t source;
  Bytes content;
  /// Old images with the same picture that nothing uses any more. No entry can be removed, so they share the new file.
  std::vector<size_t> aliases;
};

/// Has the textures and materials refer to the replacements, for which it appends entries where the old ones are still
/// needed. Nothing is renumbered. Where the files are stored is left to the caller.
std::vector<NewImage> rewire(Json& json, const Uses& uses, const Replacements& replacements, bool keeps_originals);

}  // namespace texbake::gltf
