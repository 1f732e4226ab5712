// The levels of a single-channel block, and its bits.
//
// kSteps is 7 for the eight-level mode, and 5 for the six-level mode that also has both extremes for free.
// Signed values are offset to 0..254 until the block is packed.

#if defined(TEXBAKE_CODECS_S3TC_CHANNEL_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_S3TC_CHANNEL_BLOCK_INL_H
#undef TEXBAKE_CODECS_S3TC_CHANNEL_BLOCK_INL_H
#else
#define TEXBAKE_CODECS_S3TC_CHANNEL_BLOCK_INL_H
#endif

#include "simd/blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc4 {

/// Evenly spaced levels between two endpoints.
template <int kSteps>
class Scale {
 public:
  /// Endpoints closer than kSteps would only repeat levels, so they are moved apart.
  HWY_INLINE Scale(Range ends, int full) : low_(clamp(ends.low, 0, full - kSteps)) {
    length_ = hn::Max(hn::Min(ends.high, splat(full)) - low_, splat(kSteps));
    steps_per_unit_ = round_to_int(splat_float(kSteps * 32768) / unsigned_to_float(length_));
  }

  HWY_INLINE Range ends() const { return {low_, low_ + length_}; }
  HWY_INLINE I16 step_of(I16 value) const {
    return clamp(hn::MulFixedPoint15(value - low_, steps_per_unit_), 0, kSteps);
  }
  /// The distance from a value to a step's level, as a decoder rounds it.
  HWY_INLINE I16 miss(I16 value, I16 step) const { return value - low_ - scale_rounded(step * length_, 1, kSteps); }

 private:
  I16 low_;
  I16 length_;
  I16 steps_per_unit_;
};

/// One channel of a group of blocks, and the value that stands for 1.
struct Values {
  const Plane& plane;
  int full;

  HWY_INLINE I16 distance_to_extreme(size_t i) const { return hn::Min(plane[i], splat(full) - plane[i]); }
};

/// The steps of the format's indices, which list the two ends first. Eight levels run from high to low.
template <int kSteps>
HWY_INLINE I16 index_of(const Values& values, size_t i, const Scale<kSteps>& scale) {
  alignas(16) static constexpr std::array<uint8_t, 16> kEightLevel = {1, 7, 6, 5, 4, 3, 2, 0};
  alignas(16) static constexpr std::array<uint8_t, 16> kSixLevel = {0, 2, 3, 4, 5, 1, 6, 7};
  const I16 value = values.plane[i];
  I16 step = scale.step_of(value);
  if constexpr (kSteps == 5) {
    const Mask at_extreme = values.distance_to_extreme(i) < hn::Max(hn::Abs(scale.miss(value, step)), splat(1));
    step = select(at_extreme, splat(6) - all_bits(value > splat(127)), step);
  }
  const auto table = hn::LoadDup128(D8(), (kSteps == 7 ? kEightLevel : kSixLevel).data());
  constexpr int kZeroInHighByte = 0x0800;
  return hn::TableLookupBytes(table, step | splat(kZeroInHighByte));
}

HWY_INLINE I16 pack_ends(I16 first, I16 second, int full) {
  const I16 offset = splat(full == 255 ? 0 : 127);
  return ((first - offset) & splat(0xFF)) | hn::ShiftLeft<8>(second - offset);
}

/// kSolid promises that all texels are alike, as in the opaque and the clear parts of an image.
template <int kSteps, bool kSolid = false>
HWY_INLINE BlockWords pack_block(const Values& values, const Scale<kSteps>& scale) {
  std::array<I16, 4> rows;
  HWY_UNROLL(4)
  for (int y = 0; y < 4; ++y) {
    rows[y] = zero();
    HWY_UNROLL(4)
    for (int x = 3; x >= 0; --x) rows[y] = hn::ShiftLeft<3>(rows[y]) | index_of(values, kSolid ? 0 : y * 4 + x, scale);
  }
  const I16 first = kSteps == 7 ? scale.ends().high : scale.ends().low;
  const I16 second = kSteps == 7 ? scale.ends().low : scale.ends().high;
  return {pack_ends(first, second, values.full), rows[0] | hn::ShiftLeft<12>(rows[1]),
          hn::ShiftRight<4>(rows[1]) | hn::ShiftLeft<8>(rows[2]),
          hn::ShiftRight<8>(rows[2]) | hn::ShiftLeft<4>(rows[3])};
}

/// Stores eight levels over each block's range, which is exact up to a range of 7.
HWY_INLINE void encode_range(const Group& group, int offset, const Values& values, Range range) {
  const Scale<7> scale(range, values.full);
  if (!any(range.high > range.low)) return group.store(pack_block<7, true>(values, scale), offset);
  group.store(pack_block(values, scale), offset);
}

}  // namespace texbake::HWY_NAMESPACE::bc4
HWY_AFTER_NAMESPACE();

#endif
