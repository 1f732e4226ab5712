#include "rdo/reference_block.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace texbake::rdo {
namespace {

// These constants model what the eye sees, so PSNR cannot fit them; they are judgements. After changing one, compare
// gradients and grain at equal size, as tests/lib/test_rdo.py does.

/// Error in a perfectly smooth block counts this much more, and half as much more at kHalfRoughness.
constexpr float kSmoothBoost = 12;
/// A variance about the best plane, in squared 8-bit steps.
constexpr float kHalfRoughness = 2;
/// A shift of a whole block shows as an edge, so it counts this much more than grain does.
constexpr float kShiftBoost = 1;
/// A faint block's colour counts as if its alpha were at least this.
constexpr float kLeastOpacity = 0.25f;
/// New selectors make up for most of a difference in brightness between two pairs of endpoints.
constexpr float kBrightnessShare = 0.25f;

Color times(const Color& a, const Color& b) { return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}; }

Color scaled(const Color& color, float factor) { return times(color, {factor, factor, factor, factor}); }

Color unit_or(const Color& color, const Color& fallback) {
  const float length = std::sqrt(dot(color, color));
  return length > 1e-12f ? scaled(color, 1 / length) : fallback;
}

/// Writes the four components of what is left of a weighted colour without its brightness.
void put_chroma(const Color& color, const Color& grey, float factor, int16_t* features) {
  const float brightness = dot(color, grey);
  for (size_t c = 0; c < 4; ++c) features[c] = feature((color[c] - brightness * grey[c]) * factor);
}

bool has(ChannelMask channels, size_t channel) { return (channels >> channel & 1) != 0; }

/// Larger misses, which only HDR has, count as this one, so that a block's squares fit 31 bits.
constexpr int16_t kLargestMiss = 3800;

std::array<float, 16> project(const Summary& summary, const Color& direction) {
  std::array<float, 16> sums;
  for (size_t i = 0; i < 16; ++i) {
    sums[i] = (summary.cells[0][i] * direction[0] + summary.cells[1][i] * direction[1]) +
              (summary.cells[2][i] * direction[2] + summary.cells[3][i] * direction[3]);
  }
  return sums;
}

}  // namespace

int16_t hdr_sample_of(float value, bool is_signed) {
  constexpr float kLargestHalf = 65504;
  const float magnitude = value > 0 || (is_signed && value < 0) ? std::min(std::abs(value), kLargestHalf) : 0;
  // Scaling gives the float the exponent of a half, also where that is subnormal.
  const int samples =
      (std::bit_cast<int32_t>(magnitude * 0x1p-112f) + (kHalfBitsPerSample << 12)) / (kHalfBitsPerSample << 13);
  return static_cast<int16_t>((value < 0 ? -samples : samples) - kHdrOne / kHalfBitsPerSample);
}

PartMetric::PartMetric(const Codec& codec, const EncodeSettings& settings, ChannelMask part_channels)
    : block(codec.block),
      texels(static_cast<int>(block.area())),
      channels(part_channels),
      one_bit_alpha(codec.one_bit_alpha || !codec.has_alpha()) {
  if (codec.one_bit_alpha) least_solid_alpha = 128 * kStep;
  const auto color_sum = [&](const ChannelWeights& given) {
    return dot(given, {1, static_cast<float>(has(codec.channels, 1)), static_cast<float>(has(codec.channels, 2)), 0});
  };
  const ChannelWeights& given = color_sum(settings.weights) > 0 ? settings.weights : kLinearWeights;
  for (size_t c = 0; c < (one_bit_alpha ? 3 : 4); ++c) {
    weights[c] = has(channels, c) ? std::min(given[c] / color_sum(given), 1e6f) : 0;
    root_weights[c] = std::sqrt(weights[c]);
  }
  grey = unit_or(times(root_weights, {1, 1, 1, 0}), {0, 0, 0, 1});
  for (int i = 0; i < texels; ++i) {
    cells[i] = i / block.width * 4 / block.height * 4 + i % block.width * 4 / block.width;
    ++cell_shares[cells[i]];
  }
  for (float& share : cell_shares) share = 1 / share;
}

ReferenceBlock::ReferenceBlock(const PartMetric& metric, const Texels& source, const Texels& encoded,
                               bool ignores_clear_color)
    : metric_(metric), source_(source), pinned_values_(encoded) {
  const auto limit = static_cast<int16_t>(std::max(metric.least_solid_alpha, ignores_clear_color ? 1 : 0));
  with_texel_count(metric.texels, [&](auto count) {
    int16_t highest = 0;
    for (int i = 0; i < count; ++i) highest = std::max(highest, source[3][i]);
    const float opacity = std::max(static_cast<float>(highest) / kFull, kLeastOpacity);
    color_share_ = ignores_clear_color && highest > 0 ? opacity * opacity : 1;
    // A block with no visible texels keeps its colours, which filtering may blend into its neighbours.
    const int16_t least = highest < limit ? int16_t{0} : limit;
    for (int i = 0; i < count; ++i) {
      visible_[0][i] = source[3][i] >= least ? -1 : 0;
      visible_[1][i] = -1;
    }
  });
  pin_exact_values(encoded);
  find_cells(source, summary_);
  find_axis();
  find_projection(summary_);
  importance_ = 1 + kSmoothBoost * kHalfRoughness / (kHalfRoughness + roughness());
}

void ReferenceBlock::pin_exact_values(const Texels& encoded) {
  for (size_t c = 0; c < 4; ++c) {
    if (!has(metric_.channels, c)) continue;
    const Plane& plane = source_[c];
    const bool keeps_extremes = c == 3 || ((plane[0] == 0 || plane[0] == kFull) &&
                                           std::equal(&plane[1], plane.data() + metric_.texels, plane.data()));
    if (!keeps_extremes) continue;
    const int16_t keeps_all = c == 3 && metric_.one_bit_alpha ? -1 : 0;
    pinned_channels_ |= 1U << c;
    with_texel_count(metric_.texels, [&](auto count) {
      for (int i = 0; i < count; ++i) {
        const int is_extreme = (plane[i] == 0 ? -1 : 0) | (plane[i] == kFull ? -1 : 0);
        pinned_[c][i] = static_cast<int16_t>(keeps_all | (encoded[c][i] == plane[i] ? is_extreme : 0));
      }
    });
  }
}

void ReferenceBlock::find_cells(TexelView texels, Summary& summary) const {
  for (size_t c = 0; c < 4; ++c) {
    const float weight = metric_.root_weights[c];
    std::array<float, 16>& cells = summary.cells[c];
    if (weight == 0) {
      cells = {};
    } else if (metric_.texels == 16) {
      for (size_t i = 0; i < 16; ++i) cells[i] = weight * texels[c][i];
    } else {
      std::array<int, 16> sums = {};
      for (int i = 0; i < metric_.texels; ++i) sums[metric_.cells[i]] += texels[c][i];
      for (size_t i = 0; i < 16; ++i) cells[i] = weight * metric_.cell_shares[i] * static_cast<float>(sums[i]);
    }
    summary.mean[c] = sum_of(cells) / 16;
  }
}

/// One step of power iteration, from the covariances of the channel that varies most.
void ReferenceBlock::find_axis() {
  Summary offsets;
  Color variances;
  for (size_t c = 0; c < 4; ++c) {
    for (size_t i = 0; i < 16; ++i) offsets.cells[c][i] = summary_.cells[c][i] - summary_.mean[c];
    variances[c] = dot(offsets.cells[c], offsets.cells[c]);
  }
  const auto axis_along = [&](const std::array<float, 16>& positions) {
    Color pull;
    for (size_t c = 0; c < 4; ++c) pull[c] = dot(offsets.cells[c], positions);
    return unit_or(pull, metric_.grey);
  };
  const size_t widest = std::max_element(variances.begin(), variances.end()) - variances.begin();
  axis_ = axis_along(project(offsets, axis_along(offsets.cells[widest])));
  if (dot(axis_, metric_.grey) < 0) axis_ = scaled(axis_, -1);
}

void ReferenceBlock::find_projection(Summary& summary) const {
  summary.projection = project(summary, axis_);
  const float mean = dot(summary.mean, axis_);
  for (float& value : summary.projection) value -= mean;
}

Summary ReferenceBlock::summary_of(TexelView texels) const {
  Summary summary;
  find_cells(texels, summary);
  find_projection(summary);
  return summary;
}

float ReferenceBlock::roughness() const {
  static constexpr std::array<Projection, 2> kRamps = [] {
    std::array<Projection, 2> ramps = {};
    for (int y = 0; y < 4; ++y) {
      for (int x = 0; x < 4; ++x) ramps[0][4 * y + x] = ramps[1][4 * x + y] = x - 1.5f;
    }
    return ramps;
  }();
  constexpr float kRampEnergy = 20;
  const Projection& projection = summary_.projection;
  const float slope_x = dot(projection, kRamps[0]);
  const float slope_y = dot(projection, kRamps[1]);
  return std::max(dot(projection, projection) - (slope_x * slope_x + slope_y * slope_y) / kRampEnergy, 0.f) /
         (16 * kStep * kStep);
}

std::array<Color, 2> ReferenceBlock::extremes() const {
  const Projection& projection = summary_.projection;
  float low = 0;
  float high = 0;
  for (const float value : projection) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (2 * projection[0] > low + high) std::swap(low, high);
  std::array<Color, 2> ends;
  for (size_t c = 0; c < 4; ++c) {
    const float weight = metric_.root_weights[c];
    ends[0][c] = weight == 0 ? source_[c][0] : (summary_.mean[c] + low * axis_[c]) / weight;
    ends[1][c] = weight == 0 ? source_[c][0] : (summary_.mean[c] + high * axis_[c]) / weight;
  }
  return ends;
}

std::optional<float> ReferenceBlock::error_of(TexelView decoded) const {
  return with_texel_count(metric_.texels, [&](auto count) -> std::optional<float> {
    int16_t moved = 0;
    for (size_t c = 0; c < 4; ++c) {
      if (!has(pinned_channels_, c)) continue;
      const int16_t* values = decoded[c];
      for (int i = 0; i < count; ++i) moved |= (values[i] ^ pinned_values_[c][i]) & pinned_[c][i];
    }
    if (moved != 0) return std::nullopt;
    float error = 0;
    for (size_t c = 0; c < 4; ++c) {
      if (metric_.weights[c] == 0) continue;
      const int16_t* values = decoded[c];
      int squares = 0;
      int shift = 0;
      // GCC turns the loop into vector code only if it has not unrolled it first.
#pragma GCC unroll 1
      for (int i = 0, end = count; i < end; ++i) {
        const auto difference = static_cast<int16_t>((values[i] - source_[c][i]) & visible(c)[i]);
        const int16_t miss = std::min(std::max(difference, int16_t{-kLargestMiss}), int16_t{kLargestMiss});
        squares += miss * miss;
        shift += miss;
      }
      error += metric_.weights[c] * (c < 3 ? color_share_ : 1) * (squares + kShiftBoost / count * shift * shift);
    }
    return error * importance_ / (kStep * kStep);
  });
}

std::array<float, 16> ReferenceBlock::texel_errors(const Texels& decoded) const {
  constexpr float kForbidden = 1e20f;
  std::array<float, 16> errors = {};
  for (size_t c = 0; c < 4; ++c) {
    if (!has(metric_.channels, c)) continue;
    for (size_t i = 0; i < 16; ++i) {
      const auto miss = static_cast<float>((decoded[c][i] - source_[c][i]) & visible(c)[i]);
      errors[i] += metric_.weights[c] * miss * miss;
    }
    if (!has(pinned_channels_, c)) continue;
    for (size_t i = 0; i < 16; ++i)
      errors[i] += static_cast<float>((decoded[c][i] ^ pinned_values_[c][i]) & pinned_[c][i]) * kForbidden;
  }
  return errors;
}

Features ReferenceBlock::block_features(const Summary& summary) const {
  Features features;
  const std::array<float, 16> brightness = project(summary, metric_.grey);
  for (size_t i = 0; i < 16; ++i) features[i] = feature(brightness[i]);
  put_chroma(summary.mean, metric_.grey, 4, &features[16]);
  return features;
}

Features ReferenceBlock::endpoint_features(const Summary& summary) const {
  const Color spread = scaled(axis_, std::sqrt(dot(summary.projection, summary.projection)));
  const Color mean = scaled(summary.mean, 4);
  Features features = {feature(dot(mean, metric_.grey) * kBrightnessShare),
                       feature(dot(spread, metric_.grey) * kBrightnessShare)};
  put_chroma(mean, metric_.grey, 1, &features[2]);
  put_chroma(spread, metric_.grey, 1, &features[6]);
  return features;
}

}  // namespace texbake::rdo
