#pragma once

#include <vector>

#include "image/rows.h"

namespace texbake {

inline bool is_panorama(Extent extent) { return extent.width == 2 * extent.height; }

/// The six faces of an equirectangular panorama whose centre looks along +Z. `meaning` says how to filter it.
std::vector<Image> project_panorama(const Image& panorama, const Meaning& meaning);

}  // namespace texbake
