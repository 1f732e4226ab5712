#include <algorithm>
#include <cmath>

#include "metrics/image_pair.h"
#include "texbake/metrics.h"

namespace texbake {

LazyImage difference_picture(const LazyImage& reference, const LazyImage& other, ChannelMask channels) {
  check_same_size(reference, other);
  const auto shaded_rows = [=](int first, int end) {
    Image picture({reference.width(), end - first}, 3, SampleType::U8);
    const size_t width = padded_width(picture.width());
    RgbaRow row_a(reference);
    RgbaRow row_b(other);
    FloatArray shades(3 * width);
    const auto show = [&](int channel, int color) {
      if ((channels >> channel & 1) == 0) return;
      const float* a = row_a.plane(channel);
      const float* b = row_b.plane(channel);
      float* shade = shades.data() + color * width;
      for (size_t x = 0; x < width; ++x) shade[x] = std::max(shade[x], std::abs(a[x] - b[x]) * kDifferenceGain);
    };
    for (int y = first; y < end; ++y) {
      row_a.load(y);
      row_b.load(y);
      std::fill_n(shades.data(), 3 * width, 0.0f);
      for (int color = 0; color < 3; ++color) {
        show(channels == kRed ? 0 : color, color);
        show(3, color);
      }
      pack_row(shades.data(), {}, picture, y - first);
    }
    return picture;
  };
  return {reference.extent(), 3, SampleType::U8, shaded_rows};
}

}  // namespace texbake
