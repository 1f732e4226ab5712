// Prefilters a sky by summing all of it under each texel's lobe, with no sampling and so no noise. Two things make that
// fast. A patch of texels shares one short list of lights (light_cut.cpp). And a level that is much finer than its lobe
// is summed on a coarser grid and interpolated.

#include "lighting/prefilter.h"

#include <algorithm>

#include "lighting/light_cut.h"
#include "texbake/threads.h"

namespace texbake::lighting {
namespace {

constexpr int kPatchSide = 8;
/// Probes are the directions in a patch at which light_cut.cpp estimates the result.
constexpr int kProbesPerSide = 4;
static_assert(size_t{kPatchSide} * kPatchSide == Receivers::kMost);

/// The directions in which a level is summed.
struct Grid {
  int size;
  /// More points past each edge of a face, for the interpolation to reach. They are summed like any other, so faces
  /// meet without a seam.
  int border = 0;

  int side() const { return size + 2 * border; }
  int patches_per_side() const { return (side() + kPatchSide - 1) / kPatchSide; }
};

Grid grid_for(Lobe lobe, int face_size) {
  constexpr int kCubicReach = 2;
  // A cubic follows the lobe's peak to within 0.5% with three points to its width. A face is two units wide.
  const float for_peak = 2 * 3 / lobe.width();
  // Where a sun sinks below the horizon there is a crease, which deepens with the roughness.
  const float for_crease = 128 * std::sqrt(lobe.alpha());
  const Grid least = {static_cast<int>(std::max(for_peak, for_crease)), kCubicReach};
  const Grid grid = {least.patches_per_side() * kPatchSide - 2 * kCubicReach, kCubicReach};
  return grid.side() < face_size ? grid : Grid{face_size};
}

/// Under a wide lobe the errors of many cells add up. On the smallest faces they do so alike in every texel, where a
/// finer cut costs nothing. Chosen as the constants in light_cut.cpp were.
float tolerance_for(Lobe lobe, const Grid& grid) {
  constexpr float kAtFullRoughness = 0.003f;
  return kAtFullRoughness / std::sqrt(lobe.alpha()) * static_cast<float>(std::min(grid.size, 32)) / 32;
}

/// Up to kPatchSide square, in the grid's own rows and columns.
struct Patch {
  int left;
  int top;
  Extent extent;
};

/// Spreads `count` receivers evenly over the patch, from corner to corner.
void aim(Receivers& receivers, Extent count, const Patch& patch, const Grid& grid, const FaceFrame& to_cube) {
  const auto step = [](int i, int points, int side) { return points == side ? i : i * (side - 1) / (points - 1); };
  receivers.count = count.area();
  for (int y = 0; y < count.height; ++y) {
    const int row = patch.top - grid.border + step(y, count.height, patch.extent.height);
    for (int x = 0; x < count.width; ++x) {
      const int column = patch.left - grid.border + step(x, count.width, patch.extent.width);
      receivers.set_direction(y * count.width + x, to_cube(face_texel(column, row, grid.size).direction));
    }
  }
}

void sum_row_of_patches(const LightTree& tree, Lobe lobe, const Grid& grid, int face, int top, Image& sums) {
  const FaceFrame to_cube(face);
  LightCut cut(tree, lobe, tolerance_for(lobe, grid));
  Receivers probes;
  Receivers texels;
  for (int left = 0; left < grid.side(); left += kPatchSide) {
    const Patch patch = {
        left, top, {std::min(kPatchSide, grid.side() - left), std::min(kPatchSide, grid.side() - top)}};
    aim(probes, {kProbesPerSide, kProbesPerSide}, patch, grid, to_cube);
    aim(texels, patch.extent, patch, grid, to_cube);
    gather(cut.lights_for(probes), lobe, texels);
    for (int y = 0; y < patch.extent.height; ++y) {
      Rgb* row = sums.mutable_row<Rgb>(top + y) + left;
      for (int x = 0; x < patch.extent.width; ++x) {
        for (size_t c = 0; c < 3; ++c) row[x][c] = texels.radiance[c][y * patch.extent.width + x];
      }
    }
  }
}

std::vector<LazyImage> filtered_faces(const LightTree& tree, Lobe lobe, Extent extent, const Conversion& to_samples) {
  const Grid grid = grid_for(lobe, extent.width);
  std::vector<Image> sums(6);
  for (Image& face : sums) face = Image({grid.side(), grid.side()}, 3, SampleType::F32);
  parallel_for(sums.size() * grid.patches_per_side(), [&](size_t i) {
    sum_row_of_patches(tree, lobe, grid, static_cast<int>(i % 6), static_cast<int>(i / 6) * kPatchSide, sums[i % 6]);
  });
  const ScaleStep enlargement = {extent, Filter::CatmullRom, grid.border};
  std::vector<LazyImage> faces;
  faces.reserve(sums.size());
  for (const Image& face : sums)
    faces.push_back(grid.border > 0 ? resample(face, to_samples, {&enlargement, 1}, {}).front()
                                    : unscaled(face, to_samples));
  return faces;
}

int first_filtered_level(const Preparation& steps) { return steps.prefilter == Prefilter::Ggx ? 1 : 0; }

Lobe lobe_of(int level, const Preparation& steps) {
  return steps.prefilter == Prefilter::Ggx ? lobe_of_level(level, steps.shape.levels) : Lobe(1);
}

/// Leaves are small enough beside the narrowest lobe that few need opening, and no smaller, which would cost memory.
int leaf_side_for(int face_size, const Preparation& steps) {
  const float texels_per_width =
      lobe_of(first_filtered_level(steps), steps).width() * static_cast<float>(face_size) / 2;
  constexpr int kFewestLeavesPerSide = 64;
  const int side = std::min(static_cast<int>(texels_per_width / 3), face_size / kFewestLeavesPerSide);
  return std::clamp(side, 2, LightTree::kLargestLeaf);
}

}  // namespace

Levels prefiltered_levels(std::span<const LazyImage> faces, const Conversion& conversion, const Preparation& steps) {
  Levels levels(steps.shape.levels);
  const int first = first_filtered_level(steps);
  if (first == steps.shape.levels) return levels;
  std::vector<Image> sky(faces.size());
  parallel_for(sky.size(), [&](size_t face) { sky[face] = radiance_of(faces[face], conversion); });
  const LightTree tree(sky, leaf_side_for(sky.front().width(), steps));
  Conversion to_samples = {.to = conversion.to, .type = conversion.type};
  to_samples.to.alpha = AlphaUse::Independent;
  parallel_for(levels.size() - first, [&](size_t i) {
    const int level = first + static_cast<int>(i);
    levels[level] = filtered_faces(tree, lobe_of(level, steps), steps.shape.level_extent(level), to_samples);
  });
  return levels;
}

uint64_t memory_to_prefilter(int face_size, const Preparation& steps) {
  if (first_filtered_level(steps) == steps.shape.levels) return 0;
  const auto cube_bytes = [](uint64_t side) { return 6 * side * side * sizeof(Rgb); };
  uint64_t total = cube_bytes(face_size) + LightTree::bytes_for(face_size, leaf_side_for(face_size, steps));
  for (int level = first_filtered_level(steps); level < steps.shape.levels; ++level)
    total += cube_bytes(grid_for(lobe_of(level, steps), steps.shape.level_extent(level).width).side());
  return total;
}

}  // namespace texbake::lighting
