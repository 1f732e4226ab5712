#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "metrics/rgba_row.h"
#include "texbake/metrics.h"

namespace texbake {

double multi_exposure_error(const Image& reference, const Image& other) {
  check_same_size(reference, other);
  constexpr int kStops = 10;
  constexpr float kInverseGamma = 1 / 2.2f;
  std::array<float, 2 * kStops + 1> gains;
  for (int stop = -kStops; stop <= kStops; ++stop) gains[stop + kStops] = std::exp2(stop * kInverseGamma);

  std::vector<double> rows(reference.height());
  for_each_plane_pair(reference, other, kRgb, [&](int y, int /*channel*/, const float* a, const float* b) {
    std::array<float, gains.size()> sums = {};
    for (int x = 0; x < reference.width(); ++x) {
      const float shown_a = std::pow(std::max(a[x], 0.0f), kInverseGamma);
      const float shown_b = std::pow(std::max(b[x], 0.0f), kInverseGamma);
      for (size_t i = 0; i < gains.size(); ++i) {
        const float difference = std::min(shown_a * gains[i], 1.0f) - std::min(shown_b * gains[i], 1.0f);
        sums[i] += difference * difference;
      }
    }
    rows[y] += std::accumulate(sums.begin(), sums.end(), 0.0);
  });
  return std::accumulate(rows.begin(), rows.end(), 0.0) /
         static_cast<double>(3 * gains.size() * reference.extent().area());
}

}  // namespace texbake
