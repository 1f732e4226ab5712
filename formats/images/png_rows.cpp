#include "images/png_rows.h"

#include <cstring>
#include <vector>

#include "deflate.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "images/png_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each byte depends on the pixel before it, so a vector holds one pixel: up to eight bytes, widened.
using DPixel = hn::Full128<int16_t>;
using DBytes = hn::Rebind<uint8_t, DPixel>;
using Pixel = hn::Vec<DPixel>;

HWY_INLINE Pixel predict_left(Pixel left, Pixel /*above*/, Pixel /*corner*/) { return left; }
HWY_INLINE Pixel predict_average(Pixel left, Pixel above, Pixel /*corner*/) { return hn::ShiftRight<1>(left + above); }

/// Whichever neighbour is nearest to left + above - corner.
HWY_INLINE Pixel predict_paeth(Pixel left, Pixel above, Pixel corner) {
  const Pixel from_left = hn::Abs(above - corner);
  const Pixel from_above = hn::Abs(left - corner);
  const Pixel from_corner = hn::Abs(left + (above - corner - corner));
  return hn::IfThenElse(hn::Min(from_above, from_corner) < from_left,
                        hn::IfThenElse(from_corner < from_above, corner, above), left);
}

template <size_t kPixelBytes, Pixel (*kPredict)(Pixel, Pixel, Pixel)>
void unfilter(uint8_t* row, const uint8_t* row_above, size_t size) {
  const auto load = [](const uint8_t* bytes) HWY_ATTR { return hn::PromoteTo(DPixel(), hn::LoadU(DBytes(), bytes)); };
  Pixel left = hn::Zero(DPixel());
  Pixel corner = left;
  for (size_t at = 0; at < size; at += kPixelBytes) {
    const Pixel above = load(row_above + at);
    left = (load(row + at) + kPredict(left, above, corner)) & hn::Set(DPixel(), 0xFF);
    corner = above;
    const uint64_t bytes = hn::GetLane(hn::BitCast(hn::Repartition<uint64_t, DBytes>(), hn::DemoteTo(DBytes(), left)));
    std::memcpy(row + at, &bytes, kPixelBytes);
  }
}

void unfilter_up(uint8_t* HWY_RESTRICT row, const uint8_t* HWY_RESTRICT above, size_t size) {
  for (size_t at = 0; at < size; ++at) row[at] += above[at];
}

template <size_t kPixelBytes>
bool unfilter_rows(uint8_t* rows, size_t count, size_t size) {
  const std::vector<uint8_t> zeros(size + PngRows::kSlack);
  const uint8_t* above = zeros.data();
  for (size_t y = 0; y < count; ++y, rows += size + 1) {
    uint8_t* row = rows + 1;
    switch (rows[0]) {
      case 0: break;
      case 1: unfilter<kPixelBytes, predict_left>(row, above, size); break;
      case 2: unfilter_up(row, above, size); break;
      case 3: unfilter<kPixelBytes, predict_average>(row, above, size); break;
      case 4: unfilter<kPixelBytes, predict_paeth>(row, above, size); break;
      default: return false;
    }
    rows[0] = 0;
    above = row;
  }
  return true;
}

}  // namespace

bool unfilter_png_rows(uint8_t* rows, size_t count, size_t row_bytes, int pixel_bytes) {
  switch (pixel_bytes) {
    case 1: return unfilter_rows<1>(rows, count, row_bytes);
    case 2: return unfilter_rows<2>(rows, count, row_bytes);
    case 3: return unfilter_rows<3>(rows, count, row_bytes);
    case 4: return unfilter_rows<4>(rows, count, row_bytes);
    case 6: return unfilter_rows<6>(rows, count, row_bytes);
    default: return unfilter_rows<8>(rows, count, row_bytes);
  }
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

const char* inflate_png_rows(Bytes compressed, bool has_zlib_header, const PngRows& rows, uint8_t* buffer,
                             bool& has_surplus) {
  const MutableBytes inflated(buffer, rows.inflated_size());
  has_surplus = !inflate_exactly(compressed, inflated, has_zlib_header);
  if (has_surplus && !inflate_start(compressed, inflated, has_zlib_header))
    return "its image data is corrupt, or not of the size that its header states";
  for (const auto [count, bytes] : rows.runs) {
    if (!TEXBAKE_DISPATCH(unfilter_png_rows)(buffer, count, bytes, rows.pixel_bytes))
      return "a row has an unknown filter";
    buffer += count * (1 + bytes);
  }
  return nullptr;
}

}  // namespace texbake
#endif
