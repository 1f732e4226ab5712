// Vectors with one pixel in each lane, and the planes of floats that they run over.

#if defined(TEXBAKE_IMAGE_PLANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_IMAGE_PLANES_INL_H
#undef TEXBAKE_IMAGE_PLANES_INL_H
#else
#define TEXBAKE_IMAGE_PLANES_INL_H
#endif

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

using Floats = hn::Vec<DF>;
using Ints = hn::Vec<D32>;
inline constexpr size_t kPixelLanes = hn::MaxLanes(DF());

HWY_INLINE Floats floats(float value) { return hn::Set(DF(), value); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(DF(), from); }
HWY_INLINE void store(Floats values, float* to) { hn::StoreU(values, DF(), to); }
HWY_INLINE Floats clamp_unit(Floats v) { return hn::Min(hn::Max(v, floats(0)), floats(1)); }

/// Coefficients run from the highest power down.
template <size_t kCount>
HWY_INLINE Floats polynomial(Floats x, const std::array<float, kCount>& coefficients) {
  Floats sum = floats(coefficients[0]);
  for (size_t i = 1; i < kCount; ++i) sum = sum * x + floats(coefficients[i]);
  return sum;
}

/// A stretch of pixels. As in an Image, two or four planes end with alpha.
struct Planes {
  float* data;
  size_t stride;
  int count;
  /// A whole number of vectors.
  size_t width;

  float* plane(int index) const { return data + index * stride; }
  bool has_alpha() const { return count % 2 == 0; }
  int colors() const { return has_alpha() ? count - 1 : count; }
};

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
