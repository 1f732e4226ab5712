// Radiance HDR: three 8-bit mantissas and a shared exponent for each pixel, plain or in runs.

#include <array>
#include <charconv>
#include <cmath>

#include "image/geometry.h"
#include "images/readers.h"
#include "texbake/text.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "Radiance HDR";

struct Header {
  Extent extent;
  bool is_bottom_up = false;
  bool is_right_to_left = false;
};

/// EXPOSURE is not undone: the values are those that the file's author chose to show.
Header read_header(ByteReader& reader) {
  for (std::string_view line = reader.text_until('\n'); !line.empty(); line = reader.text_until('\n')) {
    if (line == "FORMAT=32-bit_rle_xyze") throw_unsupported(kKind, "XYZ colour");
  }
  const std::vector<std::string_view> words = split(reader.text_until('\n'), ' ');
  if (words.size() != 4) throw_damaged(kKind, "its size is missing");
  if (!words[0].ends_with('Y') || !words[2].ends_with('X')) throw_unsupported(kKind, "a rotated pixel order");
  Extent extent;
  std::from_chars(words[1].data(), words[1].data() + words[1].size(), extent.height);
  std::from_chars(words[3].data(), words[3].data() + words[3].size(), extent.width);
  check_size_limits(extent.width, extent.height, SampleType::F32);
  return {extent, words[0] == "+Y", words[2] == "-X"};
}

/// A row in runs has one component after another. Calls visit(position, count, bytes) for each run, where `bytes` are
/// `count` values, or one to repeat.
template <class Visit>
void walk_runs(ByteReader& reader, int width, Visit visit) {
  if (reader.u16() != 0x0202 || reader.u16() != width) throw_damaged(kKind, "a row has the wrong length");
  for (int position = 0, end = width; end <= 4 * width; end += width) {
    while (position < end) {
      const int code = reader.u8();
      const int count = code > 128 ? code - 128 : code;
      if (count == 0 || count > end - position) throw_damaged(kKind, "a run has the wrong length");
      visit(position, count, reader.take(code > 128 ? 1 : count));
      position += count;
    }
  }
}

/// The steps are from one pixel to the next, and from one component to the next.
void to_floats(const uint8_t* rgbe, size_t pixel_step, size_t component_step, std::span<float> row) {
  static const std::array<float, 256> scales = [] {
    std::array<float, 256> table = {};
    for (int exponent = 1; exponent < 256; ++exponent) table[exponent] = std::ldexp(1.0f, exponent - 128 - 8);
    return table;
  }();
  for (size_t at = 0; at < row.size(); at += 3, rgbe += pixel_step) {
    const float scale = scales[rgbe[3 * component_step]];
    for (size_t c = 0; c < 3; ++c) row[at + c] = rgbe[c * component_step] * scale;
  }
}

void decode_runs(ByteReader reader, int width, std::span<float> row) {
  std::vector<uint8_t> components(4 * width);
  walk_runs(reader, width, [&](int position, int count, Bytes bytes) {
    uint8_t* run = &components[position];
    bytes.size() == 1 ? std::fill_n(run, count, bytes[0]) : std::copy_n(bytes.data(), count, run);
  });
  to_floats(components.data(), 1, width, row);
}

}  // namespace

ImageSize peek_radiance_size(Bytes start) {
  ByteReader reader(start, kKind);
  return {read_header(reader).extent, SampleType::F32};
}

SourceImage read_radiance(Bytes file, const ReadOptions& /*options*/) {
  ByteReader reader(file, kKind, Endian::Big);
  const Header header = read_header(reader);
  const Extent extent = header.extent;
  const int width = extent.width;
  const bool has_runs = width >= 8 && width < 32768 && ByteReader(reader).u32() >> 15 == 0x0202 << 1;
  // Finding the rows first shows that they are all there, and lets threads share them.
  std::vector<ByteReader> rows;
  for (int y = 0; y < extent.height; ++y) {
    rows.push_back(reader);
    if (has_runs) {
      walk_runs(reader, width, [](int /*position*/, int /*count*/, Bytes /*bytes*/) {});
    } else {
      reader.take(4 * width);
    }
  }
  Image image(extent, 3, SampleType::F32);
  parallel_rows(width, extent.height, [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      const std::span row(image.mutable_row<float>(header.is_bottom_up ? extent.height - 1 - y : y), 3 * width);
      has_runs ? decode_runs(rows[y], width, row) : to_floats(rows[y].take(4 * width).data(), 4, 1, row);
    }
  });
  return {header.is_right_to_left ? flip_columns(image) : image};
}

}  // namespace texbake
