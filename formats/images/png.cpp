#include <fmt/core.h>
#include <libdeflate.h>

#include <array>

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

  SampleType type() const { return bit_depth == 16 ? SampleType::U16 : SampleType::U8; }
};

Header read_header(Bytes chunk) {
  ByteReader reader(chunk, "PNG", Endian::Big);
  Header header = {{reader.count(), reader.count()}, reader.u8()};
  const int color_type = reader.u8();
  reader.take(2);
  header.interlaced = reader.u8() != 0;

  // Each colour type's channels, and the bit depths that it allows, which are all powers of two.
  constexpr std::array kChannels = {1, 0, 3, 1, 2, 0, 4};
  constexpr std::array kDepths = {31, 0, 24, 15, 24, 0, 24};
  const int depth = header.bit_depth;
  if (color_type > 6 || (kDepths[color_type] & depth) == 0 || (depth & (depth - 1)) != 0) {
    throw_damaged("PNG", fmt::format("colour type {} with {} bits is invalid", color_type, depth));
  }
  header.channels = kChannels[color_type];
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
  ByteReader reader(file, "PNG", Endian::Big);
  reader.seek(kPngMagic.size());
  Header header;
  size_t compressed_size = 0;
  for (bool ended = false; !ended;) {
    const uint64_t length = reader.u32();
    const Bytes chunk = reader.take(length + 4);
    if (reader.u32() != libdeflate_crc32(0, chunk.data(), chunk.size())) {
      throw_damaged("PNG", fmt::format("the checksum is wrong in the chunk that ends at byte {}", reader.position()));
    }
    if (starts_with(chunk, "IHDR")) {
      if (header.channels != 0) throw_damaged("PNG", "it has two headers");
      header = read_header(chunk.subspan(4));
    }
    if (starts_with(chunk, "IDAT")) compressed_size += length;
    ended = starts_with(chunk, "IEND");
  }
  if (header.channels == 0 || compressed_size == 0) throw_damaged("PNG", "it has no header or no image data");
  const PngRows rows = rows_of(header);
  if (rows.inflated_size() > compressed_size * kBestDeflateRatio) throw_too_little_data("PNG");
  return decode_png_with_stb(file, header.type(), rows);
}

}  // namespace texbake
