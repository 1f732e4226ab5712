// Words of the grid in lanes, and what the decoder would make of the texels around them.

#if defined(TEXBAKE_CODECS_PVRTC_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#undef TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#endif

#include <cmath>
#include <cstring>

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

/// Every second word of a row from `x` on, one in each lane, and their neighbours.
class Words {
 public:
  Words(const WordGrid& grid, int x, int y)
      : x_(x),
        y_(y),
        word_width_(grid.word_width()),
        count_(std::min(kLanes, grid.run_length())),
        pitch_(grid.pitch()) {
    for (int i = 0; i < 9; ++i) around_[i] = grid.at(x + i % 3 - 1, y + i / 3 - 1);
  }

  int x() const { return x_; }
  int y() const { return y_; }
  int word_width() const { return word_width_; }
  int count() const { return count_; }

  HWY_INLINE I16 get(int field, int word = kMiddleWord) const {
    return hn::LoadU(D16(), around_[word] + field * pitch_);
  }

  HWY_INLINE void set(int field, I16 values) const {
    int16_t* const destination = around_[kMiddleWord] + field * pitch_;
    if (HWY_LIKELY(count_ == kLanes)) return hn::StoreU(values, D16(), destination);
    std::memcpy(destination, &values, count_ * sizeof(int16_t));
  }

  HWY_INLINE I16 weight(const Tap& tap) const { return get(field::weight(tap.texel), tap.word); }

  template <int kChannels>
  HWY_INLINE Color<kChannels> source(const Tap& tap) const {
    Color<kChannels> color;
    for (int c = 0; c < kChannels; ++c) {
      const I16 pair = get(field::source(tap.texel) + c / 2, tap.word);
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
  std::array<int16_t*, 9> around_;
  int x_;
  int y_;
  int word_width_;
  int count_;
  ptrdiff_t pitch_;
};

/// The bilinear sums of A and B at each tap of a window: 32 times a colour.
template <int kChannels>
using Enlarged = std::array<Ends<kChannels>, kMaxTaps>;

template <int kChannels>
HWY_NOINLINE void enlarge(const Words& words, const Window& window, Enlarged<kChannels>& sums) {
  const int width = words.word_width(), step = kWideWord / width;
  const auto [columns, rows] = window.size;
  // Positions count from the middle of the word above and to the left.
  const int left = window.taps[0].x + width / 2, top = window.taps[0].y + kWordHeight / 2;
  const int left_columns = width - left;
  for (int y = 0; y < rows; ++y) {
    const int above = (top + y) / kWordHeight * 3;
    const I16 down = splat((top + y) % kWordHeight);
    for (int i = 0; i < 2 * kChannels; ++i) {
      const int end = i % 2, c = i / 2;
      std::array<I16, 3> at_words;
      for (int x = 0; x < 3; ++x) {
        const I16 upper = words.get(field::kColors + 4 * end + c, above + x);
        at_words[x] = hn::ShiftLeft<2>(upper) + (words.get(field::kColors + 4 * end + c, above + 3 + x) - upper) * down;
      }
      Ends<kChannels>* const middle = &sums[y * columns + left_columns];
      const I16 leftwards = (at_words[0] - at_words[1]) * splat(step);
      const I16 rightwards = (at_words[2] - at_words[1]) * splat(step);
      I16 sum = hn::ShiftLeft<3>(at_words[1]);
      for (int x = 1; x <= left_columns; ++x) middle[-x][end][c] = sum += leftwards;
      sum = hn::ShiftLeft<3>(at_words[1]);
      for (int x = 0; x < columns - left_columns; ++x, sum += rightwards) middle[x][end][c] = sum;
    }
  }
}

/// The decoder's eight-bit value for a bilinear sum.
HWY_INLINE I16 to_byte(I16 sum, int channel) {
  return hn::ShiftRight<7>(sum) + (channel == kAlphaChannel ? hn::ShiftRight<11>(sum) : hn::ShiftRight<12>(sum));
}

/// How much errors count.
struct Metric {
  explicit Metric(const EncodeSettings& settings)
      : least_visibility(settings.alpha_is_opacity ? kHiddenVisibility : kOne) {
    const float largest = *std::max_element(settings.weights.begin(), settings.weights.end());
    for (size_t c = 0; c < 4; ++c) {
      weights[c] = settings.weights[c] / largest;
      scales[c] = static_cast<int>(std::sqrt(weights[c]) * kOne);
    }
  }

  /// The factor on a texel's colour differences, with 15 fraction bits.
  HWY_INLINE I16 visibility(I16 alpha) const { return hn::Max(hn::ShiftLeft<7>(alpha), splat(least_visibility)); }

  static constexpr int kOne = 32767;
  /// Hidden colour still shows through filtering, and where alpha decodes too high.
  static constexpr int kHiddenVisibility = kOne / 8;

  int least_visibility;
  ChannelWeights weights;
  /// The factors on differences, with 15 fraction bits.
  std::array<int, 4> scales;
};

template <size_t kChannels>
HWY_INLINE F32 dot(const std::array<I16, kChannels>& a, const std::array<I16, kChannels>& b) {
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
HWY_INLINE Target target_of(const Words& words, const Tap& tap, const Ends<kChannels>& sums, const Metric& metric) {
  const Color<kChannels> source = words.source<kChannels>(tap);
  Color<kChannels> offset, span;
  for (int c = 0; c < kChannels; ++c) {
    I16 scale = splat(metric.scales[c]);
    if (kChannels == 4 && c != kAlphaChannel) scale = hn::MulFixedPoint15(scale, metric.visibility(source.back()));
    const I16 a = to_byte(sums[0][c], c);
    offset[c] = hn::MulFixedPoint15(hn::ShiftLeft<3>(source[c] - a), scale);
    span[c] = hn::MulFixedPoint15(hn::ShiftLeft<3>(to_byte(sums[1][c], c) - a), scale);
  }
  const F32 along = dot(offset, span), length = dot(span, span);
  const F32 fraction = along / max(length, splat_float(1));
  Target target = {{fraction * kFullWeight, length * (1.0f / (kFullWeight * kFullWeight))},
                   dot(offset, offset) - along * fraction,
                   splat_float(kForbidden)};
  if constexpr (kChannels == 4) {
    const I16 alpha = source[kAlphaChannel];
    for (int c = 0; c < 3; ++c) offset[c] -= hn::ShiftRight<1>(span[c]);
    offset[kAlphaChannel] = hn::MulFixedPoint15(hn::ShiftLeft<3>(alpha), splat(metric.scales[kAlphaChannel]));
    target.hole_error = select(alpha < splat(128), dot(offset, offset), target.hole_error);
    obey_lock(words.get(field::kLocked, tap.word), sums[0][kAlphaChannel], sums[1][kAlphaChannel], target.error);
  }
  return target;
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
