#pragma once

// What each quality level of PVRTC spends.

#include <array>

namespace texbake::pvrtc {

struct Effort {
  /// Rounds of fitting colours and weights in turn. With none, bounding boxes give the colours.
  int rounds = 0;
  /// The noise on the ideal weights in the first round, in eighths. It pays only if many rounds follow. From 1.5 on
  /// it would shake flat colours off the ends of their span.
  float jitter = 0;
};

inline constexpr std::array<Effort, 9> kEfforts = {{
    {.rounds = 0},
    {.rounds = 1},
    {.rounds = 3},
    {.rounds = 6, .jitter = 0.7f},
    {.rounds = 12, .jitter = 1.2f},
    {.rounds = 20, .jitter = 1.3f},
    {.rounds = 36, .jitter = 1.3f},
    {.rounds = 64, .jitter = 1.4f},
    {.rounds = 128, .jitter = 1.4f},
}};

}  // namespace texbake::pvrtc
