#pragma once

// Small images that stand for large ones, so that dozens of ways to bake a texture cost little more than one bake.

#include "texbake/codec.h"

namespace texbake {

/// A mosaic of whole blocks from all over the image, or the image itself if that is small. The places depend on the
/// size alone, and are nearly the same for every codec, so that sampling favours none.
Image sample_blocks(const Image& image, const Codec& codec);

/// For pixels from all over the top left part `picture` of an image: their values, and those that a GPU's bilinear
/// filter finds at the same places in a resized copy.
std::array<Image, 2> sample_both(const Image& image, Extent picture, const Image& resized, Extent resized_picture);

}  // namespace texbake
