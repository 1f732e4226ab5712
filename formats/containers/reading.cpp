#include <algorithm>
#include <tuple>

#include "containers/containers.h"

namespace texbake {

Texture texture_to_fill(const FormatIds& ids, const Shape& shape, Labels labels, Metadata metadata) {
  const Codec* codec = &codec_named(ids.codec);
  if (labels.premultiplied && !codec->premultiplied_variant.empty()) codec = &codec_named(codec->premultiplied_variant);
  labels.srgb = labels.srgb && codec->has_srgb;
  labels.premultiplied = labels.premultiplied || codec->premultiplied;
  labels.opaque = labels.opaque || ids.opaque_only || !codec->has_alpha();
  return Texture({*codec, shape, labels, std::move(metadata)});
}

Texture texture_to_fill(const ByteReader& reader, const FormatIds& ids, const Shape& shape, Labels labels,
                        Metadata metadata) {
  reader.require(Texture::byte_size(codec_named(ids.codec), shape));
  return texture_to_fill(ids, shape, labels, std::move(metadata));
}

void fill(MutableBytes destination, ByteReader& reader) {
  const Bytes source = reader.take(destination.size());
  std::copy(source.begin(), source.end(), destination.begin());
}

Texture with_holes_detected(const Texture& texture) {
  const Codec& codec = texture.codec();
  if (!codec.detect_black_index || !codec.detect_black_index(texture.bytes())) return texture;
  Labels labels = texture.labels();
  labels.opaque = false;
  return texture.relabelled(codec_named(codec.cutout_variant), labels);
}

Texture with_hdr_detected(const Texture& texture) {
  const Codec& codec = texture.codec();
  Labels labels = texture.labels();
  labels.hdr =
      labels.hdr || codec.is_float() || (!labels.srgb && codec.detect_hdr && codec.detect_hdr(texture.bytes()));
  return texture.relabelled(codec, labels);
}

std::vector<SurfaceIndex> surfaces_by_chain(const Shape& shape) {
  std::vector<SurfaceIndex> surfaces = surfaces_of(shape);
  std::sort(surfaces.begin(), surfaces.end(), [](const SurfaceIndex& a, const SurfaceIndex& b) {
    return std::tie(a.layer, a.face, a.level, a.slice) < std::tie(b.layer, b.face, b.level, b.slice);
  });
  return surfaces;
}

}  // namespace texbake
