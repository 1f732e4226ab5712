#include "image/levels.h"

#include "image/cube.h"
#include "image/filter.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// `make` returns one surface of a level from all those of the level before, and the conversion to read them with.
Levels level_by_level(
    std::span<const Image> top, const Shape& shape, const DeepConversion& conversion,
    const std::function<Image(int level, int surface, std::span<const Image>, const Conversion&)>& make) {
  Levels levels(shape.levels);
  for (const Image& image : top) levels[0].push_back(unscaled(image, conversion.in));
  for (int level = 1; level < shape.levels; ++level) {
    levels[level].resize(static_cast<size_t>(shape.faces) * shape.level_depth(level));
    parallel_for(levels[level].size(), [&](size_t i) {
      levels[level][i] = make(level, static_cast<int>(i), level == 1 ? top : levels[level - 1],
                              level == 1 ? conversion.in : conversion.onward);
    });
  }
  return levels;
}

}  // namespace

std::vector<Image> flat_levels(std::span<const Image> supplied, std::span<const Extent> sizes,
                               const Conversion& conversion, const Preparation& steps) {
  std::vector<Image> levels;
  const bool resizes = supplied.front().extent() != sizes.front();
  if (!resizes) {
    for (const Image& image : supplied.first(std::min(supplied.size(), sizes.size())))
      levels.push_back(unscaled(image, conversion));
  }
  std::vector<ScaleStep> scalings;
  for (size_t level = levels.size(); level < sizes.size(); ++level) {
    scalings.push_back({sizes[level], level == 0 ? steps.resize_filter : steps.mipmap_filter});
  }
  for (Image& level : resample(supplied.back(), conversion, scalings, steps.wrap)) levels.push_back(std::move(level));
  return levels;
}

Levels cube_levels(std::span<const Image> faces, const Shape& shape, const DeepConversion& conversion, Filter filter) {
  // The widest filter reaches three pixels of the smaller level, each of which covers up to three of the larger.
  constexpr int kBorder = 9;
  return level_by_level(
      faces, shape, conversion,
      [&](int level, int face, std::span<const Image> larger, const Conversion& step_conversion) {
        const ScaleStep step = {shape.level_extent(level), filter, kBorder};
        return resample(face_with_border(larger, face, kBorder), step_conversion, {&step, 1}, {}).front();
      });
}

Levels volume_levels(std::span<const Image> slices, const Shape& shape, const DeepConversion& conversion,
                     const Preparation& steps) {
  const Filter filter = steps.mipmap_filter;
  return level_by_level(
      slices, shape, conversion,
      [&](int level, int slice, std::span<const Image> larger, const Conversion& step_conversion) {
        const AxisFilter through(shape.level_depth(level - 1), shape.level_depth(level), filter);
        std::vector<WeightedImage> terms;
        terms.reserve(through.taps);
        for (int tap = 0; tap < through.taps; ++tap) {
          terms.push_back({larger[wrap_position(through.first[slice] + tap, through.source_size, steps.wrap[2])],
                           through.weight(slice, tap)});
        }
        const ScaleStep step = {shape.level_extent(level), filter};
        return resample(terms, step_conversion, {&step, 1}, steps.wrap).front();
      });
}

}  // namespace texbake
