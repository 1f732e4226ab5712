// A byte shuffle spreads one channel over 16-bit lanes, where sRGB is undone in fixed point. A multiply-add of
// neighbouring lanes then weighs by alpha and sums in one step, so only the mean of four pixels becomes a float.

#include "image/halve.h"

#include <algorithm>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/halve.cpp"
#include <hwy/foreach_target.h>

#include "image/planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

using RowPair = std::array<const uint8_t*, 2>;

/// One channel of the pixels that make a vector of means. Each 32-bit lane holds two neighbours.
struct Squares {
  I16 upper;
  I16 lower;
};

/// Picks one channel out of interleaved pixels. Each 128-bit part takes four pixels from each of two loads, since
/// eight may not fit in one.
class ChannelReader {
 public:
  ChannelReader(int channels, int channel) : channels_(channels) {
    // An index with its top bit set gives 0.
    constexpr int kZeroHighByte = 0x8000, kZeroLane = 0x8080;
    const I16 lane = hn::Iota(D16(), 0) & splat(7);
    const I16 indices = (lane & splat(3)) * splat(channels) + splat(kZeroHighByte + channel);
    first_ = select(lane < splat(4), indices, splat(kZeroLane));
    second_ = select(lane < splat(4), splat(kZeroLane), indices);
  }

  HWY_INLINE Squares operator()(const RowPair& rows, size_t x) const {
    return {pairs(rows[0] + 2 * x * channels_), pairs(rows[1] + 2 * x * channels_)};
  }

 private:
  HWY_INLINE I16 pairs(const uint8_t* pixels) const {
    return hn::TableLookupBytesOr0(hn::BitCast(D16(), load_parts(D8(), pixels, 8 * channels_)), first_) |
           hn::TableLookupBytesOr0(hn::BitCast(D16(), load_parts(D8(), pixels + 4 * channels_, 8 * channels_)),
                                   second_);
  }

  size_t channels_;
  I16 first_;
  I16 second_;
};

/// What linear_from_srgb makes of 255. It is below 2^15 so that the curve's partial sums fit a signed 16-bit lane.
constexpr int kLinearWhite = 29987;

/// A minimax fit in fixed point, within a tenth of an 8-bit step. Codes up to kLastOfToe lie on the straight part.
HWY_INLINE I16 linear_from_srgb(I16 code) {
  constexpr std::array kCurve = {-3514, 15904, 16988, 843, 32};
  constexpr int kToeSlope = 2331, kLastOfToe = 10;
  const I16 x = hn::ShiftLeft<7>(code);
  I16 curve = splat(kCurve[0]);
  for (size_t i = 1; i < kCurve.size(); ++i) curve = hn::MulFixedPoint15(curve, x) + splat(kCurve[i]);
  return select(code > splat(kLastOfToe), curve, hn::MulFixedPoint15(x, splat(kToeSlope)));
}

HWY_INLINE Floats sum_of_products(const Squares& a, const Squares& b) {
  const auto row = [](I16 x, I16 y) HWY_ATTR { return multiply_pairs(hn::BitCast(D32(), x), hn::BitCast(D32(), y)); };
  return hn::ConvertTo(DF(), row(a.upper, b.upper) + row(a.lower, b.lower));
}

HWY_INLINE Floats sum_of(const Squares& squares) { return sum_of_products(squares, {splat(1), splat(1)}); }

template <bool kSrgb, bool kWeighted>
HWY_NOINLINE void halve_channel(const RowPair rows, int channels, int channel, size_t count, float* means) {
  const ChannelReader read(channels, channel);
  const ChannelReader read_alpha(channels, channels - 1);
  for (size_t x = 0; x < count; x += kPixelLanes) {
    Squares values = read(rows, x);
    if constexpr (kSrgb) values = {linear_from_srgb(values.upper), linear_from_srgb(values.lower)};
    Floats sum = sum_of(values);
    if constexpr (kWeighted)
      sum = sum_of_products(values, read_alpha(rows, x)) * floats(1.0f / 255) + sum * floats(kHiddenWeight);
    store(sum * floats(0.25f / (kSrgb ? kLinearWhite : 255)), means + x);
  }
}

void halve_stretch(const RowPair& rows, int channels, const Meaning& meaning, const Planes& planes) {
  const bool is_weighted = planes.has_alpha() && meaning.alpha == AlphaUse::Straight;
  const auto halve_color = meaning.srgb ? (is_weighted ? halve_channel<true, true> : halve_channel<true, false>)
                                        : (is_weighted ? halve_channel<false, true> : halve_channel<false, false>);
  for (int c = 0; c < planes.count; ++c) {
    (c < planes.colors() ? halve_color : halve_channel<false, false>)(rows, channels, c, planes.width, planes.plane(c));
  }
}

}  // namespace

void halve_bytes(const Image& image, int y, const Meaning& meaning, int planes, float* row) {
  // Loads reach up to 16 bytes past their pixels, so the end of a row is read from a copy.
  constexpr size_t kOverreach = 16, kLongestEnd = 2 * padded_width(1);
  const size_t square_bytes = 2 * image.pixel_bytes();
  const size_t width = padded_width(image.width() / 2);
  const size_t direct = width - std::min(width, kLongestEnd);
  const RowPair rows = {image.row(2 * y), image.row(2 * y + 1)};
  halve_stretch(rows, image.channels(), meaning, {row, width, planes, direct});

  std::array<std::array<uint8_t, kLongestEnd * 2 * 4 + kOverreach>, 2> ends = {};
  for (size_t i = 0; i < 2; ++i)
    std::copy(rows[i] + direct * square_bytes, rows[i] + image.row_bytes(), ends[i].data());
  halve_stretch({ends[0].data(), ends[1].data()}, image.channels(), meaning,
                {row + direct, width, planes, width - direct});
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

bool can_halve_bytes(SampleType type, const Meaning& meaning) {
  const bool curve_fits = !meaning.srgb || (meaning.is_rough && meaning.alpha != AlphaUse::PremultipliedStored);
  return type == SampleType::U8 && curve_fits && meaning.gain == 1 && meaning.normal == NormalCoding::None;
}

void halve_bytes(const Image& image, int y, const Meaning& meaning, int planes, float* row) {
  TEXBAKE_DISPATCH(halve_bytes)(image, y, meaning, planes, row);
}

}  // namespace texbake
#endif
