#include "image/geometry.h"

#include <algorithm>
#include <functional>

#include "image/filter.h"
#include "image/row_reader.h"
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

LazyImage flip_rows(const LazyImage& image) {
  return {image.extent(), image.channels(), image.type(),
          [image](int first, int end) { return flip_rows(image.rows(image.height() - end, image.height() - first)); }};
}

Image flip_columns(const Image& image) {
  const int size = image.pixel_bytes();
  return from_rows(image, image.extent(), [&](int y, uint8_t* row) {
    const uint8_t* last = image.row(y) + image.row_bytes() - size;
    for (int x = 0; x < image.width(); ++x) std::copy_n(last - x * size, size, row + x * size);
  });
}

Image rotate_half_turn(const Image& image) { return flip_columns(flip_rows(image)); }

void paste_rows(const Image& rows, Image& image, int first) {
  for (int y = 0; y < rows.height(); ++y) std::copy_n(rows.row(y), rows.row_bytes(), image.mutable_row(first + y));
}

LazyImage pad(const LazyImage& image, Extent extent, const Wraps& wrap) {
  const auto padded_rows = [=](int first, int end) {
    Image rows({extent.width, end - first}, image.channels(), image.type());
    const int size = rows.pixel_bytes();
    RowReader reader(image);
    for (int y = first; y < end; ++y) {
      const RowReader::Place source = reader.find(wrap_position(y, image.height(), wrap[1]));
      uint8_t* row = rows.mutable_row(y - first);
      std::copy_n(source.rows.row(source.y), source.rows.row_bytes(), row);
      for (int x = image.width(); x < extent.width; ++x)
        std::copy_n(row + wrap_position(x, image.width(), wrap[0]) * size, size, row + x * size);
    }
    return rows;
  };
  return {extent, image.channels(), image.type(), padded_rows};
}

}  // namespace texbake
