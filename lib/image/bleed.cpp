// A hidden pixel beside visible ones takes their mean. Any other takes its colour from a half-size image that has been
// filled in the same way.

#include "image/bleed.h"

#include <algorithm>
#include <type_traits>

#include "image/filter.h"
#include "image/resample.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

template <class Sample, size_t kChannels>
class Bleeder {
 public:
  Bleeder(const Image& image, const Image& coarse, const std::array<Wrap, 3>& wrap)
      : image_(image), coarse_(coarse), wrap_(wrap) {}

  void fill_row(int y, Image& result) const {
    const int width = image_.width();
    const Rows rows = {row_at(y - 1), row_at(y), row_at(y + 1)};
    const auto* coarse_row = coarse_.row<Pixel>(std::min(y / 2, coarse_.height() - 1));
    const int coarse_last = coarse_.width() - 1;
    auto* output = result.mutable_row<Pixel>(y);
    std::copy_n(rows[1], width, output);
    for (int x = 0; x < width; ++x) {
      if (is_visible(rows[1][x])) continue;
      const bool at_edge = x == 0 || x == width - 1;
      const Columns columns = {at_edge ? wrap_position(x - 1, width, wrap_[0]) : x - 1, x,
                               at_edge ? wrap_position(x + 1, width, wrap_[0]) : x + 1};
      output[x] =
          has_visible(rows, columns) ? mean_of_visible(rows, columns) : coarse_row[std::min(x / 2, coarse_last)];
      output[x].back() = 0;
    }
  }

 private:
  using Pixel = std::array<Sample, kChannels>;
  using Rows = std::array<const Pixel*, 3>;
  using Columns = std::array<int, 3>;

  static bool is_visible(const Pixel& pixel) { return pixel.back() > 0; }

  static bool has_visible(const Rows& rows, const Columns& columns) {
    Sample most = 0;
    for (const Pixel* row : rows) {
      for (const int x : columns) most = std::max(most, row[x].back());
    }
    return most > 0;
  }

  static Pixel mean_of_visible(const Rows& rows, const Columns& columns) {
    std::array<float, kChannels> sums = {};
    float total = 0;
    for (size_t i = 0; i < 9; ++i) {
      const Pixel& pixel = rows[i / 3][columns[i % 3]];
      // Neighbours that share a side count for more than those at the corners.
      const float weight = std::max<Sample>(pixel.back(), 0) * (i % 2 == 1 ? 4.0f : 1.0f);
      for (size_t c = 0; c < kChannels; ++c) sums[c] += weight * pixel[c];
      total += weight;
    }
    constexpr float kRounding = std::is_integral_v<Sample> ? 0.5f : 0;
    Pixel mean;
    for (size_t c = 0; c < kChannels; ++c) mean[c] = static_cast<Sample>(sums[c] / total + kRounding);
    return mean;
  }

  const Pixel* row_at(int y) const { return image_.row<Pixel>(wrap_position(y, image_.height(), wrap_[1])); }

  const Image& image_;
  const Image& coarse_;
  std::array<Wrap, 3> wrap_;
};

template <class Sample>
Image fill_hidden(const Image& image, const Image& coarse, const std::array<Wrap, 3>& wrap) {
  Image result(image.extent(), image.channels(), image.type());
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      image.is_grey() ? Bleeder<Sample, 2>(image, coarse, wrap).fill_row(y, result)
                      : Bleeder<Sample, 4>(image, coarse, wrap).fill_row(y, result);
    }
  });
  return result;
}

}  // namespace

Image bleed_edges(const Image& image, const std::array<Wrap, 3>& wrap) {
  std::vector<ScaleStep> steps;
  for (Extent size = image.extent(); size.area() > 1; steps.push_back({size, Filter::Box})) {
    size = {(size.width + 1) / 2, (size.height + 1) / 2};
  }
  const Meaning weighted = {.alpha = AlphaUse::Straight};
  std::vector<Image> pyramid = {image};
  for (const LazyImage& level : resample(image, {weighted, weighted, image.type()}, steps, wrap))
    pyramid.push_back(level.whole());
  constexpr std::array kFillers = {fill_hidden<uint8_t>, fill_hidden<uint16_t>, fill_hidden<float>};
  const auto fill = kFillers[static_cast<size_t>(image.type())];
  for (; pyramid.size() > 1; pyramid.pop_back()) {
    Image& finer = pyramid[pyramid.size() - 2];
    finer = fill(finer, pyramid.back(), wrap);
  }
  return pyramid.front();
}

}  // namespace texbake
