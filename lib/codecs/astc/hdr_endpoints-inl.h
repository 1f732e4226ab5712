// Rounds a partition's ideal ends to what its HDR endpoint mode can store.
//
// Each field is a difference from values that were rounded before it, so fields are written in turn, and each makes up
// for those before. submodes-inl.h chooses how many bits they get.

#if defined(TEXBAKE_CODECS_ASTC_HDR_ENDPOINTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_HDR_ENDPOINTS_INL_H
#undef TEXBAKE_CODECS_ASTC_HDR_ENDPOINTS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_HDR_ENDPOINTS_INL_H
#endif

#include "codecs/astc/batch-inl.h"
#include "codecs/astc/submodes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

class HdrEndpointCoder {
 public:
  using Code = EndpointCode<Color>;

  static HWY_INLINE const Ends& ends_of(const Code& code) { return code.decoded; }

  HWY_INLINE HdrEndpointCoder(const Batch& batch, Int range, Int mode)
      : range_(range), range_number_(range), mode_(mode), batch_(batch) {}

  /// Finds the best code in the given mode, and for luma the best with an offset. The ends may come back in either
  /// order.
  HWY_NOINLINE void encode(const IdealEnds& ideal, bool tries_variants, Code& direct, Code& offset) {
    aim(ideal);
    const int tries = tries_variants ? 2 : 1;
    direct = offset = {{integer(0), integer(0)}, {zeros(), zeros()}, real(kNever)};
    const RealMask is_luma = equals(mode_, kHdrLuma);
    const RealMask is_scaled = equals(mode_, kHdrScaled);
    const RealMask is_color = hn::Not(hn::Or(is_luma, is_scaled));
    if (any(is_luma)) encode_luma(is_luma, direct, offset);
    if (any(is_scaled)) encode_scaled(is_scaled, tries, direct);
    if (any(is_color)) encode_color(is_color, tries, direct);
    add_alpha(direct);
    for (Color& end : offset.decoded) end[3] = real(kHdrOpaque);
    for (int end = 0; end < 2; ++end) {
      direct.decoded[end] = minus(direct.decoded[end], batch_.origin);
      offset.decoded[end] = minus(offset.decoded[end], batch_.origin);
    }
  }

 private:
  /// Measures the ends from zero, brings them within range, and puts the brighter one second.
  HWY_INLINE void aim(const IdealEnds& ideal) {
    ideal_ = ideal;
    Ends& ends = ideal_.ends;
    for (Color& end : ends) {
      end = plus(end, batch_.origin);
      if (batch_.pixels().is_grey()) end[1] = end[2] = end[0];
    }
    ideal_.reverse_where(peaks_first(ends));
    for (int c = 0; c < 4; ++c) {
      const Curvature& curvature = ideal_.curvatures[c];
      follows_[0][c] = curvature.cross / curvature.first;
      follows_[1][c] = curvature.cross / curvature.second;
      const float highest = c == 3 ? kHdrOpaque : kHighestHdrEndpoint;
      for (int end = 0; end < 2; ++end) {
        const Real excess = ends[1 - end][c] - clamp(ends[1 - end][c], 0, highest);
        targets_[end][c] = clamp(ends[end][c] + excess * follows_[end][c], 0, highest);
      }
    }
    const Real step = real(256) / hn::GatherIndex(DF(), quantization().endpoint_levels.data(), range_number_);
    noise_ = total_weight() * square(step) * real(0.5f / 12);
  }

  HWY_INLINE Real total_weight() const { return batch_.weights[0] + batch_.weights[1] + batch_.weights[2]; }

  HWY_INLINE Real luma_of(const Color& color) const {
    return (color[0] * batch_.weights[0] + color[1] * batch_.weights[1] + color[2] * batch_.weights[2]) /
           total_weight();
  }

  /// Keeps a code, but for its alpha, where it is allowed and beats the best so far.
  HWY_NOINLINE void offer(RealMask allowed, const std::array<Int, 2>& stored, const Ends& ends, Code& best) const {
    Code code = {stored, ends, real(0)};
    for (int c = 0; c < 3; ++c) {
      for (Color& end : code.decoded) end[c] = clamp(end[c], 0, 0xFFF);
      code.error += ideal_.error_of(c, batch_.weights[c], code.decoded[0][c], code.decoded[1][c]);
    }
    replace_where(hn::And(allowed, code.error < best.error), code, best);
  }

  static HWY_INLINE Ends greys(Real first, Real second) {
    return {Color{first, first, first, real(0)}, Color{second, second, second, real(0)}};
  }

  HWY_NOINLINE void encode_luma(RealMask allowed, Code& direct, Code& offset) const {
    const Pair wanted = {luma_of(targets_[0]), luma_of(targets_[1])};
    const Real follow = follows_[1][0];
    const auto round_ends = [&](float inset) HWY_ATTR {
      const Pair values = range_.round_pair(
          {(wanted[0] - real(inset)) * real(1.0f / 16), (wanted[1] + real(inset)) * real(1.0f / 16)}, follow);
      return Pair{hn::Min(values[0], values[1]), hn::Max(values[0], values[1])};
    };
    const Pair outer = round_ends(0);
    offer(allowed, {to_int(outer[0]), to_int(outer[1])}, greys(outer[0] * real(16), outer[1] * real(16)), direct);
    // Values that are stored in falling order stand for ends half a step further in.
    const Pair inner = round_ends(8);
    offer(hn::And(allowed, inner[0] < inner[1]), {to_int(inner[1]), to_int(inner[0])},
          greys(inner[0] * real(16) + real(8), inner[1] * real(16) - real(8)), direct);
    for (int submode = 0; submode < kLumaSubmodes.count; ++submode) {
      FieldWriter writer(kLumaSubmodes, integer(submode), range_);
      const Real shortfall = hn::Max(wanted[1] - wanted[0] - writer.reach(1), real(0));
      const Real low = writer.write(0, wanted[0] + shortfall * real(0.5f));
      const Real rise = writer.write(1, wanted[1] + (wanted[0] - low) * follow - low);
      const RealMask is_barred = is_below(range_number_, kLumaSubmodes.coarsest_range[submode]);
      offer(hn::AndNot(is_barred, allowed), writer.stored(), greys(low, low + rise), offset);
    }
  }

  /// All channels rise alike, so each keeps its mean instead of its ends.
  HWY_NOINLINE void encode_scaled(RealMask allowed, int tries, Code& best) const {
    const Curvature& curvature = ideal_.curvatures[0];
    const Real drop =
        (curvature.first + curvature.cross) / (curvature.first + curvature.cross + curvature.cross + curvature.second);
    const Color rises = minus(targets_[1], targets_[0]);
    const Color means = minus(targets_[1], times(rises, drop));
    const Real wanted_rise = hn::Max(luma_of(rises), real(0));
    const Major highest = Major::of(means);
    Shortlist submodes(tries);
    rank_submodes(kScaledSubmodes, scaled_demand(highest.swap(means), wanted_rise, highest.swap(batch_.weights)),
                  noise_, range_number_, submodes);
    for (int rank = 0; rank < tries; ++rank) {
      const RealMask is_absolute = equals(submodes.number(rank), kAbsoluteScaledSubmode);
      const Major major = {hn::AndNot(is_absolute, highest.is_green), hn::AndNot(is_absolute, highest.is_blue)};
      FieldWriter writer(kScaledSubmodes, submodes.number(rank), range_);
      writer.write_major(major.number());
      const Real lift = hn::Min(wanted_rise, writer.reach(3)) * drop;
      Color upper = major.swap(plus(means, {lift, lift, lift, lift}));
      upper[0] = writer.write(0, upper[0]);
      HWY_UNROLL(2)
      for (int c = 1; c < 3; ++c) {
        const Real field = writer.write(c, select(is_absolute, upper[c], upper[0] - upper[c]));
        upper[c] = select(is_absolute, field, upper[0] - field);
      }
      upper = major.swap(upper);
      const Real rise = writer.write(3, wanted_rise + luma_of(minus(upper, targets_[1])) * (real(1) + follows_[0][0]));
      offer(hn::And(allowed, submodes.error(rank) < real(kNever / 2)), writer.stored(),
            {minus(upper, {rise, rise, rise, rise}), upper}, best);
    }
  }

  HWY_NOINLINE void encode_color(RealMask allowed, int tries, Code& best) const {
    const Major major = Major::of(targets_[1]);
    const Ends wanted = {major.swap(targets_[0]), major.swap(targets_[1])};
    const Color follow = major.swap(follows_[0]);
    Shortlist submodes(tries);
    rank_submodes(kColorSubmodes, color_demand(wanted, major.swap(batch_.weights)), noise_, range_number_, submodes);
    for (int rank = 0; rank < tries; ++rank) {
      FieldWriter writer(kColorSubmodes, submodes.number(rank), range_);
      writer.write_major(major.number());
      Ends ends = wanted;
      const auto wanted_rise = [&](int c) HWY_ATTR {
        return ends[1][c] - wanted[0][c] - (wanted[1][c] - ends[1][c]) * follow[c];
      };
      ends[1][0] = writer.write(0, wanted[1][0] - hn::Max(wanted_rise(0) - writer.reach(1), real(0)) * real(0.5f));
      const Real rise = writer.write(1, wanted_rise(0));
      ends[0][0] = ends[1][0] - rise;
      HWY_UNROLL(2)
      for (int c = 1; c < 3; ++c) ends[1][c] = ends[1][0] - writer.write(1 + c, ends[1][0] - wanted[1][c]);
      HWY_UNROLL(2)
      for (int c = 1; c < 3; ++c) ends[0][c] = ends[1][c] - rise - writer.write_signed(3 + c, wanted_rise(c) - rise);
      offer(hn::And(allowed, submodes.error(rank) < real(kNever / 2)), writer.stored(),
            {major.swap(ends[0]), major.swap(ends[1])}, best);
    }
    // Plain colour has far more noise, but its values may happen to fall well.
    const RealMask is_rough = hn::And(allowed, submodes.error(0) > noise_ * real(70));
    if (any(is_rough)) encode_plain_color(is_rough, best);
  }

  /// Without a major channel, each end has eight bits of red and green, and seven of blue below a bit that says so.
  HWY_NOINLINE void encode_plain_color(RealMask allowed, Code& best) const {
    Ends stored = {zeros(), zeros()};
    Ends ends = stored;
    for (int c = 0; c < 3; ++c) {
      const float step = c == 2 ? 32 : 16;
      const float lowest = c == 2 ? 128 : 0;
      Real miss = real(0);
      for (int end = 0; end < 2; ++end) {
        const Real target = targets_[end][c] + miss * follows_[1][c];
        stored[end][c] = range_.round_within(target * real(1 / step) + real(lowest), real(lowest), real(256 - lowest));
        ends[end][c] = (stored[end][c] - real(lowest)) * real(step);
        miss = target - ends[end][c];
      }
    }
    offer(allowed, {pack_color(stored[0]), pack_color(stored[1])}, ends, best);
  }

  HWY_INLINE void add_alpha(Code& code) const {
    const RealMask has_alpha = equals(mode_, kHdrColorAlpha);
    Pair alphas = {real(255), real(255)};
    if (any(has_alpha)) {
      const Real scale = real(1 / kHdrAlphaStep);
      alphas = range_.round_pair({targets_[0][3] * scale, targets_[1][3] * scale}, follows_[1][3]);
    }
    for (int end = 0; end < 2; ++end) {
      code.stored[end] = code.stored[end] | hn::ShiftLeft<24>(to_int(alphas[end]));
      code.decoded[end][3] = select(has_alpha, alphas[end], real(255)) * real(kHdrAlphaStep);
    }
  }

  IdealEnds ideal_;
  /// The best ends that are within range.
  Ends targets_;
  /// By end: how far it should move to make up for each step that the other misses by.
  Ends follows_;
  /// The error of each texel from rounding fields whose step is 1.
  Real noise_;
  EndpointRange range_;
  Int range_number_;
  Int mode_;
  const Batch& batch_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
