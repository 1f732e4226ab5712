#pragma once

// For the code that pulls rows through lazy images.

#include "texbake/lazy_image.h"

namespace texbake {

/// About how many pixels a band has. With its intermediate forms, it should fit a core's own cache.
inline constexpr size_t kBandPixels = size_t{1} << 17;

/// Runs `work`, with one thread running the feed ahead of it if there are several.
void while_feeding(RowFeed& feed, const std::function<void()>& work);

}  // namespace texbake
