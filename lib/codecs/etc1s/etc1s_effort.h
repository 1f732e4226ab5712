#pragma once

// What each quality level of ETC1S spends.

#include <array>

#include "texbake/codec.h"

namespace texbake::etc1s {

/// A first guess at a block's endpoint, beside the one that suits its brightness alone.
struct Start {
  /// How many tables further.
  int table;
  /// How many small modifiers brighter. In smooth blocks, this gives the three channels other ways to be rounded.
  int shift;
};

/// The most useful first.
inline constexpr std::array<Start, 12> kStarts = {
    {{0, 0}, {1, 0}, {0, 1}, {0, -1}, {2, 0}, {1, 1}, {1, -1}, {-1, 0}, {0, 2}, {0, -2}, {2, 1}, {2, -1}}};

struct Effort {
  /// How many of kStarts each block tries, and how often it then refits the best.
  int starts = 4;
  int final_rounds = 1;
  /// How many blocks, at most, the first selectors are drawn from.
  size_t seed_blocks;
  /// Passes that improve the codebooks before the last one, and how many blocks each of them visits at most.
  int training_passes;
  size_t training_blocks;
  /// The whole selector codebook is searched for each block, so this bounds the time.
  size_t most_selectors;
  /// How many endpoints, around a block's own and around the last one, are tried with the chosen selectors. A multiple
  /// of 16.
  int window;
  /// A further endpoint gets a search of its own if it would win with this share of the best selectors' cost.
  float hope;
};

inline constexpr size_t kMostTrainingBlocks = 131072;
inline constexpr int kWidestWindow = 256;

inline constexpr std::array<Effort, kMaxQuality> kEfforts = {{
    {.seed_blocks = 4096,
     .training_passes = 1,
     .training_blocks = 6144,
     .most_selectors = 2048,
     .window = 16,
     .hope = 1},
    {.seed_blocks = 6144,
     .training_passes = 1,
     .training_blocks = 12288,
     .most_selectors = 2048,
     .window = 32,
     .hope = 1},
    {.seed_blocks = 8192,
     .training_passes = 1,
     .training_blocks = 32768,
     .most_selectors = 3072,
     .window = 32,
     .hope = 0.9f},
    {.seed_blocks = 12288,
     .training_passes = 2,
     .training_blocks = 32768,
     .most_selectors = 4096,
     .window = 48,
     .hope = 0.85f},
    {.seed_blocks = 16384,
     .training_passes = 2,
     .training_blocks = 65536,
     .most_selectors = 4096,
     .window = 64,
     .hope = 0.8f},
    {.seed_blocks = 24576,
     .training_passes = 3,
     .training_blocks = 98304,
     .most_selectors = 6144,
     .window = 96,
     .hope = 0.7f},
    {.seed_blocks = 32768,
     .training_passes = 5,
     .training_blocks = kMostTrainingBlocks,
     .most_selectors = 8192,
     .window = 128,
     .hope = 0.6f},
    {.seed_blocks = 65536,
     .training_passes = 8,
     .training_blocks = kMostTrainingBlocks,
     .most_selectors = 12288,
     .window = 192,
     .hope = 0.4f},
    {.seed_blocks = 131072,
     .training_passes = 14,
     .training_blocks = kMostTrainingBlocks,
     .most_selectors = 16000,
     .window = kWidestWindow,
     .hope = 0},
}};

}  // namespace texbake::etc1s
