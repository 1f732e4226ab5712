// First guesses at a plane's weights. Where the ends of the weight range fall among the ideal weights decides how much
// rounding loses. Each of kInsets is therefore screened on the grid's weights alone, at a small part of the cost of a
// trial, and only the best are encoded.

#if defined(TEXBAKE_CODECS_ASTC_GUESSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_GUESSES_INL_H
#undef TEXBAKE_CODECS_ASTC_GUESSES_INL_H
#else
#define TEXBAKE_CODECS_ASTC_GUESSES_INL_H
#endif

#include "codecs/astc/weights-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

class FirstGuesses {
 public:
  /// The unrounded weights, for the caller to fill before `rank`.
  GridWeights& ideal() { return ideal_; }

  /// Orders the insets by what rounding loses. Unless `fit` screens them, they stay in the order of kInsets.
  HWY_NOINLINE void rank(const GridFitter& grid, const Ladders& ladders, const Fit& fit) {
    measure(grid, ladders);
    if (!fit.screens_starts) {
      for (int start = 0; start < fit.starts; ++start) insets_[start] = integer(start);
      return;
    }
    Shortlist best(fit.starts);
    Real squares = real(0);
    for (int i = 0; i < count_; ++i) squares += square(ideal_[i] - mean_);
    for (int number = 0; number < std::ssize(kInsets); ++number) {
      const Stretch stretch = stretch_for(real(kInsets[number].low), real(kInsets[number].high));
      best.offer(hn::Max(squares - kept_by(stretch, ladders), real(0)), number);
    }
    for (int start = 0; start < fit.starts; ++start) insets_[start] = best.number(start);
  }

  /// The guess of that rank.
  HWY_INLINE void round(int start, const Ladders& ladders, GridWeights& weights) const {
    const Int place = insets_[start] + insets_[start];
    const Stretch stretch =
        stretch_for(hn::GatherIndex(DF(), &kInsets[0].low, place), hn::GatherIndex(DF(), &kInsets[0].high, place));
    for (int i = 0; i < count_; ++i) weights[i] = ladders.round(stretch(ideal_[i]));
  }

 private:
  /// Maps ideal weights to the range from 0 to 64.
  struct Stretch {
    Real low;
    Real scale;

    HWY_INLINE Real operator()(Real weight) const { return (weight - low) * scale; }
  };

  HWY_INLINE void measure(const GridFitter& grid, const Ladders& ladders) {
    count_ = grid.count();
    Real low = ideal_[0];
    Real high = ideal_[0];
    Real sum = ideal_[0];
    for (int i = 1; i < count_; ++i) {
      low = hn::Min(low, ideal_[i]);
      high = hn::Max(high, ideal_[i]);
      sum += ideal_[i];
    }
    mean_ = sum * real(1.0f / count_);
    step_ = (high - low) * ladders.share();
    // A fit to a coarse grid overshoots.
    const Real margin = step_ * real(grid.is_full() ? -0.1f : 0.1f);
    low_ = low + margin;
    high_ = high - margin;
  }

  HWY_INLINE Stretch stretch_for(Real low_inset, Real high_inset) const {
    const Real low = low_ + step_ * low_inset;
    return {low, real(64) / hn::Max(high_ - step_ * high_inset - low, real(1))};
  }

  /// How much of the ideal weights' sum of squares the rounded ones explain, once the ends have been fitted to them.
  HWY_INLINE Real kept_by(const Stretch& stretch, const Ladders& ladders) const {
    Real sum = real(0);
    Real squares = real(0);
    Real products = real(0);
    for (int i = 0; i < count_; ++i) {
      const Real weight = ladders.round(stretch(ideal_[i]));
      sum += weight;
      squares = multiply_add<true>(weight, weight, squares);
      products += weight * (ideal_[i] - mean_);
    }
    return square(products) / hn::Max(squares - square(sum) * real(1.0f / count_), real(1));
  }

  GridWeights ideal_;
  /// By rank.
  std::array<Int, kInsets.size()> insets_;
  Real mean_;
  /// Where the ends of the range lie without an inset, and the distance between its levels.
  Real low_;
  Real high_;
  Real step_;
  int count_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
