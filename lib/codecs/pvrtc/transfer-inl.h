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

/// Takes the words' texels from four RGBA rows, `pitch` bytes apart, and notes whether their alpha is uniform.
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
      lowest = hn::Min(lowest, shift_right_unsigned<8>(pairs[2 * i + 1]));
      highest = hn::Max(highest, shift_right_unsigned<8>(pairs[2 * i + 1]));
    }
  }
  words.set(field::kUniform, hn::IfThenElseZero(lowest == splat(255), splat(kAllOpaque)) |
                                 hn::IfThenElseZero(highest == zero(), splat(kAllClear)));
}

/// Fills rows of a grid from an image, which repeats above and below.
class RowLoader {
 public:
  RowLoader(const Image& image, const WordGrid& grid)
      : image_(image),
        grid_(grid),
        width_(grid.columns() * grid.word_width()),
        pitch_(4 * static_cast<size_t>(std::max(width_, 2 * kLanes * grid.word_width()))),
        reads_in_place_(image.channels() == 4 && image.row_bytes() == pitch_ && image.height() >= kWordHeight),
        rgba_(reads_in_place_ ? 0 : kWordHeight * pitch_) {}

  /// `wrapped` are the fields that neighbours will read.
  HWY_NOINLINE void load(int y, FieldRange wrapped) {
    const int top = (y & (grid_.rows() - 1)) * kWordHeight;
    for (int i = 0; i < kWordHeight && !reads_in_place_; ++i) expand_row(image_, top + i, width_, &rgba_[i * pitch_]);
    const uint8_t* const rows = reads_in_place_ ? image_.row(top) : rgba_.data();
    const size_t pitch = reads_in_place_ ? image_.pitch() : pitch_;
    visit_row(grid_, y, wrapped, [&](const Words& words) { load_words(words, rows, pitch); });
  }

 private:
  const Image& image_;
  const WordGrid& grid_;
  int width_;
  size_t pitch_;
  bool reads_in_place_;
  std::vector<uint8_t> rgba_;
};

/// The 16 bits of colour A or B, if it is opaque or if it is not. A's lowest is left for the mode.
template <size_t kChannels>
HWY_INLINE I16 pack_color(const std::array<I16, kChannels>& color, int end, bool opaque) {
  I16 packed = splat(opaque ? 1 : 0);
  HWY_UNROLL(4)
  for (size_t i = opaque ? 1 : 0; i < 4; ++i) {
    const size_t c = (i + kAlphaChannel) % 4;
    const int bits = kColorBits[end][opaque ? 1 : 0][c];
    packed = hn::ShiftLeftSame(packed, bits) | hn::ShiftRightSame(color[c], 10 - bits);
  }
  return hn::ShiftLeftSame(packed, 1 - end);
}

HWY_INLINE I16 pack_color(const Color<3>& color, int end) { return pack_color(color, end, true); }

HWY_INLINE I16 pack_color(const Color<4>& color, int end) {
  return select(color[kAlphaChannel] == splat(kOpaqueAlpha), pack_color(color, end, true),
                pack_color(color, end, false));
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

/// Writes words where they belong. Padding repeats them, because decoders differ in whether they read it.
class WordWriter {
 public:
  WordWriter(const WordGrid& grid, MutableBytes blocks) : grid_(grid), blocks_(blocks), offsets_(grid.stored().width) {
    for (int x = 0; x < grid.stored().width; ++x) offsets_[x] = word_index(x, 0, grid.stored()) * kWordBytes;
  }

  /// `modulation` has the bits of the upper and of the lower two rows.
  template <class EndsType>
  HWY_INLINE void write(const Words& words, const EndsType& ends, I16 mode,
                        const std::array<I16, 2>& modulation) const {
    std::array<int16_t, 4 * kLanes> packed;
    hn::StoreInterleaved4(modulation[0], modulation[1], pack_color(ends[0], 0) | hn::Min(mode, splat(1)),
                          pack_color(ends[1], 1), D16(), packed.data());
    const Extent stored = grid_.stored();
    const int count = words.count();
    for (int y = words.y(); y < stored.height; y += grid_.rows()) {
      uint8_t* const row = &blocks_[word_index(0, y, stored) * kWordBytes];
      for (int x = words.x(); x < stored.width; x += grid_.columns()) {
        const size_t* const offsets = &offsets_[x];
        for (int lane = 0; lane < count; ++lane) std::memcpy(row + offsets[2 * lane], &packed[4 * lane], kWordBytes);
      }
    }
  }

 private:
  const WordGrid& grid_;
  MutableBytes blocks_;
  /// Where the words of the top row go.
  std::vector<size_t> offsets_;
};

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
