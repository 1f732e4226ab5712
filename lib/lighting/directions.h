#pragma once

// Directions on the sphere, and the texels of a cube as seen from its centre.

#include <cmath>

#include "image/cube.h"

namespace texbake::lighting {

struct Vector3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

inline Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vector3 operator*(Vector3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
inline float dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline float length(Vector3 a) { return std::sqrt(dot(a, a)); }
inline Vector3 normalized(Vector3 a) { return a * (1 / length(a)); }

/// A texel in its face's own frame, which is alike for all six: x runs right, y down and z out through the face.
struct FaceTexel {
  Vector3 direction;
  float solid_angle = 0;
};

/// The texel may lie outside the face.
inline FaceTexel face_texel(int x, int y, int size) {
  const float half_side = 1 / static_cast<float>(size);
  const Vector3 point = {static_cast<float>(2 * x + 1 - size) * half_side,
                         static_cast<float>(2 * y + 1 - size) * half_side, 1};
  const float nearness = 1 / length(point);
  return {point * nearness, 4 * half_side * half_side * nearness * nearness * nearness};
}

/// Turns directions from a face's frame to the cube's.
class FaceFrame {
 public:
  explicit FaceFrame(int face)
      : right_(as_vector(kCubeFaces[face].right)),
        down_(as_vector(kCubeFaces[face].down)),
        out_(as_vector(kCubeFaces[face].out)) {}

  Vector3 operator()(Vector3 local) const { return right_ * local.x + down_ * local.y + out_ * local.z; }

 private:
  static Vector3 as_vector(const Direction& d) {
    return {static_cast<float>(d[0]), static_cast<float>(d[1]), static_cast<float>(d[2])};
  }

  Vector3 right_;
  Vector3 down_;
  Vector3 out_;
};

}  // namespace texbake::lighting
