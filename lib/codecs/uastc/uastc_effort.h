#pragma once

// What each quality level of UASTC spends. No limit depends on other blocks, so a surface can be encoded in bands.
//
// The limits and the noise terms are empirical, and work as those of bptc_effort.h. No script derives them: see
// "Tuning" in docs/architecture.md.

#include <algorithm>
#include <array>

#include "codecs/bptc/bptc_effort.h"
#include "texbake/codec.h"

namespace texbake::uastc {

/// A mode, and the terms that predict its error.
struct Kernel {
  int mode_number;
  /// The share of the spread along a line that the indices lose.
  float index_noise;
  /// What rounding adds for each channel, on average over ASTC and BC7.
  float rounding_noise;
};

/// The first three are those with which opaque, translucent and grey blocks start.
inline constexpr std::array<Kernel, 18> kKernels = {{
    {0, 0.002f, 2},
    {12, 0.008f, 2},
    {15, 0.002f, 1},
    {5, 0.008f, 1.2f},
    {1, 0.035f, 1},
    {18, 0.001f, 24},
    {6, 0.035f, 2},
    {4, 0.028f, 14},
    {2, 0.005f, 85},
    {7, 0.028f, 26},
    {3, 0.018f, 180},
    {10, 0.002f, 11},
    {14, 0.035f, 1},
    {11, 0.035f, 11},
    {13, 0.2f, 1},
    {9, 0.028f, 90},
    {16, 0.028f, 8},
    {17, 0.035f, 1},
}};

/// The search for one line.
struct LineEffort {
  /// How many of bptc::kStarts to fit. None leaves the search out.
  int starts = 0;
  /// Further rounds of choosing indices and solving endpoints, for the best of them.
  int final_rounds = 0;
  /// How many ways to move the best endpoints a little and fit again.
  int nudges = 0;
};

/// The search for the ETC hints.
struct HintEffort {
  /// How many of the tables around a first guess each half tries.
  int tables = 2;
  /// Whether four-bit colours are tried even where differential ones fit.
  bool tries_individual = false;
  /// How many biases besides the neutral one.
  int biases = 0;
  /// How many of EAC's tables alpha tries.
  int alpha_tables = 1;
};

struct Effort {
  /// Patterns are ranked for blocks with a larger squared error than this.
  float divides_above = 0;
  /// Whether the modes 7 and 3, with patterns of their own, are on offer.
  bool has_rare_patterns = true;
  /// How many of the leading patterns, and channels for a second plane, each mode may try.
  int variants = 1;
  /// A candidate is tried if this many times its predicted error would win: for the best prediction, and for the
  /// others. 0 leaves the others out.
  float favourite_discount = 1;
  float others_discount = 0;
  LineEffort line;
  /// A second, deeper search of the candidates that would win with this many times their error.
  float polish_discount = 1;
  LineEffort polish;
  HintEffort hints;
};

inline constexpr std::array<Effort, kMaxQuality> kEfforts = {{
    {.divides_above = 800, .has_rare_patterns = false, .favourite_discount = 2, .line = {1}, .hints = {2}},
    {.divides_above = 150, .has_rare_patterns = false, .favourite_discount = 1.2f, .line = {1}, .hints = {3}},
    {.divides_above = 80, .others_discount = 1.1f, .line = {2}, .hints = {3, false, 6, 3}},
    {.divides_above = 60, .favourite_discount = 0.8f, .others_discount = 0.9f, .line = {3}, .hints = {3, true, 8, 3}},
    {.divides_above = 40,
     .variants = 2,
     .favourite_discount = 0.6f,
     .others_discount = 0.8f,
     .line = {2},
     .polish_discount = 0.95f,
     .polish = {6, 1},
     .hints = {3, true, 16, 4}},
    {.divides_above = 30,
     .variants = 3,
     .favourite_discount = 0.4f,
     .others_discount = 0.7f,
     .line = {3},
     .polish_discount = 0.92f,
     .polish = {12, 1, 2},
     .hints = {4, true, 24, 8}},
    {.divides_above = 20,
     .variants = 4,
     .favourite_discount = 0,
     .others_discount = 0.5f,
     .line = {3},
     .polish_discount = 0.85f,
     .polish = {12, 1, 8},
     .hints = {4, true, 31, 16}},
    {.divides_above = 10,
     .variants = 6,
     .favourite_discount = 0,
     .others_discount = 0.3f,
     .line = {4, 1},
     .polish_discount = 0.8f,
     .polish = {12, 1, 20},
     .hints = {8, true, 31, 16}},
    {.variants = 10,
     .favourite_discount = 0,
     .others_discount = 0.1f,
     .line = {6, 1},
     .polish_discount = 0.75f,
     .polish = {12, 1, 56},
     .hints = {8, true, 31, 16}},
}};

/// The rate-distortion pass rewrites most blocks, and the biases that move one channel seldom earn their price there.
/// So up to the default level, it goes without those and without the second search.
inline Effort effort_for(const EncodeSettings& settings) {
  constexpr int kBrightnessBiases = 8;
  Effort effort = kEfforts[settings.quality - 1];
  if (settings.rdo > 0 && settings.quality <= kDefaultQuality) {
    effort.polish = {};
    effort.hints.biases = std::min(effort.hints.biases, kBrightnessBiases);
  }
  return effort;
}

}  // namespace texbake::uastc
