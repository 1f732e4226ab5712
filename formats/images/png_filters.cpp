#include "images/png_filters.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <vector>

namespace texbake {
namespace {

int predict_left(int left, int /*above*/, int /*corner*/) { return left; }
int predict_average(int left, int above, int /*corner*/) { return (left + above) >> 1; }

/// Whichever neighbour is nearest to left + above - corner. Masks keep out branches, which noise would mispredict.
int predict_paeth(int left, int above, int corner) {
  const int from_left = std::abs(above - corner);
  const int from_above = std::abs(left - corner);
  const int from_corner = std::abs(left + above - 2 * corner);
  const int other = above ^ ((above ^ corner) & (from_corner - from_above) >> 31);
  return left ^ ((left ^ other) & (std::min(from_above, from_corner) - from_left) >> 31);
}

/// Each byte depends on the pixel before it, which is kept in registers.
template <size_t kPixelBytes, int (*kPredict)(int, int, int)>
void unfilter(uint8_t* __restrict row, const uint8_t* __restrict above, size_t size) {
  std::array<int, kPixelBytes> left = {};
  std::array<int, kPixelBytes> corner = {};
  for (size_t at = 0; at < size; at += kPixelBytes) {
    for (size_t i = 0; i < kPixelBytes; ++i) {
      left[i] = (row[at + i] + kPredict(left[i], above[at + i], corner[i])) & 0xFF;
      row[at + i] = static_cast<uint8_t>(left[i]);
      corner[i] = above[at + i];
    }
  }
}

template <size_t kPixelBytes>
bool unfilter_rows(uint8_t* rows, size_t count, size_t size) {
  const std::vector<uint8_t> zeros(size);
  const uint8_t* above = zeros.data();
  for (size_t y = 0; y < count; ++y, rows += size + 1) {
    uint8_t* row = rows + 1;
    switch (rows[0]) {
      case 0: break;
      case 1: unfilter<kPixelBytes, predict_left>(row, above, size); break;
      case 2: std::transform(row, row + size, above, row, std::plus<>()); break;
      case 3: unfilter<kPixelBytes, predict_average>(row, above, size); break;
      case 4: unfilter<kPixelBytes, predict_paeth>(row, above, size); break;
      default: return false;
    }
    rows[0] = 0;
    above = row;
  }
  return true;
}

}  // namespace

bool unfilter_png_rows(uint8_t* rows, size_t count, size_t row_bytes, int pixel_bytes) {
  switch (pixel_bytes) {
    case 1: return unfilter_rows<1>(rows, count, row_bytes);
    case 2: return unfilter_rows<2>(rows, count, row_bytes);
    case 3: return unfilter_rows<3>(rows, count, row_bytes);
    case 4: return unfilter_rows<4>(rows, count, row_bytes);
    case 6: return unfilter_rows<6>(rows, count, row_bytes);
    default: return unfilter_rows<8>(rows, count, row_bytes);
  }
}

}  // namespace texbake
