#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "image/resample.h"
#include "metrics/image_pair.h"
#include "metrics/plane_error.h"
#include "texbake/metrics.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// Where the alpha of HDR is opacity, colour counts only as far as it shows.
LazyImage as_scored(const LazyImage& image, const Preparation& steps) {
  if (!steps.hdr || steps.alpha != AlphaMode::Opacity || steps.premultiplied) return image;
  return reinterpret_values(image, {.alpha = AlphaUse::Straight}, {}, std::max(image.type(), SampleType::U16));
}

/// Summed over a row, its colour channels and both backgrounds.
double seen_error_of(RgbaRow& row_a, RgbaRow& row_b, int width) {
  const std::array a = {row_a.plane(0), row_a.plane(1), row_a.plane(2), row_a.plane(3)};
  const std::array b = {row_b.plane(0), row_b.plane(1), row_b.plane(2), row_b.plane(3)};
  double sum = 0;
  for (int x = 0; x < width; ++x) {
    const float alpha_a = a[3][x];
    const float alpha_b = b[3][x];
    float pixel = 0;
    for (int c = 0; c < 3; ++c) {
      const float over_black = a[c][x] * alpha_a - b[c][x] * alpha_b;
      const float over_white = over_black - (alpha_a - alpha_b);
      pixel += over_black * over_black + over_white * over_white;
    }
    sum += pixel;
  }
  return sum;
}

}  // namespace

void ErrorStats::add(const ErrorStats& other) {
  for (size_t c = 0; c < 4; ++c) {
    squared_sum[c] += other.squared_sum[c];
    largest[c] = std::max(largest[c], other.largest[c]);
  }
  pixels += other.pixels;
}

double ErrorStats::mean_squared(ChannelMask channels) const {
  double sum = 0;
  for (size_t c = 0; c < 4; ++c) sum += (channels >> c & 1) != 0 ? squared_sum[c] : 0;
  return sum / static_cast<double>(pixels * std::popcount(channels));
}

double ErrorStats::psnr(ChannelMask channels) const { return to_psnr(mean_squared(channels)); }

double to_psnr(double mean_squared_error) {
  return mean_squared_error > 0 ? std::min(kMaxPsnr, -10 * std::log10(mean_squared_error)) : kMaxPsnr;
}

ErrorStats measure_error(const LazyImage& reference, const LazyImage& other) {
  check_same_size(reference, other);
  std::vector<ErrorStats> rows(reference.height(), {.pixels = static_cast<size_t>(reference.width())});
  for_each_plane_pair(reference, other, kRgba, [&](int y, int c, const float* a, const float* b) {
    const PlaneError error = plane_error(a, b, padded_width(reference.width()));
    rows[y].squared_sum[c] = error.squared_sum;
    rows[y].largest[c] = error.largest;
  });
  ErrorStats total;
  for (const ErrorStats& row : rows) total.add(row);
  return total;
}

double seen_error(const LazyImage& reference, const LazyImage& other) {
  check_same_size(reference, other);
  const int width = reference.width();
  std::vector<double> rows(reference.height());
  parallel_rows(width, reference.height(), [&](int first, int end) {
    RgbaRow row_a(reference);
    RgbaRow row_b(other);
    for (int y = first; y < end; ++y) {
      row_a.load(y);
      row_b.load(y);
      rows[y] = seen_error_of(row_a, row_b, width);
    }
  });
  return std::accumulate(rows.begin(), rows.end(), 0.0) / (6.0 * static_cast<double>(reference.extent().area()));
}

double multi_exposure_error(const LazyImage& reference, const LazyImage& other) {
  check_same_size(reference, other);
  std::vector<double> rows(reference.height());
  for_each_plane_pair(reference, other, kRgb, [&](int y, int /*channel*/, const float* a, const float* b) {
    rows[y] += exposures_error(a, b, padded_width(reference.width()));
  });
  return std::accumulate(rows.begin(), rows.end(), 0.0) /
         (3.0 * kExposures * static_cast<double>(reference.extent().area()));
}

double scored_error(const LazyImage& reference, const LazyImage& other, const Output& output) {
  const Preparation& steps = output.preparation;
  const LazyImage a = as_scored(reference, steps);
  const LazyImage b = as_scored(other, steps);
  if (output.is_scored_as_seen) return seen_error(a, b);
  const bool is_hdr_color = steps.hdr && !steps.normal && (output.scored_channels & kRgb) == kRgb;
  return is_hdr_color ? multi_exposure_error(a, b) : measure_error(a, b).mean_squared(output.scored_channels);
}

double texture_psnr(const Prepared& prepared, const Texture& texture) {
  if (prepared.copy) return kMaxPsnr;
  const std::vector<SurfaceIndex> indices = surfaces_of(texture.shape());
  const int count = texture.shape().surfaces_in_level(0);
  double total = 0;
  for (int i = 0; i < count; ++i)
    total += scored_error(prepared.references.at(i), texture.decode_lazily(indices[i]), prepared.output);
  return to_psnr(total / count);
}

}  // namespace texbake
