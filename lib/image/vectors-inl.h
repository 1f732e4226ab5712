// Takes three planes from a normal map's stored values to unit vectors, and back.

#if defined(TEXBAKE_IMAGE_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_IMAGE_VECTORS_INL_H
#undef TEXBAKE_IMAGE_VECTORS_INL_H
#else
#define TEXBAKE_IMAGE_VECTORS_INL_H
#endif

#include "image/planes-inl.h"
#include "image/rows.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

struct Normal {
  Floats x;
  Floats y;
  Floats z;
};

HWY_INLINE Normal load_normal(const Planes& planes, size_t at) {
  return {load(planes.plane(0) + at), load(planes.plane(1) + at), load(planes.plane(2) + at)};
}

HWY_INLINE void store_normal(const Normal& n, const Planes& planes, size_t at) {
  store(n.x, planes.plane(0) + at);
  store(n.y, planes.plane(1) + at);
  store(n.z, planes.plane(2) + at);
}

HWY_INLINE Normal affine(const Normal& n, Floats scale, float offset) {
  return {n.x * scale + floats(offset), n.y * scale + floats(offset), n.z * scale + floats(offset)};
}

HWY_INLINE Normal flat_where(hn::Mask<DF> mask, const Normal& n) {
  return {hn::IfThenZeroElse(mask, n.x), hn::IfThenZeroElse(mask, n.y), hn::IfThenElse(mask, floats(1), n.z)};
}

/// Shorter vectors, such as mid grey or the mean of two opposites, have no direction and count as flat.
inline constexpr float kShortestNormal = 0.01f;

HWY_INLINE Normal with_direction(const Normal& n) {
  return flat_where(hn::Abs(n.x) + hn::Abs(n.y) + hn::Abs(n.z) < floats(2 * kShortestNormal), n);
}

HWY_INLINE Floats length_of(const Normal& n) { return hn::Sqrt(n.x * n.x + n.y * n.y + n.z * n.z); }

HWY_INLINE Normal normalized(const Normal& n) {
  const Floats scale = floats(1) / length_of(n);
  return {n.x * scale, n.y * scale, n.z * scale};
}

inline HWY_NOINLINE void to_unit_vectors(const Planes planes, const Meaning meaning) {
  const NormalCoding coding = meaning.normal;
  for (size_t at = 0; at < planes.width; at += kPixelLanes) {
    Normal n = load_normal(planes, at);
    if (coding != NormalCoding::Signed) {
      const auto is_black = n.x + n.y + n.z == floats(0);
      n = affine(n, floats(2), -1);
      if (coding == NormalCoding::Xyz) n = flat_where(is_black, n);
    }
    if (coding == NormalCoding::Xy) n.z = hn::Sqrt(hn::Max(floats(1) - n.x * n.x - n.y * n.y, floats(0)));
    if (coding == NormalCoding::Slopes) n.z = floats(1);
    if (meaning.flip_y) n.y = hn::Neg(n.y);
    store_normal(meaning.is_rough ? n : normalized(with_direction(n)), planes, at);
  }
}

inline HWY_NOINLINE void from_vectors(const Planes planes, NormalCoding coding) {
  for (size_t at = 0; at < planes.width; at += kPixelLanes) {
    Normal n = load_normal(planes, at);
    // Without a stored Z, the nearest that a shader can get to a vector below the horizon is the horizon.
    if (coding != NormalCoding::Xyz) n.z = hn::Max(n.z, floats(0));
    n = with_direction(n);
    // Slopes steeper than 45 degrees do not fit, and keep only their direction.
    const Floats size =
        coding == NormalCoding::Slopes ? hn::Max(n.z, hn::Max(hn::Abs(n.x), hn::Abs(n.y))) : length_of(n);
    store_normal(affine(n, floats(0.5f) / size, 0.5f), planes, at);
  }
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
