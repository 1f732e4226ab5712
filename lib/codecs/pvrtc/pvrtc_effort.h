#pragma once

// What each quality level of PVRTC spends.

#include <array>
#include <cstdlib>

namespace texbake::pvrtc {

struct Effort {
  /// Rounds of fitting colours and weights in turn.
  int rounds = 0;
};

inline constexpr std::array<Effort, 9> kEfforts = {{{0}, {1}, {3}, {8}, {16}, {24}, {40}, {70}, {120}}};

}  // namespace texbake::pvrtc
