#pragma once

#include "texbake/texture.h"

namespace texbake {

/// Null unless `target` is one of the codec's lossless targets.
const LosslessTarget* find_lossless_target(const Codec& codec, const Codec& target);

/// The texture's blocks from `first_level` on: as they are, or rewritten if `wanted` has a lossless target's codec.
Texture copy_without_loss(const Texture& texture, const TextureInfo& wanted, int first_level);

}  // namespace texbake
