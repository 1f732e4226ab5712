#include <bitset>
#include <cstring>
#include <map>

#include "images/readers.h"
#include "texbake/error.h"

namespace texbake {
namespace {

constexpr uint8_t kEndOfImage = 0xD9, kHuffmanTables = 0xC4, kStartOfScan = 0xDA;
constexpr uint8_t kProgressiveFrame = 0xC2, kQuantizationTables = 0xDB;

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

/// What a file has defined so far. stb_image uses uninitialised memory for whatever a scan needs but lacks.
class Definitions {
 public:
  void add_huffman_tables(Bytes segment) {
    for (ByteReader reader(segment, "JPEG"); reader.remaining() > 0;) {
      huffman_tables_.set(reader.u8());
      size_t codes = 0;
      for (const uint8_t count : reader.take(16)) codes += count;
      // stb_image would write past its arrays.
      if (codes > 256) throw_damaged("JPEG", "a Huffman table is too long");
      reader.take(codes);
    }
  }

  void add_quantization_tables(Bytes segment) {
    for (ByteReader reader(segment, "JPEG"); reader.remaining() > 0;) {
      const uint8_t precision_and_number = reader.u8();
      quantization_tables_.set(precision_and_number & 15);
      reader.take(precision_and_number < 16 ? 64 : 128);
    }
  }

  void add_frame(uint8_t marker, Bytes segment) {
    is_progressive_ = marker == kProgressiveFrame;
    ByteReader reader(segment, "JPEG");
    reader.take(5);
    for (int left = reader.u8(); left > 0; --left) {
      const Bytes component = reader.take(3);
      if (!table_of_unscanned_.emplace(component[0], component[2]).second)
        throw_damaged("JPEG", "two components share a number");
    }
  }

  void add_scan(Bytes segment) {
    ByteReader reader(segment, "JPEG");
    const Bytes components = reader.take(2 * reader.u8());
    const bool has_dc = reader.u8() == 0;
    reader.u8();
    const bool is_first_pass = reader.u8() < 16;
    for (size_t at = 0; at < components.size(); at += 2) {
      const uint8_t tables = components[at + 1];
      const bool lacks_dc_table = has_dc && is_first_pass && !huffman_tables_[tables >> 4];
      const bool lacks_ac_table = !(has_dc && is_progressive_) && !huffman_tables_[16 + (tables & 15)];
      if (lacks_dc_table || lacks_ac_table)
        throw_damaged("JPEG", "a Huffman table is missing, as in a frame of a video");
      const auto component = table_of_unscanned_.find(components[at]);
      if (component == table_of_unscanned_.end() || !has_dc || !is_first_pass) continue;
      if (!quantization_tables_[component->second]) throw_damaged("JPEG", "a quantisation table is missing");
      table_of_unscanned_.erase(component);
    }
  }

  bool has_unscanned_components() const { return !table_of_unscanned_.empty(); }

 private:
  bool is_progressive_ = false;
  std::bitset<256> huffman_tables_;
  std::bitset<256> quantization_tables_;
  /// Each component that no scan has covered yet, with its quantisation table.
  std::map<uint8_t, uint8_t> table_of_unscanned_;
};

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
  Definitions definitions;
  for (uint8_t marker = next_marker(file, reader); marker != kEndOfImage; marker = next_marker(file, reader)) {
    const Bytes segment = take_segment(reader);
    if (is_frame_header(marker)) {
      extent = read_frame_header(marker, segment);
      definitions.add_frame(marker, segment);
    }
    if (marker == kHuffmanTables) definitions.add_huffman_tables(segment);
    if (marker == kQuantizationTables) definitions.add_quantization_tables(segment);
    if (marker == kStartOfScan) definitions.add_scan(segment);
  }
  // Each 8x8 block takes at least one bit.
  if (definitions.has_unscanned_components() || extent.area() / 64 / 8 > reader.position()) {
    throw_damaged("JPEG", "it has too little image data for its size");
  }
  return decode_with_stb(file, "JPEG", SampleType::U8);
}

}  // namespace texbake
