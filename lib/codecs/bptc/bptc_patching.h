#pragma once

// What the rate-distortion parts of BC6H and BC7 share.

#include <bit>

#include "codecs/bptc/bc7_block.h"
#include "rdo/part.h"

namespace texbake::rdo {

/// Overwrites consecutive fields of a block.
class FieldWriter {
 public:
  FieldWriter(const Bits& bits, int position) : halves_(std::bit_cast<Halves>(bits)), position_(position) {}

  void put(uint64_t value, int count) {
    const uint64_t mask = (uint64_t{1} << count) - 1;
    const int shift = position_ % 64;
    uint64_t& half = halves_[position_ / 64];
    half = (half & ~(mask << shift)) | value << shift;
    if (shift + count > 64) halves_[1] = (halves_[1] & ~(mask >> (64 - shift))) | value >> (64 - shift);
    position_ += count;
  }

  Bits bits() const { return std::bit_cast<Bits>(halves_); }

 private:
  using Halves = std::array<uint64_t, 2>;
  Halves halves_;
  int position_;
};

/// A line through some of the reference's channels, in samples. The other channels have no weight.
struct Line {
  Color start;
  Color span;
  Color weights;
};

/// For the texels of each of `lines`' subsets, the nearest indices of `bits` bits, packed as in a block.
inline uint64_t nearest_indices(const ReferenceBlock& reference, std::span<const Line> lines,
                                const std::array<bptc::Subset, 3>& subsets, int bits) {
  const int last = (1 << bits) - 1;
  bptc::TexelValues indices = {};
  for (size_t s = 0; s < lines.size(); ++s) {
    const Line& line = lines[s];
    float length = 0;
    for (size_t c = 0; c < 4; ++c) length += line.span[c] * line.span[c] * line.weights[c];
    const float scale = length > 1e-6f ? static_cast<float>(last) / length : 0;
    std::array<float, 16> places;
    places.fill(0.5f);
    for (size_t c = 0; c < 4; ++c) {
      const float factor = line.span[c] * line.weights[c] * scale;
      if (factor == 0) continue;
#pragma GCC unroll 1
      for (size_t i = 0; i < 16; ++i) places[i] += (reference.source()[c][i] - line.start[c]) * factor;
    }
    const bptc::TexelValues members = bptc::members_of(subsets[s]);
#pragma GCC unroll 1
    for (size_t i = 0; i < 16; ++i)
      indices[i] |= static_cast<int16_t>(std::clamp(static_cast<int>(places[i]), 0, last) & members[i]);
  }
  unsigned anchors = 0;
  for (size_t s = 0; s < lines.size(); ++s) {
    int16_t& index = indices[subsets[s].anchor];
    index = std::min(index, static_cast<int16_t>(last / 2));
    anchors |= 1U << subsets[s].anchor;
  }
  uint64_t packed = 0;
  for (int i = 0; i < 16; ++i) packed |= static_cast<uint64_t>(indices[i]) << i * bits;
  // The anchors' top bits go, the highest first.
  for (; anchors != 0; anchors ^= std::bit_floor(anchors)) {
    const uint64_t below = (uint64_t{1} << (std::bit_width(anchors) * bits - 1)) - 1;
    packed = (packed & below) | (packed >> 1 & ~below);
  }
  return packed;
}

}  // namespace texbake::rdo
