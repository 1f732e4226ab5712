// PowerVR's legacy container, which Apple's texturetool writes. Version 1 is the first 44 bytes of version 2's header.

#include <fmt/core.h>

#include "containers/containers.h"
#include "containers/masks.h"
#include "texbake/error.h"

namespace texbake {
namespace {

constexpr std::string_view kTag = "PVR!";
constexpr uint32_t kVersion1Size = 44, kVersion2Size = 52;

constexpr uint32_t kTypeBits = 0xFF, kMipmaps = 0x100, kTwiddled = 0x200, kCube = 0x1000, kVolume = 0x4000,
                   kHasAlpha = 0x8000, kBottomUp = 0x10000;

/// A pixel type that is only read, as the type that holds the same values.
struct OtherType {
  uint8_t type;
  uint8_t read_as;
  /// Only if the fields lie elsewhere.
  std::optional<BitLayout> layout;
};

constexpr auto kOtherTypes = std::to_array<OtherType>({
    {0x00, 0x10, BitLayout{{{8, 4}, {4, 4}, {0, 4}, {12, 4}}}},
    {0x01, 0x11, BitLayout{{{10, 5}, {5, 5}, {0, 5}, {15, 1}}}},
    {0x02, 0x13},
    {0x03, 0x11, BitLayout{{{10, 5}, {5, 5}, {0, 5}}}},
    {0x04, 0x15, BitLayout{{{16, 8}, {8, 8}, {0, 8}}}},
    {0x05, 0x1A},
    {0x07, 0x16},
    {0x08, 0x17},
    {0x0C, 0x18},
    {0x0D, 0x19},
    {0x14, 0x11, BitLayout{{{11, 5}, {6, 5}, {1, 5}}}},
    {0x40, 0x1B},
    {0x43, 0x16},
    {0x44, 0x17},
});

/// Loaders test the alpha mask to tell RGB from RGBA, so compressed formats with alpha set it to 1.
std::array<uint32_t, 4> masks_of(const Codec& codec, bool has_alpha) {
  if (codec.is_compressed() || codec.is_float() || codec.block_bytes > 4) return {0, 0, 0, has_alpha ? 1u : 0u};
  std::array<uint32_t, 4> masks;
  std::transform(codec.layout.begin(), codec.layout.end(), masks.begin(), mask_of);
  return masks;
}

uint32_t data_bytes(const TextureInfo& texture) {
  if (texture.byte_size() <= UINT32_MAX) return static_cast<uint32_t>(texture.byte_size());
  throw Error(Code::ContainerCannotHold, "legacy PVR holds less than 4 GiB",
              phrase("use {}", Option{"format", "pvr3"}));
}

void write(const Texture& texture, const WriteOptions& /*options*/, const ByteSink& sink) {
  const Shape& shape = texture.shape();
  const Codec& codec = texture.codec();
  const bool has_alpha = codec.has_alpha() && !(codec.is_compressed() && texture.labels().opaque);
  const uint32_t flags = *format_ids_of(codec).pvr2 | (shape.levels > 1 ? kMipmaps : 0) |
                         (codec.family == Family::Pvrtc ? kTwiddled : 0) | (shape.faces > 1 ? kCube : 0) |
                         (shape.depth > 1 ? kVolume : 0) | (has_alpha ? kHasAlpha : 0) |
                         (texture.labels().bottom_up ? kBottomUp : 0);
  ByteWriter header;
  header.u32(kVersion2Size).u32(shape.extent.height).u32(shape.extent.width).u32(shape.levels - 1).u32(flags);
  header.u32(data_bytes(texture)).u32(static_cast<uint32_t>(codec.bits_per_pixel()));
  for (const uint32_t mask : masks_of(codec, has_alpha)) header.u32(mask);
  sink(header.text(kTag).u32(std::max(shape.faces, shape.depth)).bytes());
  for (const SurfaceIndex& index : surfaces_by_chain(shape)) sink(texture.surface(index));
}

OtherType look_up(uint8_t type) {
  const auto* other =
      std::find_if(kOtherTypes.begin(), kOtherTypes.end(), [&](const OtherType& row) { return row.type == type; });
  return other != kOtherTypes.end() ? *other : OtherType{type, type};
}

const FormatIds& ids_for(uint8_t type) {
  const FormatIds* ids = find_format_ids([&](const FormatIds& row) { return row.pvr2 == type; });
  if (ids == nullptr) throw_unsupported("PVR", fmt::format("legacy pixel type {:#x}", type));
  return *ids;
}

/// The count is of faces, slices or layers. Apple writes 0 for a plain texture.
void set_surfaces(Shape& shape, uint32_t flags, int count) {
  if ((flags & kCube) != 0) {
    shape.faces = 6;
    count /= 6;
  }
  ((flags & kVolume) != 0 ? shape.depth : shape.layers) = std::max(1, count);
  shape.is_array = shape.layers > 1;
}

Texture read(Bytes file, Reading& reading) {
  ByteReader reader(file, "PVR");
  const uint32_t header_size = reader.u32();
  Shape shape;
  shape.extent.height = reader.count();
  shape.extent.width = reader.count();
  shape.levels = std::min(reader.count(), INT_MAX - 1) + 1;
  const uint32_t flags = reader.u32();
  // The length is skipped because writers disagree on whether it covers one surface or all.
  reader.seek(kVersion1Size - 4);
  const bool has_alpha = reader.u32() != 0 || (flags & kHasAlpha) != 0;
  if (header_size == kVersion2Size) reader.take(kTag.size());
  set_surfaces(shape, flags, header_size == kVersion2Size ? reader.count() : 1);

  const OtherType type = look_up(flags & kTypeBits);
  const FormatIds& ids = ids_for(type.read_as);
  const Codec& codec = codec_named(ids.codec);
  if ((flags & kTwiddled) != 0 && !codec.is_compressed()) throw_unsupported("PVR", "twiddled uncompressed pixels");
  const Labels labels = {.opaque = codec.family == Family::Pvrtc && !has_alpha, .bottom_up = (flags & kBottomUp) != 0};
  if (shape.layers * shape.faces == 1) {
    drop_impossible_levels(codec, shape, "PVR", reading);
    drop_missing_levels(reader, ids, shape, "PVR", reading);
  }
  const Texture texture = texture_to_fill(reader, ids, shape, labels);
  for (const SurfaceIndex& index : surfaces_by_chain(shape)) fill(texture.surface(index), reader);
  if (type.layout)
    move_fields(texture.bytes(), {*type.layout, codec.block_bytes}, texture.bytes(), stored_pixels_of(codec));
  return with_holes_detected(texture);
}

/// Version 1 has no tag, so its size field and a plausible bit count have to do.
bool recognises(Bytes file) {
  if (file.size() < kVersion1Size) return false;
  ByteReader reader(file, "PVR");
  const uint32_t header_size = reader.u32();
  if (header_size == kVersion2Size) return starts_with(file.subspan(kVersion1Size), kTag);
  reader.seek(24);
  const uint32_t bits_per_pixel = reader.u32();
  return header_size == kVersion1Size && bits_per_pixel >= 1 && bits_per_pixel <= 128;
}

}  // namespace

Container pvr2_container() {
  return {
      .name = "pvr2",
      .extension = "pvr",
      .summary = "PowerVR's legacy 52-byte header, as Apple's texturetool writes it",
      .headers = {{.shapes = {.arrays = false},
                   .holds = [](const Codec& codec) { return format_ids_of(codec).pvr2.has_value(); },
                   .says_premultiplied = premultiplied_codecs,
                   .says_row_order = true,
                   .file_bytes =
                       [](const TextureInfo& texture) { return uint64_t{kVersion2Size} + data_bytes(texture); }}},
      .recognises = recognises,
      .read = read,
      .write = write,
  };
}

}  // namespace texbake
