#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "containers/containers.h"

namespace texbake {

void drop_impossible_levels(const Codec& codec, Shape& shape, std::string_view kind, Reading& reading) {
  constexpr int kMostLevelsClaimed = 32;
  if (shape.levels > shape.full_chain() && shape.levels <= kMostLevelsClaimed) {
    reading.warnings.push_back(
        flaw(kind, fmt::format("it claims {} levels, but its size has {}", shape.levels, shape.full_chain())));
    shape.levels = shape.full_chain();
  }
  Texture::byte_size(codec, shape);
}

void drop_missing_levels(Shape& shape, std::string_view kind, Reading& reading,
                         const std::function<bool(const Shape&)>& is_whole) {
  const int claimed = shape.levels;
  while (shape.levels > 0 && !is_whole(shape)) --shape.levels;
  if (shape.levels == claimed) return;
  if (shape.levels == 0) throw_truncated(kind);
  const Phrase cause =
      phrase("the {} file is truncated: only {} of its {} levels are whole", kind, shape.levels, claimed);
  if (reading.wanted_levels.value_or(claimed) > shape.levels) {
    throw Error(Code::DamagedFile, cause,
                phrase("copy it again, or take those with {}", Option{"levels", std::to_string(shape.levels)}));
  }
  reading.warnings.push_back({Code::FlawedFile, cause, "copy it again if you need the others"});
}

void drop_missing_levels(const ByteReader& reader, const FormatIds& ids, Shape& shape, std::string_view kind,
                         Reading& reading) {
  drop_missing_levels(shape, kind, reading, [&](const Shape& part) {
    return Texture::byte_size(stored_codec(ids), part) <= reader.remaining();
  });
}

Texture texture_to_fill(const FormatIds& ids, const Shape& shape, Labels labels, Metadata metadata) {
  const Codec* codec = &stored_codec(ids);
  if (labels.premultiplied && !codec->premultiplied_variant.empty()) codec = &codec_named(codec->premultiplied_variant);
  labels.srgb = labels.srgb && (codec->has_srgb || (!codec->is_compressed() && codec->numeric == Numeric::Unsigned));
  labels.premultiplied = labels.premultiplied || codec->premultiplied;
  labels.opaque = labels.opaque || ids.opaque_only || !codec->has_alpha();
  return Texture({*codec, shape, labels, std::move(metadata)});
}

Texture texture_to_fill(const ByteReader& reader, const FormatIds& ids, const Shape& shape, Labels labels,
                        Metadata metadata) {
  reader.require(Texture::byte_size(stored_codec(ids), shape));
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
