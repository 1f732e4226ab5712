// The two colour images around a word, enlarged as the decoder does it.

#if defined(TEXBAKE_CODECS_PVRTC_ENLARGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_ENLARGE_INL_H
#undef TEXBAKE_CODECS_PVRTC_ENLARGE_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_ENLARGE_INL_H
#endif

#include "codecs/pvrtc/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

/// The bilinear sums of A and B at each tap of a window: 32 times a colour.
template <int kChannels>
using Enlarged = std::array<Ends<kChannels>, kMaxTaps>;

/// One colour of the word `above` and of the word below that, blended with factors that add up to 4.
template <int kChannels>
HWY_INLINE Color<kChannels> blend_down(const Words& words, int end, int above, I16 lower_factor) {
  Color<kChannels> blend;
  for (int c = 0; c < kChannels; ++c) {
    const int index = field::kColors + 4 * end + c;
    const I16 upper = words.get(index, above);
    blend[c] = hn::ShiftLeft<2>(upper) + (words.get(index, above + 3) - upper) * lower_factor;
  }
  return blend;
}

/// Writes `count` sums, from the middle of a word towards the colour of the word on one side.
template <int kSide, int kChannels>
HWY_INLINE void blend_across(const Color<kChannels>& middle, const Color<kChannels>& beside, I16 eighths_per_texel,
                             int count, int end, Ends<kChannels>* sums) {
  Color<kChannels> sum;
  Color<kChannels> step;
  for (int c = 0; c < kChannels; ++c) {
    sum[c] = hn::ShiftLeft<3>(middle[c]);
    step[c] = (beside[c] - middle[c]) * eighths_per_texel;
  }
  for (int x = 0; x < count; ++x) {
    for (int c = 0; c < kChannels; ++c) {
      sums[kSide * x][end][c] = sum[c];
      sum[c] += step[c];
    }
  }
}

template <int kChannels>
HWY_NOINLINE void enlarge(const Words& shared_words, const Window& window, Enlarged<kChannels>& sums) {
  const Words words = shared_words;  // A copy, which the stores below cannot alias.
  const I16 step = splat(words.word_width() == kWideWord ? 1 : 2);
  const auto [columns, rows] = window.size;
  const int left_columns = words.word_width() / 2 - window.taps[0].x;
  // Counted from the middle of the word above.
  const int top = window.taps[0].y + kWordHeight / 2;
  for (int y = 0; y < rows; ++y) {
    const int above = (top + y) / kWordHeight * 3;
    const I16 down = splat((top + y) % kWordHeight);
    Ends<kChannels>* const row = &sums[y * columns + left_columns];
    for (int end = 0; end < 2; ++end) {
      const Color<kChannels> middle = blend_down<kChannels>(words, end, above + 1, down);
      blend_across<-1, kChannels>(middle, blend_down<kChannels>(words, end, above, down), step, left_columns + 1, end,
                                  row);
      blend_across<1, kChannels>(middle, blend_down<kChannels>(words, end, above + 2, down), step,
                                 columns - left_columns, end, row);
    }
  }
}

/// The decoder's eight-bit value for a bilinear sum.
HWY_INLINE I16 to_byte(I16 sum, int channel) {
  return hn::ShiftRight<7>(sum) + (channel == kAlphaChannel ? hn::ShiftRight<11>(sum) : hn::ShiftRight<12>(sum));
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
