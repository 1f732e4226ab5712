// Rounds a partition's ideal ends to what its LDR endpoint mode can store.
//
// Each form is tried where it can apply: direct, base and offset, either with blue contraction, and scaled. The second
// end makes up for the rounding of the first. The limits of 44 on a line's length and 144 on contracted values lie a
// little past what those forms can hold (31 and 127.5), since a clamped one may still win.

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
    const RealMask all = hn::Or(is_free_, hn::Not(is_free_));
    encode_pairs<false, false>(all, direct);
    if (any(is_scaled_)) encode_scaled(direct);
    offset = direct;
    offset.error = real(kNever);
    if (!tries_variants) return;
    Real longest = real(0);
    for (int c = 0; c < 4; ++c) longest = hn::Max(longest, hn::Abs(ideal_.ends[1][c] - ideal_.ends[0][c]));
    const RealMask is_short = hn::And(is_coarse_, longest < real(44));
    const RealMask has_offsets = hn::Or(is_free_, hn::AndNot(is_opaque_, is_luma_));
    const RealMask contracts = hn::And(hn::And(is_coarse_, is_free_), suits_contraction());
    improve<false, true>(contracts, direct);
    improve<true, false>(hn::And(is_short, has_offsets), offset);
    improve<true, true>(hn::And(is_short, contracts), offset);
  }

 private:
  /// Whether twice red and green, less blue, stay near the values that can be stored.
  HWY_INLINE RealMask suits_contraction() const {
    Real farthest = real(0);
    for (const Color& end : ideal_.ends) {
      for (int c = 0; c < 2; ++c) farthest = hn::Max(farthest, hn::Abs(end[c] + end[c] - end[2] - real(127.5f)));
    }
    return farthest < real(144);
  }

  template <bool kOffset, bool kContracted>
  HWY_INLINE void improve(RealMask allowed, Code& best) const {
    if (!any(allowed)) return;
    Code code;
    encode_pairs<kOffset, kContracted>(allowed, code);
    replace_where(code.error < best.error, code, best);
  }

  /// Puts the darker end first, and makes luma's ends grey.
  HWY_INLINE void aim(const IdealEnds& ideal) {
    ideal_ = ideal;
    Ends& ends = ideal_.ends;
    const Color rise = minus(ends[1], ends[0]);
    const RealMask falls = hn::AndNot(is_luma_, rise[0] + rise[1] + rise[2] < real(0));
    ideal_.reverse_where(falls);
    HWY_UNROLL(4)
    for (int c = 0; c < 4; ++c) {
      const Curvature& curvature = ideal_.curvatures[c];
      leverage_[0][c] = curvature.cross / curvature.first;
      leverage_[1][c] = curvature.cross / curvature.second;
    }
    if (batch_.pixels().is_grey() || !any(is_luma_)) return;
    const Color weights = {batch_.weights[0], batch_.weights[1], batch_.weights[2], real(0)};
    for (Color& end : ends) {
      const Real luma = dot(end, weights) / (weights[0] + weights[1] + weights[2]);
      for (int c = 0; c < 3; ++c) end[c] = select(is_luma_, luma, end[c]);
    }
  }

  /// What a channel's two values should stand for. Blue contraction stores the ends in reverse, and red and green as
  /// twice themselves less the blue in `raw`.
  template <bool kContracted>
  HWY_INLINE Pair target_of(int c, const Ends& raw) const {
    constexpr int kFirst = kContracted ? 1 : 0;
    Pair target = {ideal_.ends[kFirst][c], ideal_.ends[1 - kFirst][c]};
    if (kContracted && c < 2)
      target = {target[0] * real(2) - raw[0][2] + real(0.5f), target[1] * real(2) - raw[1][2] + real(0.5f)};
    const Real reachable = clamp(target[1], 0, 255);
    return {target[0] + (target[1] - reachable) * leverage_[kFirst][c], reachable};
  }

  /// With offsets, the first value lacks the base's top bit.
  template <bool kOffset>
  HWY_INLINE void round_first(Real wanted, Real& stored, Real& result) const {
    const Real top = only_if(wanted > real(127.5f), real(128));
    stored = range_.round(kOffset ? (wanted - top) * real(2) + real(0.5f) : wanted);
    result = kOffset ? top + half_of(stored) : stored;
  }

  /// With offsets, the second value holds that top bit, the offset's sign and five more bits of offset.
  template <bool kOffset>
  HWY_INLINE void round_second(Real wanted, Real base, Real& stored, Real& result) const {
    if constexpr (kOffset) {
      const Real top = only_if(base > real(127.5f), real(128));
      const Real offset = wanted - base;
      const RealMask falls = offset < real(-0.5f);
      const Real origin = top + only_if(falls, real(128));
      stored = range_.round_within(origin + offset + offset + real(0.5f), top + only_if(falls, real(64)), real(64));
      result = base + half_of(stored - origin);
    } else {
      result = stored = range_.round(wanted);
    }
  }

  /// Rounding is a long chain of dependent steps, so the channels take each step together.
  template <bool kOffset, bool kContracted, size_t kCount>
  HWY_INLINE void encode_channels(const std::array<int, kCount>& channels, Ends& stored, Ends& raw,
                                  Ends& decoded) const {
    constexpr int kFirst = kContracted ? 1 : 0;
    std::array<Pair, kCount> targets;
    HWY_UNROLL(4)
    for (size_t k = 0; k < kCount; ++k) {
      const int c = channels[k];
      targets[k] = target_of<kContracted>(c, raw);
      round_first<kOffset>(targets[k][0], stored[0][c], raw[0][c]);
    }
    HWY_UNROLL(4)
    for (size_t k = 0; k < kCount; ++k) {
      const int c = channels[k];
      // The second value makes up for the first one's error.
      const Real wanted = targets[k][1] + (targets[k][0] - raw[0][c]) * leverage_[1 - kFirst][c];
      round_second<kOffset>(wanted, raw[0][c], stored[1][c], raw[1][c]);
      HWY_UNROLL(2)
      for (int i = 0; i < 2; ++i) {
        const Real value = kContracted && c < 2 ? half_of(raw[i][c] + raw[i][2]) : raw[i][c];
        decoded[i ^ kFirst][c] = kOffset ? clamp(value, 0, 255) : value;
      }
    }
  }

  template <bool kOffset, bool kContracted>
  HWY_NOINLINE void encode_pairs(RealMask allowed, Code& code) const {
    Ends stored = {zeros(), zeros()};
    Ends raw = stored;
    Ends decoded = stored;
    if (batch_.pixels().is_grey()) {
      encode_channels<kOffset, kContracted>(std::array{0}, stored, raw, decoded);
    } else if (kContracted) {
      encode_channels<kOffset, kContracted>(std::array{2}, stored, raw, decoded);
      encode_channels<kOffset, kContracted>(std::array{0, 1}, stored, raw, decoded);
    } else {
      encode_channels<kOffset, kContracted>(std::array{0, 1, 2}, stored, raw, decoded);
    }
    if (batch_.pixels().has_alpha()) encode_channels<kOffset, kContracted>(std::array{3}, stored, raw, decoded);
    for (Color& end : decoded) end[3] = select(is_opaque_, real(255), end[3]);
    Real error = real(0);
    HWY_UNROLL(4)
    for (int c = 0; c < 4; ++c) {
      if (batch_.pixels().weights()[c] > 0)
        error += ideal_.error_of(c, batch_.weights[c], decoded[0][c], decoded[1][c]);
    }
    // The decoder contracts if the stored colours fall. Direct ones can be swapped to say the opposite.
    const Color rise = minus(raw[1], raw[0]);
    const Real total = rise[0] + rise[1] + rise[2];
    const RealMask misread = hn::And(is_free_, kContracted ? total >= real(0) : total < real(0));
    const RealMask fails = kOffset ? misread : hn::And(misread, total == real(0));
    const std::array<Int, 2> words = {pack_color(stored[0]), pack_color(stored[1])};
    const std::array<Int, 2> colors = {pack_color(decoded[0]), pack_color(decoded[1])};
    code = {{select(misread, words[1], words[0]), select(misread, words[0], words[1])},
            {select(misread, colors[1], colors[0]), select(misread, colors[0], colors[1])},
            select(hn::AndNot(fails, allowed), error, real(kNever))};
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
  /// How far each end should move against a move of the other.
  Ends leverage_;
  EndpointRange range_;
  RealMask is_luma_;
  RealMask is_scaled_;
  RealMask is_free_;
  RealMask is_opaque_;
  RealMask is_coarse_;
  const Batch& batch_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
