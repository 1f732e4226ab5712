// DirectDraw Surface files, with the legacy header or its DX10 extension.

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "containers/containers.h"
#include "containers/dds_formats.h"
#include "texbake/error.h"

namespace texbake {
namespace dds {
namespace {

constexpr std::string_view kMagic = "DDS ";
constexpr uint32_t kHeaderSize = 124, kPixelFormatSize = 32;
constexpr uint32_t kRequiredFlags = 0x1007, kHasPitch = 0x8, kHasMipCount = 0x20000, kHasLinearSize = 0x80000,
                   kHasDepth = 0x800000;
constexpr uint32_t kCapsTexture = 0x1000, kCapsComplex = 0x8, kCapsMipmap = 0x400000;
constexpr uint32_t kCube = 0x200, kCubeWithAllFaces = 0xFE00, kVolume = 0x200000;
constexpr uint32_t kDimension2d = 3, kDimension3d = 4, kMiscCube = 4, kAlphaModePremultiplied = 2, kAlphaModeOpaque = 3;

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
  if (ids.dds_fourcc != 0) return {kFourCc | (codec.one_bit_alpha ? kHasAlpha : 0), ids.dds_fourcc};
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

Content read_dx10_header(ByteReader& reader, Shape& shape, int depth) {
  Content content = content_of_dxgi(reader.u32());
  shape.depth = reader.u32() == kDimension3d ? depth : 1;
  shape.faces = (reader.u32() & kMiscCube) != 0 ? 6 : 1;
  shape.layers = std::max(1, reader.count());
  shape.is_array = shape.layers > 1;
  const uint32_t alpha_mode = reader.u32() & 7;
  content.labels.premultiplied = alpha_mode == kAlphaModePremultiplied;
  content.labels.opaque = alpha_mode == kAlphaModeOpaque;
  return content;
}

/// A cube that lacks faces becomes an array of those that it has.
void set_faces(uint32_t caps2, Shape& shape, Reading& reading) {
  const int faces = std::popcount(caps2 & kCubeWithAllFaces & ~kCube);
  if (faces == 0 || faces == 6) {
    shape.faces = 6;
    return;
  }
  shape.layers = faces;
  shape.is_array = faces > 1;
  reading.warnings.push_back({Code::FlawedFile,
                              phrase("the cube map has {} of its faces, which were read as layers", faces),
                              "export all six to keep it a cube"});
}

/// `pitch` is left alone unless the header says that it states one.
Content read_header(ByteReader& reader, Shape& shape, size_t& pitch, Reading& reading) {
  reader.seek(kMagic.size());
  // Some shipped games state 24.
  if (const uint32_t size = reader.u32(); size != kHeaderSize && size != 24)
    throw_damaged("DDS", "its header has the wrong size");
  const uint32_t flags = reader.u32();
  shape.extent.height = reader.count();
  shape.extent.width = reader.count();
  if (const uint32_t stated = reader.u32(); (flags & kHasPitch) != 0) pitch = stated;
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
  if ((caps2 & kCube) != 0) set_faces(caps2, shape, reading);
  return content_of_legacy(format);
}

size_t header_of(Bytes file) {
  constexpr size_t kPixelFormatFlagsOffset = 80;
  ByteReader reader(file, "DDS");
  reader.seek(kPixelFormatFlagsOffset);
  const bool has_fourcc = (reader.u32() & kFourCc) != 0;
  return has_fourcc && reader.u32() == fourcc("DX10") ? 1 : 0;
}

/// How the rows of pixels or blocks lie in a file.
struct RowLayout {
  const Codec* codec;
  int block_bytes;
  /// Of the top level, or 0 if rows have no padding.
  size_t top_pitch = 0;
  size_t alignment = 1;

  size_t row_bytes(Extent extent) const { return static_cast<size_t>(codec->block_grid(extent).width) * block_bytes; }
  size_t pitch(const Shape& shape, int level) const {
    return level == 0 && top_pitch > 0 ? top_pitch : round_up(row_bytes(shape.level_extent(level)), alignment);
  }
  uint64_t size(const Shape& shape) const {
    uint64_t total = 0;
    for (int level = 0; level < shape.levels; ++level)
      total +=
          pitch(shape, level) * codec->block_grid(shape.level_extent(level)).height * shape.surfaces_in_level(level);
    return total;
  }
};

/// Many headers state a wrong pitch, so padding is believed only where the file's length bears it out.
RowLayout with_padding_found(const RowLayout& tight, const Shape& shape, size_t stated_pitch, size_t data_size) {
  if (tight.codec->is_compressed() || data_size <= tight.size(shape)) return tight;
  const size_t row_bytes = tight.row_bytes(shape.extent);
  RowLayout padded = tight;
  padded.top_pitch = stated_pitch > row_bytes ? stated_pitch : 0;
  for (padded.alignment = 2; padded.alignment <= 512; padded.alignment *= 2) {
    if (padded.size(shape) == data_size && (padded.top_pitch > 0 || padded.alignment == 4)) return padded;
  }
  padded.alignment = 4;
  return stated_pitch == round_up(row_bytes, 4) && padded.size(shape) <= data_size ? padded : tight;
}

bool counts_faces_as_layers(const RowLayout& rows, const Shape& shape, size_t data_size) {
  return shape.faces == 6 && shape.layers % 6 == 0 && rows.size(shape) / 6 == data_size;
}

Texture read(Bytes file, Reading& reading) {
  ByteReader reader(file, "DDS");
  Shape shape;
  size_t stated_pitch = 0;
  const Content content = read_header(reader, shape, stated_pitch, reading);
  const Codec& codec = stored_codec(*content.ids);
  const StoredPixels ours = stored_pixels_of(codec);
  const StoredPixels theirs = content.pixels.value_or(direct3d_pixels(codec));
  if (theirs.bytes < ours.bytes) throw_damaged("DDS", "its masks do not fit its pixel size");
  const RowLayout tight = {&codec, theirs.bytes};
  const int claimed_levels = shape.levels;
  drop_impossible_levels(codec, shape, "DDS", reading);
  if (counts_faces_as_layers(tight, shape, reader.remaining())) {
    shape.layers /= 6;
    shape.is_array = shape.layers > 1;
    reading.warnings.push_back(flaw("DDS", "its array size counts faces, not cubes"));
  }
  // Surplus levels that are really stored lie between one chain and the next.
  Shape claimed = shape;
  claimed.levels = claimed_levels;
  const bool stores_surplus = claimed_levels > shape.levels && tight.size(claimed) <= reader.remaining();
  const Shape stored = stores_surplus ? claimed : shape;
  const RowLayout rows = with_padding_found(tight, stored, stated_pitch, reader.remaining());
  if (shape.layers * shape.faces == 1)
    drop_missing_levels(shape, "DDS", reading,
                        [&](const Shape& part) { return rows.size(part) <= reader.remaining(); });

  const Texture texture = texture_to_fill(reader, *content.ids, shape, content.labels, content.metadata);
  const size_t surplus_bytes =
      stores_surplus ? (rows.size(stored) - rows.size(shape)) / (shape.layers * shape.faces) : 0;
  for (const SurfaceIndex& index : surfaces_by_chain(shape)) {
    const Extent extent = shape.level_extent(index.level);
    const size_t row_count = codec.block_grid(extent).height;
    const MutableBytes surface = texture.surface(index);
    const size_t our_pitch = surface.size() / row_count;
    for (size_t y = 0; y < row_count; ++y) {
      const Bytes row = reader.take(rows.pitch(shape, index.level)).first(rows.row_bytes(extent));
      move_fields(row, theirs, surface.subspan(y * our_pitch, our_pitch), ours);
    }
    if (index.level == shape.levels - 1) reader.take(surplus_bytes);
  }
  return with_holes_detected(texture);
}

}  // namespace
}  // namespace dds

Container dds_container() {
  using namespace dds;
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
