#include "image/cube.h"

#include <algorithm>
#include <array>

#include "image/geometry.h"
#include "image/panorama.h"

namespace texbake {
namespace {

double dot(const Direction& a, const Direction& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// Through the centre of a pixel, which may lie outside the face. Its length is not 1.
Direction direction_of(int face, int x, int y, int size) {
  const FaceAxes& axes = kCubeFaces[face];
  const double right = (2 * x + 1.0) / size - 1;
  const double down = (2 * y + 1.0) / size - 1;
  Direction direction;
  for (size_t i = 0; i < 3; ++i) direction[i] = axes.out[i] + right * axes.right[i] + down * axes.down[i];
  return direction;
}

const uint8_t* pixel_towards(std::span<const Image> faces, const Direction& direction) {
  const auto* axes = std::max_element(kCubeFaces.begin(), kCubeFaces.end(), [&](const FaceAxes& a, const FaceAxes& b) {
    return dot(a.out, direction) < dot(b.out, direction);
  });
  const Image& face = faces[axes - kCubeFaces.begin()];
  const auto position_along = [&](const Direction& axis) {
    const double position = (dot(axis, direction) / dot(axes->out, direction) + 1) / 2 * face.width();
    return std::clamp(static_cast<int>(position), 0, face.width() - 1);
  };
  return face.row(position_along(axes->down)) + position_along(axes->right) * face.pixel_bytes();
}

/// Faces laid out on a grid, with the cell of each counted row by row.
struct Sheet {
  Extent cells;
  std::array<int, 6> cell_of_face;
  /// The face at the foot of an upright cross is upside down.
  bool last_is_turned = false;
};

constexpr std::array<Sheet, 4> kSheets = {{
    {{4, 3}, {6, 4, 1, 9, 5, 7}},
    {{3, 4}, {5, 3, 1, 7, 4, 10}, true},
    {{6, 1}, {0, 1, 2, 3, 4, 5}},
    {{1, 6}, {0, 1, 2, 3, 4, 5}},
}};

/// Null if there is none of these proportions.
const Sheet* sheet_of(Extent extent) {
  const auto* sheet = std::find_if(kSheets.begin(), kSheets.end(), [&](const Sheet& s) {
    const int size = extent.width / s.cells.width;
    return extent == Extent{size * s.cells.width, size * s.cells.height};
  });
  return sheet != kSheets.end() ? sheet : nullptr;
}

}  // namespace

std::optional<Extent> cube_face_size(Extent extent) {
  const Sheet* sheet = sheet_of(extent);
  if (sheet == nullptr && !is_panorama(extent)) return std::nullopt;
  const int size = std::max(1, extent.width / (sheet != nullptr ? sheet->cells.width : 4));
  return Extent{size, size};
}

std::vector<Image> cut_cube_faces(const Image& image, const Meaning& meaning) {
  if (is_panorama(image.extent())) return project_panorama(image, meaning);
  const Sheet* sheet = sheet_of(image.extent());
  if (sheet == nullptr) return {};
  const int size = image.width() / sheet->cells.width;
  std::vector<Image> faces;
  faces.reserve(sheet->cell_of_face.size());
  for (const int cell : sheet->cell_of_face)
    faces.push_back(image.crop(cell % sheet->cells.width * size, cell / sheet->cells.width * size, {size, size}));
  if (sheet->last_is_turned) faces.back() = rotate_half_turn(faces.back());
  return faces;
}

Image face_with_border(std::span<const Image> faces, int face, int border) {
  const Image& inner = faces[face];
  const int size = inner.width();
  const int pixel_bytes = inner.pixel_bytes();
  Image result({size + 2 * border, size + 2 * border}, inner.channels(), inner.type());
  for (int y = -border; y < size + border; ++y) {
    uint8_t* row = result.mutable_row(y + border) + border * pixel_bytes;
    const bool crosses_face = y >= 0 && y < size;
    if (crosses_face) std::copy_n(inner.row(y), inner.row_bytes(), row);
    for (int x = -border; x < size + border; x += crosses_face && x == -1 ? size + 1 : 1) {
      std::copy_n(pixel_towards(faces, direction_of(face, x, y, size)), pixel_bytes, row + x * pixel_bytes);
    }
  }
  return result;
}

}  // namespace texbake
