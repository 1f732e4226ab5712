// The second sum of the split-sum approximation (Karis, 2013): what a GGX surface reflects of a white sky.
//
// The integral runs over the normals that the viewer sees, which fill a spherical cap once the surface is stretched to
// a roughness of 1 (Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023). The integrand is then
// the share of them that the light reaches too, which is smooth and at most 1, so a fixed lattice does. Each lane is
// one angle of view.

#include <algorithm>
#include <cmath>

#include "simd/dispatch.h"
#include "texbake/lighting.h"
#include "texbake/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lighting/brdf_table.cpp"
#include <hwy/foreach_target.h>

#include "image/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

// The lattice on the cap. With these the table is within 0.002 of the integral.
constexpr int kRings = 48;
constexpr int kSpokes = 16;

/// Over half a turn, since the other half mirrors it. They come from halved angles, because libm's last bits differ
/// between systems.
std::array<float, kSpokes> spoke_cosines() {
  double step = -1;
  for (int parts = 1; parts < 2 * kSpokes; parts *= 2) step = std::sqrt((1 + step) / 2);
  std::array<double, 2 * kSpokes> multiples = {1, step};
  for (size_t i = 2; i < multiples.size(); ++i) multiples[i] = 2 * step * multiples[i - 1] - multiples[i - 2];
  std::array<float, kSpokes> cosines = {};
  for (size_t i = 0; i < cosines.size(); ++i) cosines[i] = static_cast<float>(multiples[2 * i + 1]);
  return cosines;
}

/// The cosine times 1 + 2 * Smith's Lambda.
HWY_INLINE Floats masking(Floats cosine, float alpha) {
  return hn::Sqrt(cosine * cosine * floats(1 - alpha * alpha) + floats(alpha * alpha));
}

struct Reflectance {
  Floats scale;
  Floats bias;
};

/// `view` lies in the plane of x and z.
HWY_INLINE Reflectance reflectance_of(const Normal& facet, const Normal& view, Floats view_masking, float alpha) {
  const Floats incidence = facet.x * view.x + facet.z * view.z;
  const Floats light_z = hn::Max(floats(2) * incidence * facet.z - view.z, floats(0));
  const Floats lit = light_z * (view.z + view_masking) / (light_z * view_masking + view.z * masking(light_z, alpha));
  const Floats grazing = floats(1) - incidence;
  const Floats schlick = grazing * grazing * (grazing * grazing) * grazing;
  return {lit * (floats(1) - schlick), lit * schlick};
}

Reflectance integrate(Floats view_z, float alpha, const std::array<float, kSpokes>& cosines) {
  const Normal view = {hn::Sqrt(floats(1) - view_z * view_z), floats(0), view_z};
  const Normal stretched = normalized({view.x * floats(alpha), view.y, view.z});
  const Floats view_masking = masking(view_z, alpha);
  Reflectance sum = {floats(0), floats(0)};
  for (int ring = 0; ring < kRings; ++ring) {
    // Rings crowd towards the cap's rim, where the lobe's long tail lies.
    const float place = (static_cast<float>(ring) + 0.5f) / kRings;
    const Floats weight = floats(2 * place / (kRings * kSpokes));
    const Floats height = floats(place * place) * (floats(1) + stretched.z);
    const Floats z = height - stretched.z;
    const Floats radius = hn::Sqrt(floats(1) - z * z);
    for (const float cosine : cosines) {
      const Normal facet = normalized({(radius * floats(cosine) + stretched.x) * floats(alpha),
                                       radius * floats(std::sqrt(1 - cosine * cosine) * alpha), height});
      const Reflectance part = reflectance_of(facet, view, view_masking, alpha);
      sum = {sum.scale + part.scale * weight, sum.bias + part.bias * weight};
    }
  }
  return sum;
}

void fill_brdf_row(Image& table, int y) {
  const int size = table.width();
  const auto centre = [size](int i) {
    return (static_cast<float>(std::min(i, size - 1)) + 0.5f) / static_cast<float>(size);
  };
  const std::array<float, kSpokes> cosines = spoke_cosines();
  constexpr int kCount = kPixelLanes;
  std::array<float, kCount> views = {};
  std::array<float, kCount> scales = {};
  std::array<float, kCount> biases = {};
  for (int left = 0; left < size; left += kCount) {
    for (int i = 0; i < kCount; ++i) views[i] = centre(left + i);
    const Reflectance sum = integrate(load(views.data()), centre(y) * centre(y), cosines);
    store(sum.scale, scales.data());
    store(sum.bias, biases.data());
    for (int i = 0; i < std::min(kCount, size - left); ++i)
      table.mutable_row<std::array<float, 3>>(y)[left + i] = {scales[i], biases[i], 0};
  }
}

}  // namespace
}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

Image brdf_table(int size) {
  check_size_limits(size, size, SampleType::F32);
  Image table({size, size}, 3, SampleType::F32);
  parallel_for(size, [&](size_t y) { TEXBAKE_DISPATCH(fill_brdf_row)(table, static_cast<int>(y)); });
  return table;
}

}  // namespace texbake
#endif
