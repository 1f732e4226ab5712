#pragma once

// Cube faces are in the order +X, -X, +Y, -Y, +Z, -Z, and oriented as OpenGL, Vulkan, Direct3D and Metal all define.

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "image/rows.h"

namespace texbake {

using Direction = std::array<double, 3>;

/// The directions of a face's centre, of its rows and of its columns.
struct FaceAxes {
  Direction out;
  Direction right;
  Direction down;
};

inline constexpr std::array<FaceAxes, 6> kCubeFaces = {{
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
    {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
    {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},
    {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
}};

/// The size of the faces in a cross (4:3 or 3:4), a strip (6:1 or 1:6) or an equirectangular panorama (2:1). Empty for
/// any other proportions.
std::optional<Extent> cube_face_size(Extent extent);

/// Those faces, or none. `meaning` says how to filter a panorama.
std::vector<Image> cut_cube_faces(const Image& image, const Meaning& meaning);

/// A face with `border` more pixels on each side, taken from its neighbours. All six must be of one size and kind.
Image face_with_border(std::span<const Image> faces, int face, int border);

}  // namespace texbake
