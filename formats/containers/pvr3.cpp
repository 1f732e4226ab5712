// PowerVR's container, version 3. Its data is in the texture's own order.

#include <fmt/core.h>

#include "containers/containers.h"

namespace texbake {
namespace {

constexpr std::string_view kMagic = "PVR\x03";
constexpr uint32_t kPremultiplied = 0x02, kSrgb = 1, kFloatChannels = 12;
constexpr uint32_t kOrientationKey = 3, kPaddingKey = 5, kChannelTypesKey = 6;
constexpr std::string_view kName = "pvr3";

/// An entry's value is its whole block, from the FourCC on.
ByteWriter metadata_for(const TextureInfo& texture) {
  const Metadata& metadata = texture.metadata();
  ByteWriter blocks;
  // The usual orientation is left unsaid. That keeps the data aligned, and suits loaders that skip no metadata.
  if (metadata.right_to_left || texture.labels().bottom_up || metadata.back_to_front) {
    blocks.text(kMagic).u32(kOrientationKey).u32(3);
    blocks.u8(metadata.right_to_left).u8(texture.labels().bottom_up).u8(metadata.back_to_front);
  }
  for (const Metadata::Entry& entry : metadata.entries) {
    if (entry.container == kName) blocks.text(entry.value);
  }
  return blocks;
}

ByteWriter header_for(const TextureInfo& texture) {
  const Shape& shape = texture.shape();
  const Labels& labels = texture.labels();
  Pvr3Id id = *format_ids_of(texture.codec(), labels.opaque).pvr3;
  if (labels.hdr && !texture.codec().is_float()) id.channel_type = kFloatChannels;
  const ByteWriter metadata = metadata_for(texture);
  ByteWriter header;
  header.text(kMagic).u32(labels.premultiplied ? kPremultiplied : 0).u64(id.pixel_format);
  header.u32(labels.srgb ? kSrgb : 0).u32(id.channel_type).u32(shape.extent.height).u32(shape.extent.width);
  header.u32(shape.depth).u32(shape.layers).u32(shape.faces).u32(shape.levels);
  return header.u32(metadata.size()).append(metadata.bytes());
}

void write(const Texture& texture, const WriteOptions& /*options*/, const ByteSink& sink) {
  sink(header_for(texture).bytes());
  sink(texture.bytes());
}

/// Writers disagree about the width in a channel type, so only this much of it is compared.
Numeric numeric_of(uint32_t channel_type) {
  if (channel_type >= kFloatChannels)
    return channel_type == kFloatChannels ? Numeric::SignedFloat : Numeric::UnsignedFloat;
  return channel_type % 2 == 1 ? Numeric::Signed : Numeric::Unsigned;
}

const FormatIds& ids_for(Pvr3Id id) {
  // Luminance or intensity alone is read as one channel.
  for (const char grey : {'l', 'i'}) {
    if ((id.pixel_format & 0xFFFFFFFF) == static_cast<uint64_t>(grey) && id.pixel_format >> 32 != 0) {
      id.pixel_format += 'r' - grey;
    }
  }
  const auto same_format = [&](const FormatIds& row) { return row.pvr3 && row.pvr3->pixel_format == id.pixel_format; };
  const FormatIds* ids = find_format_ids([&](const FormatIds& row) {
    return same_format(row) && numeric_of(row.pvr3->channel_type) == numeric_of(id.channel_type);
  });
  const bool is_compressed = id.pixel_format >> 32 == 0;
  if (ids == nullptr && is_compressed) ids = find_format_ids(same_format);
  if (ids != nullptr) return *ids;
  if (id.pixel_format == 4 || id.pixel_format == 5) throw_unsupported("PVR", "PVRTC2");
  throw_unsupported("PVR", fmt::format("pixel format {:#x} with channel type {}", id.pixel_format, id.channel_type));
}

Metadata read_metadata(Bytes blocks, Labels& labels) {
  Metadata metadata;
  ByteReader reader(blocks, "PVR");
  while (reader.remaining() >= 12) {
    const size_t start = reader.position();
    const bool is_standard = starts_with(reader.take(4), kMagic);
    const uint32_t key = reader.u32();
    const Bytes value = reader.take(reader.u32());
    if (is_standard && key == kOrientationKey) {
      const auto is_reversed = [&](size_t axis) { return axis < value.size() && value[axis] != 0; };
      metadata.right_to_left = is_reversed(0);
      labels.bottom_up = is_reversed(1);
      metadata.back_to_front = is_reversed(2);
    } else if (!is_standard || (key != kPaddingKey && key != kChannelTypesKey)) {
      metadata.entries.push_back({std::string(kName), fmt::format("PVR key {}", key),
                                  std::string(as_text(blocks.subspan(start, reader.position() - start)))});
    }
  }
  return metadata;
}

Texture read(Bytes file, Reading& reading) {
  ByteReader reader(file, "PVR");
  reader.seek(kMagic.size());
  Labels labels = {.premultiplied = (reader.u32() & kPremultiplied) != 0};
  Pvr3Id id = {reader.u64()};
  labels.srgb = reader.u32() == kSrgb;
  id.channel_type = reader.u32();
  Shape shape;
  shape.extent.height = reader.count();
  shape.extent.width = reader.count();
  for (int* count : {&shape.depth, &shape.layers, &shape.faces, &shape.levels}) *count = std::max(1, reader.count());
  shape.is_array = shape.layers > 1;
  const Metadata metadata = read_metadata(reader.take(reader.u32()), labels);
  drop_impossible_levels(stored_codec(ids_for(id)), shape, "PVR", reading);
  drop_missing_levels(reader, ids_for(id), shape, "PVR", reading);
  const Texture texture = texture_to_fill(reader, ids_for(id), shape, labels, metadata);
  fill(texture.bytes(), reader);
  return with_holes_detected(texture);
}

}  // namespace

Container pvr3_container() {
  return {
      .name = kName,
      .extension = "pvr",
      .summary = "PowerVR version 3",
      .headers = {{.holds = [](const Codec& codec) { return format_ids_of(codec).pvr3.has_value(); },
                   .says_srgb = every_codec,
                   .says_premultiplied = every_codec,
                   .says_row_order = true,
                   .says_mirroring = true,
                   .file_bytes = [](const TextureInfo& texture) -> uint64_t {
                     return header_for(texture).size() + texture.byte_size();
                   }}},
      .recognises = [](Bytes file) { return starts_with(file, kMagic); },
      .read = read,
      .write = write,
  };
}

}  // namespace texbake
