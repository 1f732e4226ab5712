#include "image/highlights.h"

#include <cmath>
#include <numeric>

#include "texbake/threads.h"

namespace texbake {
namespace {

/// Pixels that outshine a neighbour by a share of the whole panorama's light, and the samples each way around them.
/// Shares bound how many there can be. The errors of fainter ones are small, and cancel.
struct Grade {
  double share;
  uint8_t samples;
};
/// Chosen so that the light of Blender's eight studio HDRIs, and of a sun of one pixel, is kept to within 1%.
constexpr Grade kLamp = {1.0 / 50000, 3}, kSun = {1.0 / 1000, Highlights::kMostSamples};
/// In a small panorama every pixel has a large share. A highlight also stands out by this many times the mean.
constexpr double kLeastContrast = 2;

struct Spot {
  int x;
  uint8_t samples;
};

float brightness_at(const Image& image, int x, int y) {
  const float* pixel = image.row<float>(y) + x * image.channels();
  const float sum = image.is_grey() ? pixel[0] : pixel[0] + pixel[1] + pixel[2];
  return std::isfinite(sum) && sum > 0 ? sum : 0;
}

std::vector<Spot> spots_in_row(const Image& panorama, int y, double total, double least) {
  const int width = panorama.width();
  std::vector<Spot> spots;
  for (int x = 0; x < width; ++x) {
    const float brightness = brightness_at(panorama, x, y);
    if (brightness <= least) continue;
    const float contrast = brightness - std::min({brightness_at(panorama, (x + 1) % width, y),
                                                  brightness_at(panorama, (x + width - 1) % width, y),
                                                  brightness_at(panorama, x, std::max(y - 1, 0)),
                                                  brightness_at(panorama, x, std::min(y + 1, panorama.height() - 1))});
    if (contrast > least) spots.push_back({x, contrast > kSun.share * total ? kSun.samples : kLamp.samples});
  }
  return spots;
}

}  // namespace

Highlights::Highlights(const Image& panorama) : height_(panorama.height()), rows_(height_) {
  if (panorama.type() != SampleType::F32) return;
  std::vector<double> sums(height_);
  std::vector<float> peaks(height_);
  parallel_rows(panorama.width(), height_, [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      double sum = 0;
      float peak = 0;
      for (int x = 0; x < panorama.width(); ++x) {
        const float brightness = brightness_at(panorama, x, y);
        sum += brightness;
        peak = std::max(peak, brightness);
      }
      sums[y] = sum;
      peaks[y] = peak;
    }
  });
  const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
  const double least = total * std::max(kLamp.share, kLeastContrast / static_cast<double>(panorama.extent().area()));
  for (int y = 0; y < height_; ++y) {
    if (peaks[y] <= least) continue;
    for (const Spot& spot : spots_in_row(panorama, y, total, least)) mark_around(spot.x, y, spot.samples);
  }
}

/// A face's pixel reaches less than one row from its centre, and a bilinear sample one more. Columns crowd together
/// towards the poles.
void Highlights::mark_around(int x, int y, uint8_t samples) {
  constexpr int kRowReach = 2;
  const int width = 2 * height_;
  for (int row = std::max(0, y - kRowReach); row <= std::min(height_ - 1, y + kRowReach); ++row) {
    const int rows_from_pole = std::min(row, height_ - 1 - row);
    const int reach = rows_from_pole < kRowReach ? height_ : 1 + height_ / (2 * rows_from_pole);
    rows_[row].resize(width, 1);
    for (int column = x - reach; column <= x + reach; ++column) {
      uint8_t& mark = rows_[row][(column + width) % width];
      mark = std::max(mark, samples);
    }
  }
}

}  // namespace texbake
