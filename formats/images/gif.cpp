// The first frame of a GIF file. stb_image would make up whatever a short one lacks.

#include <array>
#include <cstring>

#include "images/readers.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "GIF";
constexpr uint8_t kExtension = 0x21, kFrame = 0x2C, kGraphicControl = 0xF9, kInterlaced = 0x40;
constexpr int kLongestCode = 12, kCodeCount = 1 << kLongestCode;

struct Frame {
  /// Of the whole picture, of which the frame may cover a part.
  Extent screen;
  int left = 0;
  int top = 0;
  Extent extent;
  bool is_interlaced = false;
  Bytes palette;
  std::optional<uint8_t> clear_index;
};

std::vector<uint8_t> take_blocks(ByteReader& reader) {
  std::vector<uint8_t> data;
  for (uint8_t size = reader.u8(); size > 0; size = reader.u8()) {
    const Bytes block = reader.take(size);
    data.insert(data.end(), block.begin(), block.end());
  }
  return data;
}

Bytes take_palette(ByteReader& reader, uint8_t flags) { return reader.take(flags >= 0x80 ? 6 << (flags & 7) : 0); }

Frame read_header(ByteReader& reader) {
  reader.seek(6);
  Frame frame = {.screen = {reader.u16(), reader.u16()}};
  frame.palette = take_palette(reader, reader.take(3).front());
  for (uint8_t kind = reader.u8(); kind != kFrame; kind = reader.u8()) {
    if (kind != kExtension) throw_damaged(kKind, "it has no picture");
    const uint8_t label = reader.u8();
    const std::vector<uint8_t> data = take_blocks(reader);
    if (label == kGraphicControl && data.size() >= 4 && (data[0] & 1) != 0) frame.clear_index = data[3];
  }
  frame.left = reader.u16();
  frame.top = reader.u16();
  frame.extent = {reader.u16(), reader.u16()};
  const uint8_t flags = reader.u8();
  frame.is_interlaced = (flags & kInterlaced) != 0;
  if (const Bytes own = take_palette(reader, flags); !own.empty()) frame.palette = own;
  // As in browsers, the screen grows to hold a first frame that overhangs it.
  frame.screen = {std::max(frame.screen.width, frame.left + frame.extent.width),
                  std::max(frame.screen.height, frame.top + frame.extent.height)};
  for (const Extent extent : {frame.extent, frame.screen})
    check_size_limits(extent.width, extent.height, SampleType::U8);
  return frame;
}

/// Each code past the literals stands for an earlier stretch of the output.
void expand_lzw(Bytes data, int literal_bits, MutableBytes indices) {
  if (literal_bits < 1 || literal_bits > 8) throw_damaged(kKind, "its code size is invalid");
  struct Stretch {
    size_t start = 0;
    size_t length = 0;
  };
  const size_t clear_code = size_t{1} << literal_bits;
  const size_t first_free = clear_code + 2;
  std::vector<Stretch> table(first_free);
  Stretch previous;
  int code_bits = literal_bits + 1;
  for (size_t done = 0, bit = 0; done < indices.size();) {
    if (bit + code_bits > 8 * data.size()) throw_too_little_data(kKind);
    uint32_t window = 0;
    std::memcpy(&window, &data[bit / 8], std::min<size_t>(3, data.size() - bit / 8));
    const size_t code = window >> bit % 8 & ((1U << code_bits) - 1);
    bit += code_bits;
    if (code == clear_code + 1) throw_too_little_data(kKind);
    if (code == clear_code) {
      table.resize(first_free);
      previous = {};
      code_bits = literal_bits + 1;
      continue;
    }
    if (previous.length > 0 && table.size() < kCodeCount) table.push_back({previous.start, previous.length + 1});
    if (code >= table.size()) throw_damaged(kKind, "its image data is corrupt");
    if (table.size() >> code_bits != 0 && code_bits < kLongestCode) ++code_bits;
    previous = {done, code < clear_code ? 1 : std::min(table[code].length, indices.size() - done)};
    // A stretch may end in the very byte that this copy writes first.
    for (size_t i = 0; i < previous.length; ++i)
      indices[done++] = code < clear_code ? code : indices[table[code].start + i];
  }
}

std::vector<int> stored_row_order(const Frame& frame) {
  using Passes = std::vector<std::array<int, 2>>;
  std::vector<int> rows;
  for (const auto [first, step] : frame.is_interlaced ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (int y = first; y < frame.extent.height; y += step) rows.push_back(y);
  }
  return rows;
}

/// What the frame leaves uncovered is transparent.
Image painted(const Frame& frame, const uint8_t* indices) {
  const bool has_alpha = frame.clear_index || frame.extent != frame.screen;
  Image image(frame.screen, has_alpha ? 4 : 3, SampleType::U8);
  if (has_alpha) std::fill_n(image.mutable_row(0), image.pitch() * image.height(), 0);
  for (const int y : stored_row_order(frame)) {
    uint8_t* pixel = image.mutable_row(frame.top + y) + frame.left * image.channels();
    for (int x = 0; x < frame.extent.width; ++x, pixel += image.channels()) {
      const size_t index = *indices++;
      if (3 * index < frame.palette.size()) {
        std::memcpy(pixel, &frame.palette[3 * index], 3);
      } else if (index != frame.clear_index) {
        throw_damaged(kKind, "a pixel's colour is not in the palette");
      }
      if (has_alpha) pixel[3] = index == frame.clear_index ? 0 : 255;
    }
  }
  return image;
}

bool has_another_frame(ByteReader reader) try {
  for (uint8_t kind = reader.u8(); kind != kFrame; kind = reader.u8()) {
    if (kind != kExtension) return false;
    reader.u8();
    take_blocks(reader);
  }
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

ImageSize peek_gif_size(Bytes start) {
  ByteReader reader(start, kKind);
  return {read_header(reader).screen};
}

SourceImage read_gif(Bytes file, const ReadOptions& /*options*/) {
  ByteReader reader(file, kKind);
  const Frame frame = read_header(reader);
  const int literal_bits = reader.u8();
  const std::vector<uint8_t> data = take_blocks(reader);
  if (frame.extent.area() > data.size() * kCodeCount) throw_too_little_data(kKind);
  const Buffer indices(frame.extent.area());
  expand_lzw(data, literal_bits, indices.bytes());
  SourceImage source = {painted(frame, indices.data())};
  if (has_another_frame(reader)) source.warnings.push_back(only_first_read(kKind, "frame"));
  return source;
}

}  // namespace texbake
