// BC7. A proposal keeps its donor's mode, partition and p-bits, and overwrites either the endpoints or the indices.

#include <bit>

#include "codecs/bptc/bc7_block.h"
#include "codecs/families.h"
#include "rdo/part.h"

namespace texbake::rdo {
namespace {

using bptc::Bc7Block;
using bptc::Bc7Mode;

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

/// A donor, and the target's channels as its mode sees them.
class Patch {
 public:
  Patch(const Bits& bits, const Target& target)
      : bits_(bits),
        block_(bptc::unpack_bc7(bits.data()).value_or(Bc7Block{})),
        mode_(block_.layout.mode()),
        subsets_(bptc::subsets_of(mode_.subsets, block_.partition)),
        target_(target) {
    if (block_.rotation != 0) std::swap(channels_[block_.rotation - 1], channels_[3]);
  }

  Bits with_fitted_endpoints() const {
    FieldWriter writer(bits_, endpoints_position());
    std::array<int16_t, 16> positions;
    for (size_t c = 0; c < (mode_.alpha_bits > 0 ? 4 : 3); ++c) {
      if (c == 0 || c == 3) {
        const auto& weights =
            bptc::kWeights[c == 0 ? block_.layout.color_index_bits() : block_.layout.alpha_index_bits()];
        for (size_t i = 0; i < 16; ++i)
          positions[i] = weights[(c == 0 ? block_.color_indices : block_.alpha_indices)[i]];
      }
      const int bits = mode_.stored_bits(c);
      const int precision = mode_.precision(c);
      for (int s = 0; s < mode_.subsets; ++s) {
        const auto value_of = [&](int end, int code) {
          const int p_bit = block_.endpoints[2 * s + end][c] & (precision - bits) << (8 - precision);
          const int top = code << (8 - bits) | p_bit;
          return top | top >> precision;
        };
        const LineFit fit(target_, channels_[c], positions, 64, subsets_[s].members);
        for (const int code : fit.codes((1 << bits) - 1, value_of)) writer.put(code, bits);
      }
    }
    return writer.bits();
  }

  Bits with_nearest_indices() const {
    const bool has_two = mode_.has_two_planes();
    const int color_bits = 16 * block_.layout.color_index_bits() - mode_.subsets;
    const int alpha_bits = has_two ? 16 * block_.layout.alpha_index_bits() - 1 : 0;
    const uint64_t color = nearest_indices(0, has_two ? 3 : 4, block_.layout.color_index_bits());
    const uint64_t alpha = has_two ? nearest_indices(3, 4, block_.layout.alpha_index_bits()) : 0;
    FieldWriter writer(bits_, 128 - color_bits - alpha_bits);
    if (block_.layout.swaps_indices) writer.put(alpha, alpha_bits);
    writer.put(color, color_bits);
    if (has_two && !block_.layout.swaps_indices) writer.put(alpha, alpha_bits);
    return writer.bits();
  }

 private:
  int endpoints_position() const {
    return block_.layout.number + 1 + mode_.partition_bits + (mode_.has_two_planes() ? 2 : 0) +
           (mode_.has_index_selector() ? 1 : 0);
  }

  /// How many of `steps` each texel lies along a subset's line, in the channels from `first` up to `end`.
  std::array<float, 16> steps_along(int subset, size_t first, size_t end, int steps) const {
    std::array<float, 16> dots = {};
    float length = 0;
    for (size_t c = first; c < end; ++c) {
      const float start = sample_of(block_.endpoints[2 * subset][c]);
      const float span = sample_of(block_.endpoints[2 * subset + 1][c]) - start;
      const float weighted_span = span * target_.metric().weights[channels_[c]];
      length += span * weighted_span;
      for (size_t i = 0; i < 16; ++i) dots[i] += (target_.source()[channels_[c]][i] - start) * weighted_span;
    }
    const float scale = length > 1e-6f ? steps / length : 0;
    for (float& dot : dots) dot = std::clamp(dot * scale + 0.5f, 0.f, static_cast<float>(steps));
    return dots;
  }

  /// Packed as in the block.
  uint64_t nearest_indices(size_t first, size_t end, int bits) const {
    std::array<std::array<float, 16>, 3> steps;
    for (int s = 0; s < mode_.subsets; ++s) steps[s] = steps_along(s, first, end, (1 << bits) - 1);
    uint64_t packed = 0;
    for (int i = 15; i >= 0; --i) {
      const int subset = bptc::subset_of_texel(subsets_, i);
      const int count = bits - (subsets_[subset].anchor == i ? 1 : 0);
      packed = packed << count | std::min(static_cast<int>(steps[subset][i]), (1 << count) - 1);
    }
    return packed;
  }

  const Bits& bits_;
  Bc7Block block_;
  const Bc7Mode& mode_;
  std::array<bptc::Subset, 3> subsets_;
  const Target& target_;
  std::array<size_t, 4> channels_ = {0, 1, 2, 3};
};

/// A block in mode 5 or 6, without rotation and with both p-bits set.
Bits single_line_block(int number, const Target& target) {
  const Bc7Mode& mode = bptc::kBc7Modes[number];
  FieldWriter writer({}, 0);
  writer.put(1 << number, number + (mode.has_two_planes() ? 3 : 1));
  const std::array<Color, 2> ends = target.extremes();
  for (size_t c = 0; c < 4; ++c) {
    const int bits = mode.stored_bits(c);
    for (const Color& end : ends)
      writer.put(static_cast<int>(std::clamp(end[c] / kStep, 0.f, 255.f)) >> (8 - bits), bits);
  }
  if (mode.p_bits != bptc::PBits::None) writer.put(3, 2);
  const Bits rough = Patch(writer.bits(), target).with_nearest_indices();
  const Bits fitted = Patch(rough, target).with_fitted_endpoints();
  return Patch(fitted, target).with_nearest_indices();
}

class Bc7Part : public Part {
 public:
  Bc7Part() : Part({.channels = kRgba, .has_long_endpoints = true, .inverts_selectors = true}) {}

  void decode(const Bits& bits, Texels& texels) const override {
    spread_pixels(bptc::pixels_of(bptc::unpack_bc7(bits.data()).value_or(Bc7Block{})), 0, texels);
  }

  Bits with_selectors_of(const Bits& donor, const Target& target) const override {
    return Patch(donor, target).with_fitted_endpoints();
  }

  Bits with_endpoints_of(const Bits& donor, const Target& target) const override {
    return Patch(donor, target).with_nearest_indices();
  }

  /// Mode 6 has the most widely useful halves. In mode 5, an opaque block ends in four bytes of zeros.
  void add_plain_blocks(const Target& target, std::vector<Bits>& blocks) const override {
    blocks.push_back(single_line_block(6, target));
    blocks.push_back(single_line_block(5, target));
  }
};

}  // namespace

Parts bc7_parts(const Codec& /*codec*/, const EncodeSettings& /*settings*/) { return {std::make_shared<Bc7Part>()}; }

}  // namespace texbake::rdo
