#include <algorithm>

#include "images/readers.h"
#include "images/stb_decode.h"

namespace texbake {
namespace {

constexpr size_t kHeaderSize = 18;

struct Header {
  explicit Header(ByteReader& reader)
      : id_length(reader.u8()),
        has_palette(reader.u8()),
        image_type(reader.u8()),
        palette_start(reader.u16()),
        palette_length(reader.u16()),
        palette_bits(reader.u8()),
        origin(reader.u32()),
        extent{reader.u16(), reader.u16()},
        pixel_bits(reader.u8()),
        descriptor(reader.u8()) {}

  int kind() const { return image_type & ~8; }
  bool is_run_length_coded() const { return (image_type & 8) != 0; }
  int alpha_bits() const { return descriptor & 15; }
  bool is_right_to_left() const { return (descriptor & 16) != 0; }

  int id_length;
  int has_palette;
  int image_type;
  int palette_start;
  int palette_length;
  int palette_bits;
  uint32_t origin;
  Extent extent;
  int pixel_bits;
  int descriptor;
};

constexpr int kPaletted = 1, kTrueColor = 2, kGrey = 3;

/// Walks the stored pixels to see that all are there, and that none has the 1-bit alpha which stb_image would drop.
void check_pixels(ByteReader& reader, const Header& header) {
  const size_t pixel_bytes = (header.pixel_bits + 7) / 8;
  const bool has_alpha_bit = header.kind() == kTrueColor && header.pixel_bits == 16 && header.alpha_bits() == 1;
  std::array<bool, 2> alpha_seen = {};
  for (size_t left = header.extent.area(); left > 0;) {
    const int packet = header.is_run_length_coded() ? reader.u8() : 0;
    const size_t count = header.is_run_length_coded() ? std::min<size_t>(left, (packet & 127) + 1) : left;
    const Bytes pixels = reader.take((packet > 127 ? 1 : count) * pixel_bytes);
    for (size_t i = 1; has_alpha_bit && i < pixels.size(); i += 2) alpha_seen[pixels[i] >> 7] = true;
    left -= count;
  }
  if (alpha_seen[0] && alpha_seen[1]) throw_unsupported("TGA", "16-bit pixels with transparency");
}

void mirror_rows(Image& image) {
  const int size = image.pixel_bytes();
  for (int y = 0; y < image.height(); ++y) {
    uint8_t* row = image.mutable_row(y);
    for (int x = 0; x < image.width() / 2; ++x) {
      std::swap_ranges(row + x * size, row + (x + 1) * size, row + (image.width() - 1 - x) * size);
    }
  }
}

/// What the extension area of a version 2 file says of the fourth channel.
enum class Attributes : uint8_t { None, Ignorable, Undefined, Alpha, Premultiplied };

Attributes attributes_of(Bytes file) {
  using namespace std::string_view_literals;
  constexpr size_t kFooterSize = 26, kExtensionSize = 495;
  if (file.size() < kFooterSize + kExtensionSize || !as_text(file).ends_with("TRUEVISION-XFILE.\0"sv))
    return Attributes::Undefined;
  const size_t offset = ByteReader(file.last(kFooterSize), "TGA").u32();
  if (offset < kHeaderSize || offset > file.size() - kFooterSize - kExtensionSize) return Attributes::Undefined;
  const uint8_t type = file[offset + kExtensionSize - 1];
  const bool is_valid = ByteReader(file.subspan(offset), "TGA").u16() >= kExtensionSize && type <= 4;
  return is_valid ? static_cast<Attributes>(type) : Attributes::Undefined;
}

/// stb_image takes pixels for indices whenever there is a palette.
Image decode_without_palette(Bytes file, Bytes pixels) {
  ByteWriter plain;
  plain.zeros(2).u8(file[2]).zeros(5).append(file.subspan(8, kHeaderSize - 8)).append(pixels);
  return decode_tga_with_stb(plain.bytes());
}

}  // namespace

bool looks_like_tga(Bytes file) {
  if (file.size() < kHeaderSize) return false;
  ByteReader reader(file, "TGA");
  const Header header(reader);
  const int bits = header.pixel_bits;
  return header.kind() >= kPaletted && header.kind() <= kGrey && header.has_palette <= 1 &&
         (header.has_palette == 1 || header.kind() != kPaletted) &&
         (bits == 15 || (bits % 8 == 0 && bits >= 8 && bits <= 32));
}

ImageSize peek_tga_size(Bytes start) {
  ByteReader reader(start, "TGA");
  const Extent extent = Header(reader).extent;
  check_size_limits(extent.width, extent.height, SampleType::U8);
  return {extent};
}

SourceImage read_tga(Bytes file, const ReadOptions& /*options*/) {
  ByteReader reader(file, "TGA");
  const Header header(reader);
  check_size_limits(header.extent.width, header.extent.height, SampleType::U8);
  if (header.kind() == kPaletted && header.palette_start != 0) throw_unsupported("TGA", "a palette that starts past 0");
  reader.take(header.id_length + header.has_palette * header.palette_length * ((header.palette_bits + 7) / 8));
  const Bytes pixels = file.subspan(reader.position());
  check_pixels(reader, header);
  const bool has_idle_palette = header.has_palette != 0 && header.kind() != kPaletted;
  Image image = has_idle_palette ? decode_without_palette(file, pixels) : decode_tga_with_stb(file);
  if (header.is_right_to_left()) mirror_rows(image);
  const Attributes attributes = image.has_alpha_channel() ? attributes_of(file) : Attributes::Alpha;
  if (attributes == Attributes::Undefined && header.alpha_bits() == 0) return {without_padding_for_alpha(image)};
  if (attributes >= Attributes::Undefined) return {image, attributes == Attributes::Premultiplied};
  SourceImage source = {convert(image, image.channels() - 1, image.type())};
  if (find_transparency(without_padding_for_alpha(image)) != Transparency::Opaque) {
    source.warnings.push_back({Code::PartUnread,
                               "the TGA file says that its fourth channel is not alpha, so it was left out",
                               "if it is, export the image as PNG"});
  }
  return source;
}

}  // namespace texbake
