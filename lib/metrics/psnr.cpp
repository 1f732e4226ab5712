#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "image/resample.h"
#include "metrics/image_pair.h"
#include "metrics/plane_error.h"
#include "texbake/metrics.h"

namespace texbake {
namespace {

/// Where alpha is opacity, colour counts only as far as it shows.
LazyImage as_scored(const LazyImage& image, const Preparation& steps) {
  if (steps.alpha != AlphaMode::Opacity || steps.premultiplied) return image;
  return reinterpret_values(image, {.alpha = AlphaUse::Straight}, {}, std::max(image.type(), SampleType::U16));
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

double multi_exposure_error(const LazyImage& reference, const LazyImage& other) {
  check_same_size(reference, other);
  std::vector<double> rows(reference.height());
  for_each_plane_pair(reference, other, kRgb, [&](int y, int /*channel*/, const float* a, const float* b) {
    rows[y] += exposures_error(a, b, padded_width(reference.width()));
  });
  return std::accumulate(rows.begin(), rows.end(), 0.0) /
         (3.0 * kExposures * static_cast<double>(reference.extent().area()));
}

double texture_psnr(const Prepared& prepared, const Texture& texture) {
  if (prepared.copy) return kMaxPsnr;
  const std::vector<SurfaceIndex> indices = surfaces_of(texture.shape());
  const Preparation& steps = prepared.output.preparation;
  const ChannelMask channels = prepared.output.scored_channels;
  const bool is_hdr_color = steps.hdr && !steps.normal && (channels & kRgb) == kRgb;
  const int count = texture.shape().surfaces_in_level(0);
  double total = 0;
  for (int i = 0; i < count; ++i) {
    const LazyImage reference = as_scored(prepared.references.at(i), steps);
    const LazyImage decoded = as_scored(texture.decode_lazily(indices[i]), steps);
    total += is_hdr_color ? multi_exposure_error(reference, decoded)
                          : measure_error(reference, decoded).mean_squared(channels);
  }
  return to_psnr(total / count);
}

}  // namespace texbake
