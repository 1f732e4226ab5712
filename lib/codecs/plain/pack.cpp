#include <bit>
#include <cstring>

#include "codecs/plain/plain.h"
#include "image/rgba_row.h"
#include "simd/dispatch.h"
#include "texbake/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/plain/pack.cpp"
#include <hwy/foreach_target.h>

#include "image/planes-inl.h"
#include "simd/half-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

using DU32 = hn::ScalableTag<uint32_t>;
using Words = hn::Vec<DU32>;

HWY_INLINE Words words(uint32_t value) { return hn::Set(DU32(), value); }

/// What is added, out of 65535, before a code is rounded down: one half, or a row of the 4x4 Bayer matrix.
HWY_INLINE Words rounding_offsets(bool dither, int y) {
  alignas(16) static constexpr std::array<uint32_t, 16> kBayer = {0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};
  if (!dither) return words(32767);
  return hn::ShiftLeft<12>(hn::LoadDup128(DU32(), &kBayer[y % 4 * 4])) + words(2048);
}

/// Integer arithmetic on the 16-bit sample rounds exactly; a float product would not near a tie.
HWY_INLINE Words quantize(Floats value, uint32_t largest_code, Words offset) {
  const Words sample = hn::BitCast(DU32(), round_small(clamp_unit(value) * floats(65535)));
  const Words scaled = sample * words(largest_code) + offset;
  return hn::ShiftRight<16>(scaled + hn::ShiftRight<16>(scaled) + words(1));
}

/// The nearest float with five bits of exponent and no sign, ties to even. Negative values and NaN become 0.
HWY_INLINE Words unsigned_float_bits(Floats value, int mantissa_bits) {
  const int dropped_bits = 23 - mantissa_bits;
  // The product has the small float's exponent field, and is subnormal where that is.
  const Words bits = hn::BitCast(DU32(), hn::IfThenElseZero(value > floats(0), value) * floats(0x1p-112f));
  const Words tie_to_even = hn::ShiftRightSame(bits, dropped_bits) & words(1);
  const Words code = hn::ShiftRightSame(bits + tie_to_even + words((1U << (dropped_bits - 1)) - 1), dropped_bits);
  return hn::Min(code, words((31U << mantissa_bits) - 1));
}

template <Numeric kNumeric>
HWY_INLINE Words code_of(Floats value, uint32_t max_code, Words offset) {
  if constexpr (kNumeric == Numeric::UnsignedFloat) return unsigned_float_bits(value, std::popcount(max_code) - 5);
  if constexpr (kNumeric == Numeric::Unsigned) return quantize(value, max_code, offset);
  if constexpr (kNumeric == Numeric::Signed)
    return (quantize(value, max_code - 1, offset) - words(max_code / 2)) & words(max_code);
  return hn::BitCast(DU32(), half_bits(value));
}

/// Stores Rec. 709 luma in the red plane.
HWY_INLINE void to_luminance(RgbaRow& row, size_t width) {
  const std::array planes = {row.plane(0), row.plane(1), row.plane(2)};
  for (size_t x = 0; x < width; x += kPixelLanes) {
    store(load(planes[0] + x) * floats(0.2126f) + load(planes[1] + x) * floats(0.7152f) +
              load(planes[2] + x) * floats(0.0722f),
          planes[0] + x);
  }
}

/// Sets one field in each pixel's low or high 32 bits.
template <Numeric kNumeric>
HWY_NOINLINE void add_field(const float* plane, size_t width, BitField field, Words offset, uint32_t* pixels) {
  for (size_t x = 0; x < width; x += kPixelLanes) {
    const Words code = code_of<kNumeric>(load(plane + x), field.max_code(), offset);
    hn::StoreU(hn::LoadU(DU32(), pixels + x) | hn::ShiftLeftSame(code, field.shift % 32), DU32(), pixels + x);
  }
}

template <class Pixel>
HWY_INLINE void store_pixels(const uint32_t* low, const uint32_t* high, int width, uint8_t* output) {
  for (int x = 0; x < width; ++x) {
    const auto pixel = static_cast<Pixel>(low[x] | uint64_t{high[x]} << 32);
    std::memcpy(output + x * sizeof(Pixel), &pixel, sizeof(Pixel));
  }
}

}  // namespace

void pack_rows(const plain::PixelFormat& format, const Image& image, bool dither, uint8_t* output, int first, int end) {
  const size_t width = padded_width(image.width());
  const auto add = format.numeric == Numeric::UnsignedFloat ? add_field<Numeric::UnsignedFloat>
                   : format.is_float()                      ? add_field<Numeric::SignedFloat>
                   : format.numeric == Numeric::Signed      ? add_field<Numeric::Signed>
                                                            : add_field<Numeric::Unsigned>;
  RgbaRow row(image);
  std::vector<uint32_t> halves(2 * width);
  for (int y = first; y < end; ++y) {
    row.load(y);
    if (format.is_luminance() && !image.is_grey()) to_luminance(row, width);
    std::fill_n(halves.begin(), format.bytes > 4 ? 2 * width : width, 0);
    for (int c = 0; c < 4; ++c) {
      const BitField field = format.layout[c];
      if (field.bits == 0 || (c > 0 && field == format.layout[0])) continue;
      add(row.plane(c), width, field, rounding_offsets(dither, y), &halves[field.shift / 32 * width]);
    }
    uint8_t* pixels = output + static_cast<size_t>(y) * image.width() * format.bytes;
    if (format.bytes == 1) store_pixels<uint8_t>(halves.data(), &halves[width], image.width(), pixels);
    if (format.bytes == 2) store_pixels<uint16_t>(halves.data(), &halves[width], image.width(), pixels);
    if (format.bytes == 4) store_pixels<uint32_t>(halves.data(), &halves[width], image.width(), pixels);
    if (format.bytes == 8) store_pixels<uint64_t>(halves.data(), &halves[width], image.width(), pixels);
  }
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void plain::pack(const PixelFormat& format, const Image& image, bool dither, MutableBytes pixels) {
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    TEXBAKE_DISPATCH(pack_rows)(format, image, dither, pixels.data(), first, end);
  });
}

}  // namespace texbake
#endif
