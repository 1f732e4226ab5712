// A 4x4 block's texels, with one block in each lane, and the plain measures that every encoder takes of them.

#if defined(TEXBAKE_SIMD_TEXELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_SIMD_TEXELS_INL_H
#undef TEXBAKE_SIMD_TEXELS_INL_H
#else
#define TEXBAKE_SIMD_TEXELS_INL_H
#endif

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

/// One channel of a block's texels, row by row.
using Plane = std::array<I16, 16>;
/// R, G, B and A.
using Texels = std::array<Plane, 4>;
using Rgb = std::array<I16, 3>;

HWY_INLINE Rgb color_at(const Texels& texels, size_t i) { return {texels[0][i], texels[1][i], texels[2][i]}; }

// GCC turns std::array's own fill and copy into string instructions, which take several times as long as these.

HWY_INLINE void fill(Plane& plane, I16 value) {
  HWY_UNROLL(16)
  for (size_t i = 0; i < 16; ++i) plane[i] = value;
}

HWY_INLINE void copy(const Plane& from, Plane& to) {
  HWY_UNROLL(16)
  for (size_t i = 0; i < 16; ++i) to[i] = from[i];
}

struct Range {
  I16 low;
  I16 high;
};

HWY_INLINE Range range_of(const Plane& plane) {
  Range range = {plane[0], plane[0]};
  for (int i = 1; i < 16; ++i) range = {hn::Min(range.low, plane[i]), hn::Max(range.high, plane[i])};
  return range;
}

HWY_INLINE I16 sum_of(const Plane& plane) {
  I16 sum = plane[0];
  for (int i = 1; i < 16; ++i) sum += plane[i];
  return sum;
}

/// The ranges of R, G, B and A.
using Box = std::array<Range, 4>;

/// Leaves alpha's range at 0.
HWY_INLINE Box box_of(const Texels& texels) {
  return {range_of(texels[0]), range_of(texels[1]), range_of(texels[2]), Range{zero(), zero()}};
}

/// In R, G or B.
HWY_INLINE I16 longest_side(const Box& box) {
  return hn::Max(box[0].high - box[0].low, hn::Max(box[1].high - box[1].low, box[2].high - box[2].low));
}

/// How many of a block's texels were hidden, and the colour that they have now.
struct Hidden {
  I16 count;
  Rgb filler;
};

/// Gives texels with alpha below `limit` the mean colour of the others, where they do not pull on any line. A block
/// with no others keeps its colours.
inline HWY_NOINLINE Hidden fill_hidden_texels(Texels& texels, int limit) {
  const I16 block_limit = hn::IfThenElseZero(range_of(texels[3]).high > splat(limit - 1), splat(limit));
  Plane is_hidden;
  for (size_t i = 0; i < 16; ++i) is_hidden[i] = all_bits(texels[3][i] < block_limit);
  Hidden hidden = {hn::Neg(sum_of(is_hidden))};
  const F32 visible_count = to_float(splat(16) - hidden.count);
  for (size_t c = 0; c < 3; ++c) {
    I16 sum = zero();
    for (size_t i = 0; i < 16; ++i) sum += hn::AndNot(is_hidden[i], texels[c][i]);
    const I16 mean = hidden.filler[c] = round_to_int(to_float(sum) / visible_count);
    for (size_t i = 0; i < 16; ++i) texels[c][i] = select(hn::MaskFromVec(is_hidden[i]), mean, texels[c][i]);
  }
  return hidden;
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
