// ASTC. Whatever a donor's layout, decoding it with plain weights shows its endpoints, and decoding it with plain
// endpoints shows its weights. Donors with two planes of weights are only ever repeated whole.

#include "codecs/astc/quantization.h"
#include "codecs/astc/weight_grid.h"
#include "codecs/families.h"
#include "rdo/part.h"

namespace texbake::rdo {
namespace {

using astc::BlockMode;

int mode_bits_of(const Bits& bits) { return bits[0] | (bits[1] & 7) << 8; }

/// Nothing for a constant block either.
std::optional<BlockMode> single_plane_mode(const Bits& bits) {
  const std::optional<BlockMode> mode = astc::parse_block_mode(mode_bits_of(bits));
  return mode && !mode->dual_plane ? mode : std::nullopt;
}

/// Weights fill a block from its end. What lies just below them belongs to the header.
Bits splice(Bits endpoints, const Bits& weights, const BlockMode& mode) {
  const int start = 128 - mode.weight_bits();
  const int kept = (1 << start % 8) - 1;
  endpoints[start / 8] = (endpoints[start / 8] & kept) | (weights[start / 8] & ~kept);
  std::copy(weights.begin() + start / 8 + 1, weights.end(), endpoints.begin() + start / 8 + 1);
  return endpoints;
}

/// `weights` run from 0 to 1.
Bits with_weights(const Bits& donor, const BlockMode& mode, const std::array<float, astc::kMaxWeights>& weights) {
  astc::Block block = {.partitions = 1,
                       .second_plane = -1,
                       .weight_count = static_cast<uint8_t>(mode.weight_count()),
                       .weight_range = static_cast<uint8_t>(mode.weight_range),
                       .endpoint_range = astc::kFinestEndpointRange};
  const int last = astc::kRanges[mode.weight_range].levels() - 1;
  const float step = astc::quantization().weight_steps[mode.weight_range];
  for (int i = 0; i < mode.weight_count(); ++i) {
    const int level = rounded(weights[i] * last, 0, last);
    const auto from_end = static_cast<int>(std::min(level, last - level) * step + 0.001f);
    block.weights[i] = 2 * level <= last ? from_end : 64 - from_end;
  }
  Bits packed;
  astc::pack(block, packed.data());
  return splice(donor, packed, mode);
}

/// The donor's weights, with one pair of endpoints in 8-bit steps. The donor itself if they do not fit.
Bits with_line(const Bits& donor, const BlockMode& mode, astc::EndpointMode endpoint_mode,
               const std::array<Color, 2>& ends) {
  const int range = astc::endpoint_range_of(mode, 1, astc::pairs_of(endpoint_mode), false);
  if (range < astc::kCoarsestEndpointRange) return donor;
  astc::Block block = {.mode = static_cast<uint16_t>(mode_bits_of(donor)),
                       .partitions = 1,
                       .second_plane = -1,
                       .endpoint_range = static_cast<uint8_t>(range),
                       .endpoint_modes = {endpoint_mode}};
  for (size_t i = 0; i < 8; ++i) {
    const float value = std::clamp(ends[i / 4][i % 4], 0.f, 255.f);
    const int neighbours = astc::quantization().endpoint_neighbours[range * 256 + static_cast<int>(value)];
    const int below = neighbours & 255;
    const int above = neighbours >> 8;
    block.endpoints[0][i / 4] |= static_cast<unsigned>(2 * value < below + above ? below : above) << i % 4 * 8;
  }
  Bits packed;
  astc::pack(block, packed.data());
  return splice(packed, donor, mode);
}

class AstcPart : public Part {
 public:
  AstcPart(const Codec& codec, bool srgb)
      : Part({.channels = kRgba, .has_long_endpoints = true}), codec_(codec), srgb_(srgb) {}

  void decode(const Bits& bits, Texels& texels) const override {
    const Image image = codec_.decode(bits, codec_.block, srgb_);
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        for (int c = 0; c < 4; ++c) texels[c][y * image.width() + x] = sample_of(image.row(y)[4 * x + c]);
      }
    }
  }

  Bits with_selectors_of(const Bits& donor, const Target& target) const override {
    const std::optional<BlockMode> mode = single_plane_mode(donor);
    if (!mode) return donor;
    Texels probe;
    decode(with_line(donor, *mode, astc::kLuma, {{{0}, {255}}}), probe);
    const std::span positions(probe[0].data(), codec_.block.area());
    for (int16_t& position : positions) position /= kStep;
    std::array<Color, 2> ends;
    for (size_t c = 0; c < 4; ++c) {
      const LineFit fit(target, c, positions, 255);
      for (size_t end = 0; end < 2; ++end) ends[end][c] = fit.ends()[end];
    }
    const bool is_opaque = std::min(ends[0][3], ends[1][3]) >= 255;
    return with_line(donor, *mode, is_opaque ? astc::kColor : astc::kColorAlpha, ends);
  }

  Bits with_endpoints_of(const Bits& donor, const Target& target) const override {
    const std::optional<BlockMode> mode = single_plane_mode(donor);
    if (!mode) return donor;
    std::array<Texels, 2> ends;
    std::array<float, astc::kMaxWeights> weights;
    for (size_t end = 0; end < 2; ++end) {
      weights.fill(end);
      decode(with_weights(donor, *mode, weights), ends[end]);
    }
    return with_weights(donor, *mode, fit_grid(ideal_weights(ends, target), mode->grid));
  }

 private:
  using TexelWeights = std::array<float, kMaxTexels>;

  static TexelWeights ideal_weights(const std::array<Texels, 2>& ends, const Target& target) {
    TexelWeights weights;
    for (int i = 0; i < target.metric().texels; ++i) {
      float along = 0;
      float length = 1e-3f;
      for (size_t c = 0; c < 4; ++c) {
        const float span = ends[1][c][i] - ends[0][c][i];
        along += target.metric().weights[c] * span * (target.source()[c][i] - ends[0][c][i]);
        length += target.metric().weights[c] * span * span;
      }
      weights[i] = std::clamp(along / length, -0.25f, 1.25f);
    }
    return weights;
  }

  std::array<float, astc::kMaxWeights> fit_grid(const TexelWeights& ideal, Extent grid) const {
    const auto [width, height] = codec_.block;
    const std::vector<float>& across = astc::grid_axis(width, grid.width).fit;
    const std::vector<float>& down = astc::grid_axis(height, grid.height).fit;
    std::array<float, astc::kMaxWeights> weights = {};
    for (int y = 0; y < height; ++y) {
      for (int column = 0; column < grid.width; ++column) {
        float sum = 0;
        for (int x = 0; x < width; ++x) sum += across[column * width + x] * ideal[y * width + x];
        for (int row = 0; row < grid.height; ++row) weights[row * grid.width + column] += down[row * height + y] * sum;
      }
    }
    return weights;
  }

  const Codec& codec_;
  bool srgb_;
};

}  // namespace

Parts astc_parts(const Codec& codec, const EncodeSettings& settings) {
  return {std::make_shared<AstcPart>(codec, settings.srgb)};
}

}  // namespace texbake::rdo
