#include "texbake/texture.h"

#include <fmt/core.h>

#include <bit>

#include "texbake/error.h"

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
    throw Error(
        fmt::format("{} needs sides that are powers of two, not {}x{}; add --resize pot or --pad pot, or for Apple's "
                    "devices --resize square-pot",
                    codec.name, width, height));
  }
}

size_t level_bytes(const Codec& codec, const Shape& shape, int level) {
  return codec.surface_bytes(shape.level_extent(level)) * shape.surfaces_in_level(level);
}

size_t bytes_before(const Codec& codec, const Shape& shape, int level) {
  size_t total = 0;
  for (int i = 0; i < level; ++i) total += level_bytes(codec, shape, i);
  return total;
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

Texture::Texture(const Codec& codec, const Shape& shape, Labels labels)
    : codec_(&codec), shape_(shape), labels_(labels), blocks_(byte_size(codec, shape)) {}

size_t Texture::byte_size(const Codec& codec, const Shape& shape) {
  check_shape(codec, shape);
  const size_t size = bytes_before(codec, shape, shape.levels);
  if (size > kMaxTextureBytes) {
    throw Error(fmt::format("the texture would take {} MiB, and the limit is {}; use fewer or smaller images",
                            size >> 20, kMaxTextureBytes >> 20));
  }
  return size;
}

MutableBytes Texture::level(int level) const {
  check_index("level", level, shape_.levels);
  return bytes().subspan(bytes_before(*codec_, shape_, level), level_bytes(*codec_, shape_, level));
}

MutableBytes Texture::surface(SurfaceIndex index) const {
  const MutableBytes whole_level = level(index.level);
  const int depth = shape_.level_depth(index.level);
  check_index("layer", index.layer, shape_.layers);
  check_index("face", index.face, shape_.faces);
  check_index("slice", index.slice, depth);
  const size_t size = codec_->surface_bytes(shape_.level_extent(index.level));
  return whole_level.subspan(((index.layer * shape_.faces + index.face) * depth + index.slice) * size, size);
}

Image Texture::decode(SurfaceIndex index) const {
  const Bytes blocks = surface(index);
  return codec_->decode(blocks, shape_.level_extent(index.level), labels_.srgb);
}

Texture Texture::relabelled(const Codec& codec, Labels labels) const {
  if (codec.block != codec_->block || byte_size(codec, shape_) != blocks_.size()) {
    throw UsageError(fmt::format("{} blocks cannot be relabelled as {}; encode them again", codec_->name, codec.name));
  }
  Texture other = *this;
  other.codec_ = &codec;
  other.labels_ = labels;
  return other;
}

}  // namespace texbake
