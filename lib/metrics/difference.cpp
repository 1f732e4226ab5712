#include <algorithm>
#include <cmath>

#include "metrics/image_pair.h"
#include "texbake/metrics.h"
#include "texbake/threads.h"

namespace texbake {

Image difference_picture(const Image& reference, const Image& other, ChannelMask channels) {
  check_same_size(reference, other);
  Image picture(reference.extent(), 3, SampleType::U8);
  const size_t width = padded_width(picture.width());
  parallel_rows(picture.width(), picture.height(), [&](int first, int end) {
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
      pack_row(shades.data(), {}, picture, y);
    }
  });
  return picture;
}

}  // namespace texbake
