// Predicts what each endpoint mode would lose of a partition's line, and keeps the best mode for each number of stored
// values.
//
// A mode loses in two ways. It may be unable to show the line: luma must be grey, a scaled colour must point at black,
// and some modes lack alpha. That is its residual, which follows from the covariance. And its values are rounded, by an
// amount that depends on the block mode. So a mode also has a sensitivity, which prediction-inl.h multiplies by the
// variance of that rounding.
//
// Errors are weighted squares, summed over the partition. Colours are in 8-bit steps in LDR, and in 12-bit logarithms
// in HDR. The constants that are marked as empirical only rank candidates, so a poor one costs time or a little
// quality, never a wrong block. No script derives them: see "Tuning" in docs/architecture.md.

#if defined(TEXBAKE_CODECS_ASTC_PRICING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_PRICING_INL_H
#undef TEXBAKE_CODECS_ASTC_PRICING_INL_H
#else
#define TEXBAKE_CODECS_ASTC_PRICING_INL_H
#endif

#include "codecs/astc/moments-inl.h"
#include "codecs/astc/submodes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// A choice of endpoint modes, for one partition or for all.
struct ModeCost {
  /// What the modes cannot show.
  Real residual;
  /// How much the variance of rounding an endpoint value counts.
  Real sensitivity;
  /// A byte for each partition.
  Int modes;
};

HWY_INLINE ModeCost select(RealMask mask, const ModeCost& yes, const ModeCost& no) {
  return {select(mask, yes.residual, no.residual), select(mask, yes.sensitivity, no.sensitivity),
          select(mask, yes.modes, no.modes)};
}

/// The best mode with one to four pairs of values.
using ModeCosts = std::array<ModeCost, 4>;

/// The share of an end's squared rounding error that reaches the average texel. Evenly spread weights would give 1/3,
/// but new weights make up for some. Empirical.
inline constexpr float kEndShare = 0.2f;
/// Offsets reach 31 steps, and have twice the precision, which leaves about a quarter of the noise. Both figures are
/// empirically a little higher.
inline constexpr float kLongestOffset = 34, kOffsetNoise = 0.3f;
/// Blue contraction doubles the precision of red and green, which about halves the noise, if twice each less blue
/// lies within 127.5 of mid-grey. Both figures are empirically a little higher.
inline constexpr float kContractionReach = 130, kContractionNoise = 0.55f;
/// A mode without alpha is ruled out below this mean alpha, out of 255.
inline constexpr float kLeastOpaqueAlpha = 250;
/// As kEndShare, for all the fields of HDR luma, scaled colour and full colour together. Empirical.
inline constexpr float kHdrLumaShare = 0.3f, kHdrScaledShare = 0.9f, kHdrColorShare = 0.55f;
/// The squared steps of the submodes whose fields reach everywhere: 32 for scaled colour, and for full colour about
/// 16 in red and green and 32 in blue.
inline constexpr float kPlainScaledSquare = 1024, kPlainColorSquare = 512;

class ModePricer {
 public:
  /// `residual` is what lies off the line between the ends.
  HWY_INLINE ModePricer(const Batch& batch, const Cloud& cloud, const Ends& ends, Real residual, int partition)
      : residual_(residual), batch_(batch), cloud_(cloud), ends_(ends), partition_(partition) {
    assert(all_within(cloud.count, 1, kMaxTexels) && all_within(residual, 0, kNever));
  }

  HWY_INLINE void price(bool tries_rays, ModeCosts& costs) const {
    const bool has_rays = tries_rays && !batch_.pixels().is_grey();
    return batch_.pixels().is_hdr() ? price_hdr(has_rays, costs) : price_ldr(has_rays, costs);
  }

 private:
  HWY_INLINE Int mode(EndpointMode value) const { return integer(value << 8 * partition_); }

  /// The mean colour, scaled as the cloud is.
  HWY_INLINE Color centre() const {
    Color centre = times(plus(cloud_.mean, batch_.origin), cloud_.scales);
    centre[3] = real(0);
    return centre;
  }

  HWY_INLINE Color grey_ray() const { return {cloud_.scales[0], cloud_.scales[1], cloud_.scales[2], real(0)}; }

  /// The error if colour may change only in one direction. Alpha shares the weights, unless the cloud leaves it out.
  HWY_INLINE Real direction_residual(const Color& direction) const {
    const Color pull = times(cloud_.covariance, direction);
    const Real along = dot(direction, pull);
    const Real alpha = cloud_.covariance[3][3];
    // The larger eigenvalue of the 2x2 covariance of that direction and alpha.
    const Real spread = (along + alpha) * real(0.5f) + hn::Sqrt(square((along - alpha) * real(0.5f)) + square(pull[3]));
    return hn::Max(trace_of(cloud_.covariance) - spread, real(0));
  }

  /// The error if colour must lie on a ray from black.
  HWY_INLINE Real ray_residual(const Color& ray) const {
    const Color direction = unit(ray);
    const Color miss = minus(centre(), times(direction, dot(centre(), direction)));
    return cloud_.count * dot(miss, miss) + direction_residual(direction);
  }

  /// Rules out modes that tie the colour channels together, if one of those has its own plane.
  HWY_INLINE Real split_color_penalty() const {
    return only_if(hn::Abs(to_real(batch_.second_plane) - real(1)) < real(2), real(kNever));
  }

  HWY_INLINE Real luma_residual(bool has_rays) const {
    if (has_rays) return ray_residual(grey_ray()) + split_color_penalty();
    return batch_.pixels().is_grey() ? residual_ : real(kNever);
  }

  /// The error of leaving alpha out.
  HWY_INLINE Real opaque_residual() const {
    if (!batch_.pixels().has_alpha()) return real(0);
    const float full = batch_.pixels().full_alpha();
    const Real mean = cloud_.mean[3] + batch_.origin[3];
    const Real lack = cloud_.count * square(real(full) - mean);
    return select(mean < real(full * kLeastOpaqueAlpha / 255), real(kNever),
                  lack * batch_.weights[3] + cloud_.covariance[3][3]) +
           only_if(equals(batch_.second_plane, 3), real(kNever));
  }

  /// How much rounding counts in LDR colour and alpha, and how far offsets and blue contraction cut it.
  struct Rounding {
    Real color;
    Real alpha;
    Real with_offset;
    Real with_contraction;
  };

  HWY_INLINE Rounding ldr_rounding() const {
    Color exposure = zeros();
    Real longest = real(0);
    Real outside = real(0);
    for (int c = 0; c < 4; ++c) {
      for (const Color& end : ends_) {
        // Every range has 0 and 255.
        exposure[c] += only_if(hn::Abs(end[c] - real(127.5f)) < real(126.5f), batch_.weights[c]);
        if (c < 2) outside = hn::Max(outside, hn::Abs(end[c] + end[c] - end[2] - real(127.5f)));
      }
      longest = hn::Max(longest, hn::Abs(ends_[1][c] - ends_[0][c]));
    }
    const Real scale = cloud_.count * real(kEndShare);
    return {(exposure[0] + exposure[1] + exposure[2]) * scale, exposure[3] * scale,
            select(longest < real(kLongestOffset), real(kOffsetNoise), real(1)),
            select(outside < real(kContractionReach), real(kContractionNoise), real(1))};
  }

  HWY_NOINLINE void price_ldr(bool has_rays, ModeCosts& costs) const {
    const Rounding rounding = ldr_rounding();
    const Real both = rounding.color + rounding.alpha;
    // A tile without alpha has none to store.
    const Real translucent = real(batch_.pixels().has_alpha() ? 0 : kNever);
    const Real opaque = opaque_residual();
    const Real luma = luma_residual(has_rays);
    Real scaled = real(kNever);
    if (has_rays) {
      // One step of power iteration on the moments about black.
      const Color mean = centre();
      Color ray = minus(times(mean, hn::Neg(cloud_.count * dot(mean, mean))), times(cloud_.covariance, mean));
      ray[3] = real(0);
      scaled = ray_residual(ray) + split_color_penalty();
    }
    const Real fine = rounding.with_offset * rounding.with_contraction;
    const auto better = [](const ModeCost& a, const ModeCost& b)
                            HWY_ATTR { return select(b.residual < a.residual, b, a); };
    costs = {
        ModeCost{luma + opaque, rounding.color, mode(kLuma)},
        better({luma + translucent, both * rounding.with_offset, mode(kLumaAlpha)},
               {scaled + opaque, rounding.color, mode(kScaled)}),
        better({residual_ + opaque, rounding.color * fine, mode(kColor)},
               {scaled + translucent, both, mode(kScaledAlpha)}),
        ModeCost{residual_, rounding.color * fine + rounding.alpha * rounding.with_offset, mode(kColorAlpha)},
    };
  }

  /// The cost of an HDR mode whose fields have some step. Unlike in LDR, even the finest range leaves noise.
  HWY_INLINE ModeCost hdr_cost(EndpointMode value, Real residual, Real exposure, Real squared_step) const {
    const Real sensitivity = cloud_.count * exposure * squared_step;
    return {residual + sensitivity * real(1.0f / 12), sensitivity, mode(value)};
  }

  /// Takes the submode that would be best in a middling range, whose noise is 1, unless unlimited fields with
  /// `plain_squared_step` would be better.
  HWY_NOINLINE ModeCost submode_cost(EndpointMode value, const Submodes& submodes, const Demand& demand, Real residual,
                                     Real exposure, float plain_squared_step) const {
    Shortlist best(1);
    rank_submodes(submodes, demand, exposure, integer(kFinestEndpointRange), best);
    const Real squared_step = square(power_of_two(look_up(submodes.shifts, best.number(0))));
    const RealMask is_plain = best.error(0) > exposure * real(plain_squared_step);
    const Real shortfall = only_if(hn::Not(is_plain), hn::Max(best.error(0) - exposure * squared_step, real(0)));
    return hdr_cost(value, residual + cloud_.count * shortfall, exposure,
                    select(is_plain, real(plain_squared_step), squared_step));
  }

  HWY_NOINLINE void price_hdr(bool has_rays, ModeCosts& costs) const {
    const Color& weights = batch_.weights;
    const Real total = weights[0] + weights[1] + weights[2];
    const Real opaque = opaque_residual();
    const Color rises = minus(ends_[1], ends_[0]);
    const Real rise = hn::Abs(rises[0] * weights[0] + rises[1] * weights[1] + rises[2] * weights[2]) / total;
    // Mode 3 has steps of 2 and 4 for short rises. Mode 2 has 16, of which its swapped form wins some back.
    const Real luma_step = select(rise < real(32), real(2), select(rise < real(130), real(4), real(12)));
    costs[0] = hdr_cost(kHdrLuma, luma_residual(has_rays) + opaque, total * real(kHdrLumaShare), square(luma_step));
    if (batch_.pixels().is_grey()) return;

    costs[1] = {real(kNever), real(0), mode(kHdrScaled)};
    if (has_rays) {
      const Color mean = plus(cloud_.mean, batch_.origin);
      const Major major = Major::of(mean);
      const Real residual = direction_residual(unit(grey_ray())) + split_color_penalty() + opaque;
      costs[1] = submode_cost(kHdrScaled, kScaledSubmodes, scaled_demand(major.swap(mean), rise, major.swap(weights)),
                              residual, total * real(kHdrScaledShare), kPlainScaledSquare);
    }

    const Ends ends = {plus(ends_[0], batch_.origin), plus(ends_[1], batch_.origin)};
    const RealMask falls = peaks_first(ends);
    const Color upper = select(falls, ends[0], ends[1]);
    const Major major = Major::of(upper);
    const Demand demand =
        color_demand({major.swap(select(falls, ends[1], ends[0])), major.swap(upper)}, major.swap(weights));
    costs[2] = costs[3] =
        submode_cost(kHdrColor, kColorSubmodes, demand, residual_, total * real(kHdrColorShare), kPlainColorSquare);
    costs[2].residual += opaque;

    Real alpha_exposure = real(0);
    for (const Color& end : ends) {
      // Every range has 0 and 255.
      const RealMask is_between = hn::And(end[3] > real(kHdrAlphaStep), end[3] < real(kHdrOpaque - kHdrAlphaStep));
      alpha_exposure += only_if(is_between, weights[3] * real(kEndShare));
    }
    costs[3] = hdr_cost(kHdrColorAlpha, costs[3].residual, alpha_exposure, real(kHdrAlphaStep * kHdrAlphaStep));
    costs[3].sensitivity += costs[2].sensitivity;
  }

  Real residual_;
  const Batch& batch_;
  const Cloud& cloud_;
  const Ends& ends_;
  int partition_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
