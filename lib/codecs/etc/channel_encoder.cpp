// EAC: R11, both halves of RG11, and the alpha of ETC2 RGBA.
//
// Values count quarters of an 11-bit step, upwards from the lowest one, so that all three kinds share one search.
//
// Each table is stretched over the block's range, and scored at several multipliers and bases around that. Its levels
// lie in pairs about a centre, so a texel's miss takes two folds and no search. Values stay below 8192, so the sum of
// two levels fits 16 bits.

#include <bit>

#include "codecs/etc/etc.h"
#include "codecs/etc/etc_effort.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/etc/channel_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/etc/words-inl.h"
#include "simd/queues-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {
namespace {

using etc::ChannelEffort;
using etc::ChannelKind;

/// What one more in the base, or in multiplier times modifier, adds to a level.
constexpr int kUnit = 32;
/// The same for the modifier under multiplier 0.
constexpr int kFineUnit = kUnit / 8;

struct ValueScale {
  /// The value that stands for 1.
  int full;
  /// The value of base 0, and the last base.
  int origin;
  int top_base;
};
constexpr ValueScale kAlphaScale = {255 * kUnit, 0, 255};
constexpr ValueScale kUnsignedScale = {2047 * kFineUnit, 4 * kFineUnit, 255};
constexpr ValueScale kSignedScale = {2046 * kFineUnit, 7 * kFineUnit, 254};

struct Choice {
  I16 base;
  I16 multiplier;
  I16 table;
};

/// A choice's eight levels, which lie in pairs around a centre.
struct Levels {
  I16 centre;
  std::array<I16, 4> radii;
};

/// Keeps the best choice for a group of blocks among those that it is given.
class ChannelSearch {
 public:
  HWY_INLINE ChannelSearch(const Plane& values, ChannelKind kind, const ValueScale& scale)
      : range_(range_of(values)),
        best_{zero(), splat(1), zero()},
        error_(worst_error()),
        values_(values),
        scale_(scale),
        kind_(kind) {
    assert(all_within(range_.low, 0, scale.full) && all_within(range_.high, 0, scale.full));
  }

  const I32& error() const { return error_; }

  HWY_NOINLINE void run(const ChannelEffort& effort) {
    for (int n = 0; n < effort.tables && any(splat_wide(0) < error_); ++n) try_table(etc::kChannelTables[n], effort);
    const Choice centre = best_;
    for (int n = 1; n <= 2 * effort.radius; ++n) {
      consider({centre.base + splat(outwards(n)), centre.multiplier, centre.table});
    }
  }

  /// Twelve bits for each column of texels, the top one highest.
  HWY_INLINE std::array<I16, 4> nearest_selectors() const {
    const Levels levels = levels_of(best_);
    std::array<I16, 4> below;
    std::array<I16, 4> above;
    for (size_t k = 0; k < 4; ++k) {
      below[k] = clamp(levels.centre - levels.radii[k], 0, scale_.full);
      above[k] = clamp(levels.centre + levels.radii[k], 0, scale_.full);
    }
    std::array<I16, 4> columns = {zero(), zero(), zero(), zero()};
    for (int i = 0; i < 16; ++i) {
      const I16 twice = hn::ShiftLeft<1>(values_[etc::transposed(i)]);
      I16 selector = hn::IfThenElseZero(twice > below[0] + above[0], splat(4));
      for (size_t k = 0; k < 3; ++k) {
        const Mask further_down = twice < below[k] + below[k + 1];
        const Mask further_up = twice > above[k] + above[k + 1];
        selector -= all_bits(hn::Or(further_down, further_up));
      }
      columns[i / 4] = hn::ShiftLeft<3>(columns[i / 4]) | selector;
    }
    return columns;
  }

  HWY_NOINLINE BlockWords words() const {
    const std::array<I16, 4> columns = nearest_selectors();
    const I16 base = best_.base - splat(kind_ == ChannelKind::Signed ? 127 : 0);
    return {hn::ShiftLeft<8>(base) | hn::ShiftLeft<4>(best_.multiplier) | best_.table,
            hn::ShiftLeft<4>(columns[0]) | hn::ShiftRight<8>(columns[1]),
            hn::ShiftLeft<8>(columns[1]) | hn::ShiftRight<4>(columns[2]), hn::ShiftLeft<12>(columns[2]) | columns[3]};
  }

 private:
  static HWY_INLINE I16 half_step(I16 multiplier) {
    return hn::Max(multiplier * splat(kUnit / 2), splat(kFineUnit / 2));
  }

  HWY_INLINE Levels levels_of(const Choice& choice) const {
    const I16 half = half_step(choice.multiplier);
    Levels levels = {choice.base * splat(kUnit) + splat(scale_.origin) - half};
    for (size_t k = 0; k < 4; ++k)
      levels.radii[k] = look_up(etc::kChannelModifiers[k], choice.table) * (half + half) + half;
    return levels;
  }

  HWY_INLINE void try_table(int table, const ChannelEffort& effort) {
    const int span = 2 * etc::kChannelModifiers[3][table] + 1;
    const I16 length = range_.high - range_.low;
    // Rounded down a little, since few texels lie at the ends of the range.
    I16 spanning = hn::Max(scale_rounded(length - splat(span * kUnit / 8), 1, span * kUnit), splat(1));
    if (kind_ != ChannelKind::Alpha) spanning = hn::IfThenZeroElse(length < splat((span + 4) * kFineUnit), spanning);
    const I16 middle = hn::ShiftRight<1>(range_.low + range_.high) - splat(scale_.origin);
    for (int m = 0; m < effort.multipliers; ++m) {
      const I16 multiplier = clamp(spanning + splat(outwards(m)), kind_ == ChannelKind::Alpha ? 1 : 0, 15);
      const I16 base = scale_rounded(middle + half_step(multiplier), 1, kUnit);
      // Half a step apart, or closer if that would reach more than five steps each way.
      const I16 stride = hn::Max(scale_rounded(multiplier, 10, std::max(effort.bases, 20)), splat(1));
      for (int b = 0; b < effort.bases; ++b) consider({base + stride * splat(outwards(b)), multiplier, splat(table)});
    }
  }

  /// Makes the outer levels reach 0 and 255 where the block does: in alpha, the eye catches a faint halo or veil.
  HWY_INLINE void keep_extremes(Choice& choice) const {
    const Mask has_clear = range_.low == zero();
    const Mask has_opaque = range_.high == splat(scale_.full);
    const I16 outer = look_up(etc::kChannelModifiers[3], choice.table);
    const Mask too_narrow = (outer + outer + splat(1)) * choice.multiplier < splat(255);
    choice.multiplier = select(hn::And(hn::And(has_clear, has_opaque), too_narrow), splat(15), choice.multiplier);
    const I16 reach = outer * choice.multiplier;
    choice.base = select(has_clear, hn::Min(choice.base, reach + choice.multiplier), choice.base);
    choice.base = select(has_opaque, hn::Max(choice.base, splat(255) - reach), choice.base);
  }

  template <bool kClamps>
  HWY_INLINE I32 error_of(const Levels& levels) const {
    // Folding about the middle of two levels leaves one distance to take for both.
    const I16 inner_middle = hn::ShiftRight<1>(levels.radii[0] + levels.radii[1]);
    const I16 outer_middle = hn::ShiftRight<1>(levels.radii[2] + levels.radii[3]);
    const I16 lowest = hn::Max(levels.centre - levels.radii[3], zero());
    const I16 highest = hn::Min(levels.centre + levels.radii[3], splat(scale_.full));
    const auto miss = [&](I16 value) HWY_ATTR {
      const I16 radius = hn::Abs(value - levels.centre);
      const I16 least = hn::Min(hn::Abs(hn::Abs(radius - inner_middle) - (levels.radii[1] - inner_middle)),
                                hn::Abs(hn::Abs(radius - outer_middle) - (levels.radii[3] - outer_middle)));
      return kClamps ? hn::Min(least, hn::Abs(hn::Min(value - lowest, highest - value))) : least;
    };
    I32 error = splat_wide(0);
    for (size_t i = 0; i < 16; i += 2) error = error + sum_of_squares(miss(values_[i]), miss(values_[i + 1]));
    return error;
  }

  HWY_NOINLINE void consider(Choice choice) {
    if (kind_ == ChannelKind::Alpha) keep_extremes(choice);
    choice.base = clamp(choice.base, 0, scale_.top_base);
    const Levels levels = levels_of(choice);
    const bool clamps = any(hn::Min(levels.centre, splat(scale_.full) - levels.centre) < levels.radii[3]);
    const I32 error = clamps ? error_of<true>(levels) : error_of<false>(levels);
    const Mask better = error < error_;
    best_ = {select(better, choice.base, best_.base), select(better, choice.multiplier, best_.multiplier),
             select(better, choice.table, best_.table)};
    error_ = min(error, error_);
  }

  Range range_;
  Choice best_;
  I32 error_;
  const Plane& values_;
  ValueScale scale_;
  ChannelKind kind_;
};

class ChannelEncoder {
 public:
  ChannelEncoder(const Tile& tile, int offset, ChannelMask channel, ChannelKind kind)
      : tile_(tile),
        scale_(kind == ChannelKind::Alpha    ? kAlphaScale
               : kind == ChannelKind::Signed ? kSignedScale
                                             : kUnsignedScale),
        offset_(offset),
        channel_(channel),
        kind_(kind) {}

  /// Slow levels first set aside the blocks that one try makes exact.
  void run(int quality) {
    const ChannelEffort& effort = etc::kChannelEfforts[quality - 1];
    const bool sifts = quality > 2;
    BlockQueue inexact;
    for (int first = 0; first < tile_.count; first += kLanes) {
      const Group group(tile_, first);
      const I32 error = encode(group, sifts ? ChannelEffort{.tables = 1} : effort);
      if (sifts) inexact.add(group, splat_wide(0) < error);
    }
    for (int i = 0; i < inexact.group_count(); ++i) encode(inexact.group(tile_, i), effort);
  }

 private:
  HWY_NOINLINE I32 encode(const Group& group, const ChannelEffort& effort) {
    const bool is_deep = tile_.image.type() == SampleType::U16;
    is_deep ? load_channel<2>(group, channel_, texels_) : load_channel<1>(group, channel_, texels_);
    Plane& values = texels_[std::countr_zero(channel_)];
    // Eight times the value, so that the last step rounds.
    const U16 factor = as_unsigned(splat(8 * scale_.full + 1));
    for (I16& value : values) {
      const U16 deep = as_unsigned(is_deep ? value : value * splat(257));
      value = shift_right_unsigned<3>(as_signed(hn::MulHigh(deep, factor)) + splat(4));
    }
    ChannelSearch search(values, kind_, scale_);
    search.run(effort);
    store_big_endian(group, search.words(), offset_);
    return search.error();
  }

  Texels texels_;
  const Tile& tile_;
  ValueScale scale_;
  int offset_;
  ChannelMask channel_;
  ChannelKind kind_;
};

}  // namespace

void encode_channel_tile(const Tile& tile, int offset, ChannelMask channel, ChannelKind kind, int quality) {
  ChannelEncoder(tile, offset, channel, kind).run(quality);
}

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void etc::encode_channel(const Tile& tile, int offset, ChannelMask channel, ChannelKind kind, int quality) {
  TEXBAKE_DISPATCH(etc2::encode_channel_tile)(tile, offset, channel, kind, quality);
}

}  // namespace texbake
#endif
