// The colour part of BC1, BC2 and BC3: which lines to try, and on which blocks.

#include "codecs/bc/s3tc.h"
#include "codecs/bc/s3tc_effort.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/bc/color_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/bc/color_box-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc1 {
namespace {

using bc::ColorBlockKind;
using bc::ColorEffort;
using bc::LineEffort;

/// Gives texels with alpha below `limit` the mean of the others, where they do not pull on the line's direction.
/// A block with no others keeps its colours.
HWY_NOINLINE Colors hide_texels(Texels& texels, int limit) {
  const I16 block_limit = hn::IfThenElseZero(range_of(texels[3]).high > splat(limit - 1), splat(limit));
  Colors colors = all_visible(texels);
  for (size_t i = 0; i < 16; ++i) {
    const I16 hidden = all_bits(texels[3][i] < block_limit);
    colors.hidden.count -= hidden;
    for (size_t c = 0; c < 3; ++c) colors.visible.sum[c] -= texels[c][i] & hidden;
  }
  colors.visible.count -= colors.hidden.count;
  for (size_t c = 0; c < 3; ++c) {
    colors.filler[c] = round_to_int(to_float(colors.visible.sum[c]) / to_float(colors.visible.count));
    colors.hidden.sum[c] = colors.filler[c] * colors.hidden.count;
    for (size_t i = 0; i < 16; ++i) texels[c][i] = select(texels[3][i] < block_limit, colors.filler[c], texels[c][i]);
  }
  return colors;
}

/// What every start shares: the block's main axis, and the stretch of it that the texels cover.
struct Spread {
  Rgb axis;
  Range positions;
};

HWY_NOINLINE Spread spread_of(const Colors& colors, const Metric& metric) {
  Rgb sums;
  for (size_t c = 0; c < 3; ++c) sums[c] = colors.visible.sum[c] + colors.hidden.sum[c];
  Scatter<3> scatter = scatter_of(colors.texels, sums);
  // Weighting the rows makes the iteration converge on the direction in which weighted distance is measured.
  for (size_t row = 0; row < 3; ++row) {
    for (F32& entry : scatter[row]) entry = entry * metric.weights[row];
  }
  const Vector<3> direction = principal_axis(scatter, 2);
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
  HWY_INLINE LineSearch(const Colors& colors, const Metric& metric, const LineEffort& effort)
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
  const Metric& metric_;
  const LineEffort& effort_;
  F32 error_;
  Endpoints ends_;
};

HWY_NOINLINE BlockWords encode_by_search(const Colors& colors, const Metric& metric, const ColorEffort& effort,
                                         bool try_three_colors) {
  const Spread spread = spread_of(colors, metric);
  LineSearch<3> four(colors, metric, effort.four_color);
  four.run(spread);
  const BlockWords words = pack_block<3>(colors.texels, four.ends(), metric);
  if (!try_three_colors) return words;
  LineSearch<2> three(colors, metric, effort.three_color);
  three.run(spread);
  return select(three.error() < four.error(), pack_block<2>(colors.texels, three.ends(), metric), words);
}

constexpr int kHoleLimit = 128;

HWY_NOINLINE BlockWords encode_with_holes(Texels& texels, const Metric& metric, LineEffort effort) {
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

class TileEncoder {
 public:
  TileEncoder(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings)
      : tile_(tile),
        offset_(offset),
        metric_(settings.weights),
        effort_(bc::kColorEfforts[settings.quality - 1]),
        try_three_colors_(kind != ColorBlockKind::FourColor && effort_.three_color.starts > 0),
        has_holes_(kind == ColorBlockKind::Cutout && tile.image.has_alpha_channel()),
        hides_clear_(kind == ColorBlockKind::FourColor && settings.alpha_is_opacity) {}

  void run() {
    if (effort_.four_color.starts == 0) {
      for (int first = 0; first < tile_.count; first += kBatchGroups * kLanes) encode_batch_from_boxes(first);
    } else {
      for (int first = 0; first < tile_.count; first += kLanes) sort_out(Group(tile_, first));
    }
    for (int i = 0; i < solid_.group_count(); ++i) load_and_search(solid_.group(tile_, i), kSolidEffort);
    for (int i = 0; i < varied_.group_count(); ++i) load_and_search(varied_.group(tile_, i), effort_);
    for (int i = 0; i < holed_.group_count(); ++i) {
      const Group group = holed_.group(tile_, i);
      load(group, texels_);
      group.store(encode_with_holes(texels_, metric_, effort_.four_color), offset_);
    }
  }

 private:
  static constexpr ColorEffort kSolidEffort = {.four_color = {.wide_rounding = true},
                                               .three_color = {.wide_rounding = true}};

  static constexpr int kBatchGroups = 4;

  HWY_INLINE void load(const Group& group, Texels& texels) const {
    group.load<kRgb>(texels);
    if (has_holes_ || hides_clear_) group.load<kAlpha>(texels);
  }

  /// Returns the blocks that it has queued.
  HWY_INLINE Mask queue_holed_blocks(const Group& group, const Texels& texels) {
    if (!has_holes_) return hn::FirstN(D16(), 0);
    const Mask holed = range_of(texels[3]).low < splat(kHoleLimit);
    holed_.add(group, holed);
    return holed;
  }

  HWY_NOINLINE void encode_batch_from_boxes(int first) {
    std::array<BoxFit, kBatchGroups> storage;
    const std::span batch(storage.data(), std::min(kBatchGroups, (tile_.count - first + kLanes - 1) / kLanes));
    for (size_t i = 0; i < batch.size(); ++i) {
      const Group group(tile_, first + i * kLanes);
      load(group, batch[i].texels);
      queue_holed_blocks(group, batch[i].texels);
      if (hides_clear_) hide_texels(batch[i].texels, 1);
    }
    if (effort_.diagonal_fits == 0) {
      encode_from_diagonals(batch, metric_);
    } else {
      encode_from_fitted_diagonals(batch, metric_, effort_.diagonal_fits > 1);
    }
    for (size_t i = 0; i < batch.size(); ++i) Group(tile_, first + i * kLanes).store(batch[i].words, offset_);
  }

  /// Encodes a group at once if all its blocks take the same kernel, and otherwise queues them by kind.
  HWY_INLINE void sort_out(const Group& group) {
    load(group, texels_);
    const Mask holed = queue_holed_blocks(group, texels_);
    const Mask solid = longest_side(box_of(texels_)) == zero();
    if (!any(hn::Or(solid, holed))) return search(group, effort_);
    solid_.add(group, hn::AndNot(holed, solid));
    varied_.add(group, hn::Not(hn::Or(solid, holed)));
  }

  HWY_INLINE void search(const Group& group, const ColorEffort& effort) {
    const Colors colors = hides_clear_ ? hide_texels(texels_, 1) : all_visible(texels_);
    group.store(encode_by_search(colors, metric_, effort, try_three_colors_), offset_);
  }

  HWY_NOINLINE void load_and_search(const Group& group, const ColorEffort& effort) {
    load(group, texels_);
    search(group, effort);
  }

  Texels texels_;
  const Tile& tile_;
  int offset_;
  Metric metric_;
  const ColorEffort& effort_;
  bool try_three_colors_;
  bool has_holes_;
  bool hides_clear_;
  BlockQueue solid_;
  BlockQueue varied_;
  BlockQueue holed_;
};

}  // namespace

void encode_tile(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings) {
  TileEncoder(tile, offset, kind, settings).run();
}

}  // namespace texbake::HWY_NAMESPACE::bc1
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void bc::encode_color(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(bc1::encode_tile)(tile, offset, kind, settings);
}

}  // namespace texbake
#endif
