// The fastest level at 4 bits per pixel: colours from bounding boxes, and for each texel the nearest weight.
//
// No step looks further than the next row of words, so the steps follow one another down the surface, a row apart, and
// only four rows are ever held.
//
// Scales: a stored colour has five bits times kLevel, up to 992. Enlarged, it is 32 times that, up to 31,744, which is
// 124 for each step of a byte (120 for alpha, whose top is 30 of 31). So any difference of two enlarged values fits 16
// bits, and the bilinear weights, all quarters, are exact as repeated averages.

#if defined(TEXBAKE_CODECS_PVRTC_ONE_PASS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_ONE_PASS_INL_H
#undef TEXBAKE_CODECS_PVRTC_ONE_PASS_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_ONE_PASS_INL_H
#endif

#include "codecs/pvrtc/seed-inl.h"
#include "codecs/pvrtc/transfer-inl.h"
#include "texbake/threads.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

/// The values at a word's four columns or rows, from those of the word and of its neighbours on either side.
HWY_INLINE std::array<U16, 4> blend_between(U16 before, U16 own, U16 after) {
  const U16 halfway = hn::AverageRound(before, own);
  return {halfway, hn::AverageRound(halfway, own), own, hn::AverageRound(hn::AverageRound(own, after), own)};
}

/// One channel of A or B at the word's own texels, as `enlarge` gives it.
HWY_INLINE void enlarge_field(const Words& words, int index, Plane& sums) {
  const auto at = [&](int word) HWY_ATTR {
    assert(all_within(words.get(index, word), 0, 31 * kLevel, words.count()));
    return as_unsigned(hn::ShiftLeft<5>(words.get(index, word)));
  };
  const std::array<U16, 4> left = blend_between(at(0), at(3), at(6));
  const std::array<U16, 4> middle = blend_between(at(1), at(4), at(7));
  const std::array<U16, 4> right = blend_between(at(2), at(5), at(8));
  HWY_UNROLL(4)
  for (size_t y = 0; y < 4; ++y) {
    const std::array<U16, 4> row = blend_between(left[y], middle[y], right[y]);
    HWY_UNROLL(4)
    for (size_t x = 0; x < 4; ++x) sums[4 * y + x] = as_signed(row[x]);
  }
}

/// A texel's ideal weight is along / length. Both are products of enlarged values, over 2^15 times the channels.
struct Projection {
  I16 along;
  I16 length;
};

/// Projects texels on the spans from A to B. Unlike texel_error_of it keeps to 16 bits and ignores the decoder's
/// rounding, and the undershoot, which this level does not have.
template <int kChannels>
class Projector {
 public:
  HWY_INLINE Projector(const Words& words, const ErrorWeights& metric) : words_(words), metric_(metric) {
    HWY_UNROLL(4)
    for (int c = 0; c < kChannels; ++c) {
      for (int end = 0; end < 2; ++end) enlarge_field(words, field::kColors + 4 * end + c, sums_[end][c]);
      // With these, the products of all channels add up within 16 bits.
      shares_[c] = splat(static_cast<int>(metric.weight(c) * (INT16_MAX / kChannels)));
    }
  }

  HWY_INLINE Projection of(int texel) const {
    const Color<kChannels> source = words_.source<kChannels>({.word = kMiddleWord, .texel = texel});
    Projection color = {zero(), zero()};
    HWY_UNROLL(3)
    for (int c = 0; c < 3; ++c) {
      const Projection channel = of_channel(texel, c, source[c]);
      color = {color.along + channel.along, color.length + channel.length};
    }
    if constexpr (kChannels == 3) {
      return color;
    } else {
      const Projection alpha = of_channel(texel, kAlphaChannel, source[kAlphaChannel]);
      const I16 weight = metric_.color_against_alpha(source[kAlphaChannel]);
      return {hn::MulFixedPoint15(color.along, weight) + alpha.along,
              hn::MulFixedPoint15(color.length, weight) + alpha.length};
    }
  }

  HWY_INLINE Mask alpha_varies(int texel) const { return sums_[0].back()[texel] != sums_[1].back()[texel]; }

 private:
  HWY_INLINE Projection of_channel(int texel, int c, I16 byte) const {
    constexpr int kColorStep = 31 * kLevel * 32 / 256;
    constexpr int kAlphaStep = kOpaqueAlpha * 32 / 256;
    static_assert(256 * kColorStep <= INT16_MAX);
    // One more step makes up for the decoder's rounding down.
    const I16 wanted = byte * splat(c == kAlphaChannel ? kAlphaStep : kColorStep) + splat(kColorStep);
    const I16 span = sums_[1][c][texel] - sums_[0][c][texel];
    const I16 axis = hn::MulFixedPoint15(span, shares_[c]);
    return {hn::MulFixedPoint15(wanted - sums_[0][c][texel], axis), hn::MulFixedPoint15(span, axis)};
  }

  std::array<std::array<Plane, kChannels>, 2> sums_;
  Color<kChannels> shares_;
  const Words& words_;
  const ErrorWeights& metric_;
};

/// Minus the code of the nearest standard weight. Halfway between them lie 3, 8 and 13 sixteenths.
HWY_INLINE I16 minus_nearest_code(const Projection& texel) {
  const I16 first = scale_rounded(texel.length, 3, 16);
  return all_bits(texel.along > first) + all_bits(texel.along > hn::ShiftRight<1>(texel.length)) +
         all_bits(texel.along > texel.length - first);
}

template <int kChannels>
HWY_NOINLINE void modulate_and_write(const Words& words, const ErrorWeights& metric, const WordWriter& writer) {
  const Projector<kChannels> projector(words, metric);
  const I16 lock = kChannels == 4 ? words.get(field::kLocked) : zero();
  const I16 minus_locked_code = hn::IfThenElseZero(lock == splat(kAllOpaque), splat(-3));
  std::array<I16, 2> codes;
  for (int half = 0; half < 2; ++half) {
    I16 bits = zero();
    for (int texel = 8 * half + 7; texel >= 8 * half; --texel) {
      const Projection projection = projector.of(texel);
      assert(all_within(projection.length, 0, INT16_MAX, words.count()));
      I16 minus_code = minus_nearest_code(projection);
      // As obey_lock does.
      if (kChannels == 4)
        minus_code = select(hn::And(lock != zero(), projector.alpha_varies(texel)), minus_locked_code, minus_code);
      bits = hn::ShiftLeft<2>(bits) - minus_code;
    }
    codes[half] = bits;
  }
  writer.write(words, words.ends<kChannels>(), zero(), codes);
}

/// Encodes rows `first` to `end` of a surface's words. The three rows on either side bear on them.
template <int kChannels>
HWY_NOINLINE void encode_band(const Image& image, int first, int end, const ErrorWeights& metric, MutableBytes blocks) {
  const WordGrid grid(image.extent(), kNarrowWord, 4);
  RowLoader loader(image, grid);
  const WordWriter writer(grid, blocks);
  for (int y = first - 3; y < end + 3; ++y) {
    loader.load(y, {field::kUniform, field::kUniform + 1});
    if (kChannels == 4 && y - 1 >= first - 2) visit_row(grid, y - 1, kLockField, find_locked);
    if (y - 2 < first - 1) continue;
    if (kChannels == 4) visit_row(grid, y - 2, {}, find_reach_of_locked);
    visit_row(grid, y - 2, kColorFields, seed_from_box<kChannels>);
    if (y - 3 < first) continue;
    visit_row(grid, y - 3, {}, [&](const Words& words) { modulate_and_write<kChannels>(words, metric, writer); });
  }
}

template <int kChannels>
void encode_in_one_pass(const Image& image, const EncodeSettings& settings, MutableBytes blocks) {
  // Bands do not change the result. Tall ones waste less on the rows around them.
  constexpr int kBandRows = 128;
  const ErrorWeights metric(settings);
  const int rows = std::max(1, image.height() / kWordHeight);
  const int bands = std::max(1, rows / kBandRows);
  parallel_for(bands, [&](size_t i) {
    const int first = static_cast<int>(i) * (rows / bands);
    encode_band<kChannels>(image, first, first + rows / bands, metric, blocks);
    if (settings.progress) settings.progress(image.extent().area() / bands);
  });
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
