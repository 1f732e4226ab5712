// BC7. A proposal keeps its donor's mode, partition and p-bits, and overwrites either the endpoints or the indices.

#include "codecs/bptc/bptc_patching.h"
#include "codecs/families.h"
#include "rdo/part.h"

namespace texbake::rdo {
namespace {

using bptc::Bc7Block;
using bptc::Bc7Mode;

/// For each end of a line and each channel.
using Codes = std::array<std::array<int, 4>, 2>;

int sum_of_products(const int16_t* a, const bptc::TexelValues& b) {
  int sum = 0;
#pragma GCC unroll 1
  for (size_t i = 0; i < 16; ++i) sum += a[i] * b[i];
  return sum;
}

/// What least squares needs to know of a line's texels. Unlike LineFit it serves all channels at once, in loops that
/// become vector code.
struct LineSums {
  Color count;
  Color weights;
  Color squares;
  Color values;
  Color products;

  /// Fills the channels from `first` up to `end`, which share their weights. `planes` are the reference's.
  void add(const bptc::TexelValues& members, bptc::TexelValues positions, const std::array<const int16_t*, 4>& planes,
           size_t first, size_t end) {
    bptc::TexelValues ones;
#pragma GCC unroll 1
    for (size_t i = 0; i < 16; ++i) {
      ones[i] = static_cast<int16_t>(members[i] & 1);
      positions[i] &= members[i];
    }
    const std::array shared = {sum_of_products(ones.data(), ones), sum_of_products(ones.data(), positions),
                               sum_of_products(positions.data(), positions)};
    for (size_t c = first; c < end; ++c) {
      count[c] = static_cast<float>(shared[0]);
      weights[c] = static_cast<float>(shared[1]) / 64;
      squares[c] = static_cast<float>(shared[2]) / (64 * 64);
      values[c] = static_cast<float>(sum_of_products(planes[c], ones)) / kStep;
      products[c] = static_cast<float>(sum_of_products(planes[c], positions)) / (64 * kStep);
    }
  }

  /// A code stands for `origins` plus that many `steps`. The second end makes up for the rounding of the first, and
  /// then the first for that of the second.
  Codes codes(const std::array<Color, 2>& origins, const Color& steps, const Color& last_codes) const {
    Codes result;
#pragma GCC unroll 1
    for (size_t c = 0; c < 4; ++c) {
      // Where all weights are alike, the slope's numerator is 0 too, but for rounding.
      const float slope =
          (count[c] * products[c] - weights[c] * values[c]) / (count[c] * squares[c] - weights[c] * weights[c] + 1e-3f);
      const float first = (values[c] - slope * weights[c]) / (count[c] + 1e-6f);
      const float cross = weights[c] - squares[c];
      const auto code_of = [&](size_t end, float value) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative values are clamped
        return std::clamp(static_cast<int>((value - origins[end][c]) / steps[c] + 0.5f), 0,
                          static_cast<int>(last_codes[c]));
      };
      const auto value_of = [&](size_t end, int code) { return origins[end][c] + static_cast<float>(code) * steps[c]; };
      const float first_miss = value_of(0, code_of(0, first)) - first;
      result[1][c] = code_of(1, first + slope - first_miss * cross / (squares[c] + 0.02f));
      const float second_miss = value_of(1, result[1][c]) - first - slope;
      result[0][c] = code_of(0, first - second_miss * cross / (count[c] - weights[c] - cross + 0.02f));
    }
    return result;
  }
};

/// A donor, and the reference's channels as its mode sees them.
class Patch {
 public:
  Patch(const Bits& bits, const ReferenceBlock& reference)
      : bits_(bits),
        block_(bptc::unpack_bc7(bits.data()).value_or(Bc7Block{})),
        mode_(block_.layout.mode()),
        subsets_(bptc::subsets_of(mode_.subsets, block_.partition)),
        reference_(reference) {
    if (block_.rotation != 0) std::swap(channels_[block_.rotation - 1], channels_[3]);
  }

  Bits with_fitted_endpoints() const {
    std::array<Codes, 3> codes;
    for (int s = 0; s < mode_.subsets; ++s) codes[s] = fitted_codes(s);
    FieldWriter writer(bits_, endpoints_position());
    for (size_t c = 0; c < (mode_.alpha_bits > 0 ? 4 : 3); ++c) {
      const int bits = mode_.stored_bits(c);
      uint64_t fields = 0;
      for (int e = 2 * mode_.subsets - 1; e >= 0; --e) fields = fields << bits | codes[e / 2][e % 2][c];
      writer.put(fields, 2 * mode_.subsets * bits);
    }
    return writer.bits();
  }

  Bits with_nearest_indices() const {
    const bool has_two = mode_.has_two_planes();
    const int color_bits = 16 * block_.layout.color_index_bits() - mode_.subsets;
    const int alpha_bits = has_two ? 16 * block_.layout.alpha_index_bits() - 1 : 0;
    const uint64_t color = indices_for(0, has_two ? 3 : 4, block_.layout.color_index_bits());
    const uint64_t alpha = has_two ? indices_for(3, 4, block_.layout.alpha_index_bits()) : 0;
    FieldWriter writer(bits_, 128 - color_bits - alpha_bits);
    if (block_.layout.swaps_indices) writer.put(alpha, alpha_bits);
    writer.put(color, color_bits);
    if (has_two && !block_.layout.swaps_indices) writer.put(alpha, alpha_bits);
    return writer.bits();
  }

 private:
  Codes fitted_codes(int subset) const {
    std::array<const int16_t*, 4> planes;
    std::array<Color, 2> origins;
    Color steps;
    Color last_codes;
    for (size_t c = 0; c < 4; ++c) {
      planes[c] = reference_.source()[channels_[c]].data();
      const size_t stored = mode_.alpha_bits > 0 ? c : 0;
      const int p_bits = mode_.precision(stored) - mode_.stored_bits(stored);
      const float quantum = 255.f / static_cast<float>((1 << mode_.precision(stored)) - 1);
      steps[c] = quantum * static_cast<float>(1 + p_bits);
      last_codes[c] = static_cast<float>((1 << mode_.stored_bits(stored)) - 1);
      for (int end = 0; end < 2; ++end)
        origins[end][c] =
            quantum * static_cast<float>(block_.endpoints[2 * subset + end][0] >> (8 - mode_.precision(0)) & p_bits);
    }
    const bptc::TexelValues members = bptc::members_of(subsets_[subset]);
    bptc::TexelValues shown = members;
    for (size_t i = 0; block_.rotation == 0 && i < 16; ++i) shown[i] &= reference_.visible(0)[i];
    LineSums sums;
    sums.add(shown, bptc::weights_of(block_.color_indices, block_.layout.color_index_bits()), planes, 0, 3);
    sums.add(members, bptc::weights_of(block_.alpha_indices, block_.layout.alpha_index_bits()), planes, 3, 4);
    return sums.codes(origins, steps, last_codes);
  }

  int endpoints_position() const {
    return block_.layout.number + 1 + mode_.partition_bits + (mode_.has_two_planes() ? 2 : 0) +
           (mode_.has_index_selector() ? 1 : 0);
  }

  /// For the block's channels from `first` up to `end`.
  uint64_t indices_for(size_t first, size_t end, int bits) const {
    std::array<Line, 3> lines = {};
    for (int s = 0; s < mode_.subsets; ++s) {
      for (size_t c = first; c < end; ++c) {
        const size_t channel = channels_[c];
        lines[s].start[channel] = sample_of(block_.endpoints[2 * s][c]);
        lines[s].span[channel] = sample_of(block_.endpoints[2 * s + 1][c]) - lines[s].start[channel];
        lines[s].weights[channel] = reference_.metric().weights[channel];
      }
    }
    return nearest_indices(reference_, std::span(lines).first(mode_.subsets), subsets_, bits);
  }

  const Bits& bits_;
  Bc7Block block_;
  const Bc7Mode& mode_;
  std::array<bptc::Subset, 3> subsets_;
  const ReferenceBlock& reference_;
  std::array<size_t, 4> channels_ = {0, 1, 2, 3};
};

/// A block in mode 5 or 6, without rotation and with both p-bits set.
Bits single_line_block(int number, const ReferenceBlock& reference) {
  const Bc7Mode& mode = bptc::kBc7Modes[number];
  FieldWriter writer({}, 0);
  writer.put(1 << number, number + (mode.has_two_planes() ? 3 : 1));
  const std::array<Color, 2> ends = reference.extremes();
  for (size_t c = 0; c < 4; ++c) {
    const int bits = mode.stored_bits(c);
    for (const Color& end : ends)
      writer.put(static_cast<int>(std::clamp(end[c] / kStep, 0.f, 255.f)) >> (8 - bits), bits);
  }
  if (mode.p_bits != bptc::PBits::None) writer.put(3, 2);
  const Bits rough = Patch(writer.bits(), reference).with_nearest_indices();
  const Bits fitted = Patch(rough, reference).with_fitted_endpoints();
  return Patch(fitted, reference).with_nearest_indices();
}

class Bc7Part : public Part {
 public:
  Bc7Part() : Part({.channels = kRgba, .has_long_endpoints = true, .inverts_selectors = true}) {}

  void decode(const Bits& bits, Texels& texels) const override {
    const auto planes = bptc::planes_of(bptc::unpack_bc7(bits.data()).value_or(Bc7Block{}));
    for (size_t c = 0; c < 4; ++c) {
      for (size_t i = 0; i < 16; ++i) texels[c][i] = static_cast<int16_t>(planes[c][i] * kStep);
    }
  }

  Bits with_selectors_of(const Bits& donor, const ReferenceBlock& reference) const override {
    return Patch(donor, reference).with_fitted_endpoints();
  }

  Bits with_endpoints_of(const Bits& donor, const ReferenceBlock& reference) const override {
    return Patch(donor, reference).with_nearest_indices();
  }

  /// Mode 6 has the most widely useful halves. In mode 5, an opaque block ends in four bytes of zeros.
  void add_plain_blocks(const ReferenceBlock& reference, std::vector<Bits>& blocks) const override {
    blocks.push_back(single_line_block(6, reference));
    blocks.push_back(single_line_block(5, reference));
  }
};

}  // namespace

Parts bc7_parts(const Codec& /*codec*/, const EncodeSettings& /*settings*/) { return {std::make_shared<Bc7Part>()}; }

}  // namespace texbake::rdo
