#include "image/rgba_row.h"

#include <algorithm>

namespace texbake {

/// A fifth plane of ones stands in for missing alpha.
RgbaRow::RgbaRow(const Image& image) : image_(image), stride_(padded_width(image.width())), values_(5 * stride_) {
  std::fill_n(values_.data() + 4 * stride_, image.width(), 1.0f);
}

float* RgbaRow::plane(int channel) {
  const int alpha = image_.has_alpha_channel() ? image_.channels() - 1 : 4;
  const int color = image_.is_grey() ? 0 : channel;
  return values_.data() + (channel == 3 ? alpha : color) * stride_;
}

}  // namespace texbake
