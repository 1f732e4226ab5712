// The slower BC1 levels, which fit lines from several starts along a block's main axis and keep the best.
//
// A start parts the texels into clusters along the axis. Their counts and sums alone give the least-squares endpoints,
// and the exact error of each way to round those, so texels are visited once for each start.

#if defined(TEXBAKE_CODECS_S3TC_COLOR_SEARCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_S3TC_COLOR_SEARCH_INL_H
#undef TEXBAKE_CODECS_S3TC_COLOR_SEARCH_INL_H
#else
#define TEXBAKE_CODECS_S3TC_COLOR_SEARCH_INL_H
#endif

#include "codecs/s3tc/color_line-inl.h"
#include "codecs/s3tc/s3tc_effort.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc1 {

/// What every start shares: the block's main axis, and the stretch of it that the texels cover.
struct Spread {
  Rgb axis;
  Range positions;
};

inline HWY_NOINLINE Spread spread_of(const Colors& colors, const ColorWeights& metric) {
  Rgb sums;
  for (size_t c = 0; c < 3; ++c) sums[c] = colors.visible.sum[c] + colors.hidden.sum[c];
  Covariance<3> covariance = covariance_of(colors.texels, sums);
  // Weighting the rows makes the iteration converge on the direction in which weighted distance is measured.
  for (size_t row = 0; row < 3; ++row) {
    for (F32& entry : covariance[row]) entry = entry * metric.weights[row];
  }
  const Vector<3> direction = principal_axis(covariance, 2);
  Spread spread;
  for (size_t c = 0; c < 3; ++c) spread.axis[c] = round_to_int(direction[c] * kAxisTotal);
  Plane positions;
  for (size_t i = 0; i < 16; ++i) positions[i] = position_of(color_at(colors.texels, i), spread.axis);
  spread.positions = range_of(positions);
  return spread;
}

template <int kSteps>
HWY_INLINE Ruler<kSteps> ruler_for_start(const Spread& spread, bc::Span span) {
  Ruler<kSteps> ruler = {spread.axis};
  const I16 length = spread.positions.high - spread.positions.low;
  for (int step = 0; step < kSteps; ++step) {
    const float fraction = ((step + 0.5f) / kSteps - span.low) / (span.high - span.low);
    const I16 offset = hn::MulFixedPoint15(length, splat(static_cast<int>(std::clamp(fraction, 0.0f, 1.0f) * 32767)));
    ruler.thresholds[step] = spread.positions.low + offset - splat(fraction <= 0 ? 1 : 0);
  }
  return ruler;
}

/// Move number `n` of an endless sequence: single codes first, then several at once.
HWY_INLINE Endpoints nudged(Endpoints ends, int n) {
  constexpr int kSingleMoves = 12;
  // The digits of this base-3 number are the six changes. 3^6 = 729 is coprime to the stride, so none repeats early.
  int digits = n * 283 % 729;
  for (int i = 0; i < 6; ++i, digits /= 3) {
    const int single = n / 2 == i ? n % 2 * 2 - 1 : 0;
    I16& code = ends[i % 2][i / 2];
    code = clamp(code + splat(n < kSingleMoves ? single : digits % 3 - 1), 0, kMaxCode[i / 2]);
  }
  return ends;
}

/// Keeps the best endpoints among those that it is given or fits.
template <int kSteps>
class LineSearch {
 public:
  HWY_INLINE LineSearch(const Colors& colors, const ColorWeights& metric, const bc::LineEffort& effort)
      : colors_(colors),
        metric_(metric),
        effort_(effort),
        error_(splat_float(1e30f)),
        ends_{colors.filler, colors.filler} {}

  const F32& error() const { return error_; }
  const Endpoints& ends() const { return ends_; }

  /// All texels on step 1, which gives their mean more exactly than an endpoint can.
  HWY_NOINLINE void try_flat() {
    Clusters<kSteps> clusters;
    clusters.fill({zero(), {zero(), zero(), zero()}});
    clusters[0] = clusters[1] = colors_.visible;
    if constexpr (kSteps == 3) {
      Rgb mean;
      for (size_t c = 0; c < 3; ++c) mean[c] = scale_rounded(colors_.visible.sum[c] + colors_.hidden.sum[c], 1, 16);
      consider(clusters, endpoints_for_solid(mean));
    }
    if (kSteps == 2 || effort_.wide_rounding) fit(clusters);
  }

  HWY_INLINE void run(const Spread& spread) {
    try_flat();
    for (int start = 0; start < effort_.starts; ++start) {
      const Clusters<kSteps> clusters = cluster_by(ruler_for_start<kSteps>(spread, bc::kColorStarts[start]));
      improve(fit(clusters), effort_.rounds_per_start);
    }
    for (int n = 0; n < effort_.nudges; ++n) improve(nudged(ends_, n), 1);
    improve(ends_, effort_.final_rounds);
  }

 private:
  HWY_INLINE void consider(const Clusters<kSteps>& clusters, const Endpoints& ends) {
    const F32 error = error_of<kSteps>(clusters, ends, metric_);
    ends_ = select(error < error_, ends, ends_);
    error_ = min(error, error_);
  }

  HWY_NOINLINE Clusters<kSteps> cluster_by(const Ruler<kSteps>& ruler) const { return cluster(colors_, ruler); }

  HWY_NOINLINE Endpoints fit(const Clusters<kSteps>& clusters) {
    const Endpoints ends =
        effort_.wide_rounding ? solve_endpoints<kSteps, 4>(clusters) : solve_endpoints<kSteps, 2>(clusters);
    consider(clusters, ends);
    return ends;
  }

  HWY_NOINLINE void improve(Endpoints ends, int rounds) {
    for (int round = 0; round < rounds; ++round) ends = fit(cluster_by(ruler_of<kSteps>(ends, metric_)));
  }

  const Colors& colors_;
  const ColorWeights& metric_;
  const bc::LineEffort& effort_;
  F32 error_;
  Endpoints ends_;
};

inline HWY_NOINLINE BlockWords encode_by_search(const Colors& colors, const ColorWeights& metric,
                                                const bc::ColorEffort& effort, bool try_three_colors) {
  const Spread spread = spread_of(colors, metric);
  LineSearch<3> four(colors, metric, effort.four_color);
  four.run(spread);
  const BlockWords words = pack_block<3>(colors.texels, four.ends(), metric);
  if (!try_three_colors) return words;
  LineSearch<2> three(colors, metric, effort.three_color);
  three.run(spread);
  return select(three.error() < four.error(), pack_block<2>(colors.texels, three.ends(), metric), words);
}

/// In a cut-out, texels with less alpha are holes.
inline constexpr int kHoleLimit = 128;

inline HWY_NOINLINE BlockWords encode_with_holes(Texels& texels, const ColorWeights& metric, bc::LineEffort effort) {
  effort.starts = std::max(effort.starts, 1);
  const Colors colors = hide_texels(texels, kHoleLimit);
  LineSearch<2> search(colors, metric, effort);
  search.run(spread_of(colors, metric));
  BlockWords words = pack_block<2>(texels, search.ends(), metric);
  for (int i = 0; i < 16; ++i) {
    words[2 + i / 8] |= hn::IfThenElseZero(texels[3][i] < splat(kHoleLimit), splat(3 << i % 8 * 2));
  }
  return words;
}

}  // namespace texbake::HWY_NAMESPACE::bc1
HWY_AFTER_NAMESPACE();

#endif
