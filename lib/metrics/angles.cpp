#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "metrics/rgba_row.h"
#include "texbake/normals.h"
#include "texbake/threads.h"

namespace texbake {

AngularError measure_angles(const std::vector<std::array<Image, 2>>& pairs) {
  std::vector<float> angles;
  for (const std::array<Image, 2>& pair : pairs) {
    check_same_size(pair[0], pair[1]);
    const size_t start = angles.size();
    const size_t width = pair[0].width();
    angles.resize(start + pair[0].extent().area());
    parallel_rows(pair[0].width(), pair[0].height(), [&](int first, int end) {
      for (int y = first; y < end; ++y) {
        const auto* a = pair[0].row<std::array<float, 3>>(y);
        const auto* b = pair[1].row<std::array<float, 3>>(y);
        for (size_t x = 0; x < width; ++x) {
          // The maps span 0..1, so this is half the chord. Unlike the dot product, it keeps small angles precise.
          float squared = 0;
          for (size_t c = 0; c < 3; ++c) squared += (a[x][c] - b[x][c]) * (a[x][c] - b[x][c]);
          angles[start + y * width + x] =
              std::asin(std::min(1.0f, std::sqrt(squared))) * (360 / std::numbers::pi_v<float>);
        }
      }
    });
  }
  if (angles.empty()) return {};
  const double mean = std::accumulate(angles.begin(), angles.end(), 0.0) / static_cast<double>(angles.size());
  const auto percentile = angles.begin() + (std::ssize(angles) - 1) * 99 / 100;
  std::nth_element(angles.begin(), percentile, angles.end());
  return {mean, *percentile, *std::max_element(percentile, angles.end())};
}

AngularError texture_angles(const Source& source, const Plan& plan, const Texture& texture) {
  const NormalLayout layout = *plan.recipe.normal;
  Plan exact = plan;
  exact.shape.levels = 1;
  exact.recipe.codec = &codec_named("rgba16");
  exact.recipe.normal = layout == NormalLayout::Pair ? layout : NormalLayout::Rgb;
  exact.recipe.normal_z = NormalZ::Exact;
  const Prepared reference = prepare(source, exact);
  const std::vector<SurfaceIndex> indices = surfaces_of(exact.shape);
  std::vector<std::array<Image, 2>> pairs;
  for (size_t i = 0; i < indices.size(); ++i) {
    const Image decoded = texture.decode(indices[i]);
    for (int map = 0; map < (layout == NormalLayout::Pair ? 2 : 1); ++map) {
      pairs.push_back({unpack_normals(reference.surfaces[i], *exact.recipe.normal, NormalZ::Exact, map),
                       unpack_normals(decoded, layout, plan.recipe.normal_z, map)});
    }
  }
  return measure_angles(pairs);
}

}  // namespace texbake
