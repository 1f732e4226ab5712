#pragma once

// What each quality level of ETC1S spends.
//
// These limits, and the prices in bits elsewhere in this folder, are empirical. They trade time against size at equal
// PSNR, which tools/plot_universal.py draws.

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

/// The search for the endpoint that a block would choose for itself.
struct FitEffort {
  /// How many centres, of six, each table tries on the block's brightness alone.
  int centres;
  /// How many of kStarts it tries, and how many further guesses if it may gain from clamping.
  int starts;
  int clamped_starts;
};

struct Effort {
  FitEffort fit;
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
  float discount;
};

inline constexpr size_t kMostTrainingBlocks = 131072;
inline constexpr int kWidestWindow = 256;

// clang-format off
inline constexpr std::array<Effort, kMaxQuality> kEfforts = {{
    // fit,       seeds,  passes, blocks,           selectors, window,     discount
    {{4, 4, 4},   2048,   1,   4096,                1024,   16,            1},
    {{6, 8, 4},   4096,   1,   8192,                2048,   32,            1},
    {{6, 12, 6},  6144,   1,   16384,               2048,   64,            0.9f},
    {{6, 12, 6},  8192,   2,   32768,               3072,   64,            0.9f},
    {{6, 12, 6},  16384,  2,   65536,               4096,   64,            0.8f},
    {{6, 12, 6},  24576,  3,   98304,               6144,   96,            0.7f},
    {{6, 12, 6},  32768,  5,   kMostTrainingBlocks, 8192,   128,           0.6f},
    {{6, 12, 6},  65536,  8,   kMostTrainingBlocks, 12288,  192,           0.4f},
    {{6, 12, 6},  131072, 14,  kMostTrainingBlocks, 16000,  kWidestWindow, 0},
}};
// clang-format on

}  // namespace texbake::etc1s
