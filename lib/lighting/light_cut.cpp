// A cut through the light tree, after Walter et al., "Lightcuts: A Scalable Approach to Illumination" (2005). A cell is
// opened while the error of taking it for a point may pass a fixed share of the result. So a sun is followed down to
// its own texels, even from far away, and a dim or even stretch of sky stays one cell.
//
// The result is not known beforehand. A first cut, by size alone, lights a few probes to estimate it.

#include "lighting/light_cut.h"

#include <algorithm>
#include <limits>
#include <numbers>

namespace texbake::lighting {
namespace {

// The next five were chosen with tools/lighting_bench, on Blender's sunrise and forest, for the least time at an RMS
// error of about 0.5%.

/// In the first cut, a cell's spread is at most this share of the distance over which the weight changes.
constexpr float kCoarseSpread = 0.7f;
/// How much the weight's slope, its curvature and its crease at the horizon count in the estimate of error.
constexpr float kSlopeError = 2, kCurvatureError = 2, kCreaseError = 0.5f;
/// A cell that is as bright as the result may still differ from it in colour, by about this share.
constexpr float kLeastContrast = 0.3f;

/// Under a lobe that is wider than this, the first cut can put a sun above the horizon of a probe that lies in the
/// dark, and so allow far too much error there. A cut at so many times the tolerance comes between, to correct the
/// estimate.
constexpr float kWideLobe = 0.25f, kRoughTolerances = 8;

/// Results further below the patch's brightest count as this dark. Otherwise black would ask for every texel.
constexpr float kDarkestShare = 1.0f / 64;
/// No part of a cell, even a skewed one, lies further from its middle than so many spreads.
constexpr float kReach = 2;
/// The distance between unit vectors at a right angle.
constexpr float kHorizon = std::numbers::sqrt2_v<float>;

}  // namespace

std::span<const Light> LightCut::lights_for(Receivers& probes) {
  aim_at(probes);
  cut_by_size();
  if (lobe_.width() > kWideLobe) refine(probes, kRoughTolerances * tolerance_);
  refine(probes, tolerance_);
  return lights_;
}

void LightCut::aim_at(const Receivers& probes) {
  const auto direction = [&](size_t i) { return Vector3{probes.x[i], probes.y[i], probes.z[i]}; };
  Vector3 sum;
  for (size_t i = 0; i < probes.count; ++i) sum = sum + direction(i);
  middle_ = normalized(sum);
  radius_ = 0;
  for (size_t i = 0; i < probes.count; ++i) radius_ = std::max(radius_, length(direction(i) - middle_));
}

inline void LightCut::add_if_above_horizon(std::span<const Cell> cells, std::vector<Seen>& list) const {
  for (const Cell& cell : cells) {
    const float gap = length(cell.light.direction - middle_) - radius_ - kReach * cell.spread;
    if (gap < kHorizon) list.push_back({&cell, std::max(gap, 0.0f)});
  }
}

void LightCut::cut_by_size() {
  pending_.clear();
  cut_.clear();
  lights_.clear();
  texel_count_ = 0;
  add_if_above_horizon(tree_.roots(), pending_);
  const float width = std::min(lobe_.width(), 1.0f);
  for (size_t next = 0; next < pending_.size();) {
    const auto [cell, gap] = pending_[next++];
    if (!cell->is_leaf && cell->spread > kCoarseSpread * (width + gap)) {
      add_if_above_horizon(tree_.children_of(*cell), pending_);
    } else {
      cut_.push_back({cell, gap});
      lights_.push_back(cell->light);
    }
  }
}

/// What the cell's slant and size may add to the weighted sum, from the weight's first two derivatives where they are
/// largest. A wrong weight goes into the divisor too, so only the cell's difference from the result is at stake.
inline float LightCut::error_of(const Seen& seen, float sharpness, float result) const {
  const Cell& cell = *seen.cell;
  const float nearness = 1 / (1 + sharpness * seen.gap * seen.gap);
  const float steepness_squared = sharpness * nearness;
  const float slope = 1 + kSlopeError * std::sqrt(steepness_squared);
  const float curvature = 0.5f + kCurvatureError * steepness_squared;
  const float crease = seen.gap + 2 * (radius_ + kReach * cell.spread) > kHorizon ? kCreaseError : 0;
  const float at_result = result * cell.light.solid_angle;
  const float contrast = std::abs(cell.brightness - at_result) + kLeastContrast * at_result;
  return (cell.imbalance * slope + contrast * cell.spread * (cell.spread * curvature + crease)) * nearness * nearness;
}

void LightCut::refine(Receivers& probes, float tolerance) {
  gather(lights_, lobe_, probes);
  float darkest = std::numeric_limits<float>::max();
  float brightest = 0;
  float total_weight = 0;
  for (size_t i = 0; i < probes.count; ++i) {
    const float brightness = brightness_of({probes.radiance[0][i], probes.radiance[1][i], probes.radiance[2][i]});
    darkest = std::min(darkest, brightness);
    brightest = std::max(brightest, brightness);
    total_weight += probes.weight[i];
  }
  const float result = std::max(darkest, kDarkestShare * brightest);
  const float allowed = tolerance * result * total_weight / static_cast<float>(probes.count);
  const float sharpness = lobe_.sharpness();

  std::swap(pending_, cut_);
  cut_.clear();
  lights_.resize(texel_count_);
  for (size_t next = 0; next < pending_.size();) {
    const Seen seen = pending_[next++];
    if (error_of(seen, sharpness, result) <= allowed) {
      cut_.push_back(seen);
    } else if (seen.cell->is_leaf) {
      tree_.add_texels(*seen.cell, lights_);
    } else {
      add_if_above_horizon(tree_.children_of(*seen.cell), pending_);
    }
  }
  texel_count_ = lights_.size();
  for (const Seen& seen : cut_) lights_.push_back(seen.cell->light);
}

}  // namespace texbake::lighting
