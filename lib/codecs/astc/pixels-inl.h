// A tile's pixels as RGBA words, block after block, from which any blocks can be loaded into lanes. Blocks are told
// apart by kind, so that kernels can leave out the channels that a whole batch lacks.

#if defined(TEXBAKE_CODECS_ASTC_PIXELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_PIXELS_INL_H
#undef TEXBAKE_CODECS_ASTC_PIXELS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_PIXELS_INL_H
#endif

#include <cstring>

#include "codecs/alpha_rules.h"
#include "codecs/astc/logarithms-inl.h"
#include "tiles/tiles.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// Which of a block's channels need work. Blocks of one kind are encoded together.
struct BlockKind {
  /// Luma alone will do. HDR has no mode for luma with alpha.
  bool is_grey = false;
  /// Cutout is for LDR blocks that have both clear and opaque texels, and no others.
  Transparency alpha = Transparency::Opaque;

  bool operator==(const BlockKind&) const = default;
};

/// The pixels of a tile as RGBA, block after block, and how they count in the kind of block that is being encoded. They
/// are PackedColors or, for HDR, WideColors of logarithms.
class TilePixels {
 public:
  TilePixels(const Tile& tile, const EncodeSettings& settings)
      : tile_(tile),
        settings_(settings),
        texels_(static_cast<int>(tile.block.area())),
        total_(static_cast<size_t>(tile.count) * texels_),
        is_hdr_(tile.image.type() == SampleType::F32),
        block_words_(is_hdr_ ? 2 * texels_ : texels_),
        storage_(expanded_bytes() + total_ * tile.image.pixel_bytes() + 2 * kSlack) {
    uint8_t* source = storage_.data() + expanded_bytes() + kSlack;
    tile.copy_blocks(source);
    std::memset(source + total_ * tile.image.pixel_bytes(), 0, kSlack);
    if (is_hdr_) {
      take_logarithms(source);
      expand<uint16_t, WideColor>(source, 16 * kHdrOpaque, settings);
    } else {
      expand<uint8_t, PackedColor>(source, 255, settings);
    }
  }

  BlockKind kind_of(int index) const {
    return is_hdr_ ? kind_as<WideColor>(index, 16 * kHdrOpaque) : kind_as<PackedColor>(index, 255);
  }

  /// The functions below describe blocks of this kind from now on.
  void turn_to(BlockKind kind) {
    kind_ = kind;
    const ChannelWeights& given = settings_.weights;
    const float largest = std::max(*std::max_element(given.begin(), given.end()), 1e-20f);
    for (size_t c = 0; c < 4; ++c) weights_[c] = std::max(given[c] / largest, 1e-4f);
    if (is_grey()) weights_ = {weights_[0] + weights_[1] + weights_[2], 0, 0, weights_[3]};
    if (!has_alpha()) weights_[3] = 0;
  }

  int texels() const { return texels_; }
  /// One word for each texel, or two for HDR.
  const uint32_t* block(int index) const {
    return reinterpret_cast<const uint32_t*>(storage_.data()) + index * block_words_;
  }
  bool is_solid(int index) const { return is_hdr_ ? is_solid_as<WideColor>(index) : is_solid_as<PackedColor>(index); }
  /// Encodes a solid block exactly.
  void pack_solid(int index, uint8_t* bytes) const {
    if (!is_hdr_) return pack_constant(*block(index), bytes);
    // Low alpha has more precision as a half float than in our copy.
    const int number = tile_.first + index;
    const int left = number % tile_.columns * tile_.block.width;
    const float alpha =
        settings_.weights[3] > 0 ? tile_.image.pixel(left, number / tile_.columns * tile_.block.height)[3] : 1;
    pack_hdr_constant(to_halves(*texels_of<WideColor>(index), hn::GetLane(to_opacity(real(alpha)))), bytes);
  }

  bool is_hdr() const { return is_hdr_; }
  bool is_grey() const { return kind_.is_grey; }
  bool has_alpha() const { return kind_.alpha != Transparency::Opaque; }
  bool is_cutout() const { return kind_.alpha == Transparency::Cutout; }
  /// Only 4x4 blocks have room for two planes with a weight for each texel and enough levels for colour.
  bool keeps_alpha_exact() const { return is_cutout() && texels_ == 16; }
  bool has_opacity() const { return has_alpha() && tile_.ignores_clear_color; }
  bool shuns_haze() const { return has_alpha() && !is_hdr_ && (settings_.alpha_is_opacity || settings_.filler_yields); }
  /// How much of a block's error shows. One that is wholly clear keeps its colour for some other use.
  float shown_share_of(int index) const {
    if (!shuns_haze() || has_opacity()) return 1;
    const uint32_t highest_alpha = *std::max_element(block(index), block(index) + texels_) >> 24;
    const float opacity = highest_alpha == 0 ? 1 : static_cast<float>(highest_alpha) / 255;
    return opacity * opacity * (1 - kLeastShownShare) + kLeastShownShare;
  }
  float full_alpha() const { return is_hdr_ ? kHdrOpaque : 255; }
  /// 1 to 4, as in an Image. Red stands for grey.
  int channels() const { return (is_grey() ? 1 : 3) + (has_alpha() ? 1 : 0); }
  /// Zero for the channels that are left out.
  const ChannelWeights& weights() const { return weights_; }

 private:
  /// Room for the widest vector of bytes, of 16-byte pixels.
  static constexpr size_t kSlack = 1024;

  size_t expanded_bytes() const { return static_cast<size_t>(tile_.count) * block_words_ * 4; }

  template <class Pixel>
  const Pixel* texels_of(int index) const {
    return reinterpret_cast<const Pixel*>(block(index));
  }

  template <class Pixel>
  bool is_solid_as(int index) const {
    const auto* texels = texels_of<Pixel>(index);
    Pixel differences = 0;
    for (int i = 0; i < texels_; ++i) differences |= texels[i] ^ texels[0];
    return differences == 0;
  }

  template <class Pixel>
  BlockKind kind_as(int index, Pixel opaque) const {
    constexpr int kBits = 2 * sizeof(Pixel);
    const auto* texels = texels_of<Pixel>(index);
    Pixel tint = 0;
    int clear = 0;
    int solid = 0;
    for (int i = 0; i < texels_; ++i) {
      tint |= texels[i] ^ texels[i] >> kBits;
      clear += texels[i] >> 3 * kBits == 0 ? 1 : 0;
      solid += texels[i] >> 3 * kBits == opaque ? 1 : 0;
    }
    const bool is_grey = tint << 2 * kBits == 0;
    if (solid == texels_) return {is_grey, Transparency::Opaque};
    const bool is_cutout = !is_hdr_ && solid > 0 && clear + solid == texels_;
    return {is_grey && !is_hdr_, is_cutout ? Transparency::Cutout : Transparency::Smooth};
  }

  /// Turns floats into 16-bit samples, in place.
  HWY_NOINLINE void take_logarithms(uint8_t* samples) const {
    const int channels = tile_.image.channels();
    const RealMask is_alpha = equals(hn::Iota(D32(), 0) & integer(channels - 1), channels % 2 == 0 ? channels - 1 : -1);
    const hn::Rebind<uint16_t, D32> narrow;
    for (size_t i = 0; i < (total_ + kLanes) * channels; i += kBatch) {
      const Real value = hn::LoadU(DF(), reinterpret_cast<const float*>(samples) + i);
      const Int alpha = to_int(nearest(to_opacity(value) * real(16 * kHdrOpaque)));
      hn::StoreU(hn::DemoteTo(narrow, select(is_alpha, alpha, to_logarithm(value))), narrow,
                 reinterpret_cast<uint16_t*>(samples) + i);
    }
  }

  /// An unread colour channel copies one that is read, and unread alpha is full, as those cost the fewest bits.
  template <class Sample, class Pixel>
  HWY_NOINLINE void expand(const uint8_t* source, Sample opaque, const EncodeSettings& settings) {
    const hn::ScalableTag<Sample> d;
    using Samples = hn::Vec<decltype(d)>;
    const Samples full = hn::Set(d, opaque);
    const int channels = tile_.image.channels();
    const ChannelWeights weights = settings.weights;
    const size_t heaviest = std::max_element(weights.begin(), weights.begin() + 3) - weights.begin();
    auto* const expanded = reinterpret_cast<Sample*>(storage_.data());
    for (size_t i = 0, total = total_; i < total; i += hn::Lanes(d)) {
      std::array<Samples, 4> v = {full, full, full, full};
      const Sample* from = reinterpret_cast<const Sample*>(source) + i * channels;
      if (channels == 1) v[0] = hn::LoadU(d, from);
      if (channels == 2) hn::LoadInterleaved2(d, from, v[0], v[3]);
      if (channels == 3) hn::LoadInterleaved3(d, from, v[0], v[1], v[2]);
      if (channels == 4) hn::LoadInterleaved4(d, from, v[0], v[1], v[2], v[3]);
      if (channels <= 2) v[1] = v[2] = v[0];
      for (size_t c = 0; c < 4; ++c) {
        if (weights[c] == 0) v[c] = c == 3 ? full : v[heaviest];
      }
      hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, expanded + 4 * i);
    }
    for (int i = 0; tile_.ignores_clear_color && i < tile_.count; ++i)
      hide_clear_texels(reinterpret_cast<Pixel*>(expanded) + i * texels_);
  }

  /// Gives clear texels the mean colour of the others, or of all if there are no others.
  template <class Pixel>
  void hide_clear_texels(Pixel* block) const {
    constexpr int kBits = 2 * sizeof(Pixel);
    const auto is_clear = [](Pixel color) { return color >> 3 * kBits == 0; };
    const auto visible = static_cast<uint32_t>(texels_ - std::count_if(block, block + texels_, is_clear));
    if (visible == static_cast<uint32_t>(texels_)) return;
    const uint32_t count = visible > 0 ? visible : texels_;
    Pixel mean = 0;
    for (int shift = 0; shift < 3 * kBits; shift += kBits) {
      uint32_t sum = count / 2;
      for (int i = 0; i < texels_; ++i)
        sum += visible > 0 && is_clear(block[i]) ? 0 : block[i] >> shift & ((1 << kBits) - 1);
      mean |= Pixel{sum / count} << shift;
    }
    std::replace_if(block, block + texels_, is_clear, mean);
  }

  const Tile& tile_;
  const EncodeSettings& settings_;
  int texels_;
  size_t total_;
  bool is_hdr_;
  int block_words_;
  /// Our pixels, and then a copy of the image's.
  Buffer storage_;
  ChannelWeights weights_ = {};
  BlockKind kind_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
