// DirectDraw Surface files, with the legacy header or its DX10 extension.

#include <fmt/core.h>

#include <utility>

#include "containers/containers.h"
#include "containers/masks.h"
#include "texbake/error.h"

namespace texbake {
namespace {

constexpr std::string_view kMagic = "DDS ";
constexpr uint32_t kHeaderSize = 124, kPixelFormatSize = 32;
constexpr uint32_t kRequiredFlags = 0x1007, kHasPitch = 0x8, kHasMipCount = 0x20000, kHasLinearSize = 0x80000,
                   kHasDepth = 0x800000;
constexpr uint32_t kHasAlpha = 0x1, kAlphaOnly = 0x2, kFourCc = 0x4, kPalette = 0x20, kRgbMasks = 0x40, kYuv = 0x200,
                   kLuminance = 0x20000, kSigned = 0x80000;
constexpr uint32_t kCapsTexture = 0x1000, kCapsComplex = 0x8, kCapsMipmap = 0x400000;
constexpr uint32_t kCube = 0x200, kCubeWithAllFaces = 0xFE00, kVolume = 0x200000;
constexpr uint32_t kDimension2d = 3, kDimension3d = 4, kMiscCube = 4, kAlphaModePremultiplied = 2;

struct PixelFormat {
  uint32_t flags = 0;
  uint32_t fourcc = 0;
  uint32_t bits = 0;
  std::array<uint32_t, 4> masks = {};
};

/// Direct3D keeps alpha in the top bits of 16-bit pixels, and blue first in 24-bit ones.
StoredPixels direct3d_pixels(const Codec& codec) {
  StoredPixels pixels = stored_pixels_of(codec);
  BitLayout& layout = pixels.layout;
  if (pixels.bytes == 3) std::swap(layout[0], layout[2]);
  if (pixels.bytes == 2 && layout[3].bits > 0 && layout[3].shift == 0) {
    for (size_t c = 0; c < 3; ++c) layout[c].shift -= layout[3].bits;
    layout[3].shift = 16 - layout[3].bits;
  }
  return pixels;
}

PixelFormat legacy_format(const Codec& codec, const FormatIds& ids) {
  if (ids.dds_fourcc != 0) return {kFourCc, ids.dds_fourcc};
  const BitLayout layout = direct3d_pixels(codec).layout;
  PixelFormat format = {kRgbMasks, 0, 8U * codec.block_bytes};
  for (size_t c = 0; c < 4; ++c) format.masks[c] = mask_of(layout[c]);
  if (layout[1].bits == 0 || layout[1] == layout[0]) {
    format.flags = kLuminance;
    format.masks[1] = format.masks[2] = 0;
  }
  if (codec.has_alpha()) format.flags = codec.channels == kAlpha ? kAlphaOnly : format.flags | kHasAlpha;
  if (codec.numeric == Numeric::Signed) format.flags = kSigned;
  return format;
}

bool has_legacy_form(const Codec& codec) {
  const FormatIds& ids = format_ids_of(codec);
  return ids.dds_fourcc != 0 || ids.dds_masks;
}

bool has_dx10_form(const Codec& codec) { return format_ids_of(codec).dxgi.linear != 0; }

bool needs_dx10(const TextureInfo& texture, const WriteOptions& options) {
  const Codec& codec = texture.codec();
  if (!options.dx10 && has_legacy_form(codec) && !texture.labels().srgb && !texture.shape().is_array) return false;
  if (has_dx10_form(codec)) return true;
  throw UsageError(Code::ContainerCannotHold, phrase("the DX10 header of DDS has no format for {}", codec.name),
                   phrase("use {}", Option{"encoder", "rgba8"}));
}

ByteWriter header_for(const TextureInfo& texture, const WriteOptions& options) {
  const Codec& codec = texture.codec();
  const Shape& shape = texture.shape();
  const FormatIds& ids = format_ids_of(codec);
  const bool dx10 = needs_dx10(texture, options);
  const bool has_mips = shape.levels > 1;
  const bool is_cube = shape.faces == 6;
  const bool is_volume = shape.depth > 1;
  const PixelFormat format = dx10 ? PixelFormat{kFourCc, fourcc("DX10")} : legacy_format(codec, ids);

  ByteWriter header;
  header.text(kMagic).u32(kHeaderSize);
  header.u32(kRequiredFlags | (codec.is_compressed() ? kHasLinearSize : kHasPitch) | (has_mips ? kHasMipCount : 0) |
             (is_volume ? kHasDepth : 0));
  header.u32(shape.extent.height).u32(shape.extent.width);
  header.u32(codec.surface_bytes({shape.extent.width, codec.is_compressed() ? shape.extent.height : 1}));
  header.u32(is_volume ? shape.depth : 0).u32(shape.levels).zeros(44);
  header.u32(kPixelFormatSize).u32(format.flags).u32(format.fourcc).u32(format.bits);
  for (const uint32_t mask : format.masks) header.u32(mask);
  header.u32(kCapsTexture | (has_mips ? kCapsMipmap : 0) | (has_mips || is_cube || is_volume ? kCapsComplex : 0));
  header.u32((is_cube ? kCubeWithAllFaces : 0) | (is_volume ? kVolume : 0)).zeros(12);
  if (!dx10) return header;
  header.u32(ids.dxgi.for_label(texture.labels().srgb)).u32(is_volume ? kDimension3d : kDimension2d);
  // D3DX refuses any alpha mode but 0, so the others are left unsaid unless they change the meaning.
  header.u32(is_cube ? kMiscCube : 0)
      .u32(shape.layers)
      .u32(texture.labels().premultiplied ? kAlphaModePremultiplied : 0);
  return header;
}

template <bool kIsDx10>
uint64_t file_bytes(const TextureInfo& texture) {
  return header_for(texture, {.dx10 = kIsDx10}).size() + texture.byte_size();
}

void write(const Texture& texture, const WriteOptions& options, const ByteSink& sink) {
  sink(header_for(texture, options).bytes());
  const StoredPixels ours = stored_pixels_of(texture.codec());
  const StoredPixels theirs = direct3d_pixels(texture.codec());
  for (const SurfaceIndex& index : surfaces_by_chain(texture.shape())) {
    const Bytes surface = texture.surface(index);
    const Buffer moved = ours == theirs ? Buffer() : Buffer(surface.size());
    if (ours != theirs) move_fields(surface, ours, moved.bytes(), theirs);
    sink(ours == theirs ? surface : moved.bytes());
  }
}

/// What a header says that the file holds.
struct Content {
  const FormatIds* ids = nullptr;
  /// Empty if the pixels are stored as Direct3D stores the codec.
  std::optional<StoredPixels> pixels;
  Labels labels;
};

Content content_of_fourcc(uint32_t code) {
  if (code == fourcc("ATI1")) code = fourcc("BC4U");
  if (code == fourcc("ATI2") || code == fourcc("A2XY")) code = fourcc("BC5U");
  const FormatIds* ids = find_format_ids([&](const FormatIds& row) { return code != 0 && row.dds_fourcc == code; });
  if (ids == nullptr) throw_unsupported("DDS", fmt::format("the FourCC code {:#010x}", code));
  return {ids};
}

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
  const FormatIds* ids = find_matching_ids(pixels, (format.flags & kSigned) != 0 ? Numeric::Signed : Numeric::Unsigned);
  if (ids == nullptr) throw_unsupported("DDS", fmt::format("{}-bit pixels with unusual masks", format.bits));
  return {ids, pixels};
}

Content content_of_dxgi(uint32_t dxgi) {
  constexpr uint32_t kBgrx = 88, kBgrxSrgb = 93;
  if (dxgi == kBgrx || dxgi == kBgrxSrgb) {
    Content content = content_of_masks({kRgbMasks, 0, 32, {0xFF0000, 0xFF00, 0xFF}});
    content.labels.srgb = dxgi == kBgrxSrgb;
    return content;
  }
  // A typeless BC or RGBA8 format is read as the unsigned one that follows it, and 8-bit integers as fractions.
  constexpr std::array<uint32_t, 8> kTypeless = {27, 70, 73, 76, 79, 82, 94, 97};
  constexpr uint32_t kR8Uint = 62, kR8Unorm = 61;
  if (std::count(kTypeless.begin(), kTypeless.end(), dxgi) > 0) ++dxgi;
  if (dxgi == kR8Uint) dxgi = kR8Unorm;
  const FormatIds* ids = find_format_ids([&](const FormatIds& row) { return row.dxgi.contains(dxgi); });
  if (ids == nullptr) throw_unsupported("DDS", fmt::format("DXGI format {}", dxgi));
  return {ids, std::nullopt, {.srgb = dxgi == ids->dxgi.srgb}};
}

Content read_dx10_header(ByteReader& reader, Shape& shape, int depth) {
  Content content = content_of_dxgi(reader.u32());
  shape.depth = reader.u32() == kDimension3d ? depth : 1;
  shape.faces = (reader.u32() & kMiscCube) != 0 ? 6 : 1;
  shape.layers = std::max(1, reader.count());
  shape.is_array = shape.layers > 1;
  content.labels.premultiplied = (reader.u32() & 7) == kAlphaModePremultiplied;
  return content;
}

Content read_header(ByteReader& reader, Shape& shape) {
  reader.seek(kMagic.size());
  if (reader.u32() != kHeaderSize) throw_damaged("DDS", "its header has the wrong size");
  reader.u32();  // Writers disagree about the flags and the pitch, and neither is needed.
  shape.extent.height = reader.count();
  shape.extent.width = reader.count();
  reader.u32();
  const int depth = std::max(1, reader.count());
  shape.levels = std::max(1, reader.count());
  reader.take(48);
  const PixelFormat format = {
      reader.u32(), reader.u32(), reader.u32(), {reader.u32(), reader.u32(), reader.u32(), reader.u32()}};
  reader.u32();
  const uint32_t caps2 = reader.u32();
  reader.take(12);

  const bool has_fourcc = (format.flags & kFourCc) != 0;
  if (has_fourcc && format.fourcc == fourcc("DX10")) return read_dx10_header(reader, shape, depth);
  if ((caps2 & kVolume) != 0) shape.depth = depth;
  if ((caps2 & kCube) != 0) {
    if ((caps2 & kCubeWithAllFaces) != kCubeWithAllFaces) throw_unsupported("DDS", "a cube map with missing faces");
    shape.faces = 6;
  }
  return has_fourcc ? content_of_fourcc(format.fourcc) : content_of_masks(format);
}

size_t header_of(Bytes file) {
  constexpr size_t kPixelFormatFlagsOffset = 80;
  ByteReader reader(file, "DDS");
  reader.seek(kPixelFormatFlagsOffset);
  const bool has_fourcc = (reader.u32() & kFourCc) != 0;
  return has_fourcc && reader.u32() == fourcc("DX10") ? 1 : 0;
}

Texture read(Bytes file) {
  ByteReader reader(file, "DDS");
  Shape shape;
  const Content content = read_header(reader, shape);
  const Codec& codec = codec_named(content.ids->codec);
  const StoredPixels ours = stored_pixels_of(codec);
  const StoredPixels theirs = content.pixels.value_or(direct3d_pixels(codec));
  if (theirs.bytes < ours.bytes) throw_damaged("DDS", "its masks do not fit its pixel size");
  const Texture texture = texture_to_fill(reader, *content.ids, shape, content.labels);
  for (const SurfaceIndex& index : surfaces_by_chain(shape)) {
    const MutableBytes surface = texture.surface(index);
    if (ours == theirs) {
      fill(surface, reader);
    } else {
      move_fields(reader.take(surface.size() / ours.bytes * theirs.bytes), theirs, surface, ours);
    }
  }
  return with_holes_detected(texture);
}

}  // namespace

Container dds_container() {
  return {
      .name = "dds",
      .extension = "dds",
      .summary = "Direct3D; the legacy header where it fits, otherwise DX10",
      .headers = {{.variant = "legacy",
                   .shapes = {.arrays = false},
                   .holds = has_legacy_form,
                   .says_premultiplied = premultiplied_codecs,
                   .file_bytes = file_bytes<false>},
                  {.variant = kDx10,
                   .holds = has_dx10_form,
                   .says_srgb = [](const Codec& codec) { return format_ids_of(codec).dxgi.srgb != 0; },
                   .says_premultiplied = every_codec,
                   .file_bytes = file_bytes<true>}},
      .recognises = [](Bytes file) { return starts_with(file, kMagic); },
      .header_of = header_of,
      .read = read,
      .write = write,
  };
}

}  // namespace texbake
