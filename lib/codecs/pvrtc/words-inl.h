// Words of the grid in lanes, and what the decoder would make of the texels around them.

#if defined(TEXBAKE_CODECS_PVRTC_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#undef TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#endif

#include <cmath>

#include "codecs/pvrtc/word_grid.h"
#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

using namespace pvrtc;  // NOLINT(google-build-using-namespace): this is the same family's per-target half.

/// RGB or RGBA.
template <int kChannels>
using Color = std::array<I16, kChannels>;
/// Colours A and B.
template <int kChannels>
using Ends = std::array<Color<kChannels>, 2>;
inline constexpr int kAlphaChannel = 3;
/// 0 for R, G and B, which are treated alike, and 1 for alpha.
constexpr int kind_of(int channel) { return channel / kAlphaChannel; }

/// Every second word of a row from `x` on, one in each lane, and their neighbours.
class Words {
 public:
  Words(const WordGrid& grid, int x, int y)
      : x_(x),
        y_(y),
        word_width_(grid.word_width()),
        count_(std::min(kLanes, grid.run_length())),
        sources_(grid.first_source_field()),
        pitch_(grid.pitch()) {
    for (int i = 0; i < 9; ++i) around_[i] = grid.at(x + i % 3 - 1, y + i / 3 - 1);
  }

  /// Moves on to the next words of the run.
  void advance() {
    x_ += 2 * kLanes;
    for (int16_t*& fields : around_) fields += kLanes;
  }

  int x() const { return x_; }
  int y() const { return y_; }
  int word_width() const { return word_width_; }
  int source_field(int texel) const { return sources_ + 2 * texel; }
  int count() const { return count_; }

  HWY_INLINE I16 get(int field, int word = kMiddleWord) const {
    return hn::LoadU(D16(), around_[word] + field * pitch_);
  }

  HWY_INLINE void set(int field, I16 values) const {
    int16_t* const destination = around_[kMiddleWord] + field * pitch_;
    if (HWY_LIKELY(count_ == kLanes)) return hn::StoreU(values, D16(), destination);
    store_some(values, destination);
  }

  HWY_INLINE I16 weight(const Tap& tap) const { return get(field::weight(tap.texel), tap.word); }

  template <int kChannels>
  HWY_INLINE Color<kChannels> source(const Tap& tap) const {
    Color<kChannels> color;
    for (int c = 0; c < kChannels; ++c) {
      const I16 pair = get(source_field(tap.texel) + c / 2, tap.word);
      color[c] = c % 2 == 0 ? pair & splat(0xFF) : shift_right_unsigned<8>(pair);
    }
    return color;
  }

  template <int kChannels>
  HWY_INLINE Ends<kChannels> ends() const {
    Ends<kChannels> ends;
    for (int i = 0; i < 2 * kChannels; ++i) ends[i % 2][i / 2] = get(field::kColors + i % 2 * 4 + i / 2);
    return ends;
  }

  template <class EndsType>
  HWY_INLINE void set_ends(const EndsType& ends) const {
    for (size_t i = 0; i < 2 * ends[0].size(); ++i) set(field::kColors + i % 2 * 4 + i / 2, ends[i % 2][i / 2]);
  }

  /// Values from -1 to 1 that depend only on a word's place and on `seed`.
  HWY_INLINE F32 noise(int seed) const {
    const I16 lanes = hn::Iota(D16(), 0);
    I16 bits = (lanes + lanes + splat(x_)) * splat(0x9E37) + splat(y_ * 0x6D2B);
    bits = (bits ^ shift_right_unsigned<7>(bits)) * splat(0x2C1B) + splat(seed * 0x3D4D);
    bits = (bits ^ shift_right_unsigned<8>(bits)) * splat(0x88B5);
    bits = (bits ^ shift_right_unsigned<7>(bits)) * splat(0xDB2D);
    return to_float(bits) * (1.0f / 32768);
  }

 private:
  HWY_NOINLINE void store_some(I16 values, int16_t* destination) const {
    std::array<int16_t, kLanes> lanes;
    hn::StoreU(values, D16(), lanes.data());
    std::copy_n(lanes.begin(), count_, destination);
  }

  std::array<int16_t*, 9> around_;
  int x_;
  int y_;
  int word_width_;
  int count_;
  int sources_;
  ptrdiff_t pitch_;
};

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

/// How much errors count. Factors apply to differences, not to their squares, and have 15 fraction bits.
class Metric {
 public:
  explicit Metric(const EncodeSettings& settings) : least_visibility_(settings.alpha_is_opacity ? kHidden : kOne) {
    const float largest = *std::max_element(settings.weights.begin(), settings.weights.end());
    for (size_t c = 0; c < 4; ++c) {
      weights_[c] = settings.weights[c] / largest;
      factors_[c] = static_cast<int>(std::sqrt(weights_[c]) * kOne);
    }
  }

  float weight(size_t channel) const { return weights_[channel]; }
  HWY_INLINE I16 channel_factor(int channel) const { return splat(factors_[channel]); }

  /// The further factors on the colour and on the alpha of a texel that has this alpha.
  HWY_INLINE std::array<I16, 2> texel_factors(I16 alpha) const {
    const I16 visibility = hn::Max(hn::ShiftLeft<7>(alpha), splat(least_visibility_));
    return {hn::MulFixedPoint15(visibility, splat(kOrdinary)), select(alpha == zero(), splat(kOne), splat(kOrdinary))};
  }

 private:
  static constexpr int kOne = 32767;
  /// Alpha that leaks into clear texels shows as a halo, so it counts twice as much as any other error.
  static constexpr int kOrdinary = kOne / 2;
  /// Hidden colour still shows through filtering, and where alpha decodes too high.
  static constexpr int kHidden = kOne / 8;

  int least_visibility_;
  ChannelWeights weights_;
  std::array<int, 4> factors_;
};

/// Noise on the ideal weights. It lets the colours drift out of arrangements that are only locally the best.
struct Jitter {
  float amplitude = 0;
  int seed = 0;
};

template <size_t kChannels>
HWY_INLINE F32 dot_product(const std::array<I16, kChannels>& a, const std::array<I16, kChannels>& b) {
  const I32 rest = kChannels == 4 ? dot2(a[2], b[2], a.back(), b.back()) : dot2(a[2], b[2], zero(), zero());
  return to_float(dot2(a[0], b[0], a[1], b[1]) + rest);
}

/// A texel's error as a function of its weight.
struct Parabola {
  HWY_INLINE F32 at(const F32& weight) const {
    const F32 miss = weight - ideal;
    return steepness * miss * miss;
  }

  F32 ideal;
  F32 steepness;
};

/// All that is needed to choose a texel's weight. Errors are 64 times the weighted squares.
struct Target {
  Parabola error;
  /// What remains at the ideal weight.
  F32 least_error;
  /// The whole error as a hole.
  F32 hole_error;
};

/// More than any word's error.
inline constexpr float kForbidden = 1e12f;

/// Makes a locked texel take the weight that is sure to keep its alpha, unless every weight does: the encoder holds
/// A clear and B opaque wherever they reach such a texel.
HWY_INLINE void obey_lock(I16 lock, I16 alpha_of_a, I16 alpha_of_b, Parabola& error) {
  const Mask bound = hn::And(lock != zero(), alpha_of_a != alpha_of_b);
  if (!any(bound)) return;
  error = {select(bound, to_float(hn::IfThenElseZero(lock == splat(kAllOpaque), splat(kFullWeight))), error.ideal),
           select(bound, splat_float(kForbidden), error.steepness)};
}

template <int kChannels>
HWY_INLINE Target target_of(const Words& words, const Tap& tap, const Ends<kChannels>& sums, const Metric& metric,
                            Jitter jitter) {
  // The decoder rounds blends down, by this many eighths on average.
  constexpr int kRoundingLoss = 2;
  const Color<kChannels> source = words.source<kChannels>(tap);
  Color<kChannels> factors;
  Color<kChannels> offset;
  Color<kChannels> span;
  for (int c = 0; c < kChannels; ++c) {
    factors[c] = metric.channel_factor(c);
    if (kChannels == 4) factors[c] = hn::MulFixedPoint15(factors[c], metric.texel_factors(source.back())[kind_of(c)]);
    const I16 a = to_byte(sums[0][c], c);
    offset[c] = hn::MulFixedPoint15(hn::ShiftLeft<3>(source[c] - a) + splat(kRoundingLoss), factors[c]);
    span[c] = hn::MulFixedPoint15(hn::ShiftLeft<3>(to_byte(sums[1][c], c) - a), factors[c]);
  }
  const F32 along = dot_product(offset, span);
  const F32 length = dot_product(span, span);
  const F32 fraction = along / max(length, splat_float(1));
  Target target = {{fraction * kFullWeight, length * (1.0f / (kFullWeight * kFullWeight))},
                   dot_product(offset, offset) - along * fraction,
                   splat_float(kForbidden)};
  if (jitter.amplitude > 0) {
    target.error.ideal = target.error.ideal + words.noise(jitter.seed * 32 + tap.texel) * jitter.amplitude;
  }
  if constexpr (kChannels == 4) {
    const I16 alpha = source[kAlphaChannel];
    for (int c = 0; c < 3; ++c) offset[c] -= hn::ShiftRight<1>(span[c]);
    offset[kAlphaChannel] = hn::MulFixedPoint15(hn::ShiftLeft<3>(alpha), factors[kAlphaChannel]);
    target.hole_error = select(alpha < splat(128), dot_product(offset, offset), target.hole_error);
    obey_lock(words.get(field::kLocked, tap.word), sums[0][kAlphaChannel], sums[1][kAlphaChannel], target.error);
  }
  return target;
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
