// Ericsson's .pkm: a 16-byte big-endian header and one ETC or EAC image.

#include <fmt/core.h>

#include <array>

#include "containers/containers.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "PKM";
constexpr std::string_view kMagic = "PKM ";
constexpr size_t kHeaderSize = 16;
constexpr uint16_t kEtc1Type = 0;
/// Types 9 to 11 are these with an sRGB label. We never write them, because several loaders refuse them.
constexpr uint16_t kFirstSrgbType = 9;
constexpr std::array<uint16_t, 3> kTypesWithSrgb = {1, 3, 4};

Texture read(Bytes file, Reading& /*reading*/) {
  ByteReader reader(file, kKind, Endian::Big);
  reader.take(kMagic.size());
  const Bytes version = reader.take(2);
  if (!starts_with(version, "10") && !starts_with(version, "20")) throw_unsupported(kKind, "a version past 2.0");
  uint16_t type = reader.u16();
  const bool srgb = type >= kFirstSrgbType && type < kFirstSrgbType + kTypesWithSrgb.size();
  if (srgb) type = kTypesWithSrgb[type - kFirstSrgbType];
  const FormatIds* ids = find_format_ids([&](const FormatIds& row) { return row.pkm == type; });
  if (ids == nullptr) throw_unsupported(kKind, fmt::format("pixel type {}", type));

  const Extent padded = {reader.u16(), reader.u16()};
  const Extent extent = {reader.u16(), reader.u16()};
  const auto pads = [](size_t padded_side, size_t side) { return padded_side == round_up(side, 4); };
  if (!pads(padded.width, extent.width) || !pads(padded.height, extent.height)) {
    throw_damaged(kKind, "its padded size does not match its true size");
  }
  Texture texture = texture_to_fill(reader, *ids, {.extent = extent}, {.srgb = srgb});
  fill(texture.bytes(), reader);
  return texture;
}

void write(const Texture& texture, const WriteOptions& /*options*/, const ByteSink& sink) {
  const uint16_t type = format_ids_of(texture.codec()).pkm.value_or(kEtc1Type);
  const Extent extent = texture.shape().extent;
  ByteWriter header(Endian::Big);
  // Android's own ETC1 reader knows only version 1.0.
  header.text(kMagic).text(type == kEtc1Type ? "10" : "20").u16(type);
  header.u16(round_up(extent.width, 4)).u16(round_up(extent.height, 4)).u16(extent.width).u16(extent.height);
  sink(header.bytes());
  sink(texture.bytes());
}

}  // namespace

Container pkm_container() {
  return {
      .name = "pkm",
      .extension = "pkm",
      .summary = "One ETC or EAC image, for Android",
      .headers = {{.shapes = {.levels = false, .cubes = false, .arrays = false, .volumes = false},
                   .holds = [](const Codec& codec) { return format_ids_of(codec).pkm.has_value(); },
                   .file_bytes = [](const TextureInfo& texture) -> uint64_t {
                     return kHeaderSize + texture.byte_size();
                   }}},
      .recognises = [](Bytes file) { return starts_with(file, kMagic); },
      .read = read,
      .write = write,
  };
}

}  // namespace texbake
