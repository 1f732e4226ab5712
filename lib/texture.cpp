#include "texbake/texture.h"

#include <fmt/core.h>

#include <bit>

#include "texbake/error.h"
#include "texbake/streaming.h"

namespace texbake {
namespace {

constexpr int kMaxLayers = 2048;
constexpr int kMaxDepth = 2048;
constexpr size_t kMaxTextureBytes = size_t{1} << 33;

void check_shape(const Codec& codec, const Shape& shape) {
  const auto [width, height] = shape.extent;
  check_size_limits(width, height, codec.is_float() ? SampleType::F32 : SampleType::U8);
  if (shape.layers < 1 || shape.layers > kMaxLayers || shape.depth < 1 || shape.depth > kMaxDepth) {
    throw Error(fmt::format("{} layers and a depth of {} are outside the limits of 1 to {} and 1 to {}; split it up",
                            shape.layers, shape.depth, kMaxLayers, kMaxDepth));
  }
  if (shape.faces != 1 && (shape.faces != 6 || width != height || shape.depth != 1)) {
    throw Error(fmt::format("{} faces of {}x{} are no cube map; it needs six square ones", shape.faces, width, height));
  }
  if (shape.levels < 1 || shape.levels > shape.full_chain()) {
    throw Error(fmt::format("a {}x{} texture cannot have {} levels; it has room for {}", width, height, shape.levels,
                            shape.full_chain()));
  }
  if (codec.needs_power_of_two && !std::has_single_bit(shape.extent.area())) {
    throw Error(Code::SizeRule, phrase("{} needs sides that are powers of two, not {}", codec.name, shape.extent),
                phrase("add {} or {}, or for Apple's devices {}", Option{"resize", "pot"}, Option{"pad", "pot"},
                       Option{"resize", "square-pot"}));
  }
}

void check_index(const char* what, int index, int count) {
  if (index < 0 || index >= count) {
    throw Error(fmt::format("there is no {} {}; choose one from 0 to {}", what, index, count - 1));
  }
}

}  // namespace

int Shape::full_chain() const {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(std::max({extent.width, extent.height, depth}))));
}

std::vector<SurfaceIndex> surfaces_of(const Shape& shape) {
  std::vector<SurfaceIndex> surfaces;
  for (int level = 0; level < shape.levels; ++level) {
    const int depth = shape.level_depth(level);
    for (int i = 0; i < shape.surfaces_in_level(level); ++i) {
      surfaces.push_back({level, i / depth / shape.faces, i / depth % shape.faces, i % depth});
    }
  }
  return surfaces;
}

TextureInfo::TextureInfo(const Codec& codec, const Shape& shape, Labels labels, Metadata metadata)
    : codec_(&codec), shape_(shape), labels_(labels), metadata_(std::move(metadata)) {
  check_shape(codec, shape);
  if (byte_size() > kMaxTextureBytes) {
    throw Error(Code::OverLimit,
                phrase("the texture would take {} MiB, and the limit is {}", byte_size() >> 20, kMaxTextureBytes >> 20),
                "use fewer or smaller images");
  }
}

size_t TextureInfo::byte_size(const Codec& codec, const Shape& shape) { return TextureInfo(codec, shape).byte_size(); }

size_t TextureInfo::level_bytes(int level) const {
  return codec_->surface_bytes(shape_.level_extent(level)) * shape_.surfaces_in_level(level);
}

size_t TextureInfo::bytes_before(int level) const {
  size_t total = 0;
  for (int i = 0; i < level; ++i) total += level_bytes(i);
  return total;
}

MutableBytes Texture::level(int level) const {
  check_index("level", level, shape().levels);
  return bytes().subspan(bytes_before(level), level_bytes(level));
}

MutableBytes Texture::surface(SurfaceIndex index) const {
  const MutableBytes whole_level = level(index.level);
  const int depth = shape().level_depth(index.level);
  check_index("layer", index.layer, shape().layers);
  check_index("face", index.face, shape().faces);
  check_index("slice", index.slice, depth);
  const size_t size = codec().surface_bytes(shape().level_extent(index.level));
  return whole_level.subspan(((index.layer * shape().faces + index.face) * depth + index.slice) * size, size);
}

Image Texture::decode(SurfaceIndex index) const {
  const Bytes blocks = surface(index);
  return codec().decode(blocks, shape().level_extent(index.level), labels().srgb);
}

LazyImage Texture::decode_lazily(SurfaceIndex index) const {
  const Extent extent = shape().level_extent(index.level);
  // One HDR block changes how a codec that may have some decodes all the others.
  const bool may_vary = codec().detect_hdr && labels().hdr;
  if (!has_local_blocks(codec()) || may_vary || extent.area() <= kBandPixels) return decode(index);
  const auto decode_rows = [texture = *this, blocks = Bytes(surface(index)), extent](int first, int end) {
    const Codec& codec = texture.codec();
    const int top = first / codec.block.height * codec.block.height;
    const Extent band = {extent.width, end - top};
    const size_t offset = top / codec.block.height * codec.surface_bytes({extent.width, 1});
    return codec.decode(blocks.subspan(offset, codec.surface_bytes(band)), band, texture.labels().srgb)
        .crop(0, first - top, {extent.width, end - first});
  };
  const Image first_row = decode_rows(0, 1);
  return {extent, first_row.channels(), first_row.type(), decode_rows};
}

Texture Texture::relabelled(const Codec& codec, Labels labels) const {
  return relabelled({codec, shape(), labels, metadata()});
}

Texture Texture::relabelled(const TextureInfo& info, int first_level) const {
  const bool fits = info.codec().block == codec().block && first_level >= 0 &&
                    first_level + info.shape().levels <= shape().levels &&
                    info.byte_size() == bytes_before(first_level + info.shape().levels) - bytes_before(first_level);
  if (!fits) {
    throw UsageError(
        fmt::format("these {} blocks cannot be relabelled as {}; encode them again", codec().name, info.codec().name));
  }
  if (first_level == 0) {
    Texture same(info, blocks_.first(info.byte_size()));
    // The opaque label decides whether that form holds alpha.
    if (&info.codec() == &codec() && info.shape() == shape() && info.labels().opaque == labels().opaque)
      same.supercompressed_ = supercompressed_;
    return same;
  }
  Texture smaller(info);
  std::copy_n(level(first_level).data(), info.byte_size(), smaller.bytes().begin());
  return smaller;
}

}  // namespace texbake
