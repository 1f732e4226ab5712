#include "image/float_range.h"

#include <atomic>
#include <bit>

#include "texbake/threads.h"

namespace texbake {

FloatRange find_float_range(const LazyImage& image) {
  if (image.type() != SampleType::F32) return {};
  // Bit patterns order magnitudes as the floats do, NaN last. Gathering sign bits lets the loop be vectorised.
  constexpr auto kLimit = std::bit_cast<uint32_t>(kLargestHalf);
  constexpr uint32_t kSign = 0x80000000;
  std::atomic<uint32_t> negative = 0;
  std::atomic<uint32_t> excessive = 0;
  const int count = image.width() * image.channels();
  parallel_rows(image.width(), image.height(), [&, count](int first, int end) {
    uint32_t signs = 0;
    uint32_t overshoots = 0;
    const Image rows = image.rows(first, end);
    for (int y = 0; y < rows.height(); ++y) {
      const auto* samples = rows.row<uint32_t>(y);
      for (int i = 0; i < count; ++i) {
        signs |= samples[i] & (samples[i] - 1);  // Zero with a sign is not negative.
        overshoots |= kLimit - (samples[i] & ~kSign);
      }
    }
    negative |= signs;
    excessive |= overshoots;
  });
  return {(negative & kSign) != 0, (excessive & kSign) != 0};
}

}  // namespace texbake
