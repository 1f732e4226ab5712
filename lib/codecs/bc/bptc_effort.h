#pragma once

// What each quality level of BC7 and BC6H spends.

#include <array>

#include "codecs/bc/bc7_block.h"

namespace texbake::bptc {

/// A first guess at indices: how many steps inside the line's ends the outermost texels lie.
struct Start {
  float low;
  float high;
  /// All texels take the index `low` instead. Between two coarse endpoints, that can hit a colour which neither can.
  bool is_flat = false;
};

/// The most useful first.
inline constexpr std::array<Start, 16> kStarts = {{
    {-0.1f, -0.1f},
    {1, 0, true},
    {0.3f, 0.3f},
    {0, 1},
    {1, 0},
    {-0.45f, -0.45f},
    {1, 1},
    {-0.45f, 0.3f},
    {0.3f, -0.45f},
    {2, 0, true},
    {0, 2},
    {2, 0},
    {-0.9f, 0},
    {0, -0.9f},
    {-0.4f, 1.2f},
    {1.2f, -0.4f},
}};

/// The search for one line.
struct LineEffort {
  /// How many of kStarts to fit. None leaves the search out.
  int starts = 0;
  /// Further rounds of choosing indices and solving endpoints, for each start and then for the best.
  int rounds_per_start = 0;
  int final_rounds = 0;
  /// How many codes away from the nearest an endpoint may be rounded.
  int reach = 0;
  /// How many ways to move the best endpoints a little and fit again.
  int nudges = 0;
  bool checks_neighbours = false;

  int axis_steps = 1;
};

/// Work is done on a block if an error of `hope` times the expected one would gain more than `price` times the mean
/// error of its tile.
struct Gate {
  float hope = 1;
  float price = 0;
};

/// A layout, and the terms that predict its error.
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
    {.layout = {5}, .index_noise = 0.05f, .second_index_noise = 0.05f, .rounding_noise = 1.5f},
    {.layout = {4}, .index_noise = 0.05f, .second_index_noise = 0.012f, .rounding_noise = 12},
    {.layout = {4, true}, .index_noise = 0.012f, .second_index_noise = 0.05f, .rounding_noise = 12},
    {.layout = {1}, .index_noise = 0.01f, .rounding_noise = 5},
    {.layout = {3}, .index_noise = 0.04f, .rounding_noise = 1.5f},
    {.layout = {7}, .index_noise = 0.04f, .rounding_noise = 16},
    {.layout = {0}, .index_noise = 0.008f, .rounding_noise = 40},
    {.layout = {2}, .index_noise = 0.03f, .rounding_noise = 24},
}};

inline constexpr float kNudgeSize = 1;

struct Bc7Effort {
  /// How many partitions into two and into three subsets are ranked, and the price of that.
  int two_subset_partitions = 0;
  int three_subset_partitions = 0;
  float two_subset_price = 0;
  float three_subset_price = 0;
  /// How many of the leading partitions and rotations each mode may try.
  int partitions = 1;
  int rotations = 1;
  /// For the candidate with the best prediction, and for the others.
  Gate favourite;
  Gate others;
  LineEffort line;
  /// A second, deeper search of the candidates that came close to the best.
  Gate polish_gate;
  LineEffort polish;
};

inline constexpr std::array<Bc7Effort, 9> kBc7Efforts = {{
    {.two_subset_partitions = 16,
     .two_subset_price = 2,
     .favourite = {1, 0.5f},
     .others = {1, 100},
     .line = {.starts = 1}},
    {.two_subset_partitions = 32,
     .two_subset_price = 1,
     .favourite = {1, 0.2f},
     .others = {1, 100},
     .line = {.starts = 1}},
    {.two_subset_partitions = 64,
     .two_subset_price = 0.3f,
     .favourite = {1, 0.05f},
     .others = {1, 1},
     .line = {.starts = 1}},
    {.two_subset_partitions = 64,
     .three_subset_partitions = 64,
     .two_subset_price = 0.05f,
     .three_subset_price = 0.5f,
     .partitions = 2,
     .rotations = 2,
     .favourite = {0.7f, 0},
     .others = {0.9f, 0.05f},
     .line = {.starts = 1, .final_rounds = 1}},
    {.two_subset_partitions = 64,
     .three_subset_partitions = 64,
     .partitions = 4,
     .rotations = 3,
     .favourite = {0.5f, 0},
     .others = {0.7f, 0.02f},
     .line = {.starts = 1, .final_rounds = 1},
     .polish_gate = {0.9f, 0},
     .polish = {.starts = 5, .final_rounds = 1, .reach = 1, .checks_neighbours = true}},
    {.two_subset_partitions = 64,
     .three_subset_partitions = 64,
     .partitions = 6,
     .rotations = 4,
     .favourite = {0.5f, 0},
     .others = {0.6f, 0},
     .line = {.starts = 2, .final_rounds = 1, .reach = 1},
     .polish_gate = {0.85f, 0},
     .polish = {.starts = 7, .final_rounds = 1, .reach = 1, .nudges = 4, .checks_neighbours = true}},
    {.two_subset_partitions = 64,
     .three_subset_partitions = 64,
     .partitions = 8,
     .rotations = 4,
     .favourite = {0.3f, 0},
     .others = {0.5f, 0},
     .line = {.starts = 2, .final_rounds = 1, .reach = 1},
     .polish_gate = {0.8f, 0},
     .polish = {.starts = 10, .final_rounds = 1, .reach = 1, .nudges = 8, .checks_neighbours = true}},
    {.two_subset_partitions = 64,
     .three_subset_partitions = 64,
     .partitions = 12,
     .rotations = 4,
     .favourite = {0.2f, 0},
     .others = {0.3f, 0},
     .line = {.starts = 3, .final_rounds = 1, .reach = 1},
     .polish_gate = {0.75f, 0},
     .polish = {.starts = 12, .final_rounds = 1, .reach = 1, .nudges = 16, .checks_neighbours = true}},
    {.two_subset_partitions = 64,
     .three_subset_partitions = 64,
     .partitions = 16,
     .rotations = 4,
     .favourite = {0, 0},
     .others = {0.1f, 0},
     .line = {.starts = 5, .final_rounds = 1, .reach = 1},
     .polish_gate = {0.7f, 0},
     .polish =
         {.starts = 16, .rounds_per_start = 1, .final_rounds = 1, .reach = 2, .nudges = 32, .checks_neighbours = true}},
}};

inline constexpr std::array<Start, 8> kHdrStarts = {{
    {0, 0},
    {0.35f, 0.35f},
    {-0.4f, -0.4f},
    {0, 1},
    {1, 0},
    {-0.4f, 0.4f},
    {0.4f, -0.4f},
    {1, 1},
}};

/// The share of the spread along a region's line that its indices lose.
inline constexpr float kBc6hIndexNoise = 0.012f;

/// As LineEffort.
struct HdrLineEffort {
  int starts = 0;
  int final_rounds = 0;
  int nudges = 0;
  /// Beyond the first, each tries a mode with finer endpoints whose deltas fall further short.
  int coverages = 1;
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
    {.line = {.starts = 1}},
    {.partitions = 1, .ranking_price = 1.5f, .gate = {1, 0.3f}, .line = {.starts = 1}},
    {.partitions = 1, .ranking_price = 0.3f, .gate = {1, 0.05f}, .line = {.starts = 1}},
    {.partitions = 2, .ranking_price = 0.1f, .gate = {1, 0.02f}, .line = {.starts = 1, .final_rounds = 1}},
    {.partitions = 4,
     .gate = {1, 0.01f},
     .line = {.starts = 1},
     .polish_gate = {0.95f, 0.01f},
     .polish = {.starts = 2, .final_rounds = 1, .coverages = 2}},
    {.partitions = 6,
     .gate = {0.9f, 0},
     .line = {.starts = 1},
     .polish_gate = {0.9f, 0},
     .polish = {.starts = 3, .final_rounds = 1, .nudges = 2, .coverages = 2}},
    {.partitions = 8,
     .gate = {0.9f, 0},
     .line = {.starts = 1, .coverages = 2},
     .polish_gate = {0.9f, 0},
     .polish = {.starts = 5, .final_rounds = 1, .nudges = 6, .coverages = 2}},
    {.partitions = 12,
     .gate = {0.8f, 0},
     .line = {.starts = 1, .coverages = 2},
     .polish_gate = {0.85f, 0},
     .polish = {.starts = 7, .final_rounds = 2, .nudges = 15, .coverages = 3}},
    {.partitions = 32,
     .gate = {0.7f, 0},
     .line = {.starts = 2, .coverages = 3},
     .polish_gate = {0.8f, 0},
     .polish = {.starts = 8, .final_rounds = 2, .nudges = 48, .coverages = 3}},
}};

}  // namespace texbake::bptc
