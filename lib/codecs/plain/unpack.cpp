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
    // An unsigned float is a half without its sign and its lowest bits.
    return half_to_float(numeric == Numeric::UnsignedFloat && field.bits > 0 ? code << (15 - field.bits) : code);
  } else {
    uint64_t largest = field.max_code();
    if (numeric == Numeric::Signed) {
      code = std::max(code ^ 1U << (field.bits - 1), 1U) - 1;
      --largest;
    }
    return (uint64_t{code} * 2 * std::numeric_limits<Sample>::max() + largest) / (2 * largest);
  }
}

/// Reads one field of at most 16 bits. An absent one reads as 0.
template <class Sample>
class FieldReader {
 public:
  /// A table pays as soon as there are more pixels than codes.
  FieldReader(BitField field, Numeric numeric, size_t pixel_count)
      : field_(field), numeric_(numeric), table_(field.max_code() < pixel_count ? field.max_code() + 1 : 0) {
    for (uint32_t code = 0; field.bits > 0 && code < table_.size(); ++code)
      table_[code] = sample_of<Sample>(code, field, numeric);
  }

  template <class Pixel>
  void read_row(const uint8_t* pixels, size_t width, Sample* output, size_t step) const {
    const Sample* table = table_.empty() ? nullptr : table_.data();
    const BitField field = field_;
    for (size_t x = 0; x < width; ++x) {
      Pixel pixel;
      std::memcpy(&pixel, pixels + x * sizeof(Pixel), sizeof(Pixel));
      const uint32_t code = pixel >> field.shift & field.max_code();
      output[x * step] = table != nullptr ? table[code] : sample_of<Sample>(code, field, numeric_);
    }
  }

 private:
  BitField field_;
  Numeric numeric_;
  std::vector<Sample> table_;
};

template <class Sample>
Image unpack_as(const PixelFormat& format, Bytes pixels, Extent extent) {
  using Reader = FieldReader<Sample>;
  Image image(extent, format.decoded_channels(), static_cast<SampleType>(sizeof(Sample) / 2));
  std::vector<Reader> readers;
  readers.reserve(image.channels());
  for (int c = 0; c < image.channels(); ++c)
    readers.emplace_back(format.layout[image.is_grey() ? 3 * c : c], format.numeric, extent.area());
  constexpr std::array kBySize = {&Reader::template read_row<uint8_t>, &Reader::template read_row<uint16_t>,
                                  &Reader::template read_row<uint32_t>, &Reader::template read_row<uint64_t>};
  const auto read_row = kBySize[std::countr_zero(static_cast<unsigned>(format.bytes))];
  parallel_rows(extent.width, extent.height, [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      const uint8_t* row = &pixels[static_cast<size_t>(y) * extent.width * format.bytes];
      for (size_t c = 0; c < readers.size(); ++c)
        (readers[c].*read_row)(row, extent.width, image.mutable_row<Sample>(y) + c, readers.size());
    }
  });
  return image;
}

}  // namespace

Image unpack(const PixelFormat& format, Bytes pixels, Extent extent) {
  if (format.is_float()) return unpack_as<float>(format, pixels, extent);
  return (format.layout[0].bits > 8 ? unpack_as<uint16_t> : unpack_as<uint8_t>)(format, pixels, extent);
}

}  // namespace texbake::plain
