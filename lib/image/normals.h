#pragma once

#include "image/rows.h"
#include "texbake/normals.h"

namespace texbake {

/// How an RGB image stores its vectors.
NormalCoding normal_coding_of(const Image& image);

StrayNormals find_stray_normals(const Image& image);

/// An RGB image for any source of normals. Grey with alpha is taken as X and Y.
Image as_normal_source(const Image& image);

/// The normals of the heights in the first channel, where white lies `scale` pixels above black.
Image normals_from_height(const Image& heights, float scale, const std::array<Wrap, 3>& wrap);

/// Puts one level's components in their layout's channels, together with Source::companion's level if there is one.
Image pack_normals(const Image& normals, const Image* companion, NormalLayout layout);

}  // namespace texbake
