// Normals that disagree average to a short vector. Its length gives their spread, which is added to that of the
// microfacets, so a distant surface stays as dull as its bumps made it.

#include "image/roughness.h"

#include <algorithm>
#include <cmath>

#include "texbake/threads.h"

namespace texbake {

void widen_roughness(Image& level, int channel, const LazyImage& mean_normals) {
  parallel_rows(level.width(), level.height(), [&](int first, int end) {
    const Image means = mean_normals.rows(first, end);
    for (int y = first; y < end; ++y) {
      const auto* normals = means.row<std::array<float, 3>>(y - first);
      uint16_t* samples = level.mutable_row<uint16_t>(y) + channel;
      for (int x = 0; x < level.width(); ++x) {
        const auto& [nx, ny, nz] = normals[x];
        const float squared_length = std::clamp(nx * nx + ny * ny + nz * nz, 1e-6f, 1.0f);
        // The variance of the von Mises-Fisher lobe with this mean length. Less than the threshold is only rounding.
        const float variance = (1 - squared_length) / (std::sqrt(squared_length) * (3 - squared_length));
        if (variance < 1e-6f) continue;
        // GGX's width is roughness squared, and the square of that width is twice the variance of the slopes.
        uint16_t& sample = samples[x * level.channels()];
        const float width = (sample / 65535.0f) * (sample / 65535.0f);
        const float widened = std::sqrt(std::sqrt(std::min(1.0f, width * width + 2 * variance)));
        sample = static_cast<uint16_t>(std::lrint(widened * 65535));
      }
    }
  });
}

}  // namespace texbake
