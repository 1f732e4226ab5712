#pragma once

// The weight that a prefiltered texel in direction N gives to light from L (Karis, "Real Shading in Unreal Engine 4",
// 2013). With N = V = R it is GGX's D(H) times N.L. The angle from N to H is half that to L, so with d = |N - L|, and
// but for a constant factor:
//
//     weight = max(0, N.L) / (1 + sharpness * d * d)^2,    sharpness = (1 - alpha^2) / (4 * alpha^2)
//
// At a roughness of 1 the sharpness is 0, which leaves Lambert's cosine.

#include <cmath>

namespace texbake::lighting {

class Lobe {
 public:
  /// The roughness is perceptual, and above 0.
  explicit Lobe(float roughness) : alpha_(roughness * roughness) {}

  float alpha() const { return alpha_; }
  float sharpness() const { return (1 - alpha_ * alpha_) / (4 * alpha_ * alpha_); }
  /// About the angle at which the weight has fallen to a quarter.
  float width() const { return 2 * alpha_; }

 private:
  float alpha_;
};

/// Level 0 is a mirror, and the last has a roughness of 1.
inline Lobe lobe_of_level(int level, int levels) {
  return Lobe(static_cast<float>(level) / static_cast<float>(levels - 1));
}

}  // namespace texbake::lighting
