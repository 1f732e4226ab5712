// Fits a grid of weights to the places that texels would like on their lines. Both run from 0 to 64.
//
// A coarse grid is first fitted by least squares, one axis at a time. Coordinate descent then rounds one weight after
// another, so that each makes up for its neighbours.

#if defined(TEXBAKE_CODECS_ASTC_WEIGHTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_WEIGHTS_INL_H
#undef TEXBAKE_CODECS_ASTC_WEIGHTS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_WEIGHTS_INL_H
#endif

#include "codecs/astc/batch-inl.h"
#include "codecs/astc/quantization.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

using GridWeights = std::array<Real, kMaxWeights>;

/// Each lane's range of weights, as in Quantization.
struct Ladders {
  Real step;
  Real inverse_step;
  Real last_level;
  Real shortfall;

  static HWY_INLINE Ladders of(Int range) {
    const Quantization& tables = quantization();
    const Real step = hn::GatherIndex(DF(), tables.weight_steps.data(), range);
    return {step, real(1) / step, hn::GatherIndex(DF(), tables.last_levels.data(), range),
            hn::GatherIndex(DF(), tables.shortfalls.data(), range)};
  }

  /// About one over the number of levels.
  HWY_INLINE Real share() const { return step / (step + real(64)); }

  HWY_INLINE Real round(Real weight) const {
    const Real from_end = hn::Max(hn::Min(weight, real(64) - weight), real(0));
    const Real level = hn::Min(nearest((from_end + shortfall) * inverse_step), last_level);
    const Real value = nearest(level * step - real(0.49f));
    return select(weight > real(32), real(64) - value, value);
  }
};

class GridFitter {
 public:
  GridFitter(Footprint& footprint, Extent size)
      : block_(footprint.size()),
        grid_(footprint.grid(size)),
        across_(grid_axis(block_.width, size.width)),
        down_(grid_axis(block_.height, size.height)) {}

  int count() const { return static_cast<int>(grid_.size.area()); }
  bool is_full() const { return grid_.size == block_; }

  /// Least squares, with all texels counting the same.
  HWY_INLINE void fit(const Field& targets, GridWeights& weights) const {
    if (is_full()) {
      for (int i = 0; i < count(); ++i) weights[i] = targets[i];
      return;
    }
    Field columns;
    transform(across_.fit.data(), grid_.size.width, block_.width, block_.height, targets.data(), columns.data());
    transform(down_.fit.data(), grid_.size.height, block_.height, grid_.size.width, columns.data(), weights.data());
  }

  /// The texels' weights, exactly as a decoder finds them.
  HWY_NOINLINE void infill(const GridWeights& weights, Field& field) const {
    const int texels = static_cast<int>(block_.area());
    if (is_full()) {
      for (int i = 0; i < texels; ++i) field[i] = weights[i];
    } else {
      blend(weights, [&](int i, Real blended) HWY_ATTR { field[i] = as_decoded(blended); });
    }
  }

  /// Moves one weight at a time to its best value given the others, so that each makes up for its neighbours' rounding.
  /// `importance` weighs the texels, unless it is null. Leaves the texels' weights in `field`, as `infill` would.
  HWY_NOINLINE void descend(const Field& targets, const Field* importance, const Ladders& ladders, int passes,
                            GridWeights& weights, Field& field) const {
    Field misses;
    blend(weights, [&](int i, Real blended) HWY_ATTR { misses[i] = targets[i] - blended; });
    for (int pass = 0; pass < passes; ++pass) {
      if (importance != nullptr) {
        sweep<true>(importance, ladders, misses, weights);
      } else {
        sweep<false>(importance, ladders, misses, weights);
      }
    }
    for (size_t i = 0; i < block_.area(); ++i) field[i] = as_decoded(targets[i] - misses[i]);
  }

 private:
  /// A blend of whole weights is a multiple of 1/16, and the decoder rounds its halves up. Float errors below 1/32 do
  /// no harm.
  static HWY_INLINE Real as_decoded(Real blended) { return nearest(blended + real(1.0f / 32)); }

  /// Calls `use` with each texel's number and its unrounded weight.
  template <class Use>
  HWY_INLINE void blend(const GridWeights& weights, const Use& use) const {
    with_constant<2, 4>(grid_.taps, [&]<int kTaps>() HWY_ATTR {
      const std::array<Tap, 4>* const infill = grid_.infill.data();
      for (int i = 0, texels = static_cast<int>(block_.area()); i < texels; ++i) {
        const auto tap = [&](int k) HWY_ATTR { return weights[infill[i][k].index] * real(infill[i][k].share); };
        use(i, kTaps == 2 ? tap(0) + tap(1) : (tap(0) + tap(1)) + (tap(2) + tap(3)));
      }
    });
  }

  template <bool kWeighted>
  HWY_INLINE void sweep(const Field* importance, const Ladders& ladders, Field& misses, GridWeights& weights) const {
    const Tap* first = grid_.reach.data();
    for (const WeightGrid::Visit& visit : grid_.visits) {
      const Tap* const end = grid_.reach.data() + visit.end;
      Real pull = real(0);
      Real stiffness = real(1e-6f);
      for (const Tap* tap = first; tap != end; ++tap) {
        const Real share = kWeighted ? real(tap->share) * (*importance)[tap->index] : real(tap->share);
        pull += share * misses[tap->index];
        if constexpr (kWeighted) stiffness += share * real(tap->share);
      }
      const Real wanted = weights[visit.weight] + (kWeighted ? pull / stiffness : pull * real(visit.compliance));
      const Real chosen = ladders.round(wanted);
      const Real change = chosen - weights[visit.weight];
      weights[visit.weight] = chosen;
      for (; first != end; ++first) misses[first->index] -= change * real(first->share);
    }
  }

  Extent block_;
  const WeightGrid& grid_;
  const GridAxis& across_;
  const GridAxis& down_;
};

/// First guesses at a plane's weights. Where the ends of the weight range fall among the ideal weights decides how much
/// rounding loses. So each of kInsets can be screened on the grid's weights alone, at a small part of the cost of a
/// trial, and only the best are encoded.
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
    // A fit to a coarse grid overshoots. The tenth of a step is empirical.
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
