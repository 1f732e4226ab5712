#pragma once

// What each quality level of BC7 and BC6H spends.
//
// The limits of BC7's level 5 were searched one at a time for the best PSNR at a given amount of work, on samples of
// the benchmark's colour set and of sprites. The other levels, the starts and the noise terms are empirical. No script
// derives them: see "Tuning" in docs/architecture.md.

#include <array>
#include <optional>

#include "codecs/bptc/bc7_block.h"

namespace texbake::bptc {

/// A first guess at indices: how many steps inside the line's ends the outermost texels lie.
struct Start {
  float low;
  float high;
};

/// The most useful first.
inline constexpr std::array<Start, 12> kStarts = {{
    {-0.1f, -0.1f},
    {0.9f, -0.1f},
    {-0.1f, 0.9f},
    {-0.45f, -0.1f},
    {0.9f, 0.9f},
    {0.35f, -0.45f},
    {1.8f, 0},
    {0, 1.8f},
    {-0.1f, 0.35f},
    {-0.1f, -0.45f},
    {-0.8f, -0.1f},
    {0.35f, 0.9f},
}};

/// The search for one line.
struct LineEffort {
  /// How many of kStarts to fit. None leaves the search out.
  int starts = 0;
  /// Further rounds of choosing indices and solving endpoints, for the best of them.
  int final_rounds = 0;
  /// How many codes away from the nearest an endpoint may be rounded.
  int reach = 0;
  /// How many ways to move the best endpoints a little and fit again.
  int nudges = 0;
  bool checks_neighbours = false;
};

/// Work is done on a block if an error of `discount` times the expected one would gain more than `price` times the
/// geometric mean of the block's error and a typical one. A fixed price would neglect smooth pictures, and one in
/// proportion to the block's error would waste time on what nobody sees.
struct Gate {
  float discount = 1;
  float price = 0;
};

/// Of a block, after the first fit. BC6H's is on the scale of its costs.
inline constexpr float kBc7TypicalError = 120, kBc6hTypicalError = 4000;

/// A layout, and the terms that predict its error. Even rounding to steps of s would add s^2 / 12; the search avoids
/// part of that.
struct Kernel {
  Bc7Layout layout;
  /// The shares of the spread along the colour line, and along the second plane, that the indices lose.
  float index_noise = 0;
  float second_index_noise = 0;
  /// What rounding the endpoints adds for each channel.
  float rounding_noise = 0;
};

inline constexpr std::array<Kernel, 9> kKernels = {{
    {.layout = {6}},
    {.layout = {5}, .index_noise = 0.035f, .second_index_noise = 0.035f, .rounding_noise = 1.5f},
    {.layout = {4}, .index_noise = 0.04f, .second_index_noise = 0.008f, .rounding_noise = 18},
    {.layout = {4, true}, .index_noise = 0.008f, .second_index_noise = 0.04f, .rounding_noise = 18},
    {.layout = {1}, .index_noise = 0.005f, .rounding_noise = 6},
    {.layout = {3}, .index_noise = 0.028f, .rounding_noise = 1},
    {.layout = {7}, .index_noise = 0.035f, .rounding_noise = 16},
    {.layout = {0}, .index_noise = 0.004f, .rounding_noise = 40},
    {.layout = {2}, .index_noise = 0.018f, .rounding_noise = 26},
}};

/// How far a nudge may move an endpoint, in steps between storable values.
inline constexpr float kNudgeSize = 1.4f;

/// The ranking of a block's partitions.
struct RankingEffort {
  /// How many, from the start of the specification's table.
  int partitions = 0;
  float price = 0;
};

struct Bc7Effort {
  RankingEffort two_subsets;
  RankingEffort three_subsets;
  /// How many partitions are ranked for mode 7, which seldom wins.
  int translucent_partitions = two_subsets.partitions;
  /// How many of the leading partitions and rotations each mode may try.
  int partitions = 1;
  int rotations = 1;
  /// For the candidate with the best prediction, and for the others.
  Gate favourite;
  std::optional<Gate> others;
  LineEffort line;
  /// A second, deeper search of the candidates that came close to the best.
  Gate polish_gate;
  LineEffort polish;
};

inline constexpr std::array<Bc7Effort, 9> kBc7Efforts = {{
    {.two_subsets = {16, 4}, .favourite = {1, 0.8f}, .line = {.starts = 1}},
    {.two_subsets = {32, 1.2f},
     .three_subsets = {16, 5},
     .favourite = {1, 0.15f},
     .others = Gate{1, 2},
     .line = {.starts = 2}},
    {.two_subsets = {32, 0.5f},
     .three_subsets = {64, 3},
     .favourite = {1, 0.04f},
     .others = Gate{0.9f, 0.5f},
     .line = {.starts = 3}},
    {.two_subsets = {48, 0.1f},
     .three_subsets = {64, 2},
     .favourite = {0.9f, 0.02f},
     .others = Gate{0.85f, 0.15f},
     .line = {.starts = 3},
     .polish_gate = {0.98f, 0.04f},
     .polish = {.starts = 8, .final_rounds = 1}},
    {.two_subsets = {64, 0.1f},
     .three_subsets = {64, 1.6f},
     .translucent_partitions = 32,
     .partitions = 2,
     .rotations = 2,
     .favourite = {0.5f, 0.05f},
     .others = Gate{0.6f, 0.15f},
     .line = {.starts = 2},
     .polish_gate = {0.86f, 0.03f},
     .polish = {.starts = 8}},
    {.two_subsets = {64, 0},
     .three_subsets = {64, 0.8f},
     .partitions = 4,
     .rotations = 3,
     .favourite = {0.2f, 0},
     .others = Gate{0.65f, 0.02f},
     .line = {.starts = 3},
     .polish_gate = {0.92f, 0.01f},
     .polish = {.starts = 12, .final_rounds = 1, .reach = 1, .nudges = 2, .checks_neighbours = true}},
    {.two_subsets = {64, 0},
     .three_subsets = {64, 0.5f},
     .partitions = 6,
     .rotations = 4,
     .favourite = {0, 0},
     .others = Gate{0.4f, 0.01f},
     .line = {.starts = 3},
     .polish_gate = {0.85f, 0.01f},
     .polish = {.starts = 12, .final_rounds = 1, .reach = 1, .nudges = 8, .checks_neighbours = true}},
    {.two_subsets = {64, 0},
     .three_subsets = {64, 0.2f},
     .partitions = 10,
     .rotations = 4,
     .favourite = {0, 0},
     .others = Gate{0.2f, 0},
     .line = {.starts = 4, .final_rounds = 1, .reach = 1},
     .polish_gate = {0.83f, 0},
     .polish = {.starts = 12, .final_rounds = 1, .reach = 1, .nudges = 16, .checks_neighbours = true}},
    {.two_subsets = {64, 0},
     .three_subsets = {64, 0},
     .partitions = 16,
     .rotations = 4,
     .favourite = {0, 0},
     .others = Gate{0, 0},
     .line = {.starts = 6, .final_rounds = 1, .reach = 1},
     .polish_gate = {0.8f, 0},
     .polish = {.starts = 12, .final_rounds = 1, .reach = 1, .nudges = 56, .checks_neighbours = true}},
}};

/// The share of the spread along a region's line that its indices lose.
inline constexpr float kBc6hIndexNoise = 0.007f;

/// How much of the distance between endpoints a mode must span. A finer mode can win even though it cuts a line short.
inline constexpr std::array<float, 3> kCoverages = {0.96f, 0.75f, 0.58f};

/// As LineEffort.
struct HdrLineEffort {
  int starts = 0;
  int final_rounds = 0;
  int nudges = 0;
  /// Beyond the first, each tries a mode with finer endpoints whose deltas fall further short.
  int coverages = 1;
  /// A single fit that nothing competes with needs no error.
  bool is_scored = true;
};

struct Bc6hEffort {
  /// How many of the leading partitions into two regions may be tried, and the price of ranking them.
  int partitions = 0;
  float ranking_price = 0;
  Gate gate;
  HdrLineEffort line;
  Gate polish_gate;
  HdrLineEffort polish;
};

inline constexpr std::array<Bc6hEffort, 9> kBc6hEfforts = {{
    {.line = {.starts = 1, .is_scored = false}},
    {.partitions = 1, .ranking_price = 1.2f, .gate = {1, 0.3f}, .line = {.starts = 1}},
    {.partitions = 1, .ranking_price = 0.3f, .gate = {1, 0.05f}, .line = {.starts = 1}},
    {.partitions = 2,
     .ranking_price = 0.08f,
     .gate = {1, 0.02f},
     .line = {.starts = 1},
     .polish_gate = {0.98f, 0.02f},
     .polish = {.starts = 3, .final_rounds = 1}},
    {.partitions = 3,
     .ranking_price = 0.02f,
     .gate = {1, 0.01f},
     .line = {.starts = 1},
     .polish_gate = {0.95f, 0.01f},
     .polish = {.starts = 5, .final_rounds = 1, .coverages = 2}},
    {.partitions = 4,
     .ranking_price = 0.01f,
     .gate = {0.95f, 0.005f},
     .line = {.starts = 2},
     .polish_gate = {0.9f, 0.005f},
     .polish = {.starts = 6, .final_rounds = 1, .nudges = 4, .coverages = 2}},
    {.partitions = 8,
     .gate = {0.9f, 0},
     .line = {.starts = 3},
     .polish_gate = {0.9f, 0},
     .polish = {.starts = 8, .final_rounds = 1, .nudges = 10, .coverages = 2}},
    {.partitions = 12,
     .gate = {0.8f, 0},
     .line = {.starts = 3, .coverages = 2},
     .polish_gate = {0.87f, 0},
     .polish = {.starts = 12, .final_rounds = 1, .nudges = 21, .coverages = 3}},
    {.partitions = 24,
     .gate = {0.7f, 0},
     .line = {.starts = 5, .coverages = 2},
     .polish_gate = {0.82f, 0},
     .polish = {.starts = 12, .final_rounds = 2, .nudges = 54, .coverages = 3}},
}};

}  // namespace texbake::bptc
