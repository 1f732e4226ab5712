// ASTC. A proposal keeps its donor's block mode. It either keeps all else but the weights too, or keeps the weights and
// has one new line. Donors with two planes of weights are only ever repeated whole.

#include <bit>
#include <numeric>

#include "codecs/astc/quantization.h"
#include "codecs/astc/symbolic.h"
#include "codecs/bits128.h"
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
Bits splice(const Bits& endpoints, const Bits& weights, const BlockMode& mode) {
  const Bits128 kept = ~Bits128() >> mode.weight_bits();
  return std::bit_cast<Bits>((std::bit_cast<Bits128>(endpoints) & kept) | (std::bit_cast<Bits128>(weights) & ~kept));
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
  for (int i = 0, count = mode.weight_count(); i < count; ++i) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative values are clamped
    const int level = std::clamp(static_cast<int>(weights[i] * last + 0.5f), 0, last);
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

/// The least-squares grid for a value at each texel. A width that the compiler knows lets it use vectors.
template <int kWidth>
std::array<float, astc::kMaxWeights> fit_grid(const std::array<float, kMaxTexels>& places, int height, Extent grid) {
  const float* const across = astc::grid_axis(kWidth, grid.width).fit.data();
  const float* const down = astc::grid_axis(height, grid.height).fit.data();
  std::array<float, astc::kMaxWeights> weights;
  for (int row = 0; row < grid.height; ++row) {
    std::array<float, kWidth> line = {};
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < kWidth; ++x) line[x] += down[row * height + y] * places[y * kWidth + x];
    }
    for (int column = 0; column < grid.width; ++column) {
      float sum = 0;
      for (int x = 0; x < kWidth; ++x) sum += across[column * kWidth + x] * line[x];
      weights[row * grid.width + column] = sum;
    }
  }
  return weights;
}

/// The weights, from 0 to 1, that bring a grid nearest to the texels' places on their lines. `unit` is the number of
/// samples in one of the lines' steps.
std::array<float, astc::kMaxWeights> fit_weights(const astc::TexelLines& lines, float unit,
                                                 const ReferenceBlock& reference, Extent grid) {
  const auto [width, height] = reference.metric().block;
  const int count = reference.metric().texels;
  std::array<float, kMaxTexels> places;
  std::array<float, kMaxTexels> lengths;
  std::fill_n(places.begin(), count, 0.f);
  std::fill_n(lengths.begin(), count, 1e-5f);
  for (size_t c = 0; c < 4; ++c) {
    const float weight = reference.metric().weights[c];
    for (int i = 0; i < count; ++i) {
      const float rise = weight * static_cast<float>(lines.rises[c][i] & reference.visible(c)[i]);
      places[i] += rise * (reference.source()[c][i] * (1 / unit) - lines.starts[c][i]);
      lengths[i] += rise * lines.rises[c][i];
    }
  }
  for (int i = 0; i < count; ++i) places[i] = std::min(std::max(places[i] / lengths[i], -0.25f), 1.25f);

  switch (width) {
    case 4: return fit_grid<4>(places, height, grid);
    case 5: return fit_grid<5>(places, height, grid);
    case 6: return fit_grid<6>(places, height, grid);
    case 8: return fit_grid<8>(places, height, grid);
    case 10: return fit_grid<10>(places, height, grid);
    default: return fit_grid<12>(places, height, grid);
  }
}

class LdrPart : public Part {
 public:
  LdrPart(Extent footprint, bool srgb)
      : Part({.channels = kRgba, .has_long_endpoints = true}),
        footprint_(astc::Footprint::of(footprint)),
        srgb_(srgb) {}

  void decode(const Bits& bits, Texels& texels) const override {
    const size_t count = footprint_.size().area();
    const std::optional<BlockMode> mode = astc::parse_block_mode(mode_bits_of(bits));
    if (!mode) {
      for (size_t c = 0; c < 4; ++c) std::fill_n(texels[c].begin(), count, sample_of(bits[9 + 2 * c]));
      return;
    }
    const astc::Block block = astc::unpack(bits.data(), *mode);
    astc::TexelLines lines;
    astc::find_lines(block, footprint_, lines);
    std::array<astc::TexelValues, 2> weights;
    for (int plane = 0; plane <= (mode->dual_plane ? 1 : 0); ++plane)
      astc::infill(block, *mode, plane, footprint_, weights[plane]);
    const bool srgb = srgb_;
    for (int c = 0; c < 4; ++c) {
      const astc::TexelValues& own = weights[c == block.second_plane ? 1 : 0];
      for (size_t i = 0; i < count; ++i)
        texels[c][i] =
            static_cast<int16_t>(kStep * astc::interpolate(lines.starts[c][i], lines.rises[c][i], own[i], srgb));
    }
  }

  Bits with_selectors_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const std::optional<BlockMode> mode = single_plane_mode(donor);
    if (!mode) return donor;
    astc::TexelValues positions;
    astc::infill(astc::unpack(donor.data(), *mode), *mode, 0, footprint_, positions);
    std::array<Color, 2> ends;
    for (size_t c = 0; c < 4; ++c) {
      const LineFit fit(reference, c, std::span(positions).first(footprint_.size().area()), 64);
      for (size_t end = 0; end < 2; ++end) ends[end][c] = fit.ends()[end];
    }
    const bool is_opaque = std::min(ends[0][3], ends[1][3]) >= 255;
    return with_line(donor, *mode, is_opaque ? astc::kColor : astc::kColorAlpha, ends);
  }

  Bits with_endpoints_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const std::optional<BlockMode> mode = single_plane_mode(donor);
    if (!mode) return donor;
    astc::TexelLines lines;
    astc::find_lines(astc::unpack(donor.data(), *mode), footprint_, lines);
    return with_weights(donor, *mode, fit_weights(lines, kStep, reference, mode->grid));
  }

  /// A constant block, half of whose bytes are always the same.
  void add_plain_blocks(const ReferenceBlock& reference, std::vector<Bits>& blocks) const override {
    const int count = reference.metric().texels;
    astc::PackedColor mean = 0;
    for (size_t c = 0; c < 4; ++c) {
      const int sum = std::accumulate(reference.source()[c].begin(), reference.source()[c].begin() + count, 0);
      mean |= static_cast<astc::PackedColor>((sum + count * kStep / 2) / (count * kStep)) << 8 * c;
    }
    astc::pack_constant(mean, blocks.emplace_back().data());
  }

 private:
  astc::Footprint& footprint_;
  bool srgb_;
};

/// Whatever a donor's endpoint modes, decoding it with plain weights shows its endpoints. Its weights alone are of no
/// use, since only the encoder can make HDR endpoints.
class HdrPart : public Part {
 public:
  explicit HdrPart(const Codec& codec) : Part({.channels = kRgba, .has_long_endpoints = true}), codec_(codec) {}

  void decode(const Bits& bits, Texels& texels) const override {
    const Image image = convert(codec_.decode(bits, codec_.block, false), 4, SampleType::F32);
    for (int y = 0, i = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x, ++i) {
        const float* pixel = image.row<float>(y) + 4 * x;
        for (size_t c = 0; c < 3; ++c) texels[c][i] = hdr_sample_of(pixel[c], false);
        texels[3][i] = hdr_alpha_of(pixel[3]);
      }
    }
  }

  Bits with_endpoints_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const std::optional<BlockMode> mode = single_plane_mode(donor);
    if (!mode) return donor;
    astc::TexelLines lines;
    std::array<float, astc::kMaxWeights> weights = {};
    decode(with_weights(donor, *mode, weights), lines.starts);
    weights.fill(1);
    decode(with_weights(donor, *mode, weights), lines.rises);
    for (size_t c = 0; c < 4; ++c) {
      for (int i = 0; i < reference.metric().texels; ++i) lines.rises[c][i] -= lines.starts[c][i];
    }
    return with_weights(donor, *mode, fit_weights(lines, 1, reference, mode->grid));
  }

 private:
  const Codec& codec_;
};

}  // namespace

Parts astc_parts(const Codec& codec, const EncodeSettings& settings) {
  return {std::make_shared<LdrPart>(codec.block, settings.srgb)};
}

Parts hdr_astc_parts(const Codec& codec, const EncodeSettings& /*settings*/) {
  return {std::make_shared<HdrPart>(codec)};
}

}  // namespace texbake::rdo
