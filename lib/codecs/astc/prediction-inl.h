// Predicts the error of every configuration without encoding any: what lies off the lines, what a coarse grid cannot
// follow, and the noise of rounding weights and endpoints.
//
// The four terms are taken to be independent, so each is worked out once for a batch, and a configuration costs a few
// additions. All are squared errors of a whole block, under the channel weights. Rounding to steps of s is taken to add
// s^2 / 12.

#if defined(TEXBAKE_CODECS_ASTC_PREDICTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_PREDICTION_INL_H
#undef TEXBAKE_CODECS_ASTC_PREDICTION_INL_H
#else
#define TEXBAKE_CODECS_ASTC_PREDICTION_INL_H
#endif

#include <bit>

#include "codecs/astc/astc_effort.h"
#include "codecs/astc/pricing-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// Adds the products of each two of kSide rows, from `columns` columns of that length, to an upper triangle.
template <int kSide>
HWY_INLINE void add_row_products(const Real* HWY_RESTRICT values, int columns, Real* HWY_RESTRICT triangle) {
  for (int a = 0; a < kSide; ++a) {
    for (int b = a; b < kSide; ++b) {
      Real sum = *triangle;
      for (int x = 0; x < columns; ++x) sum += values[x * kSide + a] * values[x * kSide + b];
      *triangle++ = sum;
    }
  }
}

class Predictor {
 public:
  Predictor(const Batch& batch, const Effort& effort) : batch_(batch), effort_(effort) {}

  /// Fits lines to the batch, and lists the mode table's best configurations.
  HWY_NOINLINE void rank(const ModeTable& table, Shortlist& best) {
    squared_lengths_ = real(0);
    for (int line = 0; line < batch_.lines(); ++line) fit_line(batch_.shares[line]);
    for (int p = 0; p < batch_.partitions(); ++p)
      ModePricer(batch_, clouds_[p], ends_[p], residuals_[p], p).price(effort_.tries_rays, costs_[p]);
    measure_grids(table);
    measure_weight_noise(table);
    find_noise_gains(table);
    for (int pairs = fewest_pairs(); pairs <= most_pairs(); ++pairs) {
      combine_modes(pairs);
      const Real residual = combined_[pairs].residual;
      const Real sensitivity = combined_[pairs].sensitivity;
      // Fewer pairs often cannot win in any lane.
      if (!any(residual < best.error(best.length() - 1) * real(1.01f))) continue;
      best.offer_each(table.starts[pairs], table.starts[pairs + 1], [&](int number) HWY_ATTR {
        const Configuration& c = table.configurations[number];
        const Real noise = noise_[c.grid == full_grid_ ? 1 : 0][c.weight_range] * noise_gains_[c.grid];
        return residual + sensitivity * real(c.endpoint_noise) + (losses_[c.grid] + noise);
      });
    }
  }

  int fewest_pairs() const { return batch_.partitions() * (effort_.tries_rays || batch_.pixels().is_grey() ? 1 : 3); }
  int most_pairs() const { return std::min(batch_.partitions() * batch_.pixels().channels(), kMaxPairs); }
  const Moments& moments() const { return moments_; }
  /// The part of a lane's prediction that no rounding can win back.
  HWY_INLINE float floor_of(const Configuration& configuration, size_t lane) const {
    return lane_of(combined_[configuration.pairs].residual, lane) + lane_of(losses_[configuration.grid], lane);
  }
  const Ends& ends(int partition) const { return ends_[partition]; }
  HWY_INLINE Int modes(int pairs) const { return combined_[pairs].modes; }

 private:
  static constexpr int kMaxGrids = (kMaxSideTexels - 1) * (kMaxSideTexels - 1);

  /// Finds the ends, and each texel's distance along the line from its middle.
  HWY_NOINLINE void fit_line(const Share& share) {
    if (share.plane == 0) measure(batch_, *share.members, moments_);
    Cloud& cloud = clouds_[share.partition + share.plane];
    describe(moments_, share.weights, cloud);
    Axis axis;
    find_axis(cloud.covariance, axis);
    if (share.plane == 0) residuals_[share.partition] = hn::Max(trace_of(cloud.covariance) - axis.spread, real(0));
    Color step;
    for (int c = 0; c < 4; ++c) step[c] = ratio(axis.direction[c], cloud.scales[c]);
    // Most endpoint modes put the darker end first.
    const Real sign = select(step[0] + step[1] + step[2] < real(0), real(-1), real(1));
    const Color direction = times(times(axis.direction, cloud.scales), sign);
    Field& field = fields_[share.plane];
    project(batch_, share, direction, hn::Neg(dot(direction, cloud.mean)), field);

    const Field& members = *share.members;
    const int texels = batch_.texels();
    Real low = real(0);
    Real high = real(0);
    for (int i = 0; i < texels; ++i) {
      low = hn::Min(low, hn::And(members[i], field[i]));
      high = hn::Max(high, hn::And(members[i], field[i]));
    }
    const Real middle = (low + high) * real(0.5f);
    for (int i = 0; i < texels; ++i) field[i] -= hn::And(members[i], middle);
    lengths_[share.partition + share.plane] = high - low;
    middles_[share.partition + share.plane] = middle;
    spreads_[share.partition + share.plane] = axis.spread;
    squared_lengths_ += cloud.count * square(high - low);
    Ends& ends = ends_[share.partition];
    for (int c = 0; c < 4; ++c) {
      ends[0][c] = (share.plane == 0 ? cloud.mean[c] : ends[0][c]) + step[c] * sign * low;
      ends[1][c] = (share.plane == 0 ? cloud.mean[c] : ends[1][c]) + step[c] * sign * high;
    }
  }

  /// Partitions may differ by one pair. The spare pairs go to those that gain most.
  HWY_INLINE void combine_modes(int pairs) {
    const int partitions = batch_.partitions();
    const int base = pairs / partitions - 1;
    const int spare = pairs % partitions;
    const auto gain = [&](int p) HWY_ATTR { return costs_[p][base].residual - costs_[p][base + 1].residual; };
    ModeCost total = {real(0), real(0), integer(0)};
    for (int p = 0; p < partitions; ++p) {
      ModeCost cost = costs_[p][base];
      if (spare > 0) {
        Real ahead = real(0);
        for (int q = 0; q < partitions; ++q) ahead += only_if(q < p ? gain(q) >= gain(p) : gain(q) > gain(p), real(1));
        cost = select(ahead < real(spare), costs_[p][base + 1], cost);
      }
      total = {total.residual + cost.residual, total.sensitivity + cost.sensitivity, total.modes | cost.modes};
    }
    combined_[pairs] = total;
  }

  /// A grid keeps the projection of the fields on its basis. The rows are projected once for each width.
  HWY_NOINLINE void measure_grids(const ModeTable& table) {
    const Extent block = batch_.footprint().size();
    const int terms = block.height * (block.height + 1) / 2;
    full_grid_ = 0;
    losses_[0] = real(0);
    if (table.grids[0] == block) return;
    Real total = real(0);
    for (int plane = 0; plane < planes_of(batch_.layout); ++plane) {
      for (int i = 0; i < batch_.texels(); ++i) total += square(fields_[plane][i]);
    }
    std::array<Real, kMaxSideTexels*(kMaxSideTexels + 1) / 2> triangle;
    full_grid_ = -1;
    for (size_t g = 0; g < table.grids.size(); ++g) {
      const Extent grid = table.grids[g];
      losses_[g] = real(0);
      if (grid == block) {
        full_grid_ = static_cast<int>(g);
      } else {
        if (g == 0 || grid.width != table.grids[g - 1].width)
          project_rows(grid.width, std::span(triangle).first(terms));
        const float* projection = grid_axis(block.height, grid.height).projection.data();
        Real kept = real(0);
        for (int t = 0; t < terms; ++t) kept += triangle[t] * real(projection[t]);
        losses_[g] = hn::Max(total - kept, real(0));
      }
    }
  }

  HWY_NOINLINE void project_rows(int width, std::span<Real> triangle) const {
    const Extent block = batch_.footprint().size();
    for (Real& term : triangle) term = real(0);
    for (int plane = 0; plane < planes_of(batch_.layout); ++plane) {
      Field columns;
      transform(grid_axis(block.width, width).basis.data(), width, block.width, block.height, fields_[plane].data(),
                columns.data());
      with_constant<4, 6, 8, 5, 10, 12>(
          block.height, [&]<int kSide>() HWY_ATTR { add_row_products<kSide>(columns.data(), width, triangle.data()); });
    }
  }

  /// Weights are taken to be spread evenly. With one for each texel, text and the like do far better, so they are
  /// tried.
  HWY_NOINLINE void measure_weight_noise(const ModeTable& table) {
    HWY_UNROLL(12)
    for (int range = 0; range < kWeightRanges; ++range) {
      const int levels = kRanges[range].levels();
      noise_[0][range] = noise_[1][range] = squared_lengths_ * real(1.0f / (12 * levels * levels));
    }
    const unsigned wanted = effort_.measures_noise ? (2U << effort_.finest_measured_range) - 1 : 0;
    for (unsigned ranges = table.full_grid_ranges & wanted; ranges != 0; ranges &= ranges - 1) {
      const int range = std::countr_zero(ranges);
      Real measured = real(0);
      for (int line = 0; line < batch_.lines(); ++line) measured += rounding_error(line, kRanges[range].levels());
      // Further rounds of fitting gain a little more. The tenth is empirical.
      noise_[1][range] = measured * real(0.9f);
    }
  }

  /// A coarse grid that follows stripes of two tones exactly has only the outermost weights, which need no rounding.
  HWY_NOINLINE void find_noise_gains(const ModeTable& table) {
    for (size_t g = 0; g < table.grids.size(); ++g) noise_gains_[g] = real(table.noise_gains[g]);
    if (!effort_.measures_noise || batch_.layout != kOneLine) return;
    // Empirical. The higher, the nearer to two exact tones a block must be.
    constexpr float kCaution = 20;
    const Real scale = ratio(real(kCaution), noise_[0][0]);
    const Real between_tones = rounding_error(0, 2) * scale;
    if (!any(between_tones < real(1))) return;
    for (size_t g = 0; g < table.grids.size(); ++g) {
      if (static_cast<int>(g) != full_grid_) noise_gains_[g] *= hn::Min(between_tones + losses_[g] * scale, real(1));
    }
  }

  /// Of rounding a line's texels to even steps, after moving its ends to suit.
  HWY_INLINE Real rounding_error(int line, int levels) const {
    const Share& share = batch_.shares[line];
    const Real step = lengths_[line] * real(1.0f / (levels - 1));
    const Real scale = real(1) / hn::Max(step, real(1e-3f));
    Real misses = real(0);
    Real squares = real(0);
    Real products = real(0);
    for (int i = 0; i < batch_.texels(); ++i) {
      const Real place = fields_[share.plane][i] * scale + real((levels - 1) * 0.5f);
      const Real miss = hn::And((*share.members)[i], place - nearest(place));
      misses += miss;
      squares += miss * miss;
      products += miss * place;
    }
    const Real mean_place = real((levels - 1) * 0.5f) - middles_[line] * scale;
    const Real miss_squares = squares - misses * misses / clouds_[line].count;
    // The misses' regression on the levels, which are the places less the misses.
    const Real with_places = products - misses * mean_place;
    const Real level_squares = spreads_[line] * square(scale) - with_places - with_places + miss_squares;
    return hn::Max(miss_squares - square(with_places - miss_squares) / hn::Max(level_squares, real(0.1f)), real(0)) *
           square(step);
  }

  Moments moments_;
  /// By line.
  std::array<Cloud, kMaxPartitions> clouds_;
  std::array<Real, kMaxPartitions> lengths_;
  /// From the mean.
  std::array<Real, kMaxPartitions> middles_;
  std::array<Real, kMaxPartitions> spreads_;
  /// By plane.
  std::array<Field, 2> fields_;
  /// By partition.
  std::array<Ends, kMaxPartitions> ends_;
  std::array<Real, kMaxPartitions> residuals_;
  std::array<ModeCosts, kMaxPartitions> costs_;
  /// By pairs.
  std::array<ModeCost, kMaxPairs + 1> combined_;
  /// By grid.
  std::array<Real, kMaxGrids> losses_;
  std::array<Real, kMaxGrids> noise_gains_;
  /// For coarse grids and for the full one.
  std::array<std::array<Real, kWeightRanges>, 2> noise_;
  /// Of all texels' lines.
  Real squared_lengths_;
  const Batch& batch_;
  const Effort& effort_;
  int full_grid_ = -1;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
