#include "rdo/target.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace texbake::rdo {
namespace {

/// Error in a perfectly smooth block counts this much more, and half as much more at kHalfRoughness.
constexpr float kSmoothBoost = 12;
/// A variance about the best plane, in squared 8-bit steps.
constexpr float kHalfRoughness = 2;
/// A shift of a whole block shows as an edge, so it counts this much more than grain does.
constexpr float kShiftBoost = 1;
/// New selectors make up for most of a difference in brightness between two pairs of endpoints.
constexpr float kBrightnessShare = 0.25f;

float dot(const Color& a, const Color& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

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

}  // namespace

Metric::Metric(const Codec& codec, const EncodeSettings& settings, ChannelMask part_channels)
    : block(codec.block),
      texels(static_cast<int>(block.area())),
      channels(part_channels),
      one_bit_alpha(codec.one_bit_alpha || !codec.has_alpha()) {
  if (settings.alpha_is_opacity && codec.has_alpha()) least_visible_alpha = 1;
  if (codec.one_bit_alpha) least_visible_alpha = 128 * kStep;
  const auto color_sum = [&](const ChannelWeights& given) {
    return dot(given, {1, static_cast<float>(has(codec.channels, 1)), static_cast<float>(has(codec.channels, 2)), 0});
  };
  const ChannelWeights& given = color_sum(settings.weights) > 0 ? settings.weights : kLinearWeights;
  for (size_t c = 0; c < (one_bit_alpha ? 3 : 4); ++c) {
    weights[c] = has(channels, c) ? std::min(given[c] / color_sum(given), 1e6f) : 0;
    root_weights[c] = std::sqrt(weights[c]);
  }
  grey = unit_or(times(root_weights, {1, 1, 1, 0}), {0, 0, 0, 1});
  for (int i = 0; i < texels; ++i)
    cells[i] = i / block.width * 4 / block.height * 4 + i % block.width * 4 / block.width;
}

Target::Target(const Metric& metric, const Texels& source, const Texels& encoded)
    : metric_(metric), source_(source), pinned_values_(encoded), mean_(mean_of(source)) {
  // A block with no visible texels keeps its colours, which filtering may blend into its neighbours.
  const int limit = *std::max_element(source[3].begin(), source[3].begin() + metric.texels) < metric.least_visible_alpha
                        ? 0
                        : metric.least_visible_alpha;
  for (int i = 0; i < metric.texels; ++i) {
    visible_[0][i] = source[3][i] >= limit ? -1 : 0;
    visible_[1][i] = -1;
  }
  pin_exact_values(encoded);
  find_axis();
  importance_ = 1 + kSmoothBoost * kHalfRoughness / (kHalfRoughness + roughness());
}

void Target::pin_exact_values(const Texels& encoded) {
  const int count = metric_.texels;
  for (size_t c = 0; c < 4; ++c) {
    if (!has(metric_.channels, c)) continue;
    const Plane& plane = source_[c];
    const bool keeps_extremes = c == 3 || std::equal(plane.begin() + 1, plane.begin() + count, plane.begin());
    const bool keeps_all = c == 3 && metric_.one_bit_alpha;
    for (int i = 0; i < count; ++i) {
      const bool is_exact_extreme = (plane[i] == 0 || plane[i] == kFull) && encoded[c][i] == plane[i];
      pinned_[c][i] = keeps_all || (keeps_extremes && is_exact_extreme) ? -1 : 0;
    }
  }
}

void Target::find_axis() {
  std::array<Color, 4> covariance = {};
  for (int i = 0; i < metric_.texels; ++i) {
    Color offset;
    for (size_t c = 0; c < 4; ++c) offset[c] = (source_[c][i] - mean_[c]) * metric_.root_weights[c];
    for (size_t row = 0; row < 4; ++row) {
      for (size_t c = 0; c < 4; ++c) covariance[row][c] += offset[row] * offset[c];
    }
  }
  size_t widest = 0;
  for (size_t c = 1; c < 4; ++c) widest = covariance[c][c] > covariance[widest][widest] ? c : widest;
  axis_ = unit_or(covariance[widest], metric_.grey);
  for (int step = 0; step < 2; ++step) {
    Color product;
    for (size_t c = 0; c < 4; ++c) product[c] = dot(covariance[c], axis_);
    axis_ = unit_or(product, metric_.grey);
  }
  if (dot(axis_, metric_.grey) < 0) axis_ = scaled(axis_, -1);
}

float Target::roughness() const {
  const std::array<float, 16> relief = relief_of(source_);
  float energy = 0;
  float slope_x = 0;
  float slope_y = 0;
  for (int i = 0; i < 16; ++i) {
    const int row = i / 4;
    energy += relief[i] * relief[i];
    slope_x += relief[i] * (i % 4 - 1.5f);
    slope_y += relief[i] * (row - 1.5f);
  }
  constexpr float kRampEnergy = 20;
  return std::max(energy - (slope_x * slope_x + slope_y * slope_y) / kRampEnergy, 0.f) / (16 * kStep * kStep);
}

std::array<Color, 2> Target::extremes() const {
  const std::array<float, 16> relief = relief_of(source_);
  const auto [low, high] = std::minmax_element(relief.begin(), relief.end());
  std::array<Color, 2> ends = {mean_, mean_};
  for (size_t c = 0; c < 4; ++c) {
    if (metric_.weights[c] == 0) continue;
    ends[0][c] += *low * axis_[c] / metric_.root_weights[c];
    ends[1][c] += *high * axis_[c] / metric_.root_weights[c];
  }
  if (2 * relief[0] > *low + *high) std::swap(ends[0], ends[1]);
  return ends;
}

std::optional<float> Target::error_of(const Texels& decoded) const {
  float error = 0;
  for (size_t c = 0; c < 4; ++c) {
    if (!has(metric_.channels, c)) continue;
    int squares = 0;
    int shift = 0;
    int16_t moved = 0;
    for (int i = 0; i < metric_.texels; ++i) {
      const auto miss = static_cast<int16_t>((decoded[c][i] - source_[c][i]) & visible(c)[i]);
      squares += miss * miss;
      shift += miss;
      moved |= (decoded[c][i] ^ pinned_values_[c][i]) & pinned_[c][i];
    }
    if (moved != 0) return std::nullopt;
    error += metric_.weights[c] * (squares + kShiftBoost * shift * shift / metric_.texels);
  }
  return error * importance_ / (kStep * kStep);
}

std::array<float, 16> Target::texel_errors(const Texels& decoded) const {
  constexpr float kForbidden = 1e20f;
  std::array<float, 16> errors = {};
  for (size_t c = 0; c < 4; ++c) {
    if (!has(metric_.channels, c)) continue;
    for (size_t i = 0; i < 16; ++i) {
      const auto miss = static_cast<float>((decoded[c][i] - source_[c][i]) & visible(c)[i]);
      const auto moved = static_cast<float>((decoded[c][i] ^ pinned_values_[c][i]) & pinned_[c][i]);
      errors[i] += metric_.weights[c] * miss * miss + moved * kForbidden;
    }
  }
  return errors;
}

Color Target::mean_of(const Texels& texels) const {
  Color mean = {};
  for (size_t c = 0; c < 4; ++c) {
    if (!has(metric_.channels, c)) continue;
    mean[c] = static_cast<float>(std::accumulate(texels[c].begin(), texels[c].begin() + metric_.texels, 0));
  }
  return scaled(mean, 1.f / metric_.texels);
}

std::array<float, 16> Target::project(const Texels& texels, const Color& direction) const {
  std::array<float, 16> sums = {};
  const Color factors = times(direction, metric_.root_weights);
  if (metric_.texels == 16) {
    for (size_t c = 0; c < 4; ++c) {
      if (factors[c] == 0) continue;
      for (size_t i = 0; i < 16; ++i) sums[i] += factors[c] * texels[c][i];
    }
    return sums;
  }
  std::array<float, 16> counts = {};
  for (int i = 0; i < metric_.texels; ++i) {
    for (size_t c = 0; c < 4; ++c) sums[metric_.cells[i]] += factors[c] * texels[c][i];
    ++counts[metric_.cells[i]];
  }
  for (size_t i = 0; i < 16; ++i) sums[i] /= counts[i];
  return sums;
}

std::array<float, 16> Target::relief_of(const Texels& texels) const {
  std::array<float, 16> relief = project(texels, axis_);
  const float mean = std::accumulate(relief.begin(), relief.end(), 0.f) / 16;
  for (float& value : relief) value -= mean;
  return relief;
}

Features Target::look_of(const Texels& texels) const {
  Features features;
  const std::array<float, 16> brightness = project(texels, metric_.grey);
  for (size_t i = 0; i < 16; ++i) features[i] = feature(brightness[i]);
  put_chroma(times(mean_of(texels), metric_.root_weights), metric_.grey, 4, &features[16]);
  return features;
}

Features Target::gamut_of(const Texels& texels) const {
  const std::array<float, 16> relief = relief_of(texels);
  const Color spread = scaled(axis_, std::sqrt(std::inner_product(relief.begin(), relief.end(), relief.begin(), 0.f)));
  const Color mean = scaled(times(mean_of(texels), metric_.root_weights), 4);
  Features features = {feature(dot(mean, metric_.grey) * kBrightnessShare),
                       feature(dot(spread, metric_.grey) * kBrightnessShare)};
  put_chroma(mean, metric_.grey, 1, &features[2]);
  put_chroma(spread, metric_.grey, 1, &features[6]);
  return features;
}

}  // namespace texbake::rdo
