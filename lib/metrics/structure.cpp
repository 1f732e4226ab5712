// Measures of where two images differ.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "metrics/rgba_row.h"
#include "texbake/metrics.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr int kCell = 4;

/// Sums over some pixels of one channel of two images.
struct Sums {
  double count = 0;
  double a = 0;
  double b = 0;
  double squares = 0;
  double products = 0;

  Sums operator+(const Sums& o) const {
    return {count + o.count, a + o.a, b + o.b, squares + o.squares, products + o.products};
  }
  double squared_error() const { return std::max(0.0, squares - 2 * products); }

  /// Wang, Bovik, Sheikh and Simoncelli's structural similarity, with their constants.
  double similarity() const {
    constexpr double kC1 = 0.01 * 0.01, kC2 = 0.03 * 0.03;
    const double mean_product = a * b / (count * count);
    const double mean_squares = (a * a + b * b) / (count * count);
    return (2 * mean_product + kC1) * (2 * (products / count - mean_product) + kC2) /
           ((mean_squares + kC1) * (squares / count - mean_squares + kC2));
  }
};

using CellRow = std::vector<std::array<Sums, 4>>;

/// The sums for one row of 4x4 cells. One cell more at the end, and any row past the last, stay empty.
CellRow sum_cells(const Image& reference, const Image& other, int row) {
  CellRow cells((reference.width() + kCell - 1) / kCell + 1);
  RgbaRow row_a(reference);
  RgbaRow row_b(other);
  for (int y = row * kCell; y < std::min(reference.height(), (row + 1) * kCell); ++y) {
    row_a.load(y);
    row_b.load(y);
    for (int c = 0; c < 4; ++c) {
      const float* plane_a = row_a.plane(c);
      const float* plane_b = row_b.plane(c);
      for (int x = 0; x < reference.width(); ++x) {
        const double a = plane_a[x];
        const double b = plane_b[x];
        cells[x / kCell][c] = cells[x / kCell][c] + Sums{1, a, b, a * a + b * b, a * b};
      }
    }
  }
  return cells;
}

}  // namespace

Structure measure_structure(const Image& reference, const Image& other, ChannelMask channels) {
  check_same_size(reference, other);
  const int columns = (reference.width() + kCell - 1) / kCell;
  const int rows = (reference.height() + kCell - 1) / kCell;
  // Windows are 8x8 and overlap by half. An image too small for one has a smaller one.
  const Extent windows = {std::max(1, columns - 1), std::max(1, rows - 1)};
  const int channel_count = std::popcount(channels);
  std::vector<Structure> by_row(rows);
  parallel_rows(reference.width() * kCell, rows, [&](int first, int end) {
    CellRow upper = sum_cells(reference, other, first);
    for (int row = first; row < end; ++row) {
      CellRow lower = sum_cells(reference, other, row + 1);
      Structure& result = by_row[row];
      for (int x = 0; x < columns; ++x) {
        double error = 0;
        for (int c = 0; c < 4; ++c) {
          if ((channels >> c & 1) == 0) continue;
          error += upper[x][c].squared_error() / upper[x][c].count / channel_count;
          if (x < windows.width && row < windows.height)
            result.ssim += (upper[x][c] + upper[x + 1][c] + lower[x][c] + lower[x + 1][c]).similarity();
        }
        if (error > result.worst_error) result = {result.ssim, x * kCell, row * kCell, error};
      }
      upper = std::move(lower);
    }
  });
  Structure whole = *std::max_element(by_row.begin(), by_row.end(), [](const Structure& a, const Structure& b) {
    return a.worst_error < b.worst_error;
  });
  whole.ssim = std::accumulate(by_row.begin(), by_row.end(), 0.0,
                               [](double sum, const Structure& row) { return sum + row.ssim; }) /
               static_cast<double>(windows.area() * channel_count);
  return whole;
}

Image difference_picture(const Image& reference, const Image& other, ChannelMask channels) {
  check_same_size(reference, other);
  Image picture(reference.extent(), 3, SampleType::U8);
  std::fill_n(picture.mutable_row(0), picture.pitch() * picture.height(), 0);
  for_each_plane_pair(reference, other, channels, [&](int y, int channel, const float* a, const float* b) {
    uint8_t* row = picture.mutable_row(y);
    const bool as_grey = channel == 3 || channels == kRed;
    for (int x = 0; x < picture.width(); ++x) {
      const auto shade = static_cast<uint8_t>(std::min(255.0f, std::abs(a[x] - b[x]) * (255 * kDifferenceGain) + 0.5f));
      for (int c = as_grey ? 0 : channel; c <= (as_grey ? 2 : channel); ++c)
        row[3 * x + c] = std::max(row[3 * x + c], shade);
    }
  });
  return picture;
}

}  // namespace texbake
