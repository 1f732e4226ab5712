#include <charconv>

#include "images/readers.h"
#include "texbake/text.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "Radiance HDR";

std::string read_line(ByteReader& reader) {
  std::string line;
  for (uint8_t byte = reader.u8(); byte != '\n'; byte = reader.u8()) line += static_cast<char>(byte);
  return line;
}

Extent read_header(ByteReader& reader) {
  for (std::string line = read_line(reader); !line.empty(); line = read_line(reader)) {
    if (line == "FORMAT=32-bit_rle_xyze") throw_unsupported(kKind, "XYZ colour");
  }
  const std::string resolution = read_line(reader);
  const std::vector<std::string_view> words = split(resolution, ' ');
  if (words.size() != 4) throw_damaged(kKind, "its size is missing");
  if (words[0] != "-Y" || words[2] != "+X") throw_unsupported(kKind, "a rotated or mirrored pixel order");
  Extent extent;
  std::from_chars(words[1].data(), words[1].data() + words[1].size(), extent.height);
  std::from_chars(words[3].data(), words[3].data() + words[3].size(), extent.width);
  check_size_limits(extent.width, extent.height, SampleType::F32);
  return extent;
}

void check_run_length_row(ByteReader& reader, int width) {
  if (reader.u16() != 0x0202 || reader.u16() != width) throw_damaged(kKind, "a row has the wrong length");
  for (int component = 0; component < 4; ++component) {
    for (int left = width; left > 0;) {
      const int code = reader.u8();
      const int count = code > 128 ? code - 128 : code;
      if (count == 0 || count > left) throw_damaged(kKind, "a run has the wrong length");
      reader.take(code > 128 ? 1 : count);
      left -= count;
    }
  }
}

}  // namespace

Image read_radiance(Bytes file) {
  ByteReader reader(file, kKind, Endian::Big);
  const Extent extent = read_header(reader);
  const bool may_have_runs = extent.width >= 8 && extent.width < 32768;
  if (may_have_runs && ByteReader(reader).u32() >> 15 == 0x0202 << 1) {
    for (int y = 0; y < extent.height; ++y) check_run_length_row(reader, extent.width);
  } else {
    reader.require(4 * extent.area());
  }
  return decode_with_stb(file, kKind, SampleType::F32);
}

}  // namespace texbake
