// Projects a sky onto nine spherical harmonics, and convolves those with the cosine (Ramamoorthi and Hanrahan, "An
// Efficient Representation for Irradiance Environment Maps", 2001).

#include "lighting/harmonics.h"

#include <numbers>

#include "image/geometry.h"
#include "lighting/directions.h"
#include "lighting/radiance.h"
#include "plan/lighting.h"
#include "texbake/error.h"
#include "texbake/threads.h"

namespace texbake::lighting {
namespace {

constexpr size_t kCount = kHarmonics.size();
constexpr double kPi = std::numbers::pi;

/// What the cosine makes of each harmonic, by its band.
double cosine_gain(size_t harmonic) {
  if (harmonic == 0) return kPi;
  return harmonic < 4 ? 2 * kPi / 3 : kPi / 4;
}

struct Sums {
  /// Of power times each polynomial, for each channel.
  std::array<std::array<double, kCount>, 3> moments = {};
  double solid_angle = 0;
};

Sums sum_of_row(std::span<const Image> faces, int row) {
  const int size = faces.front().width();
  Sums sums;
  std::vector<FaceTexel> texels(size);
  for (int column = 0; column < size; ++column) {
    texels[column] = face_texel(column, row, size);
    sums.solid_angle += 6.0 * texels[column].solid_angle;
  }
  for (int face = 0; face < 6; ++face) {
    const FaceFrame to_cube(face);
    const Rgb* radiance = faces[face].row<Rgb>(row);
    for (int column = 0; column < size; ++column) {
      const auto [x, y, z] = to_cube(texels[column].direction);
      const std::array<double, kCount> polynomials = {1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y};
      for (size_t c = 0; c < 3; ++c) {
        const double power = bounded(radiance[column][c]) * texels[column].solid_angle;
        for (size_t i = 0; i < kCount; ++i) sums.moments[c][i] += power * polynomials[i];
      }
    }
  }
  return sums;
}

IrradianceHarmonics projected(std::span<const Image> faces) {
  const int size = faces.front().width();
  std::vector<Sums> rows(size);
  parallel_rows(6 * size, size, [&](int first, int end) {
    for (int row = first; row < end; ++row) rows[row] = sum_of_row(faces, row);
  });
  double sphere = 0;
  for (const Sums& row : rows) sphere += row.solid_angle;
  IrradianceHarmonics coefficients = {};
  for (size_t i = 0; i < kCount; ++i) {
    for (size_t c = 0; c < 3; ++c) {
      double moment = 0;
      for (const Sums& row : rows) moment += row.moments[c][i];
      coefficients[i][c] = static_cast<float>(moment * (4 * kPi / sphere) * kHarmonics[i].factor * cosine_gain(i));
    }
  }
  return coefficients;
}

}  // namespace

IrradianceHarmonics irradiance_of(const Source& source, float exposure) {
  const Assembly& assembly = source.assembly;
  check_is_sky(assembly, source.facts.pixels.value().transparency, "irradiance");
  if (assembly.shape.layers > 1 || assembly.role == Role::Normal) {
    throw UsageError(Code::OptionsConflict, "spherical harmonics describe one sky, not an array or a normal map",
                     "bake each sky by itself");
  }
  const Preparation steps = {
      .role = assembly.role, .exposure = exposure, .float_range = source.facts.pixels->float_range};
  std::vector<Image> faces(6);
  parallel_for(faces.size(), [&](size_t i) {
    const LazyImage& face = source.images.at(i * assembly.shape.levels);
    faces[i] = radiance_of(assembly.bottom_up ? flip_rows(face) : face, conversion_for(face, steps));
  });
  return projected(faces);
}

}  // namespace texbake::lighting
