// Predicts the error of every configuration without encoding any: what lies off the lines, what a coarse grid cannot
// follow, and the noise of rounding weights and endpoints.

#if defined(TEXBAKE_CODECS_ASTC_PREDICTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_PREDICTION_INL_H
#undef TEXBAKE_CODECS_ASTC_PREDICTION_INL_H
#else
#define TEXBAKE_CODECS_ASTC_PREDICTION_INL_H
#endif

#include <bit>

#include "codecs/astc/astc_effort.h"
#include "codecs/astc/quantization.h"
#include "codecs/astc/scatter-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::ldr {

using Ends = std::array<Color, 2>;

/// A choice of endpoint modes, for one partition or for all.
struct ModeCost {
  /// What the modes cannot show.
  Real residual;
  /// How much the variance of rounding an endpoint value counts.
  Real sensitivity;
  /// A byte for each partition.
  Int modes;
};

HWY_INLINE ModeCost pick(Flag flag, const ModeCost& yes, const ModeCost& no) {
  return {pick(flag, yes.residual, no.residual), pick(flag, yes.sensitivity, no.sensitivity),
          pick(flag, yes.modes, no.modes)};
}

/// The error if colour must lie on a ray from black. Alpha shares the weights, unless the cloud leaves it out.
HWY_INLINE Real ray_residual(const Cloud& cloud, const Color& ray) {
  const Color direction = unit(ray);
  Color centre = times(cloud.mean, cloud.scales);
  centre[3] = real(0);
  const Color miss = minus(centre, times(direction, dot(centre, direction)));
  const Color pull = times(cloud.scatter, direction);
  const Real along = dot(direction, pull);
  const Real alpha = cloud.scatter[3][3];
  const Real spread = (along + alpha) * real(0.5f) + hn::Sqrt(square((along - alpha) * real(0.5f)) + square(pull[3]));
  return cloud.count * dot(miss, miss) + hn::Max(trace_of(cloud.scatter) - spread, real(0));
}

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

  /// Fits lines to the batch, and lists the menu's best configurations.
  HWY_NOINLINE void rank(const Menu& menu, Shortlist& best) {
    squared_lengths_ = real(0);
    for (int line = 0; line < batch_.lines(); ++line) fit_line(batch_.shares[line]);
    for (int p = 0; p < batch_.partitions(); ++p) price_modes(p);
    measure_grids(menu);
    measure_weight_noise(menu);
    for (int pairs = fewest_pairs(); pairs <= most_pairs(); ++pairs) {
      combine_modes(pairs);
      const Real residual = combined_[pairs].residual;
      const Real sensitivity = combined_[pairs].sensitivity;
      // Fewer pairs often cannot win in any lane.
      if (!any_of(residual < best.error(best.length() - 1) * real(1.01f))) continue;
      for (int number = menu.starts[pairs]; number < menu.starts[pairs + 1]; ++number) {
        const Configuration& c = menu.configurations[number];
        const Real noise = noise_[c.grid == full_grid_ ? 1 : 0][c.weight_range] * real(menu.noise_gains[c.grid]);
        best.offer(residual + sensitivity * real(c.endpoint_noise) + (losses_[c.grid] + noise), number);
      }
    }
  }

  int fewest_pairs() const { return batch_.partitions() * (effort_.tries_rays || batch_.pixels().is_grey() ? 1 : 3); }
  int most_pairs() const { return std::min(batch_.partitions() * batch_.pixels().channels(), kMaxPairs); }
  const Moments& moments() const { return moments_; }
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
    find_axis(cloud.scatter, axis);
    if (share.plane == 0) residuals_[share.partition] = hn::Max(trace_of(cloud.scatter) - axis.spread, real(0));
    Color step;
    for (int c = 0; c < 4; ++c) step[c] = ratio(axis.direction[c], cloud.scales[c]);
    // Most endpoint modes put the darker end first.
    const Real sign = pick(step[0] + step[1] + step[2] < real(0), real(-1), real(1));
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

  /// How much rounding counts in a partition's colour and alpha, and how far offsets and blue contraction cut it.
  struct Rounding {
    Real color;
    Real alpha;
    Real with_offset;
    Real with_contraction;
  };

  HWY_INLINE Rounding rounding_of(const Ends& ends, Real count) const {
    Color exposure = black();
    Real longest = real(0);
    Real outside = real(0);
    for (int c = 0; c < 4; ++c) {
      for (const Color& end : ends) {
        // Every range has 0 and 255.
        exposure[c] += only_if(hn::Abs(end[c] - real(127.5f)) < real(126.5f), batch_.weights[c]);
        if (c < 2) outside = hn::Max(outside, hn::Abs(end[c] + end[c] - end[2] - real(127.5f)));
      }
      longest = hn::Max(longest, hn::Abs(ends[1][c] - ends[0][c]));
    }
    const Real scale = count * real(0.2f);
    return {(exposure[0] + exposure[1] + exposure[2]) * scale, exposure[3] * scale,
            pick(longest < real(34), real(0.3f), real(1)), pick(outside < real(130), real(0.55f), real(1))};
  }

  /// Finds a partition's best endpoint mode for each number of pairs.
  HWY_NOINLINE void price_modes(int partition) {
    const Cloud& cloud = clouds_[partition];
    const Rounding rounding = rounding_of(ends_[partition], cloud.count);
    const Real both = rounding.color + rounding.alpha;
    const Real lack = cloud.count * square(real(255) - cloud.mean[3]);
    // What it costs to leave alpha out, or to store it. A tile without alpha has none to store.
    const Real translucent = real(batch_.pixels().has_alpha() ? 0 : kNever);
    Real opaque = real(0);
    if (batch_.pixels().has_alpha()) {
      opaque = pick(cloud.mean[3] < real(250), real(kNever), lack * batch_.weights[3] + cloud.scatter[3][3]);
      opaque += only_if(equals(batch_.second_plane, 3), real(kNever));
    }
    Real luma = batch_.pixels().is_grey() ? residuals_[partition] : real(kNever);
    Real scaled = real(kNever);
    if (effort_.tries_rays && !batch_.pixels().is_grey()) {
      const Real split = only_if(hn::Abs(to_real(batch_.second_plane) - real(1)) < real(2), real(kNever));
      luma = ray_residual(cloud, {cloud.scales[0], cloud.scales[1], cloud.scales[2], real(0)}) + split;
      Color centre = times(cloud.mean, cloud.scales);
      centre[3] = real(0);
      // One step of power iteration on the moments about black.
      Color ray = minus(times(centre, hn::Neg(cloud.count * dot(centre, centre))), times(cloud.scatter, centre));
      ray[3] = real(0);
      scaled = ray_residual(cloud, ray) + split;
    }
    const Real fine = rounding.with_offset * rounding.with_contraction;
    const auto mode = [&](EndpointMode value) HWY_ATTR { return integer(value << 8 * partition); };
    const auto better = [](const ModeCost& a, const ModeCost& b)
                            HWY_ATTR { return pick(b.residual < a.residual, b, a); };
    const Real free = residuals_[partition];
    costs_[partition] = {
        ModeCost{luma + opaque, rounding.color, mode(kLuma)},
        better({luma + translucent, both * rounding.with_offset, mode(kLumaAlpha)},
               {scaled + opaque, rounding.color, mode(kScaled)}),
        better({free + opaque, rounding.color * fine, mode(kColor)}, {scaled + translucent, both, mode(kScaledAlpha)}),
        ModeCost{free, rounding.color * fine + rounding.alpha * rounding.with_offset, mode(kColorAlpha)},
    };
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
        cost = pick(ahead < real(spare), costs_[p][base + 1], cost);
      }
      total = {total.residual + cost.residual, total.sensitivity + cost.sensitivity, total.modes | cost.modes};
    }
    combined_[pairs] = total;
  }

  /// A grid keeps the projection of the fields on its basis. The rows are projected once for each width.
  HWY_NOINLINE void measure_grids(const Menu& menu) {
    const Extent block = batch_.footprint().size();
    const int terms = block.height * (block.height + 1) / 2;
    full_grid_ = 0;
    losses_[0] = real(0);
    if (menu.grids[0] == block) return;
    Real total = real(0);
    for (int plane = 0; plane < planes_of(batch_.layout); ++plane) {
      for (int i = 0; i < batch_.texels(); ++i) total += square(fields_[plane][i]);
    }
    std::array<Real, kMaxSideTexels*(kMaxSideTexels + 1) / 2> triangle;
    full_grid_ = -1;
    for (size_t g = 0; g < menu.grids.size(); ++g) {
      const Extent grid = menu.grids[g];
      losses_[g] = real(0);
      if (grid == block) {
        full_grid_ = static_cast<int>(g);
      } else {
        if (g == 0 || grid.width != menu.grids[g - 1].width) project_rows(grid.width, std::span(triangle).first(terms));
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
  HWY_NOINLINE void measure_weight_noise(const Menu& menu) {
    HWY_UNROLL(12)
    for (int range = 0; range < kWeightRanges; ++range) {
      const int levels = kRanges[range].levels();
      noise_[0][range] = noise_[1][range] = squared_lengths_ * real(1.0f / (12 * levels * levels));
    }
    for (unsigned ranges = effort_.measures_noise ? menu.full_grid_ranges : 0; ranges != 0; ranges &= ranges - 1) {
      const int range = std::countr_zero(ranges);
      Real measured = real(0);
      for (int line = 0; line < batch_.lines(); ++line) measured += rounding_error(line, kRanges[range].levels());
      // Further rounds of fitting gain a little more.
      noise_[1][range] = measured * real(0.9f);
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
    const Real scatter = squares - misses * misses / clouds_[line].count;
    // The misses' regression on the levels, which are the places less the misses.
    const Real with_places = products - misses * mean_place;
    const Real level_scatter = spreads_[line] * square(scale) - with_places - with_places + scatter;
    return hn::Max(scatter - square(with_places - scatter) / hn::Max(level_scatter, real(0.1f)), real(0)) *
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
  std::array<std::array<ModeCost, 4>, kMaxPartitions> costs_;
  /// By pairs.
  std::array<ModeCost, kMaxPairs + 1> combined_;
  /// By grid.
  std::array<Real, kMaxGrids> losses_;
  /// For coarse grids and for the full one.
  std::array<std::array<Real, kWeightRanges>, 2> noise_;
  /// Of all texels' lines.
  Real squared_lengths_;
  const Batch& batch_;
  const Effort& effort_;
  int full_grid_ = -1;
};

}  // namespace texbake::HWY_NAMESPACE::ldr
HWY_AFTER_NAMESPACE();

#endif
