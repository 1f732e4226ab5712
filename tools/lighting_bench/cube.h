#pragma once

// Cube maps as OpenGL's specification lays them out, apart from the library's own code for them.

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "texbake/image.h"

using Vector = std::array<float, 3>;
/// Six faces of RGB floats.
using Cube = std::vector<texbake::Image>;

/// The point of a texel's centre on a cube whose faces lie at 1. The texel may lie outside its face.
inline Vector point_of(int face, int x, int y, int size) {
  const float s = static_cast<float>(2 * x + 1) / static_cast<float>(size) - 1;
  const float t = static_cast<float>(2 * y + 1) / static_cast<float>(size) - 1;
  return std::array<Vector, 6>{{{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}}[face];
}

inline float length_of(const Vector& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

inline Vector unit(const Vector& v) {
  const float length = length_of(v);
  return {v[0] / length, v[1] / length, v[2] / length};
}

/// GGX's distribution, given the square of the half vector's cosine.
inline float ggx(float cosine_squared, float alpha) {
  const float denominator = cosine_squared * (alpha * alpha - 1) + 1;
  return alpha * alpha / (std::numbers::pi_v<float> * denominator * denominator);
}

inline float alpha_of_level(int level, int levels) {
  const float roughness = static_cast<float>(level) / static_cast<float>(levels - 1);
  return roughness * roughness;
}

/// Every level, by the usual method.
std::vector<Cube> prefilter_by_sampling(const Cube& sky, int levels);
