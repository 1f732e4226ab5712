#pragma once

// What each quality level of PVRTC spends.
//
// The figures are empirical. No script derives them: see "Tuning" in docs/architecture.md.

#include <array>

namespace texbake::pvrtc {

/// Alpha that leaks into clear texels shows as a halo, so it costs more than other errors.
struct LeakPenalty {
  /// What the difference is multiplied by.
  float factor;
  /// Clear texels aim this far below 0. A squared error alone would not mind a faint haze.
  int undershoot;
};

struct Effort {
  /// Rounds of fitting colours and weights in turn. With none, bounding boxes give the colours.
  int rounds = 0;
  /// The noise on the ideal weights in the first round, in eighths. It pays only if many rounds follow. From 1.5 on
  /// it would shake flat colours off the ends of their span.
  float jitter = 0;
  /// Whether orient_words runs. It takes one thread, so it would hold up the faster levels.
  bool orients_chains = false;
  LeakPenalty leak = {.factor = 4.0f / 3, .undershoot = 32};
};

inline constexpr std::array<Effort, 9> kEfforts = {{
    // Colours that are not fitted leak far more than a haze.
    {.rounds = 0, .leak = {.factor = 2, .undershoot = 0}},
    {.rounds = 1},
    {.rounds = 3},
    {.rounds = 6, .jitter = 0.7f},
    {.rounds = 12, .jitter = 1.2f, .orients_chains = true},
    {.rounds = 20, .jitter = 1.3f, .orients_chains = true},
    {.rounds = 36, .jitter = 1.3f, .orients_chains = true},
    {.rounds = 64, .jitter = 1.4f, .orients_chains = true},
    {.rounds = 128, .jitter = 1.4f, .orients_chains = true},
}};

}  // namespace texbake::pvrtc
