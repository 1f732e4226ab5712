#pragma once

#include "image/rows.h"
#include "texbake/normals.h"

namespace texbake {

/// How an RGB image stores its vectors.
NormalCoding normal_coding_of(const LazyImage& image);

StrayNormals find_stray_normals(const LazyImage& image);

/// An RGB image for any source of normals. Grey with alpha is taken as X and Y.
LazyImage as_normal_source(const LazyImage& image);

/// The normals of the heights in the first channel, where white lies `scale` pixels above black.
LazyImage normals_from_height(const LazyImage& heights, float scale, const std::array<Wrap, 3>& wrap);

/// Puts one level's components in their layout's channels, together with Source::companion's level if there is one.
LazyImage pack_normals(const LazyImage& normals, const LazyImage* companion, NormalLayout layout);

}  // namespace texbake
