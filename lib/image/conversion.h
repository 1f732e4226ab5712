#pragma once

// What a plan says that a source's samples mean, and what the encoder's must.

#include "image/resample.h"
#include "texbake/plan.h"

namespace texbake {

Conversion conversion_for(const LazyImage& image, const Preparation& steps);

/// A level that needs no scaling. Where possible it is the image itself.
LazyImage unscaled(const LazyImage& image, const Conversion& conversion);

/// What such samples mean to a filter.
Meaning meaning_of(SampleType type, Role role, AlphaMode alpha);

/// Scales an image and leaves its meaning and sample type as they are.
LazyImage resized(const LazyImage& image, Extent extent, Meaning meaning, Filter filter, const Wraps& wrap);

/// A conversion split in two, for levels that are worked on further: first to 16 bits or floats that have lost
/// nothing, and then to the encoder's samples.
struct DeepConversion {
  explicit DeepConversion(const Conversion& whole);

  Conversion in;
  /// From one deep level to the next.
  Conversion onward;
  Conversion out;
};

}  // namespace texbake
