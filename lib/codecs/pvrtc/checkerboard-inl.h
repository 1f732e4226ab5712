// Chooses modes and weights at 2 bits per pixel, where half the texels may take theirs from their neighbours.

#if defined(TEXBAKE_CODECS_PVRTC_CHECKERBOARD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_CHECKERBOARD_INL_H
#undef TEXBAKE_CODECS_PVRTC_CHECKERBOARD_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_CHECKERBOARD_INL_H
#endif

#include "codecs/pvrtc/error-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

HWY_INLINE I16 splat_mode(GapMode mode) { return splat(static_cast<int>(mode)); }

/// The weights of a wide word and of two texels all round, which decide the gaps that touch the word.
class Checkerboard {
 public:
  static constexpr int kMargin = 2, kPitch = kWideWord + 2 * kMargin, kSize = kPitch * (kWordHeight + 2 * kMargin);

  static constexpr int place(int x, int y) { return (y + kMargin) * kPitch + x + kMargin; }
  static constexpr int place_of_texel(int texel) { return place(texel % kWideWord, texel / kWideWord); }
  /// Samples are the texels with even x + y, and gaps the others. A word has 16 of each.
  static constexpr int texel_of_sample(int sample) { return 2 * sample + sample / 4 % 2; }
  static constexpr int texel_of_gap(int gap) { return texel_of_sample(gap) ^ 1; }

  /// `window` is the word and kMargin.
  Checkerboard(const Words& words, const Window& window) {
    for (int i = 0; i < kSize; ++i) {
      const Tap& tap = window.taps[i];
      if ((tap.x + tap.y) % 2 == 0) weights[i] = words.weight(tap);
    }
  }

  /// The quarters that a gap takes from each neighbour in its row. Each in its column gives what is left of 2.
  static HWY_INLINE I16 row_factor(I16 mode) {
    return select(mode == splat_mode(GapMode::Horizontal), splat(2),
                  hn::IfThenElseZero(mode != splat_mode(GapMode::Vertical), splat(1)));
  }

  /// Four times a gap's weight, before it is rounded down.
  HWY_INLINE I16 gap_sum(int at, I16 along_row) const {
    return (weights[at - 1] + weights[at + 1]) * along_row +
           (weights[at - kPitch] + weights[at + kPitch]) * (splat(2) - along_row) + splat(2);
  }

  std::array<I16, kSize> weights;
};

/// At 2 bits per pixel a sample also feeds the gaps beside it, some of them in other words. Each mode improves the
/// samples one after another against all that they feed, and the word takes the best mode.
class WideModulator {
 public:
  using Board = Checkerboard;

  WideModulator(const Words& words, const Window& board_window) : words_(words), start_(words, board_window) {}

  /// `rim` is the word and one texel all round.
  template <int kChannels>
  HWY_NOINLINE void aim(const Window& rim, const ErrorWeights& metric, Jitter jitter) {
    Enlarged<kChannels> sums;
    enlarge<kChannels>(words_, rim, sums);
    for (size_t i = 0; i < rim.taps.size(); ++i) {
      const Tap& tap = rim.taps[i];
      const bool is_own = tap.word == kMiddleWord;
      const bool is_gap_beside = tap.word % 2 == 1 && (tap.x + tap.y) % 2 != 0;
      if (!is_own && !is_gap_beside) continue;
      const int at = Board::place(tap.x, tap.y);
      errors_[at] = texel_error_of<kChannels>(words_, tap, sums[i], metric, jitter).parabola;
      if (is_own) continue;
      const I16 mode = words_.get(field::kMode, tap.word);
      row_factors_[at] = Board::row_factor(mode);
      errors_[at].steepness = select(mode == splat_mode(GapMode::Direct), splat_float(0), errors_[at].steepness);
      outer_gaps_[outer_gap_count_++] = at;
    }
  }

  /// Stores the mode, the samples, and the gaps of Direct words.
  HWY_NOINLINE void choose(int passes) {
    Choice best = {zero(), splat_float(1e30f)};
    std::array<I16, 32> chosen = {};
    for (const GapMode mode : {GapMode::Direct, GapMode::AllFour, GapMode::Horizontal, GapMode::Vertical}) {
      Board board = start_;
      for (int i = 0; i < 16; ++i)
        row_factors_[Board::place_of_texel(Board::texel_of_gap(i))] = Board::row_factor(splat_mode(mode));
      for (int i = 0; i < 16 * (mode == GapMode::Direct ? 1 : passes); ++i) improve(board, i % 16, mode);
      const F32 error = fill_gaps(board, mode);
      const Mask better = error < best.error;
      for (int i = 0; i < 32; ++i) chosen[i] = select(better, board.weights[Board::place_of_texel(i)], chosen[i]);
      best.consider({splat_mode(mode), error});
    }
    words_.set(field::kMode, best.value);
    for (int i = 0; i < 32; ++i) words_.set(field::weight(i), chosen[i]);
  }

 private:
  /// Gives one sample its best weight.
  HWY_NOINLINE void improve(Board& board, int sample, GapMode mode) const {
    const int texel = Board::texel_of_sample(sample);
    const int at = Board::place_of_texel(texel);
    const int x = texel % kWideWord;
    const int y = texel / kWideWord;
    const bool one_bit = mode == GapMode::Direct || sample == kFirstFlagSample ||
                         (sample == kSecondFlagSample && mode != GapMode::AllFour);
    const int stride = one_bit ? 3 : 1;
    std::array<F32, 4> errors;
    for (int code = 0; code < 4; ++code)
      errors[code] = errors_[at].at(splat_float(static_cast<float>(kStandardWeights[code])));
    const std::array<int, 4> sides = {-1, 1, -Board::kPitch, Board::kPitch};
    const std::array<bool, 4> is_outer = {x == 0, x == kWideWord - 1, y == 0, y == kWordHeight - 1};
    board.weights[at] = zero();
    for (int side = 0; side < 4; ++side) {
      const bool in_row = side < 2;
      const bool feeds = mode == GapMode::AllFour || mode == (in_row ? GapMode::Horizontal : GapMode::Vertical);
      if (!feeds && !is_outer[side]) continue;
      const int gap = at + sides[side];
      const I16 rest = board.gap_sum(gap, row_factors_[gap]);
      const I16 factor = in_row ? row_factors_[gap] : splat(2) - row_factors_[gap];
      for (int code = 0; code < 4; code += stride) {
        const I16 weight = hn::ShiftRight<2>(rest + factor * splat(kStandardWeights[code]));
        errors[code] = errors[code] + errors_[gap].at(to_float(weight));
      }
    }
    Choice best = {zero(), errors[0]};
    for (int code = stride; code < 4; code += stride) best.consider({splat(kStandardWeights[code]), errors[code]});
    board.weights[at] = best.value;
  }

  /// Returns the error of all that the word decides.
  HWY_NOINLINE F32 fill_gaps(Board& board, GapMode mode) const {
    F32 error = splat_float(0);
    for (int i = 0; i < 16; ++i) {
      const int gap = Board::place_of_texel(Board::texel_of_gap(i));
      const int sample = Board::place_of_texel(Board::texel_of_sample(i));
      board.weights[gap] =
          mode == GapMode::Direct
              ? hn::IfThenElseZero(splat_float(kFullWeight * 0.5f) < errors_[gap].ideal, splat(kFullWeight))
              : hn::ShiftRight<2>(board.gap_sum(gap, row_factors_[gap]));
      error =
          error + errors_[gap].at(to_float(board.weights[gap])) + errors_[sample].at(to_float(board.weights[sample]));
    }
    for (const int gap : outer_gaps_) {
      error = error + errors_[gap].at(to_float(hn::ShiftRight<2>(board.gap_sum(gap, row_factors_[gap]))));
    }
    return error;
  }

  const Words& words_;
  Board start_;
  std::array<Parabola, Board::kSize> errors_;
  std::array<I16, Board::kSize> row_factors_;
  /// The neighbours' gaps that touch the word.
  std::array<int, kWideWord + kWordHeight> outer_gaps_;
  int outer_gap_count_ = 0;
};

/// Gives a word the mode and weights that its neighbours assume until it has chosen its own.
inline HWY_NOINLINE void start_checkerboard(const Words& words) {
  words.set(field::kMode, splat_mode(GapMode::AllFour));
  for (int i = 0; i < words.texels(); ++i) words.set(field::weight(i), splat(kFullWeight / 2));
}

/// Brings the gaps of wide words up to date with the samples around them.
inline HWY_NOINLINE void interpolate_gaps(const Words& words, const Window& board_window) {
  const Checkerboard board(words, board_window);
  const I16 mode = words.get(field::kMode);
  const I16 row_factor = Checkerboard::row_factor(mode);
  for (int i = 0; i < 16; ++i) {
    const int texel = Checkerboard::texel_of_gap(i);
    const I16 mean = hn::ShiftRight<2>(board.gap_sum(Checkerboard::place_of_texel(texel), row_factor));
    words.set(field::weight(texel), select(mode == splat_mode(GapMode::Direct), words.get(field::weight(texel)), mean));
  }
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
