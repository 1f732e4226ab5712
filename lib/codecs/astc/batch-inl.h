// A tile's pixels, and a batch of its blocks in lanes.

#if defined(TEXBAKE_CODECS_ASTC_BATCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_BATCH_INL_H
#undef TEXBAKE_CODECS_ASTC_BATCH_INL_H
#else
#define TEXBAKE_CODECS_ASTC_BATCH_INL_H
#endif

#include <compare>
#include <cstring>

#include "codecs/astc/reals-inl.h"
#include "codecs/tiles.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::ldr {

/// The pixels of a tile as RGBA, block after block, and which of their channels need work.
class TilePixels {
 public:
  TilePixels(const Tile& tile, const EncodeSettings& settings)
      : texels_(static_cast<int>(tile.block.area())),
        storage_(static_cast<size_t>(tile.count) * texels_ * 8 + 2 * kSlack),
        pixels_(reinterpret_cast<PackedColor*>(storage_.data())) {
    const size_t total = static_cast<size_t>(tile.count) * texels_;
    const size_t pixel_bytes = tile.image.pixel_bytes();
    uint8_t* source = storage_.data() + total * 4 + kSlack;
    tile.copy_blocks(source);
    // Repeating the last pixel keeps the end of the last vector from adding colour or alpha.
    for (size_t at = total * pixel_bytes; at < total * pixel_bytes + kSlack; ++at)
      source[at] = source[at - pixel_bytes];
    expand(source, tile.image.channels(), total, settings.weights);
    weigh_channels(settings.weights);
    has_opacity_ = has_alpha_ && settings.alpha_is_opacity;
    for (int i = 0; has_opacity_ && i < tile.count; ++i) hide_clear_texels(pixels_ + i * texels_);
  }

  int texels() const { return texels_; }
  const PackedColor* block(int index) const { return pixels_ + index * texels_; }
  bool is_solid(int index) const {
    const PackedColor* texels = block(index);
    PackedColor differences = 0;
    for (int i = 0; i < texels_; ++i) differences |= texels[i] ^ texels[0];
    return differences == 0;
  }
  bool is_grey() const { return is_grey_; }
  bool has_alpha() const { return has_alpha_; }
  bool has_opacity() const { return has_opacity_; }
  /// 1 to 4, as in an Image. Red stands for grey.
  int channels() const { return (is_grey_ ? 1 : 3) + (has_alpha_ ? 1 : 0); }
  /// Zero for the channels that are left out.
  const ChannelWeights& weights() const { return weights_; }

 private:
  static constexpr size_t kSlack = 256;
  using Bytes8 = hn::Vec<D8>;

  /// An unread colour channel copies one that is read, and unread alpha is full, as those cost the fewest bits.
  HWY_NOINLINE void expand(const uint8_t* source, int channels, size_t total, const ChannelWeights& weights) {
    const D8 d;
    const Bytes8 full = hn::Set(d, 0xFF);
    const size_t heaviest = std::max_element(weights.begin(), weights.begin() + 3) - weights.begin();
    Bytes8 tint = hn::Zero(d);
    Bytes8 opacity = full;
    for (size_t i = 0; i < total; i += hn::Lanes(d)) {
      std::array<Bytes8, 4> v = {full, full, full, full};
      const uint8_t* from = source + i * channels;
      if (channels == 1) v[0] = hn::LoadU(d, from);
      if (channels == 2) hn::LoadInterleaved2(d, from, v[0], v[3]);
      if (channels == 3) hn::LoadInterleaved3(d, from, v[0], v[1], v[2]);
      if (channels == 4) hn::LoadInterleaved4(d, from, v[0], v[1], v[2], v[3]);
      if (channels <= 2) v[1] = v[2] = v[0];
      for (size_t c = 0; c < 4; ++c) {
        if (weights[c] == 0) v[c] = c == 3 ? full : v[heaviest];
      }
      tint = tint | (v[0] ^ v[1]) | (v[0] ^ v[2]);
      opacity = opacity & v[3];
      hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, storage_.data() + 4 * i);
    }
    is_grey_ = hn::AllTrue(d, tint == hn::Zero(d));
    has_alpha_ = !hn::AllTrue(d, opacity == full);
  }

  void weigh_channels(const ChannelWeights& given) {
    const float largest = std::max(*std::max_element(given.begin(), given.end()), 1e-20f);
    for (size_t c = 0; c < 4; ++c) weights_[c] = std::max(given[c] / largest, 1e-4f);
    if (is_grey_) weights_ = {weights_[0] + weights_[1] + weights_[2], 0, 0, weights_[3]};
    if (!has_alpha_) weights_[3] = 0;
  }

  /// Gives clear texels the mean colour of the others, or of all if there are no others.
  void hide_clear_texels(PackedColor* block) const {
    const auto is_clear = [](PackedColor color) { return color >> 24 == 0; };
    const auto visible = static_cast<uint32_t>(texels_ - std::count_if(block, block + texels_, is_clear));
    if (visible == static_cast<uint32_t>(texels_)) return;
    const uint32_t count = visible > 0 ? visible : texels_;
    PackedColor mean = 0;
    for (int shift = 0; shift < 24; shift += 8) {
      uint32_t sum = count / 2;
      for (int i = 0; i < texels_; ++i) sum += visible > 0 && is_clear(block[i]) ? 0 : block[i] >> shift & 0xFF;
      mean |= sum / count << shift;
    }
    std::replace_if(block, block + texels_, is_clear, mean);
  }

  int texels_;
  Buffer storage_;
  PackedColor* pixels_;
  ChannelWeights weights_ = {};
  bool is_grey_ = false;
  bool has_alpha_ = false;
  bool has_opacity_ = false;
};

/// The RGBA channel for channel `index` of `count`.
constexpr int channel_at(int index, int count) { return count == 2 && index == 1 ? 3 : index; }

/// Fills each 128-bit part of a vector with four texels, from every fourth of `blocks`.
template <class D>
HWY_INLINE hn::Vec<D> load_quads(D d, const PackedColor* const* blocks, int first) {
  constexpr size_t kCount = hn::MaxLanes(D());
  if constexpr (kCount == 4) {
    return hn::LoadU(d, reinterpret_cast<const int32_t*>(*blocks + first));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_quads(half, blocks + kCount / 2, first), load_quads(half, blocks, first));
  }
}

/// A block of a tile, with a choice of pattern or of the channel that has the second plane.
struct Subject {
  uint16_t block;
  uint16_t variant;

  auto operator<=>(const Subject&) const = default;
};
using Subjects = std::array<Subject, kBatch>;

/// The samples that one line through colour space serves: some channels of some texels.
struct Share {
  /// All bits are set for its texels.
  const Field* members;
  /// Zero for other lines' channels.
  Color weights;
  int partition;
  int plane;
};

/// Blocks in lanes, all with the same layout.
class Batch {
 public:
  Batch(const TilePixels& pixels, Footprint& footprint) : pixels_(pixels), footprint_(footprint) {
    for (int i = 0; i < texels(); ++i) everyone_[i] = hn::BitCast(DF(), integer(-1));
  }

  HWY_NOINLINE void load(const Subjects& subjects, Layout new_layout) {
    load_texels(subjects);
    layout = new_layout;
    for (int c = 0; c < 4; ++c) weights[c] = real(pixels_.weights()[c]);
    if (pixels_.has_opacity()) fade_faint_blocks();
    shares[0] = {&everyone_, weights, 0, 0};
    second_plane = integer(-1);
    if (layout == kTwoPlanes) split_channels(subjects);
    if (layout > kTwoPlanes) split_texels(subjects);
  }

  const TilePixels& pixels() const { return pixels_; }
  Footprint& footprint() const { return footprint_; }
  int texels() const { return pixels_.texels(); }
  int lines() const { return lines_of(layout); }
  int partitions() const { return partitions_of(layout); }

  /// Calls `kernel` with the number of channels as a constant.
  template <class Kernel>
  HWY_INLINE void with_channels(const Kernel& kernel) const {
    with_constant<3, 4, 2, 1>(pixels_.channels(), kernel);
  }

  std::array<Color, kMaxTexels> colors;
  Color weights;
  std::array<Share, kMaxPartitions> shares;
  Int second_plane;
  Layout layout = kOneLine;

 private:
  HWY_INLINE void load_texels(const Subjects& subjects) {
    std::array<const PackedColor*, kBatch> blocks;
    for (int lane = 0; lane < kBatch; ++lane) blocks[lane] = pixels_.block(subjects[lane].block);
    for (int first = 0; first < texels(); first += 4) {
      std::array<Int, 4> v;
      HWY_UNROLL(4)
      for (int i = 0; i < 4; ++i) v[i] = load_quads(D32(), &blocks[i], first);
      HWY_UNROLL(2)
      for (int round = 0; round < 2; ++round) {
        v = {hn::InterleaveLower(D32(), v[0], v[2]), hn::InterleaveUpper(D32(), v[0], v[2]),
             hn::InterleaveLower(D32(), v[1], v[3]), hn::InterleaveUpper(D32(), v[1], v[3])};
      }
      HWY_UNROLL(4)
      for (int i = 0; i < 4; ++i) colors[first + i] = unpack_color(v[i]);
    }
  }

  HWY_INLINE void fade_faint_blocks() {
    Real peak = real(16);
    for (int i = 0; i < texels(); ++i) peak = hn::Max(peak, colors[i][3]);
    for (int c = 0; c < 3; ++c) weights[c] *= square(peak * real(1.0f / 255));
  }

  HWY_INLINE void split_channels(const Subjects& subjects) {
    LaneValues<int32_t> channels;
    for (int lane = 0; lane < kBatch; ++lane) channels[lane] = subjects[lane].variant;
    second_plane = channels.load();
    shares[1] = {&everyone_, weights, 0, 1};
    for (int c = 0; c < 4; ++c) {
      shares[1].weights[c] = only_if(equals(second_plane, c), weights[c]);
      shares[0].weights[c] -= shares[1].weights[c];
    }
  }

  HWY_INLINE void split_texels(const Subjects& subjects) {
    const std::vector<Pattern>& patterns = footprint_.patterns(partitions());
    for (int p = 0; p < partitions(); ++p) {
      shares[p] = {&members_[p], weights, p, 0};
      for (int first = 0; first < texels(); first += 32) {
        LaneValues<int32_t> words;
        for (int lane = 0; lane < kBatch; ++lane) words[lane] = patterns[subjects[lane].variant].members[p][first / 32];
        Int bits = words.load();
        for (int i = first; i < std::min(texels(), first + 32); ++i) {
          members_[p][i] = hn::BitCast(DF(), hn::BroadcastSignBit(hn::ShiftLeft<31>(bits)));
          bits = hn::ShiftRight<1>(bits);
        }
      }
    }
  }

  Field everyone_;
  std::array<Field, kMaxPartitions> members_;
  const TilePixels& pixels_;
  Footprint& footprint_;
};

/// Sets the field, at a share's texels, to dot(colour, direction) + offset.
inline HWY_NOINLINE void project(const Batch& batch, const Share& share, const Color& direction, Real offset,
                                 Field& field) {
  batch.with_channels([&]<int kChannels>() HWY_ATTR {
    const Color factors = direction;
    const Field& members = *share.members;
    for (int i = 0, texels = batch.texels(); i < texels; ++i) {
      Real sum = offset;
      HWY_UNROLL(4)
      for (int k = 0; k < kChannels; ++k)
        sum += batch.colors[i][channel_at(k, kChannels)] * factors[channel_at(k, kChannels)];
      // The first partition writes everywhere, so that nothing unset is ever read.
      field[i] = share.partition == 0 ? sum : pick(hn::MaskFromVec(members[i]), sum, field[i]);
    }
  });
}

}  // namespace texbake::HWY_NAMESPACE::ldr
HWY_AFTER_NAMESPACE();

#endif
