#include "metrics/rgba_row.h"

#include <fmt/core.h>

#include <algorithm>

#include "texbake/error.h"
#include "texbake/threads.h"

namespace texbake {

/// A fifth plane of ones stands in for missing alpha.
RgbaRow::RgbaRow(const Image& image) : image_(image), stride_(padded_width(image.width())), values_(5 * stride_) {
  std::fill_n(values_.data() + 4 * stride_, image.width(), 1.0f);
}

const float* RgbaRow::plane(int channel) {
  const int alpha = image_.has_alpha_channel() ? image_.channels() - 1 : 4;
  const int color = image_.is_grey() ? 0 : channel;
  return values_.data() + (channel == 3 ? alpha : color) * stride_;
}

void check_same_size(const Image& reference, const Image& other) {
  if (reference.extent() == other.extent()) return;
  throw Error(fmt::format("a {}x{} image cannot be compared with a {}x{} one; choose another --level or resize one",
                          reference.width(), reference.height(), other.width(), other.height()));
}

void for_each_plane_pair(const Image& a, const Image& b, ChannelMask channels,
                         const std::function<void(int, int, const float*, const float*)>& visit) {
  parallel_rows(a.width(), a.height(), [&](int first, int end) {
    RgbaRow row_a(a);
    RgbaRow row_b(b);
    for (int y = first; y < end; ++y) {
      row_a.load(y);
      row_b.load(y);
      for (int c = 0; c < 4; ++c) {
        if ((channels >> c & 1) != 0) visit(y, c, row_a.plane(c), row_b.plane(c));
      }
    }
  });
}

}  // namespace texbake
