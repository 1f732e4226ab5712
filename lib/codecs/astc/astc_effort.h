#pragma once

// What each quality level of ASTC spends. Gates and prices are multiples of the geometric mean of a block's error and
// a typical one. A fixed price would neglect smooth pictures, and one in proportion to the block's error would waste
// time on what nobody sees.
//
// Level 5's limits were searched one at a time for the best PSNR at a given amount of work, in several footprints, on
// samples of the benchmark's colour and alpha sets and of sprites. The others are spaced around it, at about twice the
// time a level. See "Tuning" in docs/architecture.md.

#include <array>

#include "codecs/astc/footprint.h"

namespace texbake::astc {

/// A first guess at weights: how many steps beyond the ends of their range the outermost lie.
struct Inset {
  float low;
  float high;
};

/// The most useful first.
inline constexpr std::array<Inset, 12> kInsets = {{{0.25f, 0.25f},
                                                   {-0.3f, 0.5f},
                                                   {0.1f, -0.8f},
                                                   {0.5f, 0.1f},
                                                   {-1.4f, 0.1f},
                                                   {0.1f, 0.5f},
                                                   {0, -2.2f},
                                                   {-0.3f, -0.3f},
                                                   {0.9f, 0.9f},
                                                   {-0.8f, -0.8f},
                                                   {-2.2f, 0},
                                                   {0.1f, -0.3f}}};

/// How a candidate is encoded.
struct Fit {
  /// How many of kInsets to start from. With none, the line's ends are rounded as they are.
  int starts = 0;
  /// Takes those of all kInsets that suit the block best, and not the first ones.
  bool screens_starts = false;
  /// Of rounding endpoints and choosing weights, for each start.
  int rounds = 0;
  /// Over a coarse grid, in which weights make up for each other's rounding.
  int passes = 0;
  /// Tries at moving the best endpoints a little.
  int nudges = 0;
  /// Offsets and blue contraction, or in HDR a second submode.
  bool tries_variants = true;
  /// Without this the result is taken on trust, which suits only a block's one and only try.
  bool measures_error = true;
};

inline constexpr int kAllModes = 2048, kAllPatterns = 1024;
/// The most variants, and the most ranks.
inline constexpr int kLongestShortlist = 32;

/// The search in one layout.
struct Search {
  /// How many of the ranked block modes are predicted.
  int modes = kAllModes;
  /// How many patterns or second planes are predicted. None leaves the layout out.
  int variants = 0;
  /// How many configurations of each may be encoded.
  int ranks = 1;
  /// Blocks with less error are left alone.
  float gate = 0;
  /// How many partition patterns are scored.
  int patterns = kAllPatterns;
};

/// A noise margin that rules next to no candidate out.
inline constexpr float kAnyMargin = 100;

struct Effort {
  std::array<Search, kLayouts> searches;
  /// What predictions are multiplied by before they are held against a block's error.
  float discount = 1;
  /// The same for the rougher estimates that rank variants.
  float variant_discount = 1;
  /// A further partition is tried if the prediction without it came within this factor of the block's error.
  float lead = 1;
  /// Patterns are also scored for one-bit weights if those came within this factor of the block's error.
  float two_tone_lead = 0;
  /// Patterns are scored along this many of a block's main axes: 2 or 3.
  int axes = 2;
  /// Candidates are encoded if their prediction is within this factor of the layout's best.
  float spread = 1;
  /// The gain that a candidate must promise.
  float price = 0;
  /// The share of a candidate's rounding noise that a lucky fit is taken to avoid. The rest of its error is certain.
  float noise_margin = kAnyMargin;
  /// A further gain that it must promise, as a squared error for each texel.
  float tolerance = 0;
  /// Tries each weight range on the texels, instead of taking them to be evenly spread.
  bool measures_noise = true;
  /// The finest weight range for which it does. Beyond eight levels that seldom pays.
  int finest_measured_range = 11;
  /// Considers luma and scaled endpoints for pictures that are not wholly grey.
  bool tries_rays = true;
  Fit first_fit;
  /// For candidates that came within `final_spread` of the best, in blocks above `final_gate`.
  Fit final_fit;
  float final_spread = 1;
  float final_gate = 0;
  /// The gain that such a candidate must promise.
  float final_price = 0;
};

/// What a candidate must gain, in squared error, if a rate-distortion pass is to follow. That pass
/// would undo smaller gains, and plainer blocks compress better. The figures, at a lambda of 1, take 1 to 4% from
/// the size of photographs and sprites, for 0.05 to 0.15 dB.
float least_gain_before_rdo(float lambda, bool has_alpha);

/// About that of a block of this size in a photograph. The powers of the area were chosen to keep the default level's
/// quality alike across footprints.
float typical_error(Extent footprint, bool is_hdr);

const Effort& effort_for(int quality);
/// For opaque grey, which is quick to search and can often be made exact, and for a cut-out's edge in a large
/// footprint, which few patterns fit. This and the next use the mode tables of `quality`.
Effort careful_effort_for(int quality);
Effort hdr_effort_for(int quality, bool is_grey);

}  // namespace texbake::astc
