#pragma once

// What each quality level of BC1 to BC5 spends.
//
// The starts and limits are empirical. No script derives them: see "Tuning" in docs/architecture.md.

#include <array>

namespace texbake::bc {

/// Where a block's lowest and highest texel sit on its line, as fractions of the way from one end to the other.
struct Span {
  float low;
  float high;
};

/// First guesses for a colour block, the most useful first.
inline constexpr std::array<Span, 24> kColorStarts = {{
    {-0.05f, 1.05f}, {0.1f, 0.9f},    {-0.25f, 1.25f}, {0.0f, 0.67f},  {0.33f, 1.0f}, {-0.3f, 1.0f},
    {0.0f, 1.3f},    {0.33f, 0.67f},  {-0.15f, 0.85f}, {0.15f, 1.15f}, {0.0f, 0.33f}, {0.67f, 1.0f},
    {-0.6f, 1.1f},   {-0.1f, 1.6f},   {-0.5f, 1.5f},   {-0.3f, 0.7f},  {0.3f, 1.3f},  {0.0f, 1.0f},
    {0.2f, 0.8f},    {-0.15f, 1.15f}, {0.2f, 1.0f},    {0.0f, 0.8f},   {-0.6f, 0.8f}, {0.2f, 1.6f},
}};

/// The search for one kind of colour palette.
struct LineEffort {
  /// How many of kColorStarts to fit.
  int starts = 0;
  /// Further rounds of sorting texels and solving endpoints, for each start and then for the best.
  int rounds_per_start = 0;
  int final_rounds = 0;
  /// How many ways to move the best endpoints by one code and fit again.
  int nudges = 0;
  /// Score four codes for each endpoint channel instead of two.
  bool wide_rounding = false;
};

struct ColorEffort {
  /// With no starts, the bounding box gives the line and up to two least-squares fits improve it.
  int diagonal_fits = 0;
  LineEffort four_color;
  /// Left out for opaque blocks if it has no starts.
  LineEffort three_color;
};

inline constexpr std::array<ColorEffort, 9> kColorEfforts = {{
    {.diagonal_fits = 0},
    {.diagonal_fits = 1},
    {.diagonal_fits = 2},
    {.four_color = {.starts = 2, .final_rounds = 1}},
    {.four_color = {.starts = 5, .final_rounds = 2}, .three_color = {.starts = 1}},
    {.four_color = {.starts = 8, .rounds_per_start = 1, .final_rounds = 1},
     .three_color = {.starts = 2, .final_rounds = 1}},
    {.four_color = {.starts = 12, .rounds_per_start = 1, .final_rounds = 1, .nudges = 12},
     .three_color = {.starts = 3, .rounds_per_start = 1}},
    {.four_color = {.starts = 16, .rounds_per_start = 1, .final_rounds = 1, .nudges = 32, .wide_rounding = true},
     .three_color = {.starts = 6, .rounds_per_start = 1, .nudges = 12}},
    {.four_color = {.starts = 24, .rounds_per_start = 2, .final_rounds = 1, .nudges = 128, .wide_rounding = true},
     .three_color = {.starts = 16, .rounds_per_start = 1, .nudges = 32, .wide_rounding = true}},
}};

/// The search for one kind of single-channel palette.
struct LevelEffort {
  /// Each end is tried at this many distances from the block's extreme, and fitted by least squares.
  int insets = 0;
  /// Then every pair within this distance of the best is scored.
  int radius = 0;
};

struct ChannelEffort {
  /// With no insets, the block's range is used as it is.
  LevelEffort eight_level;
  LevelEffort six_level;
  /// Try six levels on all blocks, not only on those that can use that mode's free 0 and 1.
  bool six_level_everywhere = false;
};

inline constexpr std::array<ChannelEffort, 9> kChannelEfforts = {{
    {},
    {.eight_level = {.insets = 1}},
    {.eight_level = {.insets = 2}, .six_level = {.insets = 1}},
    {.eight_level = {.insets = 3}, .six_level = {.insets = 1}, .six_level_everywhere = true},
    {.eight_level = {.insets = 4}, .six_level = {.insets = 2}, .six_level_everywhere = true},
    {.eight_level = {.insets = 5, .radius = 1}, .six_level = {.insets = 3, .radius = 1}, .six_level_everywhere = true},
    {.eight_level = {.insets = 7, .radius = 2}, .six_level = {.insets = 4, .radius = 2}, .six_level_everywhere = true},
    {.eight_level = {.insets = 9, .radius = 4}, .six_level = {.insets = 6, .radius = 3}, .six_level_everywhere = true},
    {.eight_level = {.insets = 12, .radius = 8}, .six_level = {.insets = 9, .radius = 6}, .six_level_everywhere = true},
}};

}  // namespace texbake::bc
