#include "metrics/image_pair.h"

#include "texbake/error.h"
#include "texbake/threads.h"

namespace texbake {

void check_same_size(const LazyImage& reference, const LazyImage& other) {
  if (reference.extent() == other.extent()) return;
  throw Error(Code::InputsDisagree,
              phrase("a {} image cannot be compared with a {} one", reference.extent(), other.extent()),
              phrase("choose another {} or resize one", Option{"level"}));
}

void for_each_plane_pair(const LazyImage& a, const LazyImage& b, ChannelMask channels,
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
