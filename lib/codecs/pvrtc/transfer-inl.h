// Moves pixels into the grid, and finished words out of it.

#if defined(TEXBAKE_CODECS_PVRTC_TRANSFER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_TRANSFER_INL_H
#undef TEXBAKE_CODECS_PVRTC_TRANSFER_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_TRANSFER_INL_H
#endif

#include "codecs/pvrtc/checkerboard-inl.h"
#include "simd/blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

/// Fills `rgba` with a row of the image, which repeats if it is smaller than a word.
inline HWY_NOINLINE void expand_row(const Image& image, int y, int width, uint8_t* rgba) {
  const uint8_t* const row = image.row(y % image.height());
  const int channels = image.channels();
  int x = 0;
  for (; x + 2 * kLanes <= image.width(); x += 2 * kLanes) {
    hn::Vec<D8> r;
    hn::Vec<D8> g;
    hn::Vec<D8> b;
    hn::Vec<D8> a = hn::Set(D8(), 255);
    const uint8_t* const pixels = row + x * channels;
    switch (channels) {
      case 1: r = g = b = hn::LoadU(D8(), pixels); break;
      case 2:
        hn::LoadInterleaved2(D8(), pixels, r, a);
        g = b = r;
        break;
      case 3: hn::LoadInterleaved3(D8(), pixels, r, g, b); break;
      default: std::memcpy(rgba + 4 * x, pixels, 8 * kLanes); continue;
    }
    hn::StoreInterleaved4(r, g, b, a, D8(), rgba + 4 * x);
  }
  for (; x < width; ++x) {
    const uint8_t* const pixel = row + x % image.width() * channels;
    for (int c = 0; c < 3; ++c) rgba[4 * x + c] = pixel[image.is_grey() ? 0 : c];
    rgba[4 * x + 3] = image.has_alpha_channel() ? pixel[channels - 1] : 255;
  }
}

/// Takes the words' texels from four RGBA rows, `pitch` bytes apart, and gives their other fields a start.
inline HWY_NOINLINE void load_words(const Words& shared_words, const uint8_t* rows, size_t pitch) {
  const Words words = shared_words;  // A copy, which the stores below cannot alias.
  const int width = words.word_width();
  I16 lowest = splat(255);
  I16 highest = zero();
  for (int texel = 0; texel < width * kWordHeight; texel += 4) {
    const size_t x = words.x() * width + (texel & (width - 1));
    const size_t y = texel >> (width == kWideWord ? 3 : 2);
    const std::array<I16, 8> pairs = transpose_words(rows + y * pitch + 4 * x, 2 * 4 * width);
    for (int i = 0; i < 4; ++i) {
      words.set(words.source_field(texel + i), pairs[2 * i]);
      words.set(words.source_field(texel + i) + 1, pairs[2 * i + 1]);
      if (width == kWideWord) words.set(field::weight(texel + i), splat(kFullWeight / 2));
      lowest = hn::Min(lowest, shift_right_unsigned<8>(pairs[2 * i + 1]));
      highest = hn::Max(highest, shift_right_unsigned<8>(pairs[2 * i + 1]));
    }
  }
  for (int i = 0; i < field::kUniform; ++i) words.set(i, splat(i < field::kLocked ? kOpaqueAlpha : 0));
  words.set(field::kMode, splat_mode(GapMode::AllFour));
  words.set(field::kUniform, hn::IfThenElseZero(lowest == splat(255), splat(kAllOpaque)) |
                                 hn::IfThenElseZero(highest == zero(), splat(kAllClear)));
}

/// The 16 bits of colour A or B. A's lowest is left for the mode.
inline HWY_NOINLINE I16 pack_color(const Color<4>& color, int end) {
  std::array<I16, 2> packed;
  for (int opaque = 0; opaque < 2; ++opaque) {
    packed[opaque] = splat(opaque);
    for (const int c : {kAlphaChannel, 0, 1, 2}) {
      const int bits = kColorBits[end][opaque][c];
      packed[opaque] = hn::ShiftLeftSame(packed[opaque], bits) | hn::ShiftRightSame(color[c], 10 - bits);
    }
  }
  return hn::ShiftLeftSame(select(color[kAlphaChannel] == splat(kOpaqueAlpha), packed[1], packed[0]), 1 - end);
}

/// The two bits that stand for a weight, in either of the tables.
HWY_INLINE I16 code_of(I16 weight) {
  const I16 code = zero() - all_bits(weight > zero()) - all_bits(weight > splat(4));
  return code - all_bits(weight == splat(kFullWeight));
}

/// The 16 modulation bits of the upper or lower two rows.
inline HWY_NOINLINE I16 pack_weights(const Words& words, int half) {
  const bool is_wide = words.word_width() == kWideWord;
  I16 codes = zero();
  for (int i = 8 * half + 7; i >= 8 * half; --i) {
    codes = hn::ShiftLeft<2>(codes) | code_of(words.get(field::weight(is_wide ? Checkerboard::texel_of_sample(i) : i)));
  }
  if (!is_wide) return codes;
  I16 direct = zero();
  for (int i = 16 * half + 15; i >= 16 * half; --i) {
    direct = hn::ShiftLeft<1>(direct) | hn::ShiftRight<3>(words.get(field::weight(i)));
  }
  const I16 mode = words.get(field::kMode);
  const Mask has_direction = mode != splat_mode(GapMode::AllFour);
  const I16 flag = splat(1 << 2 * (half == 0 ? kFirstFlagSample : kSecondFlagSample - 8));
  const I16 flagged =
      select(half == 0 ? has_direction : mode == splat_mode(GapMode::Vertical), codes | flag, hn::AndNot(flag, codes));
  if (half == 0) codes = flagged;
  return select(mode == splat_mode(GapMode::Direct), direct, select(has_direction, flagged, codes));
}

/// Writes the words where they belong. Padding repeats them, because decoders differ in whether they read it.
/// `column_offsets` says where the words of the top row go.
inline HWY_NOINLINE void store_words(const Words& words, const WordGrid& grid,
                                     const std::vector<size_t>& column_offsets, MutableBytes blocks) {
  const Ends<4> ends = words.ends<4>();
  const I16 mode_bit = hn::Min(words.get(field::kMode), splat(1));
  std::array<int16_t, 4 * kLanes> packed;
  hn::StoreInterleaved4(pack_weights(words, 0), pack_weights(words, 1), pack_color(ends[0], 0) | mode_bit,
                        pack_color(ends[1], 1), D16(), packed.data());
  const Extent stored = grid.stored();
  for (int y = words.y(); y < stored.height; y += grid.rows()) {
    uint8_t* const row = &blocks[word_index(0, y, stored) * kWordBytes];
    for (size_t x = words.x(); x < column_offsets.size(); x += grid.columns()) {
      for (int lane = 0; lane < words.count(); ++lane) {
        std::memcpy(row + column_offsets[x + 2 * lane], &packed[4 * lane], kWordBytes);
      }
    }
  }
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
