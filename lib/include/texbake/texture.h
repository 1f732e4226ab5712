#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "texbake/codec.h"
#include "texbake/lazy_image.h"

namespace texbake {

/// How many surfaces a texture has, and their sizes.
struct Shape {
  Extent extent;
  int depth = 1;
  int layers = 1;
  /// 6 for cubes, in the order +X, -X, +Y, -Y, +Z, -Z.
  int faces = 1;
  int levels = 1;
  /// Tells an array of one layer from a plain texture.
  bool is_array = false;

  Extent level_extent(int level) const {
    return {std::max(1, extent.width >> level), std::max(1, extent.height >> level)};
  }
  int level_depth(int level) const { return std::max(1, depth >> level); }
  int surfaces_in_level(int level) const { return layers * faces * level_depth(level); }
  /// The number of levels that ends at 1x1x1.
  int full_chain() const;
  bool operator==(const Shape&) const = default;
};

/// One two-dimensional image of a texture.
struct SurfaceIndex {
  int level = 0;
  int layer = 0;
  int face = 0;
  int slice = 0;
};

/// Every surface of a shape, ordered by level, then layer, face and slice.
std::vector<SurfaceIndex> surfaces_of(const Shape& shape);

/// What a header says about a texture's values.
struct Labels {
  bool srgb = false;
  bool premultiplied = false;
  /// Alpha is known to be 1 everywhere.
  bool opaque = false;
  /// The first row is the bottom of the picture.
  bool bottom_up = false;
  /// Values are floats, not limited to 0..1.
  bool hdr = false;

  bool operator==(const Labels&) const = default;
};

/// What else a file says of a texture. It is carried from file to file, and only the swizzle changes what is seen.
struct Metadata {
  struct Entry {
    /// The only container in which it has meaning, or empty for a key that any can take.
    std::string container;
    std::string key;
    /// Any bytes.
    std::string value;

    bool operator==(const Entry&) const = default;
  };

  /// How a sampler is to rearrange the stored channels.
  std::optional<Picks> swizzle;
  bool right_to_left = false;
  bool back_to_front = false;
  /// In the Khronos Data Format's numbers. Empty for BT.709, and for the curve that Labels::srgb implies.
  std::optional<uint8_t> primaries;
  std::optional<uint8_t> transfer;
  std::vector<Entry> entries;
  /// What a Basis Universal file calls its samples, if not RGB or RGBA: its descriptor's channel ids.
  std::vector<uint8_t> basis_channels;

  bool operator==(const Metadata&) const = default;
};

/// Whether any run of whole rows of blocks can be encoded and decoded by itself.
inline bool has_local_blocks(const Codec& codec) {
  return codec.family != Family::Pvrtc && codec.family != Family::Other;
}

/// All of a texture but its blocks.
class TextureInfo {
 public:
  /// Throws Error for an impossible or oversized shape.
  TextureInfo(const Codec& codec, const Shape& shape, Labels labels = {}, Metadata metadata = {});

  /// The size of such a texture's blocks. Throws as the constructor does.
  static size_t byte_size(const Codec& codec, const Shape& shape);

  const Codec& codec() const { return *codec_; }
  const Shape& shape() const { return shape_; }
  const Labels& labels() const { return labels_; }
  const Metadata& metadata() const { return metadata_; }

  size_t byte_size() const { return bytes_before(shape_.levels); }
  size_t level_bytes(int level) const;
  size_t bytes_before(int level) const;

 private:
  const Codec* codec_;
  Shape shape_;
  Labels labels_;
  Metadata metadata_;
};

/// Encoded surfaces, back to back in the order of surfaces_of. Copies share their bytes.
class Texture : public TextureInfo {
 public:
  /// Both allocate the blocks without initialising them.
  explicit Texture(const TextureInfo& info) : TextureInfo(info), blocks_(info.byte_size()) {}
  Texture(const Codec& codec, const Shape& shape, Labels labels = {}) : Texture(TextureInfo(codec, shape, labels)) {}

  MutableBytes bytes() const { return blocks_.bytes(); }
  MutableBytes level(int level) const;
  /// Throws Error if there is no such surface.
  MutableBytes surface(SurfaceIndex index) const;

  Image decode(SurfaceIndex index = {}) const;
  /// The same pixels, without a full-size image where the codec allows.
  LazyImage decode_lazily(SurfaceIndex index = {}) const;

  /// What Codec::whole_texture made of these blocks, or read them from. Null if they came about in another way.
  const Supercompressed* supercompressed() const { return supercompressed_.get(); }
  /// The blocks must not change after this.
  void set_supercompressed(Supercompressed form) {
    supercompressed_ = std::make_shared<const Supercompressed>(std::move(form));
  }

  /// The same bytes under other labels and another codec, which must have the same block layout.
  Texture relabelled(const Codec& codec, Labels labels) const;
  /// The same for any description that fits the blocks from `first_level` on. It may have fewer levels.
  Texture relabelled(const TextureInfo& info, int first_level = 0) const;

 private:
  Texture(const TextureInfo& info, Buffer blocks) : TextureInfo(info), blocks_(std::move(blocks)) {}

  Buffer blocks_;
  std::shared_ptr<const Supercompressed> supercompressed_;
};

}  // namespace texbake
