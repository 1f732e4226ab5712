#pragma once

#include <functional>

#include "image/rgba_row.h"

namespace texbake {

/// Throws Error unless the images can be compared.
void check_same_size(const LazyImage& reference, const LazyImage& other);

/// Visits the chosen channels of each row of two images. Rows are spread over threads.
void for_each_plane_pair(const LazyImage& a, const LazyImage& b, ChannelMask channels,
                         const std::function<void(int y, int channel, const float* a, const float* b)>& visit);

}  // namespace texbake
