#include "image/alpha.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <vector>

#include "image/channels.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr int kFull = 65535;

/// The lowest 16-bit alpha that passes the test, also after rounding to 8 bits.
int passing_alpha(float cutoff) { return static_cast<int>(std::ceil(cutoff * 255)) * 257 - 128; }

/// With alpha in the top bits of a whole pixel, the compiler can vectorise the loop.
template <class Pixel, class Sample, class Visit>
void for_each_alpha_in(const uint8_t* row, int width, Visit visit) {
  for (int x = 0; x < width; ++x) {
    Pixel pixel;
    std::memcpy(&pixel, row + x * sizeof(Pixel), sizeof(Pixel));
    visit(x, static_cast<int>(pixel >> 8 * (sizeof(Pixel) - sizeof(Sample))) * (sizeof(Sample) == 1 ? 257 : 1));
  }
}

/// Calls visit(x, alpha) along a row, with alpha on a 16-bit scale.
template <class Visit>
void for_each_alpha(const Image& image, int y, Visit visit) {
  const uint8_t* row = image.row(y);
  if (image.type() == SampleType::U8) {
    image.is_grey() ? for_each_alpha_in<uint16_t, uint8_t>(row, image.width(), visit)
                    : for_each_alpha_in<uint32_t, uint8_t>(row, image.width(), visit);
  } else {
    image.is_grey() ? for_each_alpha_in<uint32_t, uint16_t>(row, image.width(), visit)
                    : for_each_alpha_in<uint64_t, uint16_t>(row, image.width(), visit);
  }
}

/// The threshold, above 0, at which the share of passing pixels is nearest to `coverage`; of equals, the one nearest
/// to `preferred`.
int threshold_for(const Image& image, double coverage, int preferred) {
  std::vector<uint32_t> histogram(kFull + 1);
  for (int y = 0; y < image.height(); ++y) for_each_alpha(image, y, [&](int /*x*/, int alpha) { ++histogram[alpha]; });
  const auto wanted = static_cast<int64_t>(std::llround(coverage * static_cast<double>(image.extent().area())));
  int64_t passing = 0;
  int64_t best_cost = INT64_MAX;
  int best = preferred;
  for (int threshold = kFull; threshold > 0; --threshold) {
    passing += histogram[threshold];
    const int64_t cost = std::abs(passing - wanted) * (kFull + 1) + std::abs(threshold - preferred);
    if (cost < best_cost) best = threshold;
    best_cost = std::min(best_cost, cost);
  }
  return best;
}

}  // namespace

double alpha_coverage(const LazyImage& image, float cutoff) {
  const int lowest = passing_alpha(cutoff);
  std::atomic<size_t> passing = 0;
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    const Image rows = image.rows(first, end);
    int in_band = 0;
    for (int y = 0; y < rows.height(); ++y)
      for_each_alpha(rows, y, [&](int /*x*/, int alpha) { in_band += alpha >= lowest ? 1 : 0; });
    passing += in_band;
  });
  return static_cast<double>(passing) / static_cast<double>(image.extent().area());
}

void match_coverage(Image& image, float cutoff, double coverage, float margin) {
  const int gap = static_cast<int>(margin * kFull);
  const int to = passing_alpha(cutoff);
  const int from = threshold_for(image, coverage, to);
  const double below = static_cast<double>(std::max(to - gap, 0)) / from;
  const double above = static_cast<double>(std::max(kFull - to - gap, 0)) / std::max(1, kFull - from);
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      uint16_t* output = image.mutable_row<uint16_t>(y) + image.channels() - 1;
      for_each_alpha(image, y, [&](int x, int alpha) {
        const int bent =
            alpha < from ? static_cast<int>(alpha * below) : kFull - static_cast<int>((kFull - alpha) * above);
        output[x * image.channels()] = static_cast<uint16_t>(bent);
      });
    }
  });
}

Image cut_out(const Image& image, float cutoff) {
  const int lowest = passing_alpha(cutoff);
  Image result(image.extent(), 4, SampleType::U8);
  // Band by band, the steps stay in the cache.
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    const Image band = image.crop(0, first, {image.width(), end - first});
    Image output = result.crop(0, first, band.extent());
    copy_channels(convert(band, band.channels(), SampleType::U8), {Pick::Red, Pick::Green, Pick::Blue, Pick::One},
                  output);
    for (int y = 0; y < band.height(); ++y) {
      auto* pixels = output.mutable_row<uint32_t>(y);
      for_each_alpha(band, y, [pixels, lowest](int x, int alpha) { pixels[x] &= alpha >= lowest ? ~0U : 0; });
    }
  });
  return result;
}

}  // namespace texbake
