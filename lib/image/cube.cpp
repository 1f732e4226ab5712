#include "image/cube.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "image/geometry.h"
#include "image/resample.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

using Direction = std::array<double, 3>;

/// The directions of a face's centre, of its rows and of its columns.
struct FaceAxes {
  Direction out;
  Direction right;
  Direction down;
};

constexpr std::array<FaceAxes, 6> kFaces = {{
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
    {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
    {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},
    {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
}};

double dot(const Direction& a, const Direction& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// Through the centre of a pixel, which may lie outside the face.
Direction direction_of(int face, int x, int y, int size) {
  const FaceAxes& axes = kFaces[face];
  const double right = (2 * x + 1.0) / size - 1;
  const double down = (2 * y + 1.0) / size - 1;
  Direction direction;
  for (size_t i = 0; i < 3; ++i) direction[i] = axes.out[i] + right * axes.right[i] + down * axes.down[i];
  return direction;
}

const uint8_t* pixel_towards(std::span<const Image> faces, const Direction& direction) {
  const auto* axes = std::max_element(kFaces.begin(), kFaces.end(), [&](const FaceAxes& a, const FaceAxes& b) {
    return dot(a.out, direction) < dot(b.out, direction);
  });
  const Image& face = faces[axes - kFaces.begin()];
  const auto position_along = [&](const Direction& axis) {
    const double position = (dot(axis, direction) / dot(axes->out, direction) + 1) / 2 * face.width();
    return std::clamp(static_cast<int>(position), 0, face.width() - 1);
  };
  return face.row(position_along(axes->down)) + position_along(axes->right) * face.pixel_bytes();
}

/// atan2 in turns, from a series, because libm's last bits differ between systems and would change our output.
double angle_of(double y, double x) {
  const double length = std::sqrt(x * x + y * y);
  if (length == 0) return 0;
  // Halving the angle twice makes the series converge quickly.
  const double half = y / (length + std::abs(x));
  const double quarter = half / (1 + std::sqrt(1 + half * half));
  double series = 0;
  for (int n = 13; n > 0; n -= 2) series = 1.0 / n - quarter * quarter * series;
  const double angle = 4 * quarter * series / (2 * std::numbers::pi);
  return x >= 0 ? angle : std::copysign(0.5, y) - angle;
}

/// Where a direction lies in a panorama whose centre looks along +Z, in widths and heights.
std::array<double, 2> panorama_position(const Direction& direction) {
  const auto [x, y, z] = direction;
  return {angle_of(x, z) + 0.5, 2 * angle_of(std::sqrt(x * x + z * z), y)};
}

/// Reads a panorama in the space where averaging is right: linear light, with colour weighted by alpha.
template <class Sample>
class PanoramaSampler {
 public:
  PanoramaSampler(const Image& panorama, const Meaning& meaning)
      : panorama_(panorama), is_weighted_(meaning.alpha == AlphaUse::Straight && panorama.has_alpha_channel()) {
    if constexpr (std::is_integral_v<Sample>) {
      Image ramp({256, kCodes / 256}, 1, panorama.type());
      std::iota(ramp.mutable_row<Sample>(0), ramp.mutable_row<Sample>(0) + kCodes, 0);
      linear_colors_ = reinterpret_values(ramp, meaning, {}, SampleType::F32);
    }
  }

  /// Bilinear, wrapping around the horizon.
  void sample(double across, double down, float* pixel) const {
    const double u = (across + 1) * panorama_.width() - 0.5;
    const double v = std::clamp(down * panorama_.height() - 0.5, 0.0, panorama_.height() - 1.0);
    const int column = static_cast<int>(u);
    const int top = static_cast<int>(v);
    const int channels = panorama_.channels();
    const int left = column % panorama_.width() * channels;
    const int right = (column + 1) % panorama_.width() * channels;
    const auto* upper = panorama_.row<Sample>(top);
    const auto* lower = panorama_.row<Sample>(std::min(top + 1, panorama_.height() - 1));
    for (int c = 0; c < channels; ++c) {
      const auto blend = [&](const Sample* row) {
        return value(row + left, c) * (column + 1 - u) + value(row + right, c) * (u - column);
      };
      pixel[c] = static_cast<float>(blend(upper) * (top + 1 - v) + blend(lower) * (v - top));
    }
  }

 private:
  static constexpr int kCodes = std::is_integral_v<Sample> ? 1 << 8 * sizeof(Sample) % 32 : 2;

  static float as_stored(Sample sample) { return static_cast<float>(sample) / (kCodes - 1); }

  float value(const Sample* pixel, int channel) const {
    const int last = panorama_.channels() - 1;
    if (channel == last && panorama_.has_alpha_channel()) return as_stored(pixel[last]);
    float color = as_stored(pixel[channel]);
    if constexpr (std::is_integral_v<Sample>) color = linear_colors_.row<float>(0)[pixel[channel]];
    return is_weighted_ ? color * (as_stored(pixel[last]) + kHiddenWeight) : color;
  }

  const Image& panorama_;
  bool is_weighted_;
  /// For integer samples, by their value.
  Image linear_colors_;
};

bool is_panorama(Extent extent) { return extent.width == 2 * extent.height; }

template <class Sample>
std::vector<Image> project_panorama(const Image& panorama, const Meaning& meaning) {
  constexpr int kUp = 2, kDown = 3, kFront = 4;
  constexpr std::array kSidesInTurn = {kFront, 0, 5, 1};
  const int size = cube_face_size(panorama.extent())->width;
  const PanoramaSampler<Sample> sampler(panorama, meaning);
  std::vector<Image> faces(6);
  for (Image& face : faces) face = Image({size, size}, panorama.channels(), panorama.type());
  // The angles take most of the time. The four sides share theirs, a quarter turn apart, and so do top and bottom.
  parallel_rows(6 * size, size, [&](int first, int end) {
    Image row_of_each({size, 6}, panorama.channels(), SampleType::F32);
    const auto pixel_at = [&](int face, int x) {
      return row_of_each.mutable_row<float>(face) + x * panorama.channels();
    };
    for (int y = first; y < end; ++y) {
      for (int x = 0; x < size; ++x) {
        const std::array<double, 2> side = panorama_position(direction_of(kFront, x, y, size));
        for (int turn = 0; turn < 4; ++turn)
          sampler.sample(side[0] + turn / 4.0, side[1], pixel_at(kSidesInTurn[turn], x));
        const std::array<double, 2> pole = panorama_position(direction_of(kUp, x, y, size));
        sampler.sample(pole[0], pole[1], pixel_at(kUp, x));
        sampler.sample(pole[0], 1 - pole[1], pixel_at(kDown, x));
      }
      for (int face = 0; face < 6; ++face) {
        Image row = faces[face].crop(0, face == kDown ? size - 1 - y : y, {size, 1});
        convert_row(row_of_each.crop(0, face, {size, 1}), 0, {}, meaning, row);
      }
    }
  });
  return faces;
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
  if (is_panorama(image.extent())) {
    constexpr std::array kProjectors = {project_panorama<uint8_t>, project_panorama<uint16_t>, project_panorama<float>};
    return kProjectors[static_cast<size_t>(image.type())](image, meaning);
  }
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
