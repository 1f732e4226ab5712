// Loads a batch of a tile's blocks, one in each lane, as floats. Every layout becomes the same thing: a few lines
// through colour space, each with a mask of its texels and a weight for each channel. So prediction and trials are
// written once, and lanes can have different patterns.

#if defined(TEXBAKE_CODECS_ASTC_BATCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_BATCH_INL_H
#undef TEXBAKE_CODECS_ASTC_BATCH_INL_H
#else
#define TEXBAKE_CODECS_ASTC_BATCH_INL_H
#endif

#include <compare>

#include "codecs/astc/pixels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// The RGBA channel for channel `index` of `count`.
constexpr int channel_at(int index, int count) { return count == 2 && index == 1 ? 3 : index; }

/// Fills each 128-bit part of a vector with four words, from every fourth of `blocks`.
template <class D>
HWY_INLINE hn::Vec<D> load_quads(D d, const uint32_t* const* blocks, int first) {
  constexpr size_t kCount = hn::MaxLanes(D());
  if constexpr (kCount == 4) {
    return hn::LoadU(d, reinterpret_cast<const int32_t*>(*blocks + first));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_quads(half, blocks + kCount / 2, first), load_quads(half, blocks, first));
  }
}

using BlockWords = std::array<const uint32_t*, kBatch>;

/// Four words of each lane's block.
HWY_INLINE std::array<Int, 4> load_words(const BlockWords& blocks, int first) {
  std::array<Int, 4> v;
  HWY_UNROLL(4)
  for (int i = 0; i < 4; ++i) v[i] = load_quads(D32(), &blocks[i], first);
  HWY_UNROLL(2)
  for (int round = 0; round < 2; ++round) {
    v = {hn::InterleaveLower(D32(), v[0], v[2]), hn::InterleaveUpper(D32(), v[0], v[2]),
         hn::InterleaveLower(D32(), v[1], v[3]), hn::InterleaveUpper(D32(), v[1], v[3])};
  }
  return v;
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
    BlockWords blocks;
    for (int lane = 0; lane < kBatch; ++lane) blocks[lane] = pixels_.block(subjects[lane].block);
    if (pixels_.is_hdr()) {
      load_hdr(blocks);
    } else {
      load_ldr(blocks);
    }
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

  /// The same, and with whether sums of products of colours and weights are exact. In LDR they are whole numbers below
  /// 2^24.
  template <class Kernel>
  HWY_INLINE void with_channels_and_exactness(const Kernel& kernel) const {
    if (pixels_.is_hdr()) {
      with_constant<3, 4, 1>(pixels_.channels(),
                             [&]<int kChannels>() HWY_ATTR { kernel.template operator()<kChannels, false>(); });
    } else {
      with_channels([&]<int kChannels>() HWY_ATTR { kernel.template operator()<kChannels, true>(); });
    }
  }

  /// What colours and ends are measured from. In HDR it is the first texel, or sums of squares would drown the small
  /// differences within a smooth block.
  Color origin;
  std::array<Color, kMaxTexels> colors;
  Color weights;
  std::array<Share, kMaxPartitions> shares;
  Int second_plane;
  Layout layout = kOneLine;

 private:
  HWY_INLINE void load_ldr(const BlockWords& blocks) {
    origin = zeros();
    for (int first = 0; first < texels(); first += 4) {
      const std::array<Int, 4> v = load_words(blocks, first);
      HWY_UNROLL(4)
      for (int i = 0; i < 4; ++i) colors[first + i] = unpack_color(v[i]);
    }
  }

  HWY_INLINE void load_hdr(const BlockWords& blocks) {
    const std::array<Int, 4> corner = load_words(blocks, 0);
    const Color start = unpack_wide(corner[0], corner[1]);
    origin = start;
    for (int first = 0; first < texels(); first += 2) {
      const std::array<Int, 4> v = load_words(blocks, 2 * first);
      colors[first] = minus(unpack_wide(v[0], v[1]), start);
      colors[first + 1] = minus(unpack_wide(v[2], v[3]), start);
    }
  }

  HWY_INLINE void fade_faint_blocks() {
    Real peak = real(pixels_.full_alpha() * 16 / 255);
    for (int i = 0; i < texels(); ++i) peak = hn::Max(peak, colors[i][3] + origin[3]);
    for (int c = 0; c < 3; ++c) weights[c] *= square(peak * real(1 / pixels_.full_alpha()));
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
      field[i] = share.partition == 0 ? sum : select(hn::MaskFromVec(members[i]), sum, field[i]);
    }
  });
}

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
