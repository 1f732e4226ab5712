#pragma once

// The batch that encode runs for a folder, or for several images that each become a texture.

#include "batch/batch.h"

namespace texbake::cli {

/// Whether the arguments of `encode` ask for a batch rather than one texture.
bool is_folder_bake(const Arguments& arguments);

/// Those of the arguments' options that belong to a recipe, the implied ones first.
std::vector<Placed> recipe_options_among(const Arguments& arguments);

/// The same arguments, with the options that follow from --like and from the output's extension. A folder bake finds
/// those for each file.
Arguments with_implied_options(Arguments arguments);

Batch folder_batch(const Arguments& arguments);

}  // namespace texbake::cli
