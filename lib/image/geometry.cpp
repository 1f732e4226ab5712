#include "image/geometry.h"

#include <algorithm>
#include <functional>

#include "image/filter.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// An image like `model`, made row by row.
Image from_rows(const Image& model, Extent extent, const std::function<void(int y, uint8_t* row)>& make_row) {
  Image result(extent, model.channels(), model.type());
  parallel_rows(extent.width, extent.height, [&](int first, int end) {
    for (int y = first; y < end; ++y) make_row(y, result.mutable_row(y));
  });
  return result;
}

}  // namespace

Image flip_rows(const Image& image) {
  return from_rows(image, image.extent(), [&](int y, uint8_t* row) {
    std::copy_n(image.row(image.height() - 1 - y), image.row_bytes(), row);
  });
}

Image flip_columns(const Image& image) {
  const int size = image.pixel_bytes();
  return from_rows(image, image.extent(), [&](int y, uint8_t* row) {
    const uint8_t* last = image.row(y) + image.row_bytes() - size;
    for (int x = 0; x < image.width(); ++x) std::copy_n(last - x * size, size, row + x * size);
  });
}

Image rotate_half_turn(const Image& image) { return flip_columns(flip_rows(image)); }

Image pad(const Image& image, Extent extent, const std::array<Wrap, 3>& wrap) {
  const int size = image.pixel_bytes();
  return from_rows(image, extent, [&](int y, uint8_t* row) {
    std::copy_n(image.row(wrap_position(y, image.height(), wrap[1])), image.row_bytes(), row);
    for (int x = image.width(); x < extent.width; ++x) {
      std::copy_n(row + wrap_position(x, image.width(), wrap[0]) * size, size, row + x * size);
    }
  });
}

}  // namespace texbake
