#include "images/png_chunks.h"

#include <fmt/core.h>

#include <array>

#include "deflate.h"
#include "images/readers.h"

namespace texbake {
namespace {

bool is_critical(std::string_view type) { return (type.front() & 0x20) == 0; }

bool transparency_fits(const PngChunks& chunks, size_t size) {
  if (!chunks.data.empty() || !chunks.transparency.empty()) return false;
  if (chunks.header.has_palette) return size <= chunks.palette.size() / 3;
  return chunks.header.channels % 2 == 1 && size == size_t{2} * chunks.header.channels;
}

void add_chunk(std::string_view type, Bytes content, PngChunks& chunks) {
  if (type == "IHDR") {
    if (chunks.header.channels != 0) throw_damaged("PNG", "it has two headers");
    chunks.header = read_png_header(content);
  } else if (type == "IDAT") {
    chunks.data_size += chunks.data.emplace_back(content).size();
  } else if (type == "PLTE") {
    // In other files it only suggests colours to displays that have few.
    if (!chunks.header.has_palette) return;
    if (!chunks.palette.empty() || content.size() % 3 != 0 || content.size() > size_t{3} * 256)
      throw_damaged("PNG", "its palette is invalid");
    chunks.palette = content;
  } else if (type == "tRNS") {
    if (transparency_fits(chunks, content.size())) {
      chunks.transparency = content;
    } else {
      chunks.note("a transparency chunk of the wrong size or in the wrong place was ignored");
    }
  } else if (type == "CgBI") {
    chunks.is_from_xcode = true;
  } else if (is_critical(type)) {
    throw_unsupported("PNG", "an unknown chunk that readers must not skip");
  }
}

bool has_whole_chunk(ByteReader reader) {
  constexpr size_t kFraming = 12;
  if (reader.remaining() < kFraming) return false;
  const size_t room = reader.remaining() - kFraming;
  return reader.u32() <= room;
}

constexpr size_t kTypeBytes = 4, kChecksumBytes = 4;

/// `chunk` begins with its type, and its checksum follows it.
bool has_right_checksum(Bytes chunk) {
  ByteReader stated({chunk.data() + chunk.size(), kChecksumBytes}, "PNG", Endian::Big);
  return stated.u32() == deflate_library::crc32(chunk);
}

}  // namespace

PngHeader read_png_header(Bytes chunk) {
  ByteReader reader(chunk, "PNG", Endian::Big);
  PngHeader header = {{reader.count(), reader.count()}, reader.u8()};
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
  header.color_type = color_type;
  header.has_palette = color_type == 3;
  check_size_limits(header.extent.width, header.extent.height, header.type());
  return header;
}

PngChunks read_png_chunks(Bytes file) {
  ByteReader reader(file, "PNG", Endian::Big);
  reader.seek(kPngMagic.size());
  PngChunks chunks;
  while (has_whole_chunk(reader)) {
    const Bytes chunk = reader.take(uint64_t{reader.u32()} + 4);
    const std::string_view type = as_text(chunk.first(4));
    reader.take(kChecksumBytes);
    if (type != "IDAT" && !has_right_checksum(chunk)) {
      const std::string cause =
          fmt::format("the checksum is wrong in the chunk that ends at byte {}", reader.position());
      if ((is_critical(type) && type != "IEND") || type == "tRNS") throw_damaged("PNG", cause);
      chunks.note(cause);
    }
    if (type == "IEND") return chunks;
    add_chunk(type, chunk.subspan(4), chunks);
  }
  chunks.is_cut_short = true;
  chunks.note("its last chunk is missing");
  return chunks;
}

void verify_png_data(Bytes content) {
  if (!has_right_checksum({content.data() - kTypeBytes, kTypeBytes + content.size()}))
    throw_damaged("PNG", "the checksum is wrong in a chunk of image data");
}

}  // namespace texbake
