// Turns a tile's floats into the half-float bit patterns that BC6H interpolates.

#if defined(TEXBAKE_CODECS_BPTC_BC6H_SOURCE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC6H_SOURCE_INL_H
#undef TEXBAKE_CODECS_BPTC_BC6H_SOURCE_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC6H_SOURCE_INL_H
#endif

#include <algorithm>

#include "simd/half-inl.h"
#include "tiles/tiles.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// Writes the bits of the nearest half floats, negated for negative values or, if `is_signed` is false, as 0.
inline HWY_NOINLINE void to_half_bits(const float* values, int count, bool is_signed, int16_t* bits) {
  const auto convert = [is_signed](const float* from, int16_t* to) HWY_ATTR {
    // Loaded so that narrowing, which works within 128-bit parts, puts the values back in order.
    const auto* bytes = reinterpret_cast<const uint8_t*>(from);
    const F32 floats = {hn::BitCast(DF(), load_parts(D8(), bytes, 32)),
                        hn::BitCast(DF(), load_parts(D8(), bytes + 16, 32))};
    const I16 magnitude = narrow(I32{half_bits(floats.first), half_bits(floats.second)} & splat_wide(0x7FFF));
    const I16 negative = is_signed ? zero() - magnitude : zero();
    hn::StoreU(select(narrow(bits_of(floats)) < zero(), negative, magnitude), D16(), to);
  };
  int done = 0;
  for (; done + kLanes <= count; done += kLanes) convert(values + done, bits + done);
  if (done == count) return;
  std::array<float, kLanes> last_values = {};
  std::array<int16_t, kLanes> last_bits;
  std::copy(values + done, values + count, last_values.begin());
  convert(last_values.data(), last_bits.data());
  std::copy_n(last_bits.begin(), count - done, bits + done);
}

/// The tile's blocks side by side, as 16-bit samples that every pass can load without converting them again.
inline Image strip_of_half_bits(const Tile& tile, bool is_signed) {
  const Image& image = tile.image;
  const int channels = image.channels();
  Image strip({4 * tile.count, 4}, channels, SampleType::U16);
  for (int block = 0; block < tile.count;) {
    const int column = (tile.first + block) % tile.columns;
    const int top = (tile.first + block) / tile.columns * 4;
    const int run = std::min(tile.columns - column, tile.count - block);
    const int inside = std::min(4 * run, image.width() - 4 * column) * channels;
    for (int y = 0; y < 4; ++y) {
      int16_t* bits = strip.mutable_row<int16_t>(y) + 4 * block * channels;
      const float* values = image.row<float>(std::min(top + y, image.height() - 1)) + 4 * column * channels;
      to_half_bits(values, inside, is_signed, bits);
      for (int i = inside; i < 4 * run * channels; ++i) bits[i] = bits[i - channels];
    }
    block += run;
  }
  return strip;
}

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
