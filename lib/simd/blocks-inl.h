// Moves a tile's 4x4 blocks into lanes and their bits back out, in raster order or from a queue of hard blocks.

#if defined(TEXBAKE_SIMD_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_SIMD_BLOCKS_INL_H
#undef TEXBAKE_SIMD_BLOCKS_INL_H
#else
#define TEXBAKE_SIMD_BLOCKS_INL_H
#endif

#include <algorithm>
#include <cstring>

#include "simd/texels-inl.h"
#include "tiles/tiles.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

/// 64 bits of a block as little-endian 16-bit words.
using BlockWords = std::array<I16, 4>;

/// Reads a row of kWords 16-bit words for each block, from 16-byte pieces that lie `stride` apart. Element i of the
/// result has every block's word i.
///
/// Each 128-bit part holds eight blocks. A perfect shuffle doubles every word's position, modulo the last, so three of
/// them take word w of block b from b * kWords + w to w * 8 + b.
template <size_t kWords = 8>
HWY_INLINE std::array<I16, kWords> transpose_words(const uint8_t* bytes, size_t stride = 16) {
  std::array<I16, kWords> words;
  HWY_UNROLL(16)
  for (size_t i = 0; i < kWords; ++i)
    words[i] = hn::BitCast(D16(), load_parts(D8(), bytes + stride * i, stride * kWords));
  HWY_UNROLL(3)
  for (int round = 0; round < 3; ++round) {
    const std::array<I16, kWords> before = words;
    HWY_UNROLL(8)
    for (size_t i = 0; i < kWords / 2; ++i) {
      words[2 * i] = hn::InterleaveLower(D16(), before[i], before[i + kWords / 2]);
      words[2 * i + 1] = hn::InterleaveUpper(D16(), before[i], before[i + kWords / 2]);
    }
  }
  return words;
}

/// Which of a pixel's samples gives a channel, unless that is the alpha of an image without any.
constexpr int sample_for(int channel, int channels) { return channel == 3 ? channels - 1 : channel * (channels / 3); }

/// Takes the ranges of 8-bit pixels while they are still two samples to a word, which halves the work.
template <int kChannels>
class RangeFinder {
 public:
  HWY_INLINE RangeFinder() {
    low_.fill(hn::Set(D8(), 255));
    high_.fill(hn::Zero(D8()));
  }

  HWY_INLINE void add_row(const std::array<I16, 2 * kChannels>& words) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < words.size(); ++i) {
      low_[i % kPeriod] = hn::Min(low_[i % kPeriod], hn::BitCast(D8(), words[i]));
      high_[i % kPeriod] = hn::Max(high_[i % kPeriod], hn::BitCast(D8(), words[i]));
    }
  }

  HWY_INLINE Range of_channel(int channel) const {
    if (channel == 3 && kChannels % 2 == 1) return {splat(255), splat(255)};
    const Range first = of_sample(sample_for(channel, kChannels));
    if (kChannels % 2 == 0) return first;
    const Range second = of_sample(kChannels + sample_for(channel, kChannels));
    return {hn::Min(first.low, second.low), hn::Max(first.high, second.high)};
  }

 private:
  /// The fewest words that hold whole pixels: one pixel or two.
  static constexpr int kPeriod = kChannels % 2 == 0 ? kChannels / 2 : kChannels;

  HWY_INLINE Range of_sample(int sample) const {
    return {byte_of(hn::BitCast(D16(), low_[sample / 2]), sample),
            byte_of(hn::BitCast(D16(), high_[sample / 2]), sample)};
  }

  std::array<hn::Vec<D8>, kPeriod> low_;
  std::array<hn::Vec<D8>, kPeriod> high_;
};

/// Fills row `y` of the wanted planes from the words of that row.
template <ChannelMask kWanted, int kSampleBytes, int kChannels>
HWY_INLINE void split_channels(const std::array<I16, 2 * kChannels * kSampleBytes>& words, int y, Texels& texels) {
  HWY_UNROLL(16)
  for (int i = 0; i < 16; ++i) {
    const int x = i / 4;
    const int channel = i % 4;
    if ((kWanted >> channel & 1) == 0) continue;
    const int sample = x * kChannels + sample_for(channel, kChannels);
    I16& texel = texels[channel][y * 4 + x];
    if (channel == 3 && kChannels % 2 == 1) {
      texel = splat((1 << 8 * kSampleBytes) - 1);
    } else {
      texel = kSampleBytes == 2 ? words[sample] : byte_of(words[sample / 2], sample);
    }
  }
}

/// Transposes four rows of kLanes adjacent blocks. With kMeasures, the samples have 8 bits, and `box` is filled.
template <ChannelMask kWanted, int kSampleBytes, bool kMeasures, int kChannels>
HWY_INLINE void transpose_blocks(const uint8_t* rows, size_t pitch, Texels& texels, Box* box) {
  RangeFinder<kChannels> finder;
  const auto take_row = [&](int y) HWY_ATTR TEXBAKE_INLINE_LAMBDA {
    const auto words = transpose_words<2 * kChannels * kSampleBytes>(rows + y * pitch);
    if constexpr (kMeasures) finder.add_row(words);
    split_channels<kWanted, kSampleBytes, kChannels>(words, y, texels);
  };
  // Unrolling gains BC1's fastest level a tenth on RGB images. Elsewhere it would only slow the compiler.
  if constexpr (kMeasures && kWanted == kRgb && kChannels == 3) {
    HWY_UNROLL(4)
    for (int y = 0; y < 4; ++y) take_row(y);
  } else {
    for (int y = 0; y < 4; ++y) take_row(y);
  }
  HWY_UNROLL(4)
  for (int channel = 0; channel < 4; ++channel) {
    if (kMeasures && (kWanted >> channel & 1) != 0) (*box)[channel] = finder.of_channel(channel);
  }
}

/// Up to kLanes blocks of a tile. Spare lanes repeat a block and are never stored.
class Group {
 public:
  /// Blocks `first` onwards.
  Group(const Tile& tile, int first) : tile_(tile), first_(first), count_(std::min(kLanes, tile.count - first)) {}
  /// The listed blocks.
  Group(const Tile& tile, const int16_t* indices, int count) : tile_(tile), indices_(indices), count_(count) {}

  int count() const { return count_; }
  /// The tile's number for the block in a lane.
  int index(int lane) const { return indices_ != nullptr ? indices_[lane] : first_ + lane; }
  Mask in_use() const { return hn::FirstN(D16(), count_); }

  /// Fills the wanted planes from an image whose samples have kSampleBytes. Grey is repeated, and missing alpha full.
  template <ChannelMask kWanted, int kSampleBytes = 1>
  HWY_NOINLINE void load(Texels& texels) const {
    transpose<kWanted, kSampleBytes, false>(texels, nullptr);
  }

  /// The same for 8-bit samples, with the ranges of the wanted planes.
  template <ChannelMask kWanted>
  HWY_NOINLINE void load(Texels& texels, Box& box) const {
    transpose<kWanted, 1, true>(texels, &box);
  }

  /// Writes eight bytes at `offset` in each block.
  HWY_INLINE void store(const BlockWords& words, int offset) const {
    if (indices_ == nullptr && count_ == kLanes && tile_.block_bytes == 8) {
      return store_adjacent(words, tile_.output + first_ * 8);
    }
    alignas(64) std::array<uint8_t, kLanes * 8> bytes;
    store_adjacent(words, bytes.data());
    uint8_t* const output = tile_.output + offset;
    const size_t stride = tile_.block_bytes;
    if (indices_ == nullptr && count_ == kLanes) {
      uint8_t* const first = output + first_ * stride;
      for (int lane = 0; lane < kLanes; ++lane) std::memcpy(first + lane * stride, &bytes[lane * 8], 8);
      return;
    }
    for (int lane = 0; lane < count_; ++lane) std::memcpy(output + index(lane) * stride, &bytes[lane * 8], 8);
  }

 private:
  template <ChannelMask kWanted, int kSampleBytes, bool kMeasures>
  HWY_INLINE void transpose(Texels& texels, Box* box) const {
    constexpr size_t kStripPitch = kLanes * 16 * kSampleBytes;
    alignas(64) std::array<uint8_t, 4 * kStripPitch> strip;
    const uint8_t* rows = pixels_in_place();
    size_t pitch = tile_.image.pitch();
    if (rows == nullptr) {
      gather(strip.data(), kStripPitch);
      rows = strip.data();
      pitch = kStripPitch;
    }
    switch (tile_.image.channels()) {
      case 1: return transpose_blocks<kWanted, kSampleBytes, kMeasures, 1>(rows, pitch, texels, box);
      case 2: return transpose_blocks<kWanted, kSampleBytes, kMeasures, 2>(rows, pitch, texels, box);
      case 3: return transpose_blocks<kWanted, kSampleBytes, kMeasures, 3>(rows, pitch, texels, box);
      default: return transpose_blocks<kWanted, kSampleBytes, kMeasures, 4>(rows, pitch, texels, box);
    }
  }

  /// Lays the blocks side by side.
  HWY_NOINLINE void gather(uint8_t* HWY_RESTRICT strip, size_t pitch) const {
    const Image& image = tile_.image;
    const size_t row_bytes = 4 * image.pixel_bytes();
    // Sprites mostly come as one row of whole RGBA blocks, which takes no division and no test for edges.
    const bool is_plain_row = row_bytes == 16 && image.extent() == Extent{4 * tile_.columns, 4};
    for (int lane = 0; lane < kLanes; ++lane, strip += row_bytes) {
      const int block = index(std::min(lane, count_ - 1));
      if (is_plain_row) {
        const size_t left = static_cast<size_t>(tile_.first + block) * 16;
        for (int y = 0; y < 4; ++y) std::memcpy(strip + y * pitch, image.row(y) + left, 16);
      } else {
        tile_.copy_block(block, strip, pitch);
      }
    }
  }

  static HWY_INLINE void store_adjacent(const BlockWords& words, uint8_t* bytes) {
    hn::StoreInterleaved4(words[0], words[1], words[2], words[3], D16(), reinterpret_cast<int16_t*>(bytes));
  }

  /// The first pixel, if the blocks lie side by side inside the image.
  const uint8_t* pixels_in_place() const {
    if (indices_ != nullptr) return nullptr;
    const Image& image = tile_.image;
    const int left = (tile_.first + first_) % tile_.columns * 4;
    const int top = (tile_.first + first_) / tile_.columns * 4;
    if (left + kLanes * 4 > image.width() || top + 4 > image.height()) return nullptr;
    return image.row(top) + left * image.pixel_bytes();
  }

  const Tile& tile_;
  const int16_t* indices_ = nullptr;
  int first_ = 0;
  int count_;
};

/// Fills one plane, of kRed, kGreen or kAlpha.
template <int kSampleBytes>
HWY_INLINE void load_channel(const Group& group, ChannelMask channel, Texels& texels) {
  if (channel == kRed) return group.load<kRed, kSampleBytes>(texels);
  if (channel == kGreen) return group.load<kGreen, kSampleBytes>(texels);
  group.load<kAlpha, kSampleBytes>(texels);
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
