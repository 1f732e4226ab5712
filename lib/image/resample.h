#pragma once

#include <span>
#include <vector>

#include "image/rows.h"
#include "texbake/lazy_image.h"
#include "texbake/recipe.h"

namespace texbake {

/// How pixels are read, and how the results are stored.
struct Conversion {
  Meaning from;
  Meaning to;
  SampleType type = SampleType::U8;
  bool drop_alpha = false;
  /// Alpha is 1 everywhere, so dropping it only saves work.
  bool is_opaque = false;
  /// Some floats must be made finite, so the source cannot be passed on as it is.
  bool has_non_finite = false;
};

struct ScaleStep {
  Extent extent;
  Filter filter;
  /// Pixels around the step's source that filters may see, but that are no part of the picture.
  int border = 0;
};

struct WeightedImage {
  LazyImage image;
  float weight = 1;
};

/// Scales an image step after step and returns each step's result. Every step works on the unrounded result of the
/// one before, so nothing drifts down a chain.
std::vector<LazyImage> resample(const LazyImage& source, const Conversion& conversion, std::span<const ScaleStep> steps,
                                const std::array<Wrap, 3>& wrap);

/// The same for a weighted sum of images that are all of one size and kind.
std::vector<LazyImage> resample(std::span<const WeightedImage> terms, const Conversion& conversion,
                                std::span<const ScaleStep> steps, const std::array<Wrap, 3>& wrap);

/// The same pixels under another meaning and sample type.
Image reinterpret_values(const Image& source, const Meaning& from, const Meaning& to, SampleType type);
LazyImage reinterpret_values(const LazyImage& source, const Meaning& from, const Meaning& to, SampleType type);

}  // namespace texbake
