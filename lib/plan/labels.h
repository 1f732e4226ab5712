#pragma once

// What a file will say, given what its texture means and what its header can say.

#include <vector>

#include "texbake/plan.h"

namespace texbake {

/// The metadata of a texture that is made from these inputs. Steps that were applied to the pixels are left out of it.
Metadata inherited_metadata(const Facts& facts, const Assembly& assembly, bool copies_blocks);

/// Marks an alpha file that nobody asked for, so that a later bake can tell it from a user's file of that name.
Metadata::Entry automatic_alpha_mark();

/// The texture without what the header cannot say, each loss with a warning. Entries that belong to one container
/// describe the blocks, and hold only while `keeps_codec`.
TextureInfo as_stored(const TextureInfo& meant, const Header& header, bool keeps_codec,
                      std::vector<Diagnostic>& warnings);

/// For a texture that was labelled sRGB, and no longer can be.
Diagnostic srgb_lost(const Header& header, const Codec& codec);

}  // namespace texbake
