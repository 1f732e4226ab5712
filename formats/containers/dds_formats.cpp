#include "containers/dds_formats.h"

#include <fmt/core.h>

#include <map>

#include "containers/containers.h"

namespace texbake::dds {
namespace {

Content content_of_masks(const PixelFormat& format) {
  if ((format.flags & (kPalette | kYuv)) != 0) throw_unsupported("DDS", "a palette or YUV colour");
  if (format.bits == 0 || format.bits > 32 || format.bits % 8 != 0) throw_damaged("DDS", "its pixel size is invalid");
  StoredPixels pixels = {.bytes = static_cast<int>(format.bits / 8)};
  for (size_t c = 0; c < 4; ++c) {
    const bool is_used = c < 3 ? (format.flags & (kRgbMasks | kLuminance | kSigned)) != 0
                               : (format.flags & (kHasAlpha | kAlphaOnly | kSigned)) != 0;
    pixels.layout[c] = field_of(is_used ? format.masks[c] : 0);
  }
  if ((format.flags & kLuminance) != 0) {
    pixels.layout[1] = pixels.layout[2] = pixels.layout[3].bits > 0 ? pixels.layout[0] : BitField();
  }
  // D3DX wrote these masks the wrong way round. So many files came from it that DirectXTex swaps them in all.
  if (pixels.layout[0].bits == 10 && (format.flags & kSigned) == 0) std::swap(pixels.layout[0], pixels.layout[2]);
  const FormatIds* ids = find_matching_ids(pixels, (format.flags & kSigned) != 0 ? Numeric::Signed : Numeric::Unsigned);
  if (ids == nullptr) throw_unsupported("DDS", fmt::format("{}-bit pixels with unusual masks", format.bits));
  const bool is_grey = (format.flags & kLuminance) != 0 && pixels.layout[3].bits == 0;
  return {ids, pixels, {}, {.swizzle = is_grey ? std::optional(kGreySwizzle) : std::nullopt}};
}

/// Some writers put one of Direct3D 9's format numbers where the FourCC code goes, and leave out the masks.
std::optional<PixelFormat> masks_of_direct3d9_format(uint32_t number) {
  constexpr uint32_t kRgbaMasks = kRgbMasks | kHasAlpha;
  constexpr auto kFormats = std::to_array<PixelFormat>({
      {kRgbMasks, 20, 24, {0xFF0000, 0xFF00, 0xFF}},
      {kRgbaMasks, 21, 32, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
      {kRgbMasks, 22, 32, {0xFF0000, 0xFF00, 0xFF}},
      {kRgbMasks, 23, 16, {0xF800, 0x7E0, 0x1F}},
      {kRgbMasks, 24, 16, {0x7C00, 0x3E0, 0x1F}},
      {kRgbaMasks, 25, 16, {0x7C00, 0x3E0, 0x1F, 0x8000}},
      {kRgbaMasks, 26, 16, {0xF00, 0xF0, 0xF, 0xF000}},
      {kAlphaOnly, 28, 8, {0, 0, 0, 0xFF}},
      {kRgbaMasks, 32, 32, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}},
      {kRgbMasks, 33, 32, {0xFF, 0xFF00, 0xFF0000}},
      {kRgbMasks, 34, 32, {0xFFFF, 0xFFFF0000}},
      {kLuminance, 50, 8, {0xFF}},
      {kLuminance | kHasAlpha, 51, 16, {0xFF, 0, 0, 0xFF00}},
      {kLuminance, 81, 16, {0xFFFF}},
  });
  for (const PixelFormat& format : kFormats) {
    if (format.fourcc == number) return format;
  }
  return std::nullopt;
}

/// Codes that we read but do not write. Null for any other.
const Codec* codec_of_other_fourcc(uint32_t code) {
  static const std::map<uint32_t, std::string_view> codecs = {
      {fourcc("BC4U"), "bc4"},
      {fourcc("BC5U"), "bc5"},
      {fourcc("A2XY"), "bc5"},
      {fourcc("BC6H"), "bc6h"},
      {fourcc("BC7L"), "bc7"},
      {fourcc("BC7"), "bc7"},
      {fourcc("ETC "), "etc1"},
      {fourcc("ETC1"), "etc1"},
      // BC3 whose channels a game's shaders rearrange.
      {fourcc("RXGB"), "bc3"},
      {fourcc("A2D5"), "bc3"},
      {fourcc("xGBR"), "bc3"},
      {fourcc("RxBG"), "bc3"},
      {fourcc("RBxG"), "bc3"},
      {fourcc("xRBG"), "bc3"},
      {fourcc("RGxB"), "bc3"},
      {fourcc("xGxR"), "bc3"},
      {fourcc("GXRB"), "bc3"},
      {fourcc("GRXB"), "bc3"},
      {fourcc("BRGX"), "bc3"},
  };
  const auto found = codecs.find(code);
  return found != codecs.end() ? find_codec(found->second) : nullptr;
}

Content content_of_fourcc(uint32_t code) {
  if (const std::optional<PixelFormat> masks = masks_of_direct3d9_format(code)) return content_of_masks(*masks);
  const Codec* other = codec_of_other_fourcc(code);
  Content content = {other != nullptr ? &format_ids_of(*other) : find_format_ids([&](const FormatIds& row) {
    return code != 0 && row.dds_fourcc == code;
  })};
  if (content.ids == nullptr) throw_unsupported("DDS", fmt::format("the FourCC code {:#010x}", code));
  // Doom 3's normal maps keep red in the alpha block.
  if (code == fourcc("RXGB")) content.metadata.swizzle = {Pick::Alpha, Pick::Green, Pick::Blue, Pick::One};
  return content;
}

/// Typeless formats and unsigned integers are read as the fractions that have the same layout.
uint32_t as_fractions(uint32_t dxgi) {
  static const std::map<uint32_t, uint32_t> fractions = {
      {12, 11}, {23, 24}, {25, 24}, {27, 28}, {30, 28}, {36, 35}, {48, 49}, {50, 49}, {57, 56}, {60, 61},
      {62, 61}, {70, 71}, {73, 74}, {76, 77}, {79, 80}, {82, 83}, {90, 87}, {92, 88}, {94, 95}, {97, 98}};
  const auto found = fractions.find(dxgi);
  return found != fractions.end() ? found->second : dxgi;
}

}  // namespace

Content content_of_legacy(const PixelFormat& format) {
  Content content = (format.flags & kFourCc) != 0 ? content_of_fourcc(format.fourcc) : content_of_masks(format);
  content.labels.srgb = (format.flags & kNvidiaSrgb) != 0;
  content.labels.premultiplied = (format.flags & kPremultiplied) != 0;
  return content;
}

Content content_of_dxgi(uint32_t dxgi) {
  constexpr uint32_t kBgrx = 88, kBgrxSrgb = 93;
  dxgi = as_fractions(dxgi);
  if (dxgi == kBgrx || dxgi == kBgrxSrgb) {
    Content content = content_of_masks({kRgbMasks, 0, 32, {0xFF0000, 0xFF00, 0xFF}});
    content.labels.srgb = dxgi == kBgrxSrgb;
    return content;
  }
  const FormatIds* ids = find_format_ids([&](const FormatIds& row) { return row.dxgi.contains(dxgi); });
  if (ids == nullptr) throw_unsupported("DDS", fmt::format("DXGI format {}", dxgi));
  return {ids, std::nullopt, {.srgb = dxgi == ids->dxgi.srgb}};
}

}  // namespace texbake::dds
