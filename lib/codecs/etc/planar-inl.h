// ETC2's planar mode: each channel is a slope through the block.
//
// The least-squares plane is a fixed linear map of the sums of rows and columns. Its three corners are rounded, and
// nearby codes are scored by an exact decode.

#if defined(TEXBAKE_ETC_PLANAR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_ETC_PLANAR_INL_H
#undef TEXBAKE_ETC_PLANAR_INL_H
#else
#define TEXBAKE_ETC_PLANAR_INL_H
#endif

#include "codecs/etc/colors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {

/// One channel's codes at the block's first texel, four texels to its right, and four below it.
using Corners = std::array<I16, 3>;

struct Slope {
  Corners codes;
  /// Not weighted.
  I32 error;
};

HWY_NOINLINE inline Slope score_slope(const Plane& plane, const Corners& wanted, int top_code) {
  Slope slope = {.error = splat_wide(0)};
  Corners values;
  for (size_t i = 0; i < 3; ++i) {
    slope.codes[i] = clamp(wanted[i], 0, top_code);
    values[i] = hn::ShiftRight<6>(slope.codes[i] * splat(top_code == 127 ? 129 : 260));
  }
  I16 row_start = hn::ShiftLeft<2>(values[0]) + splat(2);
  for (size_t y = 0; y < 4; ++y, row_start += values[2] - values[0]) {
    std::array<I16, 4> misses;
    I16 quarters = row_start;
    for (size_t x = 0; x < 4; ++x, quarters += values[1] - values[0]) {
      misses[x] = clamp(hn::ShiftRight<2>(quarters), 0, 255) - plane[y * 4 + x];
    }
    slope.error = slope.error + sum_of_squares(misses[0], misses[1]) + sum_of_squares(misses[2], misses[3]);
  }
  return slope;
}

/// Least squares, then `moves` other roundings.
HWY_INLINE Slope fit_slope(const Plane& plane, int top_code, int moves) {
  std::array<I16, 4> rows;
  std::array<I16, 4> columns;
  for (size_t i = 0; i < 4; ++i) {
    rows[i] = plane[4 * i] + plane[4 * i + 1] + plane[4 * i + 2] + plane[4 * i + 3];
    columns[i] = plane[i] + plane[4 + i] + plane[8 + i] + plane[12 + i];
  }
  // In sixteenths: the mean, and the rise over 2.5 texels each way. The first texel is 1.5 from the centre.
  const I16 mean = rows[0] + rows[1] + rows[2] + rows[3];
  const I16 across = (columns[3] - columns[0]) * splat(3) + columns[2] - columns[1];
  const I16 down = (rows[3] - rows[0]) * splat(3) + rows[2] - rows[1];
  const I16 left = scale_rounded(across, 3, 5);
  const I16 up = scale_rounded(down, 3, 5);
  Corners nearest = {mean - left - up, mean + across - up, mean - left + down};
  for (I16& code : nearest) code = scale_rounded(code, top_code, 255 * 16);
  Slope best = score_slope(plane, nearest, top_code);
  for (int move = 0; move < moves; ++move) {
    const Slope slope = score_slope(plane, moved(nearest, move), top_code);
    best = {select(slope.error < best.error, slope.codes, best.codes), min(slope.error, best.error)};
  }
  return best;
}

HWY_NOINLINE inline Encoded encode_planar(const Source& source, int moves) {
  std::array<Corners, 3> codes;
  I32 error = splat_wide(0);
  for (size_t c = 0; c < 3; ++c) {
    const Slope slope = fit_slope(source.texels[c], c == 1 ? 127 : 63, moves);
    codes[c] = slope.codes;
    error = error + slope.error * splat_wide(source.metric.weights[c]);
  }
  const auto& [red, green, blue] = codes;
  const I16 first = safe_byte(hn::ShiftLeft<1>(red[0]) | hn::ShiftRight<6>(green[0]));
  const I16 second = safe_byte(hn::ShiftLeft<1>(green[0] & splat(63)) | hn::ShiftRight<5>(blue[0]));
  const I16 third = overflowing_byte(hn::ShiftRight<1>(blue[0]) & splat(15));
  const I16 fourth =
      hn::ShiftLeft<7>(blue[0] & splat(1)) | hn::ShiftLeft<1>(red[1] & splat(62)) | splat(2) | (red[1] & splat(1));
  return {{hn::ShiftLeft<8>(first) | second, hn::ShiftLeft<8>(third) | fourth,
           hn::ShiftLeft<9>(green[1]) | hn::ShiftLeft<3>(blue[1]) | hn::ShiftRight<3>(red[2]),
           hn::ShiftLeft<13>(red[2]) | hn::ShiftLeft<6>(green[2]) | blue[2]},
          error};
}

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#endif
