#pragma once

// The rule for colour under clear pixels. Exporters leave a flat filler there, which nobody is meant to see. Artists'
// padding, and a picture whose alpha is a mask, have other colours or go on into the visible pixels, and must be kept.

#include "texbake/lazy_image.h"

namespace texbake {

/// For PixelFacts::filler_color, from a sample of the rows. 0 if there is none.
uint32_t find_filler_color(const LazyImage& image);

/// Only 8-bit images with alpha are looked at.
inline bool may_have_filler(const Image& image) { return image.has_alpha_channel() && image.type() == SampleType::U8; }

/// Whether a block has visible texels, and clear ones that hold black, white or `filler_color`. `pixels` are its texels
/// without gaps.
bool has_filler(Bytes pixels, int channels, uint32_t filler_color);

/// Whether most of the 4x4 blocks that have both clear and visible texels have filler. For codecs whose blocks overlap
/// or share codebooks.
bool has_mostly_filler(const Image& image, uint32_t filler_color);

}  // namespace texbake
