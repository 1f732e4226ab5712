#include <fmt/core.h>
#include <libdeflate.h>

#include <array>
#include <cstring>

#include "deflate.h"
#include "images/readers.h"
#include "images/stb_decode.h"
#include "texbake/error.h"

namespace texbake {
namespace {

struct Header {
  Extent extent;
  int bit_depth = 0;
  int color_type = 0;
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
  header.color_type = color_type;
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

/// What the pixels need of a file.
struct Chunks {
  Header header;
  std::vector<Bytes> data;
  size_t data_size = 0;
  Bytes palette;
  /// The alpha of each entry of the palette, or the one transparent colour.
  Bytes transparency;
  /// Xcode rewrites the files in an app bundle as premultiplied BGR, with no zlib header.
  bool is_from_xcode = false;
  /// The file stops without its last chunk, so its image data may or may not be whole.
  bool is_cut_short = false;
  /// The first that libpng would let pass.
  std::string flaw;

  void note(std::string_view cause) {
    if (flaw.empty()) flaw = cause;
  }
};

bool is_critical(std::string_view type) { return (type.front() & 0x20) == 0; }

bool transparency_fits(const Chunks& chunks, size_t size) {
  if (!chunks.data.empty() || !chunks.transparency.empty()) return false;
  if (chunks.header.has_palette) return size <= chunks.palette.size() / 3;
  return chunks.header.channels % 2 == 1 && size == size_t{2} * chunks.header.channels;
}

void add_chunk(std::string_view type, Bytes content, Chunks& chunks) {
  if (type == "IHDR") {
    if (chunks.header.channels != 0) throw_damaged("PNG", "it has two headers");
    chunks.header = read_header(content);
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

Chunks read_chunks(Bytes file) {
  ByteReader reader(file, "PNG", Endian::Big);
  reader.seek(kPngMagic.size());
  Chunks chunks;
  while (has_whole_chunk(reader)) {
    const Bytes chunk = reader.take(uint64_t{reader.u32()} + 4);
    const std::string_view type = as_text(chunk.first(4));
    const bool is_sound = reader.u32() == libdeflate_crc32(0, chunk.data(), chunk.size());
    if (!is_sound) {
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

Buffer joined(const std::vector<Bytes>& pieces, size_t size) {
  const Buffer whole(size);
  uint8_t* end = whole.data();
  for (const Bytes piece : pieces) end = std::copy(piece.begin(), piece.end(), end);
  return whole;
}

/// Most files' rows are the image's already. Closing them up where they are saves half the memory and a copy.
Image decode_in_place(const Chunks& chunks, const PngRows& rows, bool& has_surplus) {
  const Header& header = chunks.header;
  const Buffer buffer(rows.buffer_size());
  if (const char* cause =
          inflate_png_rows(joined(chunks.data, chunks.data_size).bytes(), true, rows, buffer.data(), has_surplus))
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

/// stb_image refuses flaws that libpng lets pass, and reads past a short palette. So it gets a file of the chunks
/// that count, in which a palette's indices pass for grey.
ByteWriter file_for_stb(const Chunks& chunks) {
  const Header& header = chunks.header;
  ByteWriter file(Endian::Big);
  file.text(kPngMagic);
  const auto add = [&](std::string_view type, Bytes content) {
    file.u32(content.size()).text(type).append(content).u32(0);
  };
  if (chunks.is_from_xcode) add("CgBI", {});
  ByteWriter fields(Endian::Big);
  fields.u32(header.extent.width).u32(header.extent.height).u8(header.bit_depth);
  add("IHDR", fields.u8(header.has_palette ? 0 : header.color_type).u16(0).u8(header.interlaced ? 1 : 0).bytes());
  if (!header.has_palette && !chunks.transparency.empty()) add("tRNS", chunks.transparency);
  for (const Bytes piece : chunks.data) {
    if (!piece.empty()) add("IDAT", piece);
  }
  add("IEND", {});
  return file;
}

/// `indices` are scaled to fill a byte, as grey is.
Image with_palette(const Image& indices, Chunks& chunks) {
  const size_t scale = 255 / ((1 << chunks.header.bit_depth) - 1);
  const size_t count = std::min(chunks.palette.size() / 3, size_t{1} << chunks.header.bit_depth);
  std::array<std::array<uint8_t, 4>, 256> colors;
  colors.fill({0, 0, 0, 255});
  for (size_t i = 0; i < count; ++i) {
    std::copy_n(&chunks.palette[3 * i], 3, colors[i * scale].begin());
    if (i < chunks.transparency.size()) colors[i * scale][3] = chunks.transparency[i];
  }
  const bool has_alpha = !chunks.transparency.empty();
  Image image(indices.extent(), has_alpha ? 4 : 3, SampleType::U8);
  uint8_t highest = 0;
  for (int y = 0; y < image.height(); ++y) {
    uint8_t* pixel = image.mutable_row(y);
    for (const uint8_t index : std::span(indices.row(y), indices.row_bytes())) {
      std::memcpy(pixel, colors[index].data(), 3);
      if (has_alpha) pixel[3] = colors[index][3];
      pixel += has_alpha ? 4 : 3;
      highest = std::max(highest, index);
    }
  }
  if (highest >= count * scale) chunks.note("colours that are not in its palette were taken as black");
  return image;
}

Image decode(Chunks& chunks) {
  const Header& header = chunks.header;
  if (header.channels == 0 || chunks.data_size == 0) throw_damaged("PNG", "it has no header or no image data");
  if (header.has_palette && chunks.palette.empty()) throw_damaged("PNG", "its palette is missing");
  const PngRows rows = rows_of(header);
  if (rows.inflated_size() > chunks.data_size * kBestDeflateRatio) throw_too_little_data("PNG");
  const bool has_color_key = !header.has_palette && !chunks.transparency.empty();
  const bool is_plain = header.bit_depth >= 8 && !header.interlaced && !has_color_key && !chunks.is_from_xcode;
  bool has_surplus = false;
  const Image stored = is_plain ? decode_in_place(chunks, rows, has_surplus)
                                : decode_png_with_stb(file_for_stb(chunks).bytes(), header.type(), rows, has_surplus);
  if (has_surplus) chunks.note("it has image data after its last row");
  return header.has_palette ? with_palette(stored, chunks) : stored;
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

SourceImage read_png(Bytes file, const ReadOptions& /*options*/) {
  Chunks chunks = read_chunks(file);
  SourceImage source;
  try {
    source.image = decode(chunks);
  } catch (const Error&) {
    if (chunks.is_cut_short) throw_truncated("PNG");
    throw;
  }
  if (!chunks.flaw.empty()) source.warnings.push_back(flaw("PNG", chunks.flaw));
  return source;
}

}  // namespace texbake
