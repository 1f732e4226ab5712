#pragma once

#include "texbake/bake.h"

namespace texbake {

/// Pulls the surfaces' rows through to the codec in bands, in the order in which their source arrives.
void encode_in_bands(const Prepared& prepared, MutableBytes blocks, const ProgressCallback& progress);

}  // namespace texbake
