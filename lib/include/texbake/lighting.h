#pragma once

// What image-based lighting needs besides the cubes that Recipe::prefilter gives.

#include <array>
#include <string_view>

#include "texbake/image.h"

namespace texbake {

/// A real spherical harmonic: a factor times a polynomial of a unit vector, in the axes that sample the cube.
struct Harmonic {
  double factor;
  std::string_view polynomial;
};

/// Orthonormal, and without the Condon-Shortley sign.
inline constexpr std::array<Harmonic, 9> kHarmonics = {{{0.2820947918, "1"},
                                                        {0.4886025119, "y"},
                                                        {0.4886025119, "z"},
                                                        {0.4886025119, "x"},
                                                        {1.0925484306, "x*y"},
                                                        {1.0925484306, "y*z"},
                                                        {0.3153915653, "(3*z*z-1)"},
                                                        {1.0925484306, "x*z"},
                                                        {0.5462742153, "(x*x-y*y)"}}};

/// An RGB coefficient for each harmonic. Their sum at a normal is its irradiance, which is pi under a sky of 1.
using IrradianceHarmonics = std::array<std::array<float, 3>, kHarmonics.size()>;

/// The split-sum table for GGX with Smith's height-correlated masking, as RGB floats: the specular reflectance is
/// F0 * red + green. At the pixels' centres, N.V runs from 0 to 1 across, and perceptual roughness from 0 to 1 down.
Image brdf_table(int size);

}  // namespace texbake
