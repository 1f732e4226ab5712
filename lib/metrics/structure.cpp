// Structural similarity, and the block that differs most.

#include <algorithm>
#include <bit>
#include <numeric>

#include "metrics/image_pair.h"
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
    // The means' and variances' divisions by the count cancel, once the constants are scaled by its square.
    const double scale = count * count;
    const double product = a * b;
    const double square = a * a + b * b;
    return (2 * product + kC1 * scale) * (2 * (products * count - product) + kC2 * scale) /
           ((square + kC1 * scale) * (squares * count - square + kC2 * scale));
  }
};

using CellRow = std::vector<std::array<Sums, 4>>;

/// Sums rows of 4x4 cells.
class CellSummer {
 public:
  CellSummer(const LazyImage& reference, const LazyImage& other, ChannelMask channels)
      : extent_(reference.extent()),
        channels_(channels),
        rows_a_(kCell, RgbaRow(reference)),
        rows_b_(kCell, RgbaRow(other)) {}

  /// One cell more at the end, and any row past the last, stay empty.
  CellRow operator()(int row) {
    CellRow cells((extent_.width + kCell - 1) / kCell + 1);
    const int height = std::min(kCell, extent_.height - row * kCell);
    for (int y = 0; y < height; ++y) {
      rows_a_[y].load(row * kCell + y);
      rows_b_[y].load(row * kCell + y);
    }
    for (int c = 0; c < 4; ++c) {
      if ((channels_ >> c & 1) != 0 && height > 0) sum_channel(c, height, cells);
    }
    return cells;
  }

 private:
  /// Columns are summed apart, which the compiler vectorises. The planes' padding adds nothing.
  void sum_channel(int channel, int height, CellRow& cells) {
    constexpr int kColumns = padded_width(1);
    for (int left = 0; left < extent_.width; left += kColumns) {
      std::array<double, kColumns> a = {};
      std::array<double, kColumns> b = {};
      std::array<double, kColumns> squares = {};
      std::array<double, kColumns> products = {};
      for (int y = 0; y < height; ++y) {
        const float* row_a = rows_a_[y].plane(channel) + left;
        const float* row_b = rows_b_[y].plane(channel) + left;
        for (int x = 0; x < kColumns; ++x) {
          const double value_a = row_a[x];
          const double value_b = row_b[x];
          a[x] += value_a;
          b[x] += value_b;
          squares[x] += value_a * value_a + value_b * value_b;
          products[x] += value_a * value_b;
        }
      }
      for (int x = 0; x < kColumns && left + x < extent_.width; x += kCell) {
        const auto total = [x](const auto& sums) { return (sums[x] + sums[x + 1]) + (sums[x + 2] + sums[x + 3]); };
        const double count = height * std::min(kCell, extent_.width - left - x);
        cells[(left + x) / kCell][channel] = {count, total(a), total(b), total(squares), total(products)};
      }
    }
  }

  Extent extent_;
  ChannelMask channels_;
  std::vector<RgbaRow> rows_a_;
  std::vector<RgbaRow> rows_b_;
};

}  // namespace

Structure measure_structure(const LazyImage& reference, const LazyImage& other, ChannelMask channels) {
  check_same_size(reference, other);
  const int columns = (reference.width() + kCell - 1) / kCell;
  const int rows = (reference.height() + kCell - 1) / kCell;
  // Windows are 8x8 and overlap by half. An image too small for one has a smaller one.
  const Extent windows = {std::max(1, columns - 1), std::max(1, rows - 1)};
  const int channel_count = std::popcount(channels);
  std::vector<Structure> by_row(rows);
  // Each band sums one row of cells twice, so bands are made tall.
  parallel_rows(columns, rows, [&](int first, int end) {
    CellSummer sum_cells(reference, other, channels);
    CellRow upper = sum_cells(first);
    for (int row = first; row < end; ++row) {
      CellRow lower = sum_cells(row + 1);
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

}  // namespace texbake
