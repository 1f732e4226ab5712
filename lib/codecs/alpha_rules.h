#pragma once

// How BC7 and ASTC, whose alpha shares its bits with colour, look after the edges of sprites. In a 4x4 block whose
// alpha is only 0 and 255, it must be exact.

namespace texbake {

/// Alpha that leaks into a clear texel shows as a haze around the sprite, so its square counts this many more times.
inline constexpr float kHazeBoost = 3;

}  // namespace texbake
