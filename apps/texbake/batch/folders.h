#pragma once

// The batch that encode runs for a folder, or for several images that each become a texture.

#include "batch/batch.h"

namespace texbake::cli {

/// Whether the arguments of `encode` ask for a batch rather than one texture.
bool is_folder_bake(const Arguments& arguments);

/// The same arguments, with the format that the output's extension implies if none is given.
Arguments with_implied_format(Arguments arguments);

Batch folder_batch(const Arguments& arguments);

}  // namespace texbake::cli
