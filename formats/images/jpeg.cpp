#include <cstring>

#include "images/readers.h"
#include "texbake/error.h"

namespace texbake {
namespace {

constexpr uint8_t kEndOfImage = 0xD9, kHuffmanTables = 0xC4, kStartOfScan = 0xDA;

bool is_frame_header(uint8_t marker) { return marker >> 4 == 0xC && marker != kHuffmanTables && marker != 0xC8; }

/// Skips entropy-coded data, with its stuffed zeros and restart markers, and returns the next marker of any other kind.
uint8_t next_marker(Bytes file, ByteReader& reader) {
  while (true) {
    const uint8_t* here = file.data() + reader.position();
    const auto* found = static_cast<const uint8_t*>(std::memchr(here, 0xFF, reader.remaining()));
    if (found == nullptr) throw_truncated("JPEG");
    reader.take(found - here);
    uint8_t marker = 0xFF;
    while (marker == 0xFF) marker = reader.u8();
    if (marker > 1 && (marker < 0xD0 || marker > 0xD8)) return marker;
  }
}

Bytes take_segment(ByteReader& reader) { return reader.take(std::max<uint16_t>(reader.u16(), 2) - 2); }

Extent read_frame_header(uint8_t marker, Bytes segment) {
  if (marker >= 0xC9) throw_unsupported("JPEG", "arithmetic coding");
  if (marker >= 0xC3) throw_unsupported("JPEG", "lossless or hierarchical coding");
  ByteReader reader(segment, "JPEG", Endian::Big);
  if (reader.u8() != 8) throw_unsupported("JPEG", "12-bit samples");
  const int height = reader.u16();
  const int width = reader.u16();
  check_size_limits(width, height, SampleType::U8);
  return {width, height};
}

/// stb_image writes past its arrays when a table has more than 256 codes.
void check_huffman_tables(Bytes segment) {
  for (ByteReader reader(segment, "JPEG"); reader.remaining() > 0;) {
    size_t codes = 0;
    for (const uint8_t count : reader.take(17).subspan(1)) codes += count;
    if (codes > 256) throw_damaged("JPEG", "a Huffman table is too long");
    reader.take(codes);
  }
}

}  // namespace

std::optional<ImageSize> peek_jpeg_size(Bytes start) {
  try {
    for (ByteReader reader(start, "JPEG", Endian::Big);;) {
      const uint8_t marker = next_marker(start, reader);
      const Bytes segment = take_segment(reader);
      if (is_frame_header(marker)) return ImageSize{read_frame_header(marker, segment)};
    }
  } catch (const Error&) {
    return std::nullopt;
  }
}

Image read_jpeg(Bytes file) {
  ByteReader reader(file, "JPEG", Endian::Big);
  Extent extent;
  bool has_scan = false;
  for (uint8_t marker = next_marker(file, reader); marker != kEndOfImage; marker = next_marker(file, reader)) {
    const Bytes segment = take_segment(reader);
    if (is_frame_header(marker)) extent = read_frame_header(marker, segment);
    if (marker == kHuffmanTables) check_huffman_tables(segment);
    has_scan = has_scan || marker == kStartOfScan;
  }
  // Each 8x8 block takes at least one bit.
  if (!has_scan || extent.area() / 64 / 8 > reader.position()) {
    throw_damaged("JPEG", "it has too little image data for its size");
  }
  return decode_with_stb(file, "JPEG", SampleType::U8);
}

}  // namespace texbake
