// Rounds a partition's ideal ends to what its LDR endpoint mode can store.

#if defined(TEXBAKE_CODECS_ASTC_LDR_ENDPOINTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_LDR_ENDPOINTS_INL_H
#undef TEXBAKE_CODECS_ASTC_LDR_ENDPOINTS_INL_H
#else
#define TEXBAKE_CODECS_ASTC_LDR_ENDPOINTS_INL_H
#endif

#include "codecs/astc/batch-inl.h"
#include "codecs/astc/endpoints-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// Of a whole number, rounded down.
HWY_INLINE Real half_of(Real v) { return nearest(v * real(0.5f) - real(0.25f)); }

class LdrEndpointCoder {
 public:
  using Code = EndpointCode<Int>;

  static HWY_INLINE Ends ends_of(const Code& code) {
    return {unpack_color(code.decoded[0]), unpack_color(code.decoded[1])};
  }

  HWY_INLINE LdrEndpointCoder(const Batch& batch, Int range, Int mode)
      : range_(range),
        is_luma_(hn::Or(equals(mode, kLuma), equals(mode, kLumaAlpha))),
        is_scaled_(hn::Or(equals(mode, kScaled), equals(mode, kScaledAlpha))),
        is_free_(hn::Not(hn::Or(is_luma_, is_scaled_))),
        is_opaque_(hn::Or(hn::Or(equals(mode, kLuma), equals(mode, kScaled)), equals(mode, kColor))),
        // At eight bits, offsets and contraction add nothing.
        is_coarse_(hn::Not(equals(range, kFinestEndpointRange))),
        batch_(batch) {}

  /// Finds the best code without offsets, and the best with them. The ends may come back in either order.
  HWY_NOINLINE void encode(const IdealEnds& ideal, bool tries_variants, Code& direct, Code& offset) {
    aim(ideal);
    const Flag all = hn::Or(is_free_, hn::Not(is_free_));
    encode_pairs(false, false, all, direct);
    if (any_of(is_scaled_)) encode_scaled(direct);
    offset = direct;
    offset.error = real(kNever);
    if (!tries_variants) return;
    Real longest = real(0);
    for (int c = 0; c < 4; ++c) longest = hn::Max(longest, hn::Abs(ideal_.ends[1][c] - ideal_.ends[0][c]));
    const Flag is_short = hn::And(is_coarse_, longest < real(44));
    const Flag has_offsets = hn::Or(is_free_, hn::AndNot(is_opaque_, is_luma_));
    improve(false, true, hn::And(is_coarse_, is_free_), direct);
    improve(true, false, hn::And(is_short, has_offsets), offset);
    improve(true, true, hn::And(is_short, is_free_), offset);
  }

 private:
  HWY_INLINE void improve(bool offset, bool contracted, Flag allowed, Code& best) const {
    if (!any_of(allowed)) return;
    Code code;
    encode_pairs(offset, contracted, allowed, code);
    replace_where(code.error < best.error, code, best);
  }

  /// Puts the darker end first, and makes luma's ends grey.
  HWY_INLINE void aim(const IdealEnds& ideal) {
    ideal_ = ideal;
    Ends& ends = ideal_.ends;
    const Color rise = minus(ends[1], ends[0]);
    const Flag falls = hn::AndNot(is_luma_, rise[0] + rise[1] + rise[2] < real(0));
    ideal_.reverse_where(falls);
    if (batch_.pixels().is_grey() || !any_of(is_luma_)) return;
    const Color weights = {batch_.weights[0], batch_.weights[1], batch_.weights[2], real(0)};
    for (Color& end : ends) {
      const Real luma = dot(end, weights) / (weights[0] + weights[1] + weights[2]);
      for (int c = 0; c < 3; ++c) end[c] = pick(is_luma_, luma, end[c]);
    }
  }

  /// The second value holds the base's top bit, the offset's sign and five more bits of offset.
  HWY_INLINE void round_offset(const Pair& target, Real follow, Pair& stored, Pair& decoded) const {
    const Real top = only_if(target[0] > real(127.5f), real(128));
    stored[0] = range_.round((target[0] - top) * real(2) + real(0.5f));
    decoded[0] = top + half_of(stored[0]);
    const Real offset = target[1] + (target[0] - decoded[0]) * follow - decoded[0];
    const Flag falls = offset < real(-0.5f);
    const Real lowest = top + only_if(falls, real(64));
    const Real origin = top + only_if(falls, real(128));
    stored[1] = range_.round_within(origin + offset + offset + real(0.5f), lowest, real(64));
    decoded[1] = decoded[0] + half_of(stored[1] - origin);
  }

  /// Codes one channel. Blue contraction stores the ends in reverse, and red and green as twice themselves less blue.
  HWY_INLINE void encode_channel(int c, bool offset, bool contracted, Ends& stored, Ends& raw, Ends& decoded) const {
    const Curvature& curvature = ideal_.curvatures[c];
    const int first = contracted ? 1 : 0;
    const bool halves = contracted && c < 2;
    Pair target = {ideal_.ends[first][c], ideal_.ends[1 - first][c]};
    if (halves) target = {target[0] * real(2) - raw[0][2] + real(0.5f), target[1] * real(2) - raw[1][2] + real(0.5f)};
    const Real lead = curvature.cross / (contracted ? curvature.second : curvature.first);
    const Real follow = curvature.cross / (contracted ? curvature.first : curvature.second);
    const Real reachable = bound(target[1], 0, 255);
    target = {target[0] + (target[1] - reachable) * lead, reachable};
    Pair values;
    Pair result;
    if (offset) {
      round_offset(target, follow, values, result);
    } else {
      values = result = range_.round_pair(target, follow);
    }
    HWY_UNROLL(2)
    for (int i = 0; i < 2; ++i) {
      stored[i][c] = values[i];
      raw[i][c] = result[i];
      decoded[i ^ first][c] = bound(halves ? half_of(result[i] + raw[i][2]) : result[i], 0, 255);
    }
  }

  HWY_NOINLINE void encode_pairs(bool offset, bool contracted, Flag allowed, Code& code) const {
    Ends stored = {zeros(), zeros()};
    Ends raw = stored;
    Ends decoded = stored;
    Real error = real(0);
    for (const int c : {2, 0, 1, 3}) {
      if (batch_.pixels().weights()[c] > 0) encode_channel(c, offset, contracted, stored, raw, decoded);
      if (c == 3) {
        for (Color& end : decoded) end[3] = pick(is_opaque_, real(255), end[3]);
      }
      if (batch_.pixels().weights()[c] > 0)
        error += ideal_.error_of(c, batch_.weights[c], decoded[0][c], decoded[1][c]);
    }
    // The decoder contracts if the stored colours fall. Direct ones can be swapped to say the opposite.
    const Color rise = minus(raw[1], raw[0]);
    const Real total = rise[0] + rise[1] + rise[2];
    const Flag misread = hn::And(is_free_, contracted ? total >= real(0) : total < real(0));
    const Flag fails = offset ? misread : hn::And(misread, total == real(0));
    const std::array<Int, 2> words = {pack_color(stored[0]), pack_color(stored[1])};
    const std::array<Int, 2> colors = {pack_color(decoded[0]), pack_color(decoded[1])};
    code = {{pick(misread, words[1], words[0]), pick(misread, words[0], words[1])},
            {pick(misread, colors[1], colors[0]), pick(misread, colors[0], colors[1])},
            pick(hn::AndNot(fails, allowed), error, real(kNever))};
  }

  /// Replaces the colour of lanes with a scaled mode, where the first end is the second times a scale below 1.
  HWY_NOINLINE void encode_scaled(Code& code) const {
    const Ends& ideal = ideal_.ends;
    const Curvature& curvature = ideal_.curvatures[0];
    const Color weights = {batch_.weights[0], batch_.weights[1], batch_.weights[2], real(0)};
    // The decoder truncates the product.
    const Color dark = {ideal[0][0] + real(0.5f), ideal[0][1] + real(0.5f), ideal[0][2] + real(0.5f), real(0)};
    const auto scale_for = [&](const Color& bright) HWY_ATTR {
      const Color weighted = times(bright, weights);
      const Real excess = dot(weighted, minus(bright, ideal[1])) * curvature.cross / curvature.first;
      return range_.round((dot(weighted, dark) - excess) * real(256) / hn::Max(dot(weighted, bright), real(1e-3f)));
    };
    const Real guess = scale_for(ideal[1]) * real(1.0f / 256);
    const Real dark_pull = curvature.first * guess + curvature.cross;
    const Real bright_pull = curvature.cross * guess + curvature.second;
    const Real inverse = real(1) / (dark_pull * guess + bright_pull);
    Ends stored = {unpack_color(code.stored[0]), unpack_color(code.stored[1])};
    Ends decoded = {unpack_color(code.decoded[0]), unpack_color(code.decoded[1])};
    for (int c = 0; c < 3; ++c) {
      decoded[1][c] = stored[0][c] = range_.round((dark_pull * dark[c] + bright_pull * ideal[1][c]) * inverse);
    }
    stored[1][0] = scale_for(decoded[1]);
    for (int c = 0; c < 3; ++c) decoded[0][c] = to_real(hn::ShiftRight<8>(to_int(decoded[1][c] * stored[1][0])));
    replace_where(
        is_scaled_,
        {{pack_color(stored[0]), pack_color(stored[1])}, {pack_color(decoded[0]), pack_color(decoded[1])}, code.error},
        code);
  }

  IdealEnds ideal_;
  EndpointRange range_;
  Flag is_luma_;
  Flag is_scaled_;
  Flag is_free_;
  Flag is_opaque_;
  Flag is_coarse_;
  const Batch& batch_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
