// BC6H. A proposal keeps its donor's mode and partition, and overwrites either the endpoints or the indices.

#include "codecs/bptc/bc6h_block.h"
#include "codecs/bptc/bptc_patching.h"
#include "codecs/families.h"

namespace texbake::rdo {
namespace {

using bptc::Bc6hBlock;
using bptc::Bc6hMode;

class Bc6hPart : public Part {
 public:
  explicit Bc6hPart(bool is_signed)
      : Part({.channels = kRgb, .has_long_endpoints = true, .inverts_selectors = true}),
        is_signed_(is_signed),
        samples_per_unit_((is_signed ? 31.f / 32 : 31.f / 64) / kHalfBitsPerSample) {}

  void decode(const Bits& bits, Texels& texels) const override {
    const BlockPixels<float, 3> pixels = bptc::decode_bc6h_block(bits.data(), is_signed_);
    for (size_t c = 0; c < 3; ++c) {
      for (size_t i = 0; i < 16; ++i) texels[c][i] = hdr_sample_of(pixels[i][c], is_signed_);
    }
  }

  Bits with_selectors_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const std::optional<Bc6hBlock> block = bptc::unpack_bc6h(donor.data(), is_signed_);
    if (!block) return donor;
    const bptc::TexelValues positions = bptc::weights_of(block->indices, bptc::bc6h_index_bits(block->mode->regions));
    Ends ends = {};
    for (int s = 0; s < block->mode->regions; ++s) {
      for (size_t c = 0; c < 3; ++c) {
        const LineFit fit(reference, c, positions, 64, block->subsets[s].members);
        for (int end = 0; end < 2; ++end) ends[2 * s + end][c] = fit.ends()[end] * kStep;
      }
    }
    return with_ends(donor, *block->mode, ends);
  }

  Bits with_endpoints_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const std::optional<Bc6hBlock> block = bptc::unpack_bc6h(donor.data(), is_signed_);
    if (!block) return donor;
    const int regions = block->mode->regions;
    std::array<Line, 2> lines = {};
    for (int s = 0; s < regions; ++s) {
      lines[s].weights = reference.metric().weights;
      for (size_t c = 0; c < 3; ++c) {
        const int first = block->endpoints[2 * s][c];
        lines[s].start[c] = static_cast<float>(first) * samples_per_unit_ + kSampleOfZero;
        lines[s].span[c] = static_cast<float>(block->endpoints[2 * s + 1][c] - first) * samples_per_unit_;
      }
    }
    const int bits = bptc::bc6h_index_bits(regions);
    const int length = 16 * bits - regions;
    FieldWriter writer(donor, 128 - length);
    writer.put(nearest_indices(reference, std::span(lines).first(regions), block->subsets, bits), length);
    return writer.bits();
  }

  /// One region with 11-bit endpoints, whose halves suit many other blocks.
  void add_plain_blocks(const ReferenceBlock& reference, std::vector<Bits>& blocks) const override {
    const std::array<Color, 2> ends = reference.extremes();
    const Bits rough = with_endpoints_of(with_ends({}, bptc::kBc6hModes[2], {ends[0], ends[1]}), reference);
    blocks.push_back(with_selectors_of(rough, reference));
  }

 private:
  /// In samples, two for each region.
  using Ends = std::array<Color, 4>;
  static constexpr float kSampleOfZero = -static_cast<float>(kHdrOne) / kHalfBitsPerSample;

  /// Each code stands for the middle of its share of the 16 bits.
  int code_of(float sample, int bits) const {
    const int largest = (1 << (is_signed_ ? bits - 1 : bits)) - 1;
    const int units = static_cast<int>(std::clamp((sample - kSampleOfZero) / samples_per_unit_, -65535.f, 65535.f));
    return std::clamp(units / (1 << (16 - bits)), is_signed_ ? -largest : 0, largest);
  }

  Bits with_ends(const Bits& donor, const Bc6hMode& mode, const Ends& ends) const {
    bptc::Bc6hEndpoints codes = {};
    for (int e = 0; e < 2 * mode.regions; ++e) {
      for (size_t c = 0; c < 3; ++c) {
        const int reach = 1 << (mode.delta_bits[c] - 1);
        codes[e][c] = code_of(ends[e][c], mode.endpoint_bits);
        if (e > 0 && mode.has_deltas()) codes[e][c] = std::clamp(codes[e][c] - codes[0][c], -reach, reach - 1);
      }
    }
    FieldWriter writer(donor, 0);
    writer.put(mode.number, mode.number_bits());
    for (const bptc::Field& field : mode.fields.all())
      writer.put(codes[field.endpoint][field.channel] >> field.shift & ((1 << field.bits) - 1), field.bits);
    return writer.bits();
  }

  bool is_signed_;
  /// From the 16 bits in which interpolation is done.
  float samples_per_unit_;
};

}  // namespace

Parts bc6h_parts(const Codec& codec, const EncodeSettings& /*settings*/) {
  return {std::make_shared<Bc6hPart>(codec.numeric == Numeric::SignedFloat)};
}

}  // namespace texbake::rdo
