#include <fmt/core.h>
#include <libdeflate.h>

#include <array>
#include <cstring>

#include "deflate.h"
#include "images/readers.h"
#include "images/stb_decode.h"

namespace texbake {
namespace {

struct Header {
  Extent extent;
  int bit_depth = 0;
  int channels = 0;
  bool interlaced = false;
  bool has_palette = false;

  SampleType type() const { return bit_depth == 16 ? SampleType::U16 : SampleType::U8; }
};

Header read_header(Bytes chunk) {
  ByteReader reader(chunk, "PNG", Endian::Big);
  Header header = {{reader.count(), reader.count()}, reader.u8()};
  const int color_type = reader.u8();
  if (reader.u16() != 0) throw_damaged("PNG", "its compression or filter method is invalid");
  header.interlaced = reader.u8() != 0;

  // Each colour type's channels, and the bit depths that it allows, which are all powers of two.
  constexpr std::array kChannels = {1, 0, 3, 1, 2, 0, 4};
  constexpr std::array kDepths = {31, 0, 24, 15, 24, 0, 24};
  const int depth = header.bit_depth;
  if (color_type > 6 || (kDepths[color_type] & depth) == 0 || (depth & (depth - 1)) != 0) {
    throw_damaged("PNG", fmt::format("colour type {} with {} bits is invalid", color_type, depth));
  }
  header.channels = kChannels[color_type];
  header.has_palette = color_type == 3;
  check_size_limits(header.extent.width, header.extent.height, header.type());
  return header;
}

PngRows rows_of(const Header& header) {
  /// Where a pass over the image starts, and its strides.
  struct Pass {
    int x, y, step_x, step_y;
  };
  const std::vector<Pass> adam7 = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                   {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  const int pixel_bits = header.channels * header.bit_depth;
  PngRows rows = {.pixel_bytes = (pixel_bits + 7) / 8};
  for (const Pass& pass : header.interlaced ? adam7 : std::vector<Pass>{{0, 0, 1, 1}}) {
    const size_t width = (header.extent.width - pass.x + pass.step_x - 1) / pass.step_x;
    const size_t height = (header.extent.height - pass.y + pass.step_y - 1) / pass.step_y;
    if (width > 0) rows.runs.push_back({height, (width * pixel_bits + 7) / 8});
  }
  return rows;
}

struct Chunks {
  Header header;
  std::vector<Bytes> data;
  size_t data_size = 0;
  /// A transparent colour, Xcode's chunk or another that a reader must not ignore.
  bool has_special_chunk = false;
};

Chunks read_chunks(Bytes file) {
  ByteReader reader(file, "PNG", Endian::Big);
  reader.seek(kPngMagic.size());
  for (Chunks chunks;;) {
    const Bytes chunk = reader.take(uint64_t{reader.u32()} + 4);
    if (reader.u32() != libdeflate_crc32(0, chunk.data(), chunk.size())) {
      throw_damaged("PNG", fmt::format("the checksum is wrong in the chunk that ends at byte {}", reader.position()));
    }
    const std::string_view type = as_text(chunk.first(4));
    if (type == "IEND") return chunks;
    if (type == "IHDR") {
      if (chunks.header.channels != 0) throw_damaged("PNG", "it has two headers");
      chunks.header = read_header(chunk.subspan(4));
    } else if (type == "IDAT") {
      chunks.data_size += chunks.data.emplace_back(chunk.subspan(4)).size();
    } else if (const bool is_critical = chunk[0] < 'a'; is_critical || type == "tRNS") {
      chunks.has_special_chunk = true;
    }
  }
}

Buffer joined(const std::vector<Bytes>& pieces, size_t size) {
  const Buffer whole(size);
  uint8_t* end = whole.data();
  for (const Bytes piece : pieces) end = std::copy(piece.begin(), piece.end(), end);
  return whole;
}

/// Most files' rows are the image's already. Closing them up where they are saves half the memory and a copy.
Image decode_in_place(const Chunks& chunks, const PngRows& rows) {
  const Header& header = chunks.header;
  const Buffer buffer(rows.buffer_size());
  if (const char* cause = inflate_png_rows(joined(chunks.data, chunks.data_size).bytes(), true, rows, buffer.data()))
    throw_damaged("PNG", cause);
  Image image(header.extent, header.channels, header.type(), buffer);
  for (int y = 0; y < image.height(); ++y) {
    std::memmove(image.mutable_row(y), image.row(y) + y + 1, image.row_bytes());
    if (header.bit_depth == 8) continue;
    for (uint16_t& sample : std::span(image.mutable_row<uint16_t>(y), image.row_bytes() / 2))
      sample = sample << 8 | sample >> 8;
  }
  return image;
}

}  // namespace

ImageSize peek_png_size(Bytes start) {
  ByteReader reader(start, "PNG", Endian::Big);
  // The header is the first chunk, except in Xcode's files.
  for (reader.seek(kPngMagic.size());; reader.u32()) {
    const Bytes chunk = reader.take(uint64_t{reader.u32()} + 4);
    if (!starts_with(chunk, "IHDR")) continue;
    const Header header = read_header(chunk.subspan(4));
    return {header.extent, header.type()};
  }
}

Image read_png(Bytes file) {
  const Chunks chunks = read_chunks(file);
  const Header& header = chunks.header;
  if (header.channels == 0 || chunks.data_size == 0) throw_damaged("PNG", "it has no header or no image data");
  const PngRows rows = rows_of(header);
  if (rows.inflated_size() > chunks.data_size * kBestDeflateRatio) throw_too_little_data("PNG");
  const bool is_plain = header.bit_depth >= 8 && !header.interlaced && !header.has_palette && !chunks.has_special_chunk;
  return is_plain ? decode_in_place(chunks, rows) : decode_png_with_stb(file, header.type(), rows);
}

}  // namespace texbake
