// Chooses among an HDR endpoint mode's submodes, and writes fields in the one that each lane has.
//
// A submode's estimated error is its rounding noise, plus the square of what each field cannot reach times a cost. The
// costs below 1 are empirical: they are low for fields whose shortfall other weights can partly hide. No script derives
// them: see "Tuning" in docs/architecture.md.

#if defined(TEXBAKE_CODECS_ASTC_SUBMODES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_SUBMODES_INL_H
#undef TEXBAKE_CODECS_ASTC_SUBMODES_INL_H
#else
#define TEXBAKE_CODECS_ASTC_SUBMODES_INL_H
#endif

#include "codecs/astc/endpoints-inl.h"
#include "codecs/astc/submodes.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

HWY_INLINE Int look_up(const BySubmode& table, Int submode) {
  const auto bytes = hn::TableLookupBytes(load_parts(D8(), table.data(), 0), hn::BitCast(D8(), submode));
  return hn::BitCast(D32(), bytes) & integer(0xFF);
}

HWY_INLINE Real power_of_two(Int exponent) { return hn::BitCast(DF(), hn::ShiftLeft<23>(exponent + integer(127))); }

/// The colour channel that the others are stored as differences from.
struct Major {
  RealMask is_green;
  RealMask is_blue;

  /// The highest, since differences cannot be negative.
  static HWY_INLINE Major of(const Color& color) {
    const RealMask blue = color[2] > hn::Max(color[0], color[1]);
    return {hn::AndNot(blue, color[1] > color[0]), blue};
  }

  HWY_INLINE Int number() const { return select(is_green, integer(1), select(is_blue, integer(2), integer(0))); }

  /// Exchanges it with red, which a second call undoes.
  HWY_INLINE Color swap(Color color) const {
    swap_where(is_green, color[0], color[1]);
    swap_where(is_blue, color[0], color[2]);
    return color;
  }
};

/// Whether the first end has the highest of all colour channels, which belongs in the second.
HWY_INLINE RealMask peaks_first(const Ends& ends) {
  const auto peak = [](const Color& end) HWY_ATTR { return hn::Max(hn::Max(end[0], end[1]), end[2]); };
  return peak(ends[0]) > peak(ends[1]);
}

/// What a pair of ends asks of a mode's fields. The first field always reaches far enough, and is left out.
struct Demand {
  int fields;
  /// How far each must reach.
  std::array<Real, 6> spans;
  /// The error of each texel, for each squared step that a field falls short.
  std::array<Real, 6> costs;
};

/// `upper` and `weights` have the major channel first.
HWY_INLINE Demand scaled_demand(const Color& upper, Real rise, const Color& weights) {
  return {4,
          {real(0), upper[0] - upper[1], upper[0] - upper[2], rise},
          {real(0), weights[1], weights[2], (weights[0] + weights[1] + weights[2]) * real(0.04f)}};
}

/// `ends` and `weights` have the major channel first. Signed fields reach half as far.
HWY_INLINE Demand color_demand(const Ends& ends, const Color& weights) {
  const Color rise = minus(ends[1], ends[0]);
  return {6,
          {real(0), rise[0], ends[1][0] - ends[1][1], ends[1][0] - ends[1][2], hn::Abs(rise[1] - rise[0]) * real(2),
           hn::Abs(rise[2] - rise[0]) * real(2)},
          {real(0), (weights[0] + weights[1] + weights[2]) * real(0.04f), weights[1] * real(0.3f),
           weights[2] * real(0.3f), weights[1] * real(0.025f), weights[2] * real(0.025f)}};
}

/// Lists the submodes that `range` allows, by the error of each texel. `noise` is that of rounding, before any shift.
inline HWY_NOINLINE void rank_submodes(const Submodes& submodes, const Demand& demand, Real noise, Int range,
                                       Shortlist& best) {
  for (int submode = 0; submode < submodes.count; ++submode) {
    const int shift = submodes.shifts[submode];
    Real error = noise * real(1 << 2 * shift);
    for (int f = 1; f < demand.fields; ++f) {
      const int reach = ((1 << submodes.fields[f].bits[submode]) - 1) << shift;
      error += demand.costs[f] * square(hn::Max(demand.spans[f] - real(reach), real(0)));
    }
    best.offer(select(is_below(range, submodes.coarsest_range[submode]), real(kNever), error), submode);
  }
}

/// Writes a mode's fields in the order of their values. What does not fit in a field's own value goes to the top bits
/// of later ones, so those are settled by the time that each value is rounded.
class FieldWriter {
 public:
  HWY_NOINLINE FieldWriter(const Submodes& submodes, Int submode, const EndpointRange& range)
      : submode_(submode),
        step_(power_of_two(look_up(submodes.shifts, submode))),
        inverse_step_(real(1) / step_),
        top_bits_(look_up(submodes.marks[0], submode) | hn::ShiftLeft<8>(look_up(submodes.marks[1], submode)) |
                  hn::ShiftLeft<16>(look_up(submodes.marks[2], submode))),
        range_(range),
        submodes_(submodes) {}

  HWY_NOINLINE void write_major(Int number) { place_bits(submodes_.major, number); }

  /// The most that an unsigned field can hold.
  HWY_NOINLINE Real reach(int value) const { return (count_of(submodes_.fields[value].bits) - real(1)) * step_; }

  /// Returns what a decoder will read.
  HWY_NOINLINE Real write(int value, Real wanted) {
    const SubmodeField& field = submodes_.fields[value];
    const Real count = count_of(field.own_bits);
    const Real target = hn::Min(hn::Max(wanted * inverse_step_, real(0)), count_of(field.bits) - real(1));
    const Int strays = to_int(target + real(0.5f)) >> look_up(field.own_bits, submode_);
    place_bits(field, strays);
    const Real lowest = lowest_of(value);
    const Real offset = to_real(strays) * count - lowest;
    return (keep(value, range_.round_within(target - offset, lowest, count)) + offset) * step_;
  }

  /// The same in two's complement. The nearest number may have either sign.
  HWY_NOINLINE Real write_signed(int value, Real wanted) {
    const Real count = count_of(submodes_.fields[value].own_bits);
    const Real half = count * real(0.5f);
    const Real target = wanted * inverse_step_;
    const Real lowest = lowest_of(value);
    const Real positive = range_.round_within(lowest + target, lowest, half) - lowest;
    const Real negative = range_.round_within(lowest + count + target, lowest + half, half) - lowest - count;
    const RealMask is_negative = target + target < positive + negative;
    keep(value, lowest + select(is_negative, negative + count, positive));
    return select(is_negative, negative, positive) * step_;
  }

  /// As in Block.
  HWY_INLINE std::array<Int, 2> stored() const { return stored_; }

 private:
  HWY_INLINE Real count_of(const BySubmode& bits) const { return power_of_two(look_up(bits, submode_)); }

  /// The lowest number that has a value's top bits.
  HWY_INLINE Real lowest_of(int value) const {
    return to_real(hn::ShiftLeft<4>(hn::ShiftRightSame(top_bits_, 4 * value) & integer(15)));
  }

  HWY_INLINE void place_bits(const SubmodeField& field, Int strays) {
    for (int bit = 0; bit < field.strays; ++bit, strays = hn::ShiftRight<1>(strays))
      top_bits_ = top_bits_ | (strays & integer(1)) << look_up(field.places[bit], submode_);
  }

  HWY_INLINE Real keep(int value, Real stored) {
    stored_[value % 2] = stored_[value % 2] | hn::ShiftLeftSame(to_int(stored), value / 2 * 8);
    return stored;
  }

  Int submode_;
  Real step_;
  Real inverse_step_;
  Int top_bits_;
  std::array<Int, 2> stored_ = {integer(0), integer(0)};
  const EndpointRange& range_;
  const Submodes& submodes_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
