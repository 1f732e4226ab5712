// The single-channel parts: BC4, both halves of BC5, and the alpha of BC2 and BC3.
//
// Every block first takes its range. The error has many local minima, so blocks that are not yet exact are queued, and
// fitted by least squares from several insets of each end. Errors are 16-bit sums that stop at 65,535. The format is
// that of the Khronos Data Format Specification, "RGTC Compressed Texture Image Formats".

#include <bit>

#include "codecs/s3tc/s3tc.h"
#include "codecs/s3tc/s3tc_effort.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/s3tc/channel_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/s3tc/channel_block-inl.h"
#include "simd/line_fit-inl.h"
#include "simd/queues-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc4 {
namespace {

using bc::ChannelEffort;
using bc::LevelEffort;

template <int kSteps>
HWY_INLINE I16 error_of(const Values& values, const Scale<kSteps>& scale) {
  I16 error = zero();
  for (size_t i = 0; i < 16; ++i) {
    I16 miss = scale.miss(values.plane[i], scale.step_of(values.plane[i]));
    if constexpr (kSteps == 5) miss = hn::Min(hn::Abs(miss), values.distance_to_extreme(i));
    error = add_capped(error, miss * miss);
  }
  return error;
}

/// The least-squares endpoints for the steps that `scale` gives the texels.
template <int kSteps>
HWY_INLINE Range refit(const Values& values, const Scale<kSteps>& scale) {
  I16 count = splat(16);
  I16 sum = zero();
  I16 step_sum = zero();
  I16 step_square_sum = zero();
  I16 weighted_sum = zero();
  HWY_UNROLL(4)
  for (size_t i = 0; i < 16; ++i) {
    I16 value = values.plane[i];
    I16 step = scale.step_of(value);
    if constexpr (kSteps == 5) {
      const I16 at_extreme = all_bits(values.distance_to_extreme(i) < hn::Abs(scale.miss(value, step)));
      count += at_extreme;
      value = hn::AndNot(at_extreme, value);
      step = hn::AndNot(at_extreme, step);
    }
    sum += value;
    step_sum += step;
    step_square_sum += step * step;
    weighted_sum += step * value;
  }
  const EndpointSolver solver(to_float(count), to_float(step_sum), to_float(step_square_sum), kSteps);
  std::array<F32, 2> ideal = solver.solve(to_float(sum), to_float(weighted_sum));
  return {round_to_int(ideal[0]), round_to_int(ideal[1])};
}

/// How far to move an endpoint inwards, in sixteenths of a step, the most useful first.
constexpr std::array<int, 12> kInsets = {0, -14, 7, -6, -22, 13, -32, 4, -10, -18, -27, -44};

/// Keeps the best endpoints among those that it is given or fits.
template <int kSteps>
class LevelSearch {
 public:
  /// With `keep_extremes`, texels at 0 and 1 stay exact: in alpha, the eye catches a faint halo or veil.
  HWY_INLINE LevelSearch(const Values& values, Range range, bool keep_extremes)
      : values_(values),
        range_(range),
        highest_low_(keep_extremes ? hn::IfThenZeroElse(range.low == zero(), splat(255)) : splat(255)),
        lowest_high_(keep_extremes ? hn::IfThenElseZero(range.high == splat(255), range.high) : zero()),
        best_(range),
        error_(splat(0xFFFF)) {}

  I16 error() const { return error_; }
  HWY_INLINE BlockWords words() const { return pack_block(values_, scale_for(best_)); }

  HWY_NOINLINE void run(const LevelEffort& effort) {
    consider(range_);
    const I16 length = range_.high - range_.low;
    const auto inset = [&](int i) HWY_ATTR { return hn::MulFixedPoint15(length, splat(kInsets[i] * 2048 / kSteps)); };
    for (int low = 0; low < effort.insets; ++low) {
      for (int high = 0; high < effort.insets; ++high) {
        consider(refit(values_, scale_for({range_.low + inset(low), range_.high - inset(high)})));
      }
    }
    const Range centre = best_;
    for (int low = -effort.radius; low <= effort.radius; ++low) {
      for (int high = -effort.radius; high <= effort.radius; ++high) {
        if (low != 0 || high != 0) consider({centre.low + splat(low), centre.high + splat(high)});
      }
    }
  }

 private:
  HWY_INLINE Scale<kSteps> scale_for(Range ends) const {
    return {{hn::Min(ends.low, highest_low_), hn::Max(ends.high, lowest_high_)}, values_.full};
  }

  HWY_NOINLINE void consider(Range ends) {
    const Scale<kSteps> scale = scale_for(ends);
    const I16 error = error_of(values_, scale);
    const Mask better = less_unsigned(error, error_);
    best_ = {select(better, scale.ends().low, best_.low), select(better, scale.ends().high, best_.high)};
    error_ = min_unsigned(error, error_);
  }

  const Values& values_;
  Range range_;
  I16 highest_low_;
  I16 lowest_high_;
  Range best_;
  I16 error_;
};

/// Texels this near to 0 or 1 are better served by the six-level mode's free extremes.
HWY_INLINE I16 extreme_margin(Range range) { return hn::ShiftRight<4>(range.high - range.low) + splat(1); }

HWY_INLINE Range range_between_extremes(const Values& values, Range range) {
  Range inner = {range.high, range.low};
  for (size_t i = 0; i < 16; ++i) {
    const Mask at_extreme = values.distance_to_extreme(i) < extreme_margin(range);
    inner.low = hn::Min(inner.low, select(at_extreme, inner.low, values.plane[i]));
    inner.high = hn::Max(inner.high, select(at_extreme, inner.high, values.plane[i]));
  }
  return {inner.low, hn::Max(inner.low, inner.high)};
}

/// Fine values count 64ths of an 8-bit step.
constexpr int kFineBits = 6;
/// In a block whose endpoints are closer than this, levels lie between the 8-bit values.
constexpr int kShallowRange = 7;

HWY_INLINE I16 to_fine(I16 sample, int full) {
  // One bit more, for rounding.
  const I16 halves = as_signed(hn::MulHigh(as_unsigned(sample), as_unsigned(splat(full << (kFineBits + 1)))));
  return hn::ShiftRight<1>(halves + splat(1));
}

/// GPUs interpolate with more than 8 bits, so close endpoints can follow a 16-bit slope without terraces. Replaces
/// `rounded`, which holds `values` exactly, where that is better.
HWY_NOINLINE BlockWords encode_shallow(const Plane& fine, const Values& values, const BlockWords& rounded) {
  const Range range = range_of(fine);
  const I16 low = hn::Min(hn::ShiftRight<kFineBits>(range.low), splat(values.full - 1));
  const I16 high = hn::Max(hn::ShiftRight<kFineBits>(range.high + splat((1 << kFineBits) - 1)), low + splat(1));
  const I16 length = hn::ShiftLeft<kFineBits>(hn::Min(high - low, splat(kShallowRange)));
  const I16 steps_per_unit = round_to_int(splat_float(7 * 32768) / to_float(length));
  Plane steps;
  I16 gain = zero();
  for (size_t i = 0; i < 16; ++i) {
    const I16 offset = hn::Min(fine[i] - hn::ShiftLeft<kFineBits>(low), length);
    steps[i] = hn::MulFixedPoint15(offset, steps_per_unit);
    const I16 miss = offset - scale_rounded(steps[i] * length, 1, 7);
    const I16 rounded_miss = fine[i] - hn::ShiftLeft<kFineBits>(values.plane[i]);
    gain += rounded_miss * rounded_miss - miss * miss;
  }
  BlockWords words = pack_block({steps, values.full}, Scale<7>({zero(), splat(7)}, values.full));
  words[0] = pack_ends(high, low, values.full);
  return select(hn::And(high - low<splat(kShallowRange), gain> zero()), words, rounded);
}

class TileEncoder {
 public:
  TileEncoder(const Tile& tile, int offset, ChannelMask channel, bool is_signed, int quality)
      : tile_(tile),
        offset_(offset),
        channel_(channel),
        values_{texels_[std::countr_zero(channel)], is_signed ? 254 : 255},
        effort_(bc::kChannelEfforts[quality - 1]) {}

  void run() {
    for (int first = 0; first < tile_.count; first += kLanes) fit_range(Group(tile_, first));
    for (int i = 0; i < eight_level_.group_count(); ++i) search(eight_level_.group(tile_, i), false);
    for (int i = 0; i < both_modes_.group_count(); ++i) search(both_modes_.group(tile_, i), true);
  }

 private:
  /// Loads the channel, rounded to 0..full.
  HWY_NOINLINE void load(const Group& group) {
    Plane& plane = texels_[std::countr_zero(channel_)];
    if (tile_.image.type() == SampleType::U16) {
      load_channel<2>(group, channel_, texels_);
      for (size_t i = 0; i < 16; ++i) fine_[i] = to_fine(plane[i], values_.full);
      const U16 factor = as_unsigned(splat(values_.full * 256 + 1));
      const I16 half = splat(32767 / values_.full);
      for (I16& v : plane) v = as_signed(hn::ShiftRight<8>(hn::MulHigh(as_unsigned(add_capped(v, half)), factor)));
      return;
    }
    load_channel<1>(group, channel_, texels_);
    if (values_.full == 255) return;
    for (I16& v : plane) v -= hn::ShiftRight<7>(v);
  }

  /// Encodes blocks from their range, and queues those for which that is not exact.
  HWY_INLINE void fit_range(const Group& group) {
    load(group);
    const Range range = range_of(values_.plane);
    if (tile_.image.type() == SampleType::U16 && any(range.high - range.low < splat(kShallowRange))) {
      group.store(encode_shallow(fine_, values_, pack_block(values_, Scale<7>(range, values_.full))), offset_);
    } else {
      encode_range(group, offset_, values_, range);
    }
    if (effort_.eight_level.insets == 0) return;
    const Mask inexact = range.high - range.low > splat(7);
    const Mask near_extreme = hn::Min(range.low, splat(values_.full) - range.high) < extreme_margin(range);
    const Mask six_level = effort_.six_level_everywhere   ? inexact
                           : effort_.six_level.insets > 0 ? hn::And(inexact, near_extreme)
                                                          : in_all_lanes(false);
    both_modes_.add(group, six_level);
    eight_level_.add(group, hn::AndNot(six_level, inexact));
  }

  HWY_NOINLINE void search(const Group& group, bool both_modes) {
    load(group);
    const Range range = range_of(values_.plane);
    LevelSearch<7> eight(values_, range, channel_ == kAlpha);
    eight.run(effort_.eight_level);
    BlockWords words = eight.words();
    if (both_modes) {
      LevelSearch<5> six(values_, range_between_extremes(values_, range), false);
      six.run(effort_.six_level);
      words = select(less_unsigned(six.error(), eight.error()), six.words(), words);
    }
    group.store(words, offset_);
  }

  Texels texels_;
  /// Only for 16-bit images.
  Plane fine_;
  const Tile& tile_;
  int offset_;
  ChannelMask channel_;
  Values values_;
  const ChannelEffort& effort_;
  BlockQueue eight_level_;
  BlockQueue both_modes_;
};

}  // namespace

void encode_tile(const Tile& tile, int offset, ChannelMask channel, bool is_signed, int quality) {
  TileEncoder(tile, offset, channel, is_signed, quality).run();
}

void encode_explicit_tile(const Tile& tile, int offset) {
  Texels texels;
  for (int first = 0; first < tile.count; first += kLanes) {
    const Group group(tile, first);
    group.load<kAlpha>(texels);
    BlockWords rows;
    for (int y = 0; y < 4; ++y) {
      rows[y] = zero();
      for (int x = 3; x >= 0; --x) rows[y] = hn::ShiftLeft<4>(rows[y]) | scale_rounded(texels[3][y * 4 + x], 1, 17);
    }
    group.store(rows, offset);
  }
}

}  // namespace texbake::HWY_NAMESPACE::bc4
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void bc::encode_channel(const Tile& tile, int offset, ChannelMask channel, bool is_signed, int quality) {
  TEXBAKE_DISPATCH(bc4::encode_tile)(tile, offset, channel, is_signed, quality);
}

void bc::encode_explicit_alpha(const Tile& tile, int offset) {
  TEXBAKE_DISPATCH(bc4::encode_explicit_tile)(tile, offset);
}

}  // namespace texbake
#endif
