#include "image/levels.h"

#include "image/cube.h"
#include "image/filter.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// `make` returns one surface of a level from all those of the level before, and the conversion to read them with.
Levels level_by_level(
    std::span<const LazyImage> top, const Shape& shape, const DeepConversion& conversion,
    const std::function<LazyImage(int level, int surface, std::span<const Image>, const Conversion&)>& make) {
  Levels levels(shape.levels);
  std::vector<Image> larger;
  for (const LazyImage& image : top) levels[0].push_back(unscaled(larger.emplace_back(image.whole()), conversion.in));
  for (int level = 1; level < shape.levels; ++level) {
    std::vector<Image> made(static_cast<size_t>(shape.faces) * shape.level_depth(level));
    parallel_for(made.size(), [&](size_t i) {
      made[i] = make(level, static_cast<int>(i), larger, level == 1 ? conversion.in : conversion.onward).whole();
    });
    levels[level].assign(made.begin(), made.end());
    larger = std::move(made);
  }
  return levels;
}

}  // namespace

std::vector<LazyImage> flat_levels(std::span<const LazyImage> supplied, std::span<const Extent> sizes,
                                   const Conversion& conversion, const Preparation& steps) {
  std::vector<LazyImage> levels;
  const bool resizes = supplied.front().extent() != sizes.front();
  if (!resizes) {
    for (const LazyImage& image : supplied.first(std::min(supplied.size(), sizes.size())))
      levels.push_back(unscaled(image, conversion));
  }
  std::vector<ScaleStep> scalings;
  for (size_t level = levels.size(); level < sizes.size(); ++level) {
    scalings.push_back({sizes[level], level == 0 ? steps.resize_filter : steps.mipmap_filter});
  }
  for (LazyImage& level : resample(supplied.back(), conversion, scalings, steps.wrap))
    levels.push_back(std::move(level));
  return levels;
}

Levels cube_levels(std::span<const LazyImage> faces, const Shape& shape, const DeepConversion& conversion,
                   Filter filter) {
  // The widest filter reaches three pixels of the smaller level, each of which covers up to three of the larger.
  constexpr int kBorder = 9;
  return level_by_level(
      faces, shape, conversion,
      [&](int level, int face, std::span<const Image> larger, const Conversion& step_conversion) {
        const ScaleStep step = {shape.level_extent(level), filter, kBorder};
        return resample(face_with_border(larger, face, kBorder), step_conversion, {&step, 1}, {}).front();
      });
}

Levels volume_levels(std::span<const LazyImage> slices, const Shape& shape, const DeepConversion& conversion,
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
