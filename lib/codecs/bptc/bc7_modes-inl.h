// Encodes a group of BC7 blocks in a given mode: one line for each subset, or two for the planes after a rotation. An
// encoding that would move alpha which must stay exact gets an error that rules it out.

#if defined(TEXBAKE_CODECS_BPTC_BC7_MODES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC7_MODES_INL_H
#undef TEXBAKE_CODECS_BPTC_BC7_MODES_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC7_MODES_INL_H
#endif

#include "codecs/alpha_rules.h"
#include "codecs/bptc/bc7_line-inl.h"
#include "codecs/bptc/bc7_pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// An error that no encoding accepts.
inline constexpr float kForbiddenError = 1e12f;

/// The blocks to encode, and how their errors count.
struct Bc7Source {
  HWY_INLINE Bc7Source(const Texels& blocks, const ChannelWeights& channel_weights, bool has_alpha, bool shuns_haze)
      : texels(blocks), weights(channel_weights), fixed_alpha(splat(255)) {
    if (!has_alpha) return;
    const Range alpha = range_of(texels[3]);
    fixed_alpha = select(hn::Or(alpha.low == splat(255), alpha.high == zero()), alpha.low, splat(-1));
    const Mask partly_clear = hn::And(alpha.low == zero(), alpha.high > zero());
    if (weights[3] == 0 || !any(partly_clear)) return;
    I16 softness = zero();
    for (const I16& value : texels[3]) softness |= hn::Min(value, splat(255) - value);
    is_cutout = hn::And(partly_clear, softness == zero());
    if (shuns_haze) may_get_haze = partly_clear;
  }

  HWY_INLINE bool is_opaque() const { return hn::AllTrue(D16(), fixed_alpha == splat(255)); }

  /// What a mode without alpha loses.
  HWY_INLINE F32 error_if_opaque() const {
    if (is_opaque()) return splat_float(0);
    I16 sum = zero();
    for (const I16& alpha : texels[3]) sum = add_capped(sum, (splat(255) - alpha) * (splat(255) - alpha));
    const Mask too_clear = hn::Or(fixed_alpha == zero(), hn::And(sum == splat(-1), splat(weights[3] > 0) > zero()));
    return select(too_clear, splat_float(kForbiddenError), unsigned_to_float(sum) * weights[3]);
  }

  const Texels& texels;
  const ChannelWeights& weights;
  /// 255 for wholly opaque blocks and 0 for wholly clear ones, which must stay so. -1 for the others.
  I16 fixed_alpha;
  /// Alpha is 0 in some texels and 255 in all the others.
  Mask is_cutout = in_all_lanes(false);
  Mask may_get_haze = in_all_lanes(false);
};

/// Mode 5 holds any one colour exactly: a third of the way between two neighbouring 7-bit values lies each 8-bit value
/// that is missing.
HWY_NOINLINE inline BptcWords encode_solid(const Texels& texels) {
  Bc7Fields fields;
  fields.rotation = zero();
  for (size_t c = 0; c < 3; ++c) {
    const I16 value = texels[c][0];
    fields.endpoints[0][c] = value;
    fields.endpoints[1][c] = value + select(value < splat(128), splat(1), splat(-1));
  }
  fields.endpoints[0][3] = fields.endpoints[1][3] = texels[3][0];
  fill(fields.color_weights, splat(bptc::kWeights[2][1]));
  fill(fields.alpha_weights, zero());
  return pack_bc7({5}, LanePartition(1, zero()), fields);
}

/// The best encoding that a search finds in one layout.
class Bc7Trial {
 public:
  /// `variant` is each block's partition or rotation.
  HWY_NOINLINE Bc7Trial(const Bc7Source& source, bptc::Bc7Layout layout, I16 variant, const bptc::LineEffort& effort)
      : layout_(layout), effort_(effort), partition_(layout.mode().subsets, variant), error_(splat_float(0)) {
    for (size_t c = 0; c < 4; ++c) importance_[c] = splat_float(source.weights[c]);
    fill(fields_.color_weights, zero());
    fields_.rotation = variant;
    if (layout.mode().has_two_planes()) {
      fit_planes(source);
    } else {
      fit_subsets(source);
    }
  }

  const F32& error() const { return error_; }
  /// The lower triangle of the block's covariance. Only mode 6, which has one line for everything, knows it.
  const Covariance<4>& covariance() const { return covariance_; }
  HWY_INLINE BptcWords pack() { return pack_bc7(layout_, partition_, fields_); }

 private:
  HWY_INLINE void fit_subsets(const Bc7Source& source) {
    const bptc::Bc7Mode& mode = layout_.mode();
    const bool stores_alpha = mode.alpha_bits > 0;
    const EndpointGrid grid(mode.precision(0), mode.p_bits, stores_alpha ? source.fixed_alpha : splat(-1));
    if (!stores_alpha) error_ = source.error_if_opaque();
    for (int s = 0; s < mode.subsets; ++s) {
      // An opaque block comes out the same from both kernels, so its neighbours in the group do not change it.
      if (stores_alpha && !source.is_opaque()) {
        fit_line<4>(source.texels, s, grid);
        insist_on(source.fixed_alpha, fields_.endpoints[2 * s][3], fields_.endpoints[2 * s + 1][3]);
      } else {
        fit_line<3>(source.texels, s, grid);
        fields_.endpoints[2 * s][3] = fields_.endpoints[2 * s + 1][3] = splat(255);
      }
      guard_alpha(source, {fields_.endpoints[2 * s][3], fields_.endpoints[2 * s + 1][3]}, fields_.color_weights, s);
    }
  }

  HWY_NOINLINE void fit_planes(const Bc7Source& source) {
    const bptc::Bc7Mode& mode = layout_.mode();
    Texels rotated;
    rotated[3] = source.texels[3];
    for (size_t c = 0; c < 3; ++c) {
      const Mask trades = fields_.rotation == splat(c + 1);
      for (size_t i = 0; i < 16; ++i) {
        rotated[c][i] = select(trades, source.texels[3][i], source.texels[c][i]);
        rotated[3][i] = select(trades, source.texels[c][i], rotated[3][i]);
      }
      importance_[3] = select(trades, importance_[c], importance_[3]);
      importance_[c] = select(trades, splat_float(source.weights[3]), importance_[c]);
    }
    fit_line<3>(rotated, 0, EndpointGrid(mode.color_bits, mode.p_bits, splat(-1)));

    const EndpointGrid grid(mode.alpha_bits, mode.p_bits, splat(-1));
    const Bc7Line<1> line(&rotated[3], &importance_[3], partition_.subsets[0].members, grid, layout_.alpha_index_bits(),
                          effort_);
    copy(line.weights(), fields_.alpha_weights);
    error_ = error_ + line.error();
    std::array<I16, 2> alpha;
    for (size_t e = 0; e < 2; ++e) {
      alpha[e] = fields_.endpoints[e][3] = line.ends()[e][0];
      for (size_t c = 0; c < 3; ++c)
        alpha[e] = select(fields_.rotation == splat(c + 1), fields_.endpoints[e][c], alpha[e]);
    }
    insist_on(source.fixed_alpha, alpha[0], alpha[1]);
    if (!any(hn::Or(source.is_cutout, source.may_get_haze))) return;
    guard_alpha(source, alpha, select(fields_.rotation == zero(), fields_.alpha_weights, fields_.color_weights), 0);
  }

  /// Forbids moving a cut-out's alpha, and charges extra for any that leaks into other blocks' clear texels.
  HWY_INLINE void guard_alpha(const Bc7Source& source, const std::array<I16, 2>& ends, const Plane& weights,
                              int subset) {
    if (!any(hn::Or(source.is_cutout, source.may_get_haze))) return;
    const I16 rise = hn::ShiftLeft<7>(ends[1] - ends[0]);
    I16 worst = zero();
    I16 haze = zero();
    for (size_t i = 0; i < 16; ++i) {
      const I16 decoded = ends[0] + hn::MulFixedPoint15(rise, hn::ShiftLeft<2>(weights[i]));
      const I16 miss = hn::Abs(decoded - source.texels[3][i]) & partition_.subsets[subset].members[i];
      worst = hn::Max(worst, miss);
      haze = add_capped(haze, hn::IfThenElseZero(source.texels[3][i] == zero(), miss * miss));
    }
    error_ =
        error_ + unsigned_to_float(hn::IfThenElseZero(source.may_get_haze, haze)) * (kHazeBoost * source.weights[3]);
    error_ = select(hn::And(source.is_cutout, worst > zero()), splat_float(kForbiddenError), error_);
  }

  template <size_t kChannels>
  HWY_NOINLINE void fit_line(const Texels& texels, int subset, const EndpointGrid& grid) {
    const Bc7Line<kChannels> line(texels.data(), importance_.data(), partition_.subsets[subset].members, grid,
                                  layout_.color_index_bits(), effort_);
    for (size_t c = 0; c < kChannels; ++c) {
      for (size_t e = 0; e < 2; ++e) fields_.endpoints[2 * subset + e][c] = line.ends()[e][c];
    }
    for (size_t i = 0; i < 16; ++i) fields_.color_weights[i] |= line.weights()[i];
    error_ = error_ + line.error();
    if (layout_.number != 6) return;
    HWY_UNROLL(16)
    for (size_t i = 0; i < 16; ++i) {
      const size_t row = i / 4;
      if (i % 4 <= row) covariance_[row][i % 4] = row < kChannels ? line.covariance()[row][i % 4] : splat_float(0);
    }
  }

  /// Least squares keeps a constant alpha exactly, but a nudge might not.
  HWY_INLINE void insist_on(I16 fixed_alpha, I16 first, I16 second) {
    const Mask kept = hn::Or(fixed_alpha < zero(), hn::And(first == fixed_alpha, second == fixed_alpha));
    error_ = select(kept, error_, splat_float(kForbiddenError));
  }

  bptc::Bc7Layout layout_;
  const bptc::LineEffort& effort_;
  LanePartition partition_;
  F32 error_;
  Vector<4> importance_;
  Bc7Fields fields_;
  Covariance<4> covariance_;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
