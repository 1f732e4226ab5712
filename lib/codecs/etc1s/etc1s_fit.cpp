// The endpoint that each block would choose for itself, and how much its error matters.

#include "codecs/etc1s/etc1s_work.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/etc1s/etc1s_fit.cpp"
#include <hwy/foreach_target.h>

#include "simd/blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc1s_lanes {
namespace {

using etc1s::kPlainImportance;

/// By selector.
using Levels = std::array<I16, 4>;

HWY_INLINE Levels modifiers_of(I16 table) {
  const I16 small = look_up(etc::kSmallModifiers, table);
  const I16 large = look_up(etc::kLargeModifiers, table);
  return {hn::Neg(large), hn::Neg(small), small, large};
}

HWY_INLINE I16 widened(I16 stored) { return hn::ShiftRight<2>(stored * splat(33)); }

/// A table, and the brightness around which its modifiers lie.
struct Ladder {
  I16 table;
  I16 centre;
  F32 error;
};

/// Gives each texel its nearest modifier, and then moves the centre by the mean of what is left.
HWY_INLINE Ladder fit_ladder(const Plane& lumas, I16 table, I16 centre) {
  Levels levels = modifiers_of(table);
  for (I16& level : levels) level = clamp(centre + level, 0, 255);
  const I16 lower = hn::ShiftRight<1>(levels[0] + levels[1]);
  const I16 upper = hn::ShiftRight<1>(levels[2] + levels[3]);
  I16 sum = zero();
  I16 squares = zero();
  for (const I16& luma : lumas) {
    const I16 miss = luma - select(luma > centre, select(luma > upper, levels[3], levels[2]),
                                   select(luma > lower, levels[1], levels[0]));
    sum += miss;
    squares = add_capped(squares, miss * miss);
  }
  // A sum that has overflowed cannot be corrected.
  const F32 moved = to_float(hn::IfThenZeroElse(squares == splat(-1), sum));
  return {table, centre + scale_rounded(sum, 1, 16), unsigned_to_float(squares) - moved * moved * (1.f / 16)};
}

/// Tries the tables around the last one whose large modifiers the texels span.
HWY_NOINLINE Ladder best_ladder(const Plane& lumas, I16 mean, int centres) {
  const Range range = range_of(lumas);
  I16 spanned = zero();
  for (size_t table = 1; table < 8; ++table)
    spanned -= all_bits(range.high - range.low > splat(2 * etc::kLargeModifiers[table]));
  Ladder best = {zero(), mean, splat_float(1e9f)};
  for (int step = 0; step < 3; ++step) {
    const I16 table = clamp(spanned - splat(1), 0, 5) + splat(step);
    const I16 middle = hn::ShiftRight<1>(range.low + range.high);
    // Moved by this much, three of the four levels lie around the centre.
    const I16 aside = scale_rounded(look_up(etc::kLargeModifiers, table) - look_up(etc::kSmallModifiers, table), 1, 2);
    const std::array<I16, 6> starts = {mean, middle, middle + aside, middle - aside, mean + aside, mean - aside};
    for (const I16& centre : std::span(starts).first(centres)) {
      const Ladder other = fit_ladder(lumas, table, centre);

      const Mask better = other.error < best.error;
      best = {select(better, other.table, best.table), select(better, other.centre, best.centre),
              min(other.error, best.error)};
    }
  }
  return best;
}

/// The weighted mean of R, G and B.
class LumaMixer {
 public:
  explicit LumaMixer(const std::array<float, 3>& weights)
      : red_(static_cast<int>(256 * weights[0] / (weights[0] + weights[1] + weights[2]))),
        blue_(static_cast<int>(256 * weights[2] / (weights[0] + weights[1] + weights[2]))) {}

  HWY_INLINE I16 operator()(const Rgb& color) const {
    return shift_right_unsigned<8>(color[0] * splat(red_) + color[1] * splat(256 - red_ - blue_) +
                                   color[2] * splat(blue_) + splat(128));
  }

 private:
  int red_;
  int blue_;
};

/// An endpoint, and its error less a constant.
struct Fit {
  Rgb stored;
  I16 table;
  F32 error;
};

/// Fits endpoints to the first kChannels planes, with the clamping that saturated and high-contrast blocks live on.
template <size_t kChannels>
class EndpointFitter {
 public:
  HWY_INLINE EndpointFitter(const Texels& texels, const Plane& lumas, const std::array<float, 3>& weights)
      : texels_(texels), lumas_(lumas), weights_(weights), mix_(weights) {
    for (size_t c = 0; c < kChannels; ++c) totals_[c] = sum_of(texels[c]);
  }

  HWY_INLINE Fit best(I16 mean, const etc1s::FitEffort& effort) const {
    const Ladder ladder = best_ladder(lumas_, mean, effort.centres);
    Fit best = {{zero(), zero(), zero()}, zero(), splat_float(1e12f)};
    for (const etc1s::Start& start : std::span(etc1s::kStarts).first(effort.starts)) {
      const I16 table = clamp(ladder.table + splat(start.table), 0, 7);
      const I16 shift = ladder.centre - mean + look_up(etc::kSmallModifiers, table) * splat(start.shift);
      consider(for_each_channel([&](size_t c) HWY_ATTR { return scale_rounded(totals_[c], 1, 16) + shift; }), table,
               best);
    }
    try_clamped(mean, effort.clamped_starts, best);

    consider(for_each_channel([&](size_t c) HWY_ATTR { return widened(best.stored[c]); }), best.table, best);
    return best;
  }

 private:
  template <class Value>
  static HWY_INLINE Rgb for_each_channel(const Value& value) {
    return {value(0), value(1 % kChannels), value(2 % kChannels)};
  }

  HWY_INLINE void consider(const Rgb& base, I16 table, Fit& best, Mask allowed = in_all_lanes(true)) const {
    const Fit other = refit(base, table);
    const Mask better = hn::And(allowed, other.error < best.error);
    best = {select(better, other.stored, best.stored), select(better, table, best.table),
            select(better, other.error, best.error)};
  }

  /// A block between two hues, such as yellow and white, or black and red, needs a step as large as its widest channel
  /// and a base so far out that clamping stops the other channels. It then uses only the selectors on one side.
  HWY_NOINLINE void try_clamped(I16 mean, int starts, Fit& best) const {
    if (kChannels == 1) return;
    const Box box = box_of(texels_);
    const Range luma = range_of(lumas_);
    const I16 widest = longest_side(box);
    const I16 room_above = splat(255) - hn::Max(box[0].high, hn::Max(box[1].high, box[2].high));
    const I16 room_below = hn::Min(box[0].low, hn::Min(box[1].low, box[2].low));
    const Mask may_gain =
        hn::And(hn::Min(room_above, room_below) < hn::ShiftRight<1>(widest), widest > luma.high - luma.low + splat(4));
    if (!any(may_gain)) return;
    I16 spanning = zero();
    for (size_t table = 0; table < 7; ++table)
      spanning -= all_bits(widest > splat(etc::kLargeModifiers[table] - etc::kSmallModifiers[table]));
    for (int start = 0; start < starts; ++start) {
      const I16 table = hn::Max(spanning - splat(start / 2), zero());
      const I16 small = look_up(etc::kSmallModifiers, table);
      const I16 centre = start % 2 == 0 ? select(room_above < room_below, luma.low - small, luma.high + small)
                                        : select(room_above < room_below, luma.low + small, luma.high - small);
      consider(for_each_channel([&](size_t c) HWY_ATTR { return scale_rounded(totals_[c], 1, 16) + centre - mean; }),
               table, best, may_gain);
    }
  }

  /// Sorts the texels by their nearest selector with this base, and finds the best base for those selectors.
  HWY_NOINLINE Fit refit(const Rgb& base, I16 table) const {
    const Levels modifiers = modifiers_of(table);
    Levels levels;
    for (size_t k = 0; k < 4; ++k)
      levels[k] = mix_(for_each_channel([&](size_t c) HWY_ATTR { return clamp(base[c] + modifiers[k], 0, 255); }));
    // First for the texels at each selector or a brighter one.
    Levels counts = {splat(16)};
    std::array<Levels, kChannels> sums;
    for (size_t c = 0; c < kChannels; ++c) sums[c][0] = totals_[c];
    for (size_t k = 1; k < 4; ++k) {
      const I16 threshold = hn::ShiftRight<1>(levels[k - 1] + levels[k]);
      I16 count = zero();
      Rgb sum = {zero(), zero(), zero()};
      for (size_t i = 0; i < 16; ++i) {
        const I16 is_above = all_bits(lumas_[i] > threshold);
        count -= is_above;
        HWY_UNROLL(3)
        for (size_t c = 0; c < kChannels; ++c) sum[c] += texels_[c][i] & is_above;
      }
      counts[k] = count;
      counts[k - 1] -= count;
      for (size_t c = 0; c < kChannels; ++c) {
        sums[c][k] = sum[c];
        sums[c][k - 1] -= sum[c];
      }
    }
    Fit fit = {{zero(), zero(), zero()}, table, splat_float(0)};
    for (size_t c = 0; c < kChannels; ++c)
      fit.error = fit.error +
                  to_float(fit_channel(modifiers, counts, sums[c], fit.stored[c])) * (kChannels == 1 ? 1 : weights_[c]);
    return fit;
  }

  /// Least squares gives the answer unless a modifier clamps. Then a search by halving steps goes on from there.
  static HWY_INLINE I32 fit_channel(const Levels& modifiers, const Levels& counts, const Levels& sums, I16& stored) {
    const auto error_at = [&](I16 value) HWY_ATTR {
      Levels shown;
      Levels factors;
      HWY_UNROLL(4)
      for (size_t k = 0; k < 4; ++k) {
        shown[k] = clamp(widened(value) + modifiers[k], 0, 255);
        factors[k] = shown[k] * counts[k] - sums[k] - sums[k];
      }
      return dot2(shown[0], factors[0], shown[1], factors[1]) + dot2(shown[2], factors[2], shown[3], factors[3]);
    };
    I16 total = zero();
    for (size_t k = 0; k < 4; ++k) total += sums[k] - counts[k] * modifiers[k];
    stored = clamp(scale_rounded(total, 31, 16 * 255), 0, 31);
    I32 least = error_at(stored);
    Mask clamps = in_all_lanes(false);
    for (size_t k = 0; k < 4; ++k) {
      const Mask is_near_limit = hn::Abs(widened(stored) + modifiers[k] - splat(128)) > splat(123);
      clamps = hn::Or(clamps, hn::And(is_near_limit, counts[k] > zero()));
    }
    if (!any(clamps)) return least;
    for (const int step : {6, -6, 3, -3, 2, -2, 1, -1}) {
      const I16 moved = clamp(stored + hn::IfThenElseZero(clamps, splat(step)), 0, 31);
      const I32 error = error_at(moved);
      stored = select(error < least, moved, stored);
      least = min(error, least);
    }
    return least;
  }

  const Texels& texels_;
  const Plane& lumas_;
  std::array<float, 3> weights_;
  LumaMixer mix_;
  Rgb totals_;
};

/// Busy blocks hide errors from the eye, and smooth ones show them: from 1 to 5.3 times. Steeper curves score better
/// on average, but let the worst spots grow.
HWY_INLINE F32 visibility_of_errors(const Plane& lumas, I16 mean) {
  I16 squares = zero();
  for (const I16& luma : lumas) squares = add_capped(squares, (luma - mean) * (luma - mean));
  const F32 deviation = sqrt(unsigned_to_float(squares) * (1.f / 16));
  return splat_float(8.6f) / (deviation + 2) + 1;
}

class BlockFitter {
 public:
  BlockFitter(const etc1s::Objective& objective, const EncodeSettings& settings, etc1s::SliceSource& source)
      : objective_(objective), settings_(settings), source_(source) {}

  HWY_NOINLINE void fit(const Group& group, size_t first) {
    group.load<kRgba>(texels_);
    Plane lumas;
    const LumaMixer mix(objective_.weights);
    if (source_.is_alpha) copy(texels_[3], texels_[0]);
    for (size_t i = 0; i < 16; ++i) lumas[i] = source_.is_alpha ? texels_[3][i] : mix(color_at(texels_, i));
    const I16 mean = scale_rounded(sum_of(lumas), 1, 16);
    const Fit fit = source_.is_alpha
                        ? EndpointFitter<1>(texels_, lumas, objective_.weights).best(mean, objective_.effort.fit)
                        : EndpointFitter<3>(texels_, lumas, objective_.weights).best(mean, objective_.effort.fit);
    const I16 color = fit.stored[0] | hn::ShiftLeft<5>(fit.stored[1]) | hn::ShiftLeft<10>(fit.stored[2]);
    alignas(64) std::array<std::array<int16_t, kLanes>, 3> lanes;
    hn::Store(color, D16(), lanes[0].data());
    hn::Store(fit.table, D16(), lanes[1].data());
    hn::Store(source_.is_alpha ? alpha_importance(lumas, mean) : color_importance(lumas, mean), D16(), lanes[2].data());
    for (int lane = 0; lane < group.count(); ++lane) {
      source_.homes[first + lane] =
          (source_.is_alpha ? etc1s::kColorCells : 0) + (lanes[0][lane] << 3 | lanes[1][lane]);
      source_.importances[first + lane] = lanes[2][lane];
    }
  }

 private:
  static HWY_INLINE I16 as_importance(const F32& factor) {
    return clamp(round_to_int(factor * kPlainImportance), 1, etc1s::kExact - 1);
  }

  HWY_INLINE I16 color_importance(const Plane& lumas, I16 mean) const {
    F32 factor = visibility_of_errors(lumas, mean);
    // Filtering blends a hidden block's colour into its neighbours, so some importance always remains.
    if (settings_.alpha_is_opacity) factor = factor * (to_float(range_of(texels_[3]).high + splat(32)) * (1.f / 287));
    return as_importance(factor);
  }

  /// Alpha is searched as grey, which counts its error once for each colour channel.
  HWY_INLINE I16 alpha_importance(const Plane& alpha, I16 mean) const {
    const ChannelWeights& given = settings_.weights;
    const float share = std::min(given[3] / std::max(given[0] + given[1] + given[2], 1e-6f), 100.f);
    const Range range = range_of(texels_[3]);
    const Mask is_exact = hn::Or(range.low == splat(255), range.high == zero());
    return select(is_exact, splat(etc1s::kExact), as_importance(visibility_of_errors(alpha, mean) * share));
  }

  Texels texels_;
  const etc1s::Objective& objective_;
  const EncodeSettings& settings_;
  etc1s::SliceSource& source_;
};

}  // namespace

void fit_tile(const Tile& tile, const etc1s::Objective& objective, const EncodeSettings& settings,
              etc1s::SliceSource& source) {
  BlockFitter fitter(objective, settings, source);
  for (int first = 0; first < tile.count; first += kLanes) fitter.fit(Group(tile, first), tile.first + first);
}

}  // namespace texbake::HWY_NAMESPACE::etc1s_lanes
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void etc1s::fit_blocks(const Tile& tile, const Objective& objective, const EncodeSettings& settings,
                       SliceSource& source) {
  TEXBAKE_DISPATCH(etc1s_lanes::fit_tile)(tile, objective, settings, source);
}

}  // namespace texbake
#endif
