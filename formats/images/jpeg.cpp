// Checks a JPEG file's segments. stb_image uses uninitialised memory for whatever a scan needs but lacks.

#include <bitset>
#include <cstring>
#include <map>

#include "images/jpeg_scan.h"
#include "images/readers.h"
#include "images/stb_decode.h"
#include "texbake/error.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "JPEG";
constexpr uint8_t kProgressiveFrame = 0xC2, kHuffmanTables = 0xC4, kEndOfImage = 0xD9, kStartOfScan = 0xDA,
                  kQuantizationTables = 0xDB, kRestartInterval = 0xDD;

bool is_frame_header(uint8_t marker) { return marker >> 4 == 0xC && marker != kHuffmanTables && marker != 0xC8; }

/// Takes all that lies before the next segment's marker: a scan's data, with its stuffed zeros and restart markers.
Bytes take_scan_data(ByteReader& reader) {
  const Bytes rest = ByteReader(reader).take(reader.remaining());
  for (size_t at = 0; at < rest.size(); ++at) {
    const auto* found = static_cast<const uint8_t*>(std::memchr(&rest[at], 0xFF, rest.size() - at - 1));
    if (found == nullptr) break;
    at = found - rest.data();
    const uint8_t code = found[1];
    if (code > 1 && code != 0xFF && (code < 0xD0 || code > 0xD8)) return reader.take(at);
  }
  throw_truncated(kKind);
}

uint8_t next_marker(ByteReader& reader) {
  take_scan_data(reader);
  return reader.take(2)[1];
}

ByteReader take_segment(ByteReader& reader) {
  return {reader.take(std::max<uint16_t>(reader.u16(), 2) - 2), kKind, Endian::Big};
}

Extent read_frame_size(uint8_t marker, ByteReader& segment) {
  if (marker >= 0xC9) throw_unsupported(kKind, "arithmetic coding");
  if (marker >= 0xC3) throw_unsupported(kKind, "lossless or hierarchical coding");
  if (segment.u8() != 8) throw_unsupported(kKind, "12-bit samples");
  const int height = segment.u16();
  const int width = segment.u16();
  check_size_limits(width, height, SampleType::U8);
  return {width, height};
}

/// What a file has defined so far.
class Definitions {
 public:
  void add_huffman_tables(ByteReader segment) {
    while (segment.remaining() > 0) {
      PrefixCode& table = huffman_tables_.insert_or_assign(segment.u8(), PrefixCode()).first->second;
      int length = 0;
      int words = 0;
      for (const uint8_t count : segment.take(16)) {
        ++length;
        for (const uint8_t symbol : segment.take(count)) {
          if (++words > 256 || !table.add(symbol, length)) throw_damaged(kKind, "a Huffman table is too long");
        }
      }
    }
  }

  void add_quantization_tables(ByteReader segment) {
    while (segment.remaining() > 0) {
      const uint8_t precision_and_number = segment.u8();
      quantization_tables_.set(precision_and_number & 15);
      segment.take(precision_and_number < 16 ? 64 : 128);
    }
  }

  void set_restart_interval(ByteReader segment) { restart_interval_ = segment.u16(); }

  void add_frame(uint8_t marker, ByteReader segment) {
    if (!components_.empty()) throw_damaged(kKind, "it has two headers");
    is_progressive_ = marker == kProgressiveFrame;
    extent_ = read_frame_size(marker, segment);
    const int count = segment.u8();
    if (count > 4) throw_unsupported(kKind, "more than four components");
    for (int i = 0; i < count; ++i) {
      const Bytes fields = segment.take(3);
      const Extent sampling = {fields[1] >> 4, fields[1] & 15};
      if (sampling.area() == 0 || std::max(sampling.width, sampling.height) > 4)
        throw_damaged(kKind, "a sampling factor is invalid");
      if (!components_.emplace(fields[0], Component{sampling, fields[2]}).second)
        throw_damaged(kKind, "two components share a number");
      finest_sampling_ = {std::max(finest_sampling_.width, sampling.width),
                          std::max(finest_sampling_.height, sampling.height)};
    }
  }

  JpegScan add_scan(ByteReader segment) {
    // Encoders write about ten. Each costs a pass over the picture, however few bytes it has.
    constexpr int kMostScans = 256;
    if (++scans_ > kMostScans) throw_unsupported(kKind, "more than 256 scans");
    const Bytes members = segment.take(2 * segment.u8());
    if (members.empty() || members.size() > 2 * components_.size()) throw_damaged(kKind, "a scan's header is invalid");
    const bool is_interleaved = members.size() > 2;
    JpegScan scan = read_band(segment, is_interleaved);
    scan.restart_interval = restart_interval_;
    for (size_t at = 0; at < members.size(); at += 2) {
      Component& component = component_for(members[at], scan);
      const bool has_dc_codes = scan.first == 0 && !scan.is_refinement;
      const JpegScan::Block block = {has_dc_codes ? &huffman_table(members[at + 1] >> 4) : nullptr,
                                     scan.last > 0 ? &huffman_table(16 + (members[at + 1] & 15)) : nullptr};
      scan.unit.insert(scan.unit.end(), is_interleaved ? component.sampling.area() : 1, block);
      scan.unit_count = count_blocks(is_interleaved ? Extent{1, 1} : component.sampling);
      if (scan.first == 0) continue;
      component.nonzero.resize(scan.unit_count);
      scan.nonzero = component.nonzero;
    }
    return scan;
  }

  bool is_color() const { return components_.size() >= 3; }
  bool is_complete() const {
    return std::all_of(components_.begin(), components_.end(), [](const auto& item) { return item.second.is_begun; });
  }

 private:
  struct Component {
    /// Its blocks in a unit of an interleaved scan.
    Extent sampling;
    uint8_t quantization_table;
    bool is_begun = false;
    std::vector<uint64_t> nonzero;
  };

  JpegScan read_band(ByteReader& segment, bool is_interleaved) const {
    if (!is_progressive_) return {};
    JpegScan scan = {.first = segment.u8(), .last = segment.u8(), .is_refinement = segment.u8() >= 16};
    const bool is_valid =
        scan.first == 0 ? scan.last == 0 : !is_interleaved && scan.first <= scan.last && scan.last < 64;
    if (!is_valid) throw_damaged(kKind, "a scan's header is invalid");
    return scan;
  }

  Component& component_for(uint8_t number, const JpegScan& scan) {
    const auto found = components_.find(number);
    if (found == components_.end()) throw_damaged(kKind, "a scan's header is invalid");
    Component& component = found->second;
    if (!component.is_begun && (scan.first > 0 || scan.is_refinement)) throw_damaged(kKind, "a scan is missing");
    if (!quantization_tables_[component.quantization_table]) throw_damaged(kKind, "a quantisation table is missing");
    component.is_begun = true;
    return component;
  }

  const PrefixCode& huffman_table(uint8_t class_and_number) const {
    const auto found = huffman_tables_.find(class_and_number);
    if (found == huffman_tables_.end()) throw_damaged(kKind, "a Huffman table is missing, as in a frame of a video");
    return found->second;
  }

  /// How many 8x8 blocks cover a component with this sampling.
  size_t count_blocks(Extent sampling) const {
    const auto along = [](size_t side, size_t factor, size_t finest) {
      return round_up(side * factor, 8 * finest) / (8 * finest);
    };
    return along(extent_.width, sampling.width, finest_sampling_.width) *
           along(extent_.height, sampling.height, finest_sampling_.height);
  }

  Extent extent_;
  Extent finest_sampling_;
  bool is_progressive_ = false;
  size_t restart_interval_ = 0;
  int scans_ = 0;
  std::map<uint8_t, PrefixCode> huffman_tables_;
  std::bitset<256> quantization_tables_;
  std::map<uint8_t, Component> components_;
};

Definitions check_segments(Bytes file) {
  ByteReader reader(file, kKind, Endian::Big);
  Definitions definitions;
  for (uint8_t marker = next_marker(reader); marker != kEndOfImage; marker = next_marker(reader)) {
    const ByteReader segment = take_segment(reader);
    if (is_frame_header(marker)) definitions.add_frame(marker, segment);
    if (marker == kHuffmanTables) definitions.add_huffman_tables(segment);
    if (marker == kQuantizationTables) definitions.add_quantization_tables(segment);
    if (marker == kRestartInterval) definitions.set_restart_interval(segment);
    if (marker == kStartOfScan) check_jpeg_scan(definitions.add_scan(segment), take_scan_data(reader));
  }
  if (!definitions.is_complete()) throw_damaged(kKind, "a scan is missing");
  return definitions;
}

}  // namespace

ImageSize peek_jpeg_size(Bytes start) {
  for (ByteReader reader(start, kKind, Endian::Big);;) {
    const uint8_t marker = next_marker(reader);
    ByteReader segment = take_segment(reader);
    if (is_frame_header(marker)) return {read_frame_size(marker, segment)};
  }
}

Image read_jpeg(Bytes file) { return decode_jpeg_with_stb(file, check_segments(file).is_color()); }

}  // namespace texbake
