// What the rate-distortion search needs to know of UASTC.

#include "codecs/uastc/uastc.h"
#include "codecs/uastc/uastc_block.h"

#include "rdo/part.h"

namespace texbake::uastc {
namespace {

using rdo::Bits;
using rdo::ReferenceBlock;

/// By mode and level.
constexpr auto kValues = [] {
  std::array<std::array<uint8_t, 256>, kModes.size()> values = {};
  for (size_t number = 0; number < kModes.size(); ++number) {
    for (int level = 0; level < kModes[number].range.levels(); ++level)
      values[number][level] = kModes[number].range.value_of(level);
  }
  return values;
}();

/// Gives a block the endpoints that suit its indices best.
void fit_endpoints(Block& block, const ReferenceBlock& reference) {
  const Mode& mode = block.mode();
  const std::array weights = {weights_of(block, 0), mode.planes == 2 ? weights_of(block, 1) : TexelWords()};
  const auto value_of = [&values = kValues[block.mode_number]](int /*end*/, int level) { return values[level]; };
  for (int subset = 0; subset < mode.subsets(); ++subset) {
    for (int stored = 0; stored < mode.channels; ++stored) {
      const int c = mode.channel_of(stored);
      const rdo::LineFit fit(reference, c, weights[block.plane_of(c)], 64, block.pattern().members(subset));
      // Where every value can be stored, rounding the two ends together gains too little to pay.
      const std::array levels = mode.range.levels() == 256 ? std::array{rdo::rounded(fit.ends()[0], 0, 255),
                                                                        rdo::rounded(fit.ends()[1], 0, 255)}
                                                           : fit.codes(mode.range.levels() - 1, value_of);
      for (int end = 0; end < 2; ++end) block.endpoints[subset][end][c] = value_of(end, levels[end]);
    }
  }
}

/// Gives the texels of one subset and plane the indices nearest to their projections on its line.
void fit_indices(Block& block, int subset, int plane, const ReferenceBlock& reference) {
  std::array<float, 16> dots = {};
  float length = 0;
  for (int c = 0; c < 4; ++c) {
    if (block.plane_of(c) != plane) continue;
    const float start = rdo::sample_of(block.endpoints[subset][0][c]);
    const float span = rdo::sample_of(block.endpoints[subset][1][c]) - start;
    const float weighted_span = span * reference.metric().weights[c];

#pragma GCC unroll 1
    for (size_t i = 0; i < 16; ++i) dots[i] += (reference.source()[c][i] - start) * weighted_span;
    length += span * weighted_span;
  }
  const int last = (1 << block.mode().index_bits) - 1;
  const float scale = static_cast<float>(last) / std::max(length, 1e-6f);
  const unsigned members = block.pattern().members(subset);
  for (size_t i = 0; i < 16; ++i) {
    if ((members >> i & 1) != 0) block.indices[plane][i] = rdo::rounded(dots[i] * scale, 0, last);
  }
  uint8_t& anchor = block.indices[plane][std::countr_zero(members)];
  anchor = std::min<int>(anchor, last / 2);
}

void fit_indices(Block& block, const ReferenceBlock& reference) {
  for (int subset = 0; subset < block.mode().subsets(); ++subset) {
    for (int plane = 0; plane < block.mode().planes; ++plane) fit_indices(block, subset, plane, reference);
  }
}

class UastcPart : public rdo::Part {
 public:
  explicit UastcPart(bool srgb)
      : Part({.channels = kRgba, .has_long_endpoints = true, .inverts_selectors = true}), srgb_(srgb) {}

  void decode(const Bits& bits, rdo::Texels& texels) const override {
    const std::array<TexelWords, 4> planes = uastc::decode(unpack(bits.data()), srgb_);
    for (size_t c = 0; c < 4; ++c) {
#pragma GCC unroll 1
      for (size_t i = 0; i < 16; ++i) texels[c][i] = static_cast<int16_t>(planes[c][i] * rdo::kStep);
    }
  }

  Bits with_selectors_of(const Bits& donor, const ReferenceBlock& reference) const override {
    Block block = unpack(donor.data());
    if (block.mode_number == kSolidMode) return donor;
    fit_endpoints(block, reference);
    return pack(block);
  }

  Bits with_endpoints_of(const Bits& donor, const ReferenceBlock& reference) const override {
    Block block = unpack(donor.data());
    if (block.mode_number == kSolidMode) return donor;
    fit_indices(block, reference);
    return pack(block);
  }

  /// The modes with one line and two-bit indices end in zero bytes, which cost next to nothing.
  void add_plain_blocks(const ReferenceBlock& reference, std::vector<Bits>& blocks) const override {
    constexpr int kOpaqueMode = 1, kAlphaMode = 14;
    const rdo::Plane& alpha = reference.source()[3];
    const bool is_opaque = *std::min_element(alpha.begin(), alpha.begin() + 16) == rdo::kFull;
    const std::array<rdo::Color, 2> ends = reference.extremes();
    Block block = {.mode_number = is_opaque ? kOpaqueMode : kAlphaMode};
    for (size_t end = 0; end < 2; ++end) {
      for (size_t c = 0; c < 4; ++c) block.endpoints[0][end][c] = rdo::rounded(ends[end][c] / rdo::kStep, 0, 255);
    }
    fit_indices(block, reference);
    fit_endpoints(block, reference);
    blocks.push_back(pack(block));
  }

 private:
  bool srgb_;
};

}  // namespace

rdo::Parts parts(const Codec& /*codec*/, const EncodeSettings& settings) {
  return {std::make_shared<UastcPart>(settings.srgb)};
}

}  // namespace texbake::uastc
