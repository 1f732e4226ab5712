// Windows and OS/2 bitmaps without compression. stb_image misreads several of their headers, Photoshop's among them.

#include <array>
#include <cstdlib>
#include <cstring>

#include "containers/masks.h"
#include "images/readers.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "BMP";
constexpr size_t kFileHeaderSize = 14;
constexpr uint32_t kOs2HeaderSize = 12, kPlainHeaderSize = 40, kHeaderSizeWithAlpha = 56;
constexpr uint32_t kUncompressed = 0, kBitFields = 3;

struct Header {
  size_t pixels_offset = 0;
  uint32_t size = 0;
  Extent extent;
  bool is_top_down = false;
  int bits = 0;
  bool has_masks = false;
  BitLayout layout = {};
};

BitLayout read_masks(ByteReader& reader, const Header& header) {
  if (header.bits != 16 && header.bits != 32) throw_damaged(kKind, "its pixel size is invalid");
  reader.seek(kFileHeaderSize + kPlainHeaderSize);
  BitLayout layout = {};
  for (size_t c = 0; c < (header.size >= kHeaderSizeWithAlpha ? 4 : 3); ++c) {
    const uint32_t mask = reader.u32();
    layout[c] = field_of(mask);
    if (mask_of(layout[c]) != mask || (mask == 0 && c < 3)) throw_damaged(kKind, "its masks are invalid");
    if (layout[c].bits > 8) throw_unsupported(kKind, "more than 8 bits a channel");
  }
  return layout;
}

Header read_header(Bytes file) {
  ByteReader reader(file, kKind);
  reader.seek(kFileHeaderSize - 4);
  Header header = {reader.u32(), reader.u32()};
  const bool is_os2 = header.size == kOs2HeaderSize;
  if (!is_os2 && header.size < kPlainHeaderSize) throw_damaged(kKind, "its header has the wrong size");
  const int64_t width = is_os2 ? reader.u16() : reader.i32();
  const int64_t height = is_os2 ? reader.u16() : reader.i32();
  check_size_limits(width, std::abs(height), SampleType::U8);
  header.extent = {static_cast<int>(width), static_cast<int>(std::abs(height))};
  header.is_top_down = height < 0;
  reader.u16();
  header.bits = reader.u16();
  const uint32_t compression = is_os2 ? kUncompressed : reader.u32();
  header.has_masks = compression == kBitFields;
  if (compression != kUncompressed && !header.has_masks) throw_unsupported(kKind, "run-length or other compression");
  constexpr std::array kPixelSizes = {1, 4, 8, 16, 24, 32};
  if (std::count(kPixelSizes.begin(), kPixelSizes.end(), header.bits) == 0)
    throw_damaged(kKind, "its pixel size is invalid");
  if (header.pixels_offset < kFileHeaderSize + header.size) throw_damaged(kKind, "its pixels overlap its header");

  constexpr BitLayout kFiveBits = {{{10, 5}, {5, 5}, {0, 5}}};
  const BitLayout eight_bits = {{{16, 8}, {8, 8}, {0, 8}, {24, header.bits == 32 ? 8 : 0}}};
  header.layout = header.has_masks ? read_masks(reader, header) : header.bits == 16 ? kFiveBits : eight_bits;
  return header;
}

void unpack_indices(const uint8_t* stored, const Header& header, Bytes palette, uint8_t* rgb) {
  const size_t entry_size = header.size == kOs2HeaderSize ? 3 : 4;
  const size_t bits = header.bits;
  for (size_t at = 0, end = bits * header.extent.width; at < end; at += bits, rgb += 3) {
    const size_t entry = entry_size * (stored[at / 8] >> (8 - bits - at % 8) & ((1 << bits) - 1));
    if (entry + 3 > palette.size()) throw_damaged(kKind, "a pixel's colour is not in the palette");
    std::reverse_copy(&palette[entry], &palette[entry] + 3, rgb);
  }
}

template <size_t kPixelBytes>
void unpack_fields(const uint8_t* stored, const BitLayout& layout, int width, size_t channels, uint8_t* samples) {
  for (size_t c = 0; c < channels; ++c) {
    const auto [shift, bits] = layout[c];
    const uint32_t max_code = layout[c].max_code();
    // Multiplying by this repeats a field's bits until they fill the top byte.
    uint32_t repeater = 0;
    for (int end = bits; end < 8 + bits; end += bits) repeater |= 1 << (16 - end);
    for (int x = 0; x < width; ++x) {
      uint32_t pixel = 0;
      std::memcpy(&pixel, stored + x * kPixelBytes, kPixelBytes);
      samples[x * channels + c] = (pixel >> shift & max_code) * repeater >> 8;
    }
  }
}

void unpack_bgr(const uint8_t* stored, int width, uint8_t* rgb) {
  for (int at = 0; at < 3 * width; at += 3) std::reverse_copy(stored + at, stored + at + 3, rgb + at);
}

}  // namespace

ImageSize peek_bmp_size(Bytes start) { return {read_header(start).extent}; }

SourceImage read_bmp(Bytes file, const ReadOptions& /*options*/) {
  const Header header = read_header(file);
  const int width = header.extent.width;
  const int height = header.extent.height;
  const size_t row_bytes = (width * header.bits + 7) / 8;
  const size_t pitch = round_up(row_bytes, 4);
  ByteReader reader(file, kKind);
  reader.seek(kFileHeaderSize + header.size);
  const Bytes palette = reader.take(header.pixels_offset - reader.position());
  const Bytes pixels = reader.take(pitch * (height - 1) + row_bytes);

  Image image(header.extent, header.layout[3].bits > 0 ? 4 : 3, SampleType::U8);
  parallel_rows(width, height, [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      const uint8_t* stored = &pixels[pitch * (header.is_top_down ? y : height - 1 - y)];
      uint8_t* row = image.mutable_row(y);
      switch (header.bits) {
        case 16: unpack_fields<2>(stored, header.layout, width, image.channels(), row); break;
        case 24: unpack_bgr(stored, width, row); break;
        case 32: unpack_fields<4>(stored, header.layout, width, image.channels(), row); break;
        default: unpack_indices(stored, header, palette, row);
      }
    }
  });
  return {header.has_masks ? image : without_padding_for_alpha(image)};
}

}  // namespace texbake
