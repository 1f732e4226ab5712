#pragma once

// How BC7 and ASTC, whose alpha shares its bits with colour, look after the edges of sprites. In a 4x4 block whose
// alpha is only 0 and 255, it must be exact.

namespace texbake {

/// Alpha that leaks into a clear texel shows as a haze around the sprite, so its square counts this many more times.
/// The figure is a judgement: a higher one leaves less haze, and more error in the visible texels.
inline constexpr float kHazeBoost = 3;

/// A faint block shows little of its colour's error, so it gets less search. The share that is taken to show is the
/// square of its highest alpha, mixed with this much of 1 in case alpha is really a mask. No measure of error uses it.
/// On sprites, this saves a tenth of the time for about 0.03 dB as seen.
inline constexpr float kLeastShownShare = 0.05f;

}  // namespace texbake
