#include "image/rgba_row.h"

#include <algorithm>

namespace texbake {

/// A fifth plane of ones stands in for missing alpha.
RgbaRow::RgbaRow(const LazyImage& image)
    : reader_(std::make_shared<RowReader>(image)),
      channels_(image.channels()),
      stride_(padded_width(image.width())),
      values_(5 * stride_) {
  std::fill_n(values_.data() + 4 * stride_, image.width(), 1.0f);
}

void RgbaRow::load(int y) {
  const RowReader::Place place = reader_->find(y);
  unpack_row(place.rows, place.y, {}, channels_, values_.data());
}

float* RgbaRow::plane(int channel) {
  const int alpha = channels_ % 2 == 0 ? channels_ - 1 : 4;
  const int color = channels_ <= 2 ? 0 : channel;
  return values_.data() + (channel == 3 ? alpha : color) * stride_;
}

}  // namespace texbake
