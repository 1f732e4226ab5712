#pragma once

// What each quality level of ETC1, ETC2 and EAC spends.
//
// Level 5's colour limits were searched one at a time for the best PSNR at a given amount of work, on samples of the
// benchmark's colour set and of sprites. The others are spaced around it. See "Tuning" in docs/architecture.md.

#include <array>
#include <climits>

namespace texbake::etc {

/// A search that scores whole palettes, clamping included.
struct PaletteEffort {
  /// How many tables to start from, the likeliest first. None leaves the search out.
  int tables = 0;
  /// Starts for each table: brightnesses of a half's base colour, or ways to part a T or H block's texels in two.
  int starts = 0;
  /// Rounds of sorting texels and solving base colours, for each start.
  int rounds = 0;
  /// How many neighbours of the best base colours to try, of 26, and how often.
  int moves = 0;
  int passes = 1;
};

/// The search for the two halves of an ETC1 block.
struct HalvesEffort {
  /// How many base colours brighter than a half's mean to try, and as many darker.
  int steps = 0;
  /// The same where all base colours have four bits, and so lie twice as far apart.
  int individual_steps = steps;
  /// How many of kPairings to try. With none, each block gets the one that its halves' means suggest.
  int pairings = 0;
  PaletteEffort palettes;
};

/// Limits on the squared error of a block, summed over texels and channels.
inline constexpr int kNever = INT_MAX / 64;

struct ColorEffort {
  /// For every block.
  HalvesEffort first;
  int planar_moves = 0;
  /// Blocks with less contrast than this are also tried as one colour.
  int flat_below = 0;
  /// For blocks with more error than this, if they are near enough to 0 or 255 for clamping to matter.
  int second_above = kNever;
  HalvesEffort second;
  bool second_without_clamping = false;
  /// The T and H modes, for blocks with more error than this.
  int two_colors_above = kNever;
  PaletteEffort two_colors;
};

inline constexpr std::array<ColorEffort, 9> kColorEfforts = {{
    {},
    {.first = {.steps = 1}, .two_colors_above = 4000, .two_colors = {.tables = 1, .starts = 1}},
    {.first = {.steps = 3},
     .planar_moves = 2,
     .flat_below = 1,
     .second_above = 2000,
     .second = {.steps = 1, .palettes = {.tables = 1, .starts = 1, .rounds = 1, .moves = 2}},
     .two_colors_above = 2000,
     .two_colors = {.tables = 1, .starts = 1, .rounds = 1}},
    {.first = {.steps = 5},
     .planar_moves = 8,
     .flat_below = 1,
     .second_above = 800,
     .second = {.steps = 2, .palettes = {.tables = 2, .starts = 3, .rounds = 1, .moves = 2}},
     .two_colors_above = 1000,
     .two_colors = {.tables = 1, .starts = 1, .rounds = 1, .moves = 2}},
    {.first = {.steps = 6, .individual_steps = 3, .pairings = 2},
     .planar_moves = 8,
     .flat_below = 4,
     .second_above = 700,
     .second = {.steps = 2, .palettes = {.tables = 4, .starts = 3, .rounds = 1, .moves = 8}},
     .two_colors_above = 900,
     .two_colors = {.tables = 1, .starts = 6, .rounds = 1, .moves = 2}},
    {.first = {.steps = 11, .pairings = 3},
     .planar_moves = 14,
     .flat_below = 4,
     .second_above = 100,
     .second = {.steps = 5, .pairings = 2, .palettes = {.tables = 5, .starts = 3, .rounds = 1, .moves = 8}},
     .two_colors_above = 200,
     .two_colors = {.tables = 3, .starts = 6, .rounds = 1, .moves = 8}},
    {.first = {.steps = 16, .pairings = 4},
     .planar_moves = 26,
     .flat_below = 8,
     .second_above = 16,
     .second = {.steps = 9,
                .pairings = 3,
                .palettes = {.tables = 6, .starts = 5, .rounds = 1, .moves = 14, .passes = 2}},
     .two_colors_above = 100,
     .two_colors = {.tables = 3, .starts = 10, .rounds = 1, .moves = 14, .passes = 2}},
    {.first = {.steps = 24, .pairings = 4},
     .planar_moves = 26,
     .flat_below = 8,
     .second_above = 0,
     .second = {.steps = 12,
                .pairings = 4,
                .palettes = {.tables = 8, .starts = 7, .rounds = 2, .moves = 26, .passes = 2}},
     .two_colors_above = 30,
     .two_colors = {.tables = 5, .starts = 14, .rounds = 2, .moves = 26, .passes = 2}},
    {.first = {.steps = 32, .pairings = 4},
     .planar_moves = 26,
     .flat_below = 16,
     .second_above = 0,
     .second = {.steps = 24,
                .pairings = 4,
                .palettes = {.tables = 8, .starts = 11, .rounds = 2, .moves = 26, .passes = 2}},
     .second_without_clamping = true,
     .two_colors_above = 0,
     .two_colors = {.tables = 8, .starts = 18, .rounds = 3, .moves = 26, .passes = 3}},
}};

/// EAC's tables, the most useful first. Table 13 has consecutive levels, which makes flat blocks exact.
inline constexpr std::array<int, 16> kChannelTables = {13, 9, 2, 15, 11, 0, 10, 3, 7, 4, 5, 1, 8, 14, 12, 6};

struct ChannelEffort {
  /// How many of kChannelTables to try.
  int tables = 0;
  /// For each table, how many multipliers around the one that spans the block's range.
  int multipliers = 1;
  /// For each multiplier, how many bases around the middle of that range.
  int bases = 1;
  /// Then every base within this distance of the best is scored.
  int radius = 0;
};

inline constexpr std::array<ChannelEffort, 9> kChannelEfforts = {{
    {.tables = 4, .radius = 1},
    {.tables = 8, .radius = 1},
    {.tables = 9, .bases = 3, .radius = 1},
    {.tables = 16, .bases = 5, .radius = 1},
    {.tables = 16, .multipliers = 3, .bases = 5, .radius = 1},
    {.tables = 16, .multipliers = 3, .bases = 9, .radius = 2},
    {.tables = 16, .multipliers = 4, .bases = 13, .radius = 3},
    {.tables = 16, .multipliers = 6, .bases = 21, .radius = 4},
    {.tables = 16, .multipliers = 11, .bases = 41, .radius = 6},
}};

}  // namespace texbake::etc
