#include <algorithm>
#include <tuple>

#include "containers/containers.h"

namespace texbake {
namespace {

bool has_hole(Bytes bc1_block) {
  ByteReader block(bc1_block, "BC1");
  const uint16_t first_color = block.u16();
  const bool has_three_colors = first_color <= block.u16();
  const uint32_t indices = block.u32();
  return has_three_colors && (indices & indices >> 1 & 0x55555555) != 0;
}

}  // namespace

Texture texture_to_fill(const FormatIds& ids, const Shape& shape, Labels labels) {
  const Codec* codec = &codec_named(ids.codec);
  if (labels.premultiplied && !codec->premultiplied_variant.empty()) codec = &codec_named(codec->premultiplied_variant);
  labels.srgb = labels.srgb && codec->has_srgb;
  labels.premultiplied = labels.premultiplied || codec->premultiplied;
  labels.opaque = labels.opaque || ids.opaque_only || !codec->has_alpha();
  return {*codec, shape, labels};
}

Texture texture_to_fill(const ByteReader& reader, const FormatIds& ids, const Shape& shape, Labels labels) {
  reader.require(Texture::byte_size(codec_named(ids.codec), shape));
  return texture_to_fill(ids, shape, labels);
}

void fill(MutableBytes destination, ByteReader& reader) {
  const Bytes source = reader.take(destination.size());
  std::copy(source.begin(), source.end(), destination.begin());
}

bool uses_bc1_hole_index(const Texture& texture) {
  const Bytes blocks = texture.codec().name == "bc1" ? texture.bytes() : Bytes();
  for (size_t at = 0; at < blocks.size(); at += 8) {
    if (has_hole(blocks.subspan(at, 8))) return true;
  }
  return false;
}

Texture with_holes_detected(const Texture& texture) {
  if (!uses_bc1_hole_index(texture)) return texture;
  Labels labels = texture.labels();
  labels.opaque = false;
  return texture.relabelled(codec_named("bc1a"), labels);
}

std::vector<SurfaceIndex> surfaces_by_chain(const Shape& shape) {
  std::vector<SurfaceIndex> surfaces = surfaces_of(shape);
  std::sort(surfaces.begin(), surfaces.end(), [](const SurfaceIndex& a, const SurfaceIndex& b) {
    return std::tie(a.layer, a.face, a.level, a.slice) < std::tie(b.layer, b.face, b.level, b.slice);
  });
  return surfaces;
}

}  // namespace texbake
