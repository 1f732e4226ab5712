#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "codecs/half.h"
#include "codecs/plain/plain.h"
#include "texbake/threads.h"

namespace texbake::plain {
namespace {

/// The nearest sample. A signed field's -1..1 becomes 0..1, and its most negative code also means -1.
template <class Sample>
Sample sample_of(uint32_t code, BitField field, Numeric numeric) {
  if constexpr (std::is_floating_point_v<Sample>) {
    return field.bits == 16 ? half_to_float(code) : std::bit_cast<float>(code);
  } else {
    uint64_t largest = field.max_code();
    if (numeric == Numeric::Signed) {
      code = std::max(code ^ 1U << (field.bits - 1), 1U) - 1;
      --largest;
    }
    return (uint64_t{code} * 2 * std::numeric_limits<Sample>::max() + largest) / (2 * largest);
  }
}

/// Reads one field of every pixel into one channel of the image.
template <class Sample>
void unpack_field(const PixelFormat& format, BitField field, Bytes pixels, int channel, Image& image) {
  // A table pays as soon as there are more pixels than codes.
  std::vector<Sample> table(field.bits <= 16 && field.max_code() < image.extent().area() ? field.max_code() + 1 : 0);
  for (uint32_t code = 0; code < table.size(); ++code) table[code] = sample_of<Sample>(code, field, format.numeric);
  const int byte_count = (field.shift % 8 + field.bits + 7) / 8;
  parallel_rows(image.width(), image.height(), [&, width = image.width(), step = image.channels()](int first, int end) {
    for (int y = first; y < end; ++y) {
      const uint8_t* bytes = &pixels[static_cast<size_t>(y) * width * format.bytes + field.shift / 8];
      Sample* samples = image.mutable_row<Sample>(y) + channel;
      for (int x = 0; x < width; ++x, bytes += format.bytes) {
        uint32_t code = bytes[0];
        for (int i = 1; i < byte_count; ++i) code |= uint32_t{bytes[i]} << 8 * i;
        code = code >> field.shift % 8 & field.max_code();
        samples[x * step] = table.empty() ? sample_of<Sample>(code, field, format.numeric) : table[code];
      }
    }
  });
}

template <class Sample>
Image unpack_as(const PixelFormat& format, Bytes pixels, Extent extent) {
  const BitLayout& layout = format.layout;
  const int colors = layout[1].bits == 0 || format.is_luminance() ? 1 : 3;
  Image image(extent, colors + (layout[3].bits > 0 ? 1 : 0), static_cast<SampleType>(sizeof(Sample) / 2));
  if (layout[colors - 1].bits == 0) std::memset(image.mutable_row(0), 0, image.pitch() * extent.height);
  for (int channel = 0; channel < image.channels(); ++channel) {
    const BitField field = layout[channel < colors ? channel : 3];
    if (field.bits > 0) unpack_field<Sample>(format, field, pixels, channel, image);
  }
  return image;
}

}  // namespace

Image unpack(const PixelFormat& format, Bytes pixels, Extent extent) {
  if (format.is_float()) return unpack_as<float>(format, pixels, extent);
  return (format.layout[0].bits > 8 ? unpack_as<uint16_t> : unpack_as<uint8_t>)(format, pixels, extent);
}

}  // namespace texbake::plain
