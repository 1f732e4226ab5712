#include "codecs/astc/astc_effort.h"

#include <algorithm>
#include <cmath>

namespace texbake::astc {
namespace {

// Each list of searches is in the order of Layout.
constexpr std::array<Effort, kMaxQuality> kEfforts = {{
    {.searches = {{{.modes = 5}}},
     .tolerance = 2,
     .measures_noise = false,
     .tries_rays = false,
     .first_fit = {.rounds = 1, .tries_variants = false, .measures_error = false}},
    {.searches = {{{.modes = 8},
                   {.modes = 3, .variants = 1, .gate = 3},
                   {.modes = 4, .variants = 1, .gate = 4, .patterns = 32}}},
     .discount = 0.9f,
     .variant_discount = 0.7f,
     .price = 0.3f,
     .measures_noise = false,
     .first_fit = {.starts = 1, .rounds = 1, .passes = 1}},
    {.searches = {{{.modes = 16},
                   {.modes = 6, .variants = 1, .gate = 1.2f},
                   {.modes = 8, .variants = 1, .gate = 1.2f, .patterns = 160}}},
     .discount = 0.9f,
     .variant_discount = 0.7f,
     .price = 0.1f,
     .finest_measured_range = 5,
     .first_fit = {.starts = 1, .rounds = 1, .passes = 1}},
    {.searches = {{{.ranks = 2},
                   {.modes = 16, .variants = 1, .ranks = 2, .gate = 0.6f},
                   {.modes = 16, .variants = 2, .ranks = 2, .gate = 0.6f, .patterns = 256},
                   {.modes = 16, .variants = 1, .ranks = 2, .gate = 2, .patterns = 256}}},
     .discount = 0.85f,
     .variant_discount = 0.6f,
     .lead = 1.3f,
     .two_tone_lead = 1.05f,
     .spread = 1.2f,
     .price = 0.05f,
     .finest_measured_range = 5,
     .first_fit = {.starts = 1, .rounds = 1, .passes = 2}},
    {.searches = {{{.ranks = 6},
                   {.variants = 1, .ranks = 3, .gate = 0.2f},
                   {.variants = 2, .ranks = 4, .gate = 0.5f, .patterns = 320},
                   {.variants = 2, .ranks = 2, .gate = 1.3f, .patterns = 320},
                   {.modes = 16, .variants = 1, .ranks = 2, .gate = 4, .patterns = 64}}},
     .discount = 0.8f,
     .variant_discount = 0.55f,
     .lead = 1.8f,
     .two_tone_lead = 1.05f,
     .spread = 1.55f,
     .price = 0.08f,
     .noise_margin = 0.35f,
     .finest_measured_range = 7,
     .first_fit = {.starts = 1, .rounds = 1, .passes = 1},
     .final_fit = {.starts = 3, .screens_starts = true, .rounds = 1, .passes = 2},
     .final_spread = 1.1f,
     .final_gate = 0.1f,
     .final_price = 0.035f},
    {.searches = {{{.ranks = 8},
                   {.variants = 2, .ranks = 4, .gate = 0.1f},
                   {.variants = 4, .ranks = 4, .gate = 0.15f},
                   {.variants = 2, .ranks = 3, .gate = 0.4f},
                   {.variants = 1, .ranks = 2, .gate = 0.8f}}},
     .discount = 0.75f,
     .variant_discount = 0.4f,
     .lead = 2,
     .two_tone_lead = 1.5f,
     .spread = 1.7f,
     .price = 0.01f,
     .noise_margin = 0.5f,
     .first_fit = {.starts = 1, .rounds = 1, .passes = 1},
     .final_fit = {.starts = 6, .screens_starts = true, .rounds = 1, .passes = 2},
     .final_spread = 1.2f,
     .final_gate = 0.05f},
    {.searches = {{{.ranks = 12},
                   {.variants = 2, .ranks = 6, .gate = 0.03f},
                   {.variants = 8, .ranks = 6, .gate = 0.05f},
                   {.variants = 4, .ranks = 4, .gate = 0.2f},
                   {.variants = 2, .ranks = 3, .gate = 0.4f}}},
     .discount = 0.7f,
     .variant_discount = 0.3f,
     .lead = 2.5f,
     .two_tone_lead = 2,
     .axes = 3,
     .spread = 1.7f,
     .first_fit = {.starts = 1, .rounds = 1, .passes = 2},
     .final_fit = {.starts = 8, .screens_starts = true, .rounds = 1, .passes = 2, .nudges = 6},
     .final_spread = 1.15f},
    {.searches = {{{.ranks = 16},
                   {.variants = 3, .ranks = 8},
                   {.variants = 16, .ranks = 8},
                   {.variants = 8, .ranks = 6, .gate = 0.05f},
                   {.variants = 4, .ranks = 4, .gate = 0.1f}}},
     .discount = 0.6f,
     .variant_discount = 0.2f,
     .lead = 3,
     .two_tone_lead = 3,
     .axes = 3,
     .spread = 2,
     .first_fit = {.starts = 2, .rounds = 1, .passes = 2},
     .final_fit = {.starts = kInsets.size(), .rounds = 2, .passes = 2, .nudges = 12},
     .final_spread = 1.15f},
    {.searches = {{{.ranks = 32},
                   {.variants = 4, .ranks = 12},
                   {.variants = 32, .ranks = 12},
                   {.variants = 16, .ranks = 8},
                   {.variants = 8, .ranks = 6}}},
     .discount = 0.5f,
     .variant_discount = 0.1f,
     .lead = 5,
     .two_tone_lead = 5,
     .axes = 3,
     .spread = 2.5f,
     .first_fit = {.starts = 3, .rounds = 1, .passes = 2},
     .final_fit = {.starts = kInsets.size(), .rounds = 2, .passes = 3, .nudges = 32},
     .final_spread = 1.2f},
}};

/// Gates above 1, which admit only the worst blocks, fall by less.
void lower_gates(Effort& effort, float factor) {
  effort.price *= factor;
  effort.final_price *= factor;
  effort.final_gate *= factor;
  for (Search& search : effort.searches) search.gate *= search.gate < 1 ? factor : std::max(factor, 0.3f);
}

}  // namespace

float typical_error(Extent footprint, bool is_hdr) {
  const auto texels = static_cast<float>(footprint.area());
  return is_hdr ? texels * texels * std::sqrt(texels) : 0.62f * texels * texels;
}

float least_gain_before_rdo(float lambda, bool has_alpha) { return std::min(lambda, 1.0f) * (has_alpha ? 500 : 80); }

const Effort& effort_for(int quality) { return kEfforts[quality - 1]; }

Effort careful_effort_for(int quality) {
  Effort effort = effort_for(quality == kDefaultQuality ? quality + 1 : quality);
  if (quality >= kDefaultQuality) lower_gates(effort, 0.3f);
  return effort;
}

Effort hdr_effort_for(int quality, bool is_grey) {
  Effort effort = is_grey ? careful_effort_for(quality) : effort_for(quality);
  // Shorter lines get finer endpoints, so partitions gain more than their scores show.
  effort.variant_discount *= is_grey ? 0.1f : 0.3f;
  if (quality >= kDefaultQuality) {
    // Logarithms spread saturated colours along every axis.
    effort.axes = 3;
    // Edges are far higher than in LDR, and predictions for them are the most pessimistic.
    effort.discount *= 0.65f;
    effort.noise_margin *= 2;
    // A sky has a thousandth of a typical block's error, and shows it.
    lower_gates(effort, 0.03f);
    for (Search& search : effort.searches) search.patterns *= 2;
  }
  // Every pattern fits grey with lines, so scores tell them apart poorly.
  for (const Layout layout : {kTwoPartitions, kThreePartitions}) {
    int& variants = effort.searches[layout].variants;
    if (is_grey) variants = std::min(4 * variants, kLongestShortlist);
  }
  return effort;
}

}  // namespace texbake::astc
