// Finds the endpoints and indices of a BC6H block. Its regions are searched together, since they share a mode.

#if defined(TEXBAKE_CODECS_BPTC_BC6H_LINES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC6H_LINES_INL_H
#undef TEXBAKE_CODECS_BPTC_BC6H_LINES_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC6H_LINES_INL_H
#endif

#include <optional>
#include <utility>

#include "codecs/bptc/bc6h_crossing-inl.h"
#include "codecs/bptc/bc6h_pack-inl.h"
#include "codecs/bptc/bptc_starts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// Keeps the best of the encodings that it fits in one partition.
class Bc6hTrial {
 public:
  HWY_NOINLINE Bc6hTrial(const Texels& texels, const ChannelWeights& importance, bool is_signed, int regions,
                         I16 partition, const bptc::HdrLineEffort& effort)
      : importance_(importance),
        effort_(effort),
        is_signed_(is_signed),
        scale_(bptc::bc6h_index_bits(regions)),
        partition_(regions, partition) {
    const Box box = box_of(texels);
    for (size_t c = 0; c < 3; ++c) {
      lowest_[c] = to_float(hn::Min(box[c].low, zero())) + -kOvershoot;
      highest_[c] = to_float(hn::Max(box[c].high, zero())) + kOvershoot;
    }
    crosses_zero_ = ZeroCrossing::found_in(box);
    if (any(crosses_zero_)) crossing_.emplace(texels, box);
    for (int r = 0; r < regions; ++r) measure(texels, partition_.subsets[r], regions_[r]);
    search();
  }

  const F32& error() const { return error_; }
  HWY_INLINE BptcWords pack() const { return pack_bc6h(mode_, codes_, weights_, partition_); }

 private:
  /// How far past a channel's largest magnitude an end may lie: a quarter of a stop. Next to black, least squares asks
  /// for many stops, which would show as bright specks.
  static constexpr float kOvershoot = 256;

  struct Region {
    F32 count;
    Vector<3> mean;
    /// From the mean. 0 outside the region.
    std::array<Vector<3>, 16> offsets;
    /// Along the main axis, from 0 to 2^14.
    Plane positions;
  };

  /// What least squares asks for.
  struct Ideal {
    HdrEnds ends;
    /// How far each region's second end should move against a move of its first.
    std::array<F32, 2> counterweights;
  };

  HWY_NOINLINE void measure(const Texels& texels, const LaneSubset& subset, Region& region) const {
    region.count = to_float(zero() - sum_of(subset.members));
    for (size_t c = 0; c < 3; ++c) {
      I32 sum = splat_wide(0);
      for (size_t i = 0; i < 16; i += 2) {
        sum = sum - dot2(texels[c][i], subset.members[i], texels[c][i + 1], subset.members[i + 1]);
      }
      region.mean[c] = to_float(sum) / region.count;
    }
    const Vector<3> centre = region.mean;
    for (size_t i = 0; i < 16; ++i) {
      const I16 member = subset.members[i];
      for (size_t c = 0; c < 3; ++c) region.offsets[i][c] = inside(to_float(texels[c][i]) - centre[c], member);
    }
    // The decoder rounds towards zero, so the middle of a value's interval lies further out.
    for (F32& mean : region.mean) mean = mean + with_sign_of(splat_float(0.5f), mean);
    place_along_axis(subset, region);
  }

  HWY_INLINE void place_along_axis(const LaneSubset& subset, Region& region) const {
    const Vector<3> axis =
        rough_axis(covariance_of(region.offsets),
                   {splat_float(importance_[0]), splat_float(importance_[1]), splat_float(importance_[2])});
    std::array<F32, 16> positions;
    F32 low = splat_float(0);
    F32 high = low;
    for (size_t i = 0; i < 16; ++i) {
      positions[i] = dot(region.offsets[i], axis);
      low = min(low, positions[i]);
      high = max(high, positions[i]);
    }
    const F32 gain = splat_float(16384) / max(high - low, splat_float(1e-3f));
    for (size_t i = 0; i < 16; ++i) region.positions[i] = round_to_int((positions[i] - low) * gain);
    // An anchor's index has no top bit, so it must lie in the near half.
    const I16 turn = hn::IfThenElseZero(at_anchor(region.positions, subset) > splat(8192), splat(16384));
    for (I16& position : region.positions) position = hn::Abs(position - turn);
  }

  HWY_INLINE void search() {
    Plane weights;
    for (int start = 0; start < effort_.starts; ++start) {
      spread_over(bptc::kStarts[start], weights);
      refit(weights, weights);
    }
    for (int round = 0; round < effort_.final_rounds; ++round) refit(weights_, weights);
    for (int n = 0; n < effort_.nudges; ++n) {
      consider(nudged(n), bptc::kCoverages[n % effort_.coverages], weights);
      consider(solve(weights), bptc::kCoverages[n % effort_.coverages], weights);
    }
  }

  HWY_INLINE void refit(const Plane& from, Plane& to) {
    const Ideal ideal = solve(from);
    for (int attempt = 0; attempt < effort_.coverages; ++attempt) consider(ideal, bptc::kCoverages[attempt], to);
  }

  HWY_NOINLINE void spread_over(bptc::Start start, Plane& weights) const {
    fill(weights, zero());
    for (int r = 0; r < partition_.count; ++r) {
      add_start(regions_[r].positions, splat_float(1.0f / 16384), start, scale_, partition_.subsets[r].members,
                weights);
    }
  }

  HWY_NOINLINE Ideal solve(const Plane& weights) const {
    Ideal ideal;
    const F32 none = splat_float(0);
    for (int r = 0; r < partition_.count; ++r) {
      const Region& region = regions_[r];
      F32 sum = none;
      F32 squares = none;
      Vector<3> products = {none, none, none};
      for (size_t i = 0; i < 16; ++i) {
        const F32 weight = unsigned_to_float(weights[i] & partition_.subsets[r].members[i]);
        sum = sum + weight;
        squares = squares + weight * weight;
        for (size_t c = 0; c < 3; ++c) products[c] = products[c] + weight * region.offsets[i][c];
      }
      const EndpointSolver solver(region.count, sum, squares, 64);
      for (size_t c = 0; c < 3; ++c) {
        const std::array<F32, 2> ends = solver.solve(none, products[c]);
        for (size_t e = 0; e < 2; ++e) ideal.ends[2 * r + e][c] = region.mean[c] + ends[e];
      }
      ideal.counterweights[r] = min(counterweight_of(sum, squares), splat_float(1));
      if (crossing_) solve_across_zero(r, weights, ideal);
    }
    return ideal;
  }

  HWY_NOINLINE void solve_across_zero(int r, const Plane& weights, Ideal& ideal) const {
    for (size_t c = 0; c < 3; ++c) {
      const std::array<F32, 2> ends = crossing_->solve(c, partition_.subsets[r], weights);
      for (size_t e = 0; e < 2; ++e)
        ideal.ends[2 * r + e][c] = select(crosses_zero_, ends[e], ideal.ends[2 * r + e][c]);
    }
    ideal.counterweights[r] = select(crosses_zero_, splat_float(0), ideal.counterweights[r]);
  }

  /// Move number `n` of an endless sequence.
  HWY_NOINLINE Ideal nudged(int n) const {
    Ideal ideal;
    ideal.counterweights.fill(splat_float(0));
    Nudges nudges(n);
    for (int e = 0; e < 2 * partition_.count; ++e) {
      for (size_t c = 0; c < 3; ++c) ideal.ends[e][c] = ends_[e][c] + step_ * nudges.next();
    }
    return ideal;
  }

  /// Rounds the ends, and leaves the weights that suit the result in `weights`.
  HWY_NOINLINE void consider(const Ideal& ideal, float coverage, Plane& weights) {
    const HdrEnds wanted = without_overshoot(ideal.ends);
    const HdrGrid grid(wanted, partition_.count, is_signed_, coverage);
    HdrEnds codes;
    HdrEnds ends;
    round_ends(grid, wanted, ideal.counterweights, codes, ends);
    keep_if_better(grid, codes, ends, weights, assign_all(ends, weights));
  }

  HWY_INLINE HdrEnds without_overshoot(const HdrEnds& ends) const {
    HdrEnds bounded;
    for (int e = 0; e < 4; ++e) {
      const Vector<3>& end = ends[e < 2 * partition_.count ? e : 0];
      for (size_t c = 0; c < 3; ++c) bounded[e][c] = min(max(end[c], lowest_[c]), highest_[c]);
    }
    return bounded;
  }

  /// Fills `codes`, and `ends` with what they stand for. A line's second end makes up for the rounding of its first.
  HWY_INLINE void round_ends(const HdrGrid& grid, const HdrEnds& wanted, const std::array<F32, 2>& counterweights,
                             HdrEnds& codes, HdrEnds& ends) const {
    for (int e = 0; e < 2 * partition_.count; ++e) {
      for (size_t c = 0; c < 3; ++c) {
        F32 value = wanted[e][c];
        if (e % 2 == 1) value = value - (ends[e - 1][c] - wanted[e - 1][c]) * counterweights[e / 2];
        const F32 code = grid.nearest_code(value);
        codes[e][c] = e == 0 ? code : grid.within_reach(code, codes[0][c], c);
        ends[e][c] = grid.value_of(codes[e][c]);
      }
    }
  }

  /// Gives every texel its weight, and returns the block's error.
  HWY_INLINE F32 assign_all(const HdrEnds& ends, Plane& weights) const {
    fill(weights, zero());
    F32 error = assign(0, ends[0], ends[1], weights);
    if (partition_.count == 2) error = error + assign(1, ends[2], ends[3], weights);
    return crossing_ ? assign_across_zero(ends, error, weights) : error;
  }

  HWY_INLINE void keep_if_better(const HdrGrid& grid, const HdrEnds& codes, const HdrEnds& ends, const Plane& weights,
                                 const F32& error) {
    if (std::exchange(is_first_, false)) {
      mode_ = grid.mode();
      step_ = grid.step();
      for (int e = 0; e < 2 * partition_.count; ++e) {
        codes_[e] = codes[e];
        ends_[e] = ends[e];
      }
      copy(weights, weights_);
      error_ = error;
    } else if (const Mask better = error < error_; any(better)) {
      mode_ = select(better, grid.mode(), mode_);
      step_ = select(better, grid.step(), step_);
      for (int e = 0; e < 2 * partition_.count; ++e) {
        codes_[e] = select(better, codes[e], codes_[e]);
        ends_[e] = select(better, ends[e], ends_[e]);
      }
      for (size_t i = 0; i < 16; ++i) weights_[i] = select(better, weights[i], weights_[i]);
      error_ = min(error, error_);
    }
  }

  /// Replaces the weights and the error of the blocks that cross zero.
  HWY_NOINLINE F32 assign_across_zero(const HdrEnds& ends, const F32& plain_error, Plane& weights) const {
    Plane nearest;
    fill(nearest, zero());
    F32 error = splat_float(0);
    for (int r = 0; r < partition_.count; ++r) {
      error = error + crossing_->assign(partition_.subsets[r], ends[2 * r], ends[2 * r + 1], importance_,
                                        bptc::bc6h_index_bits(partition_.count), nearest);
    }
    weights = select(crosses_zero_, nearest, weights);
    return select(crosses_zero_, error, plain_error);
  }

  /// Gives a region's texels the weights nearest to their projections on the line. Returns their error.
  HWY_NOINLINE F32 assign(int r, const Vector<3>& first, const Vector<3>& second, Plane& weights) const {
    const Region& region = regions_[r];
    const LaneSubset& subset = partition_.subsets[r];
    const IndexScale scale = scale_;
    Vector<3> origin;
    Vector<3> slope;
    Vector<3> axis;
    for (size_t c = 0; c < 3; ++c) {
      origin[c] = first[c] - region.mean[c];
      slope[c] = (second[c] - first[c]) * (1.0f / 64);
      axis[c] = slope[c] * importance_[c];
    }
    const F32 gain = splat_float(scale.steps() / 64.0f) / max(dot(slope, axis), splat_float(1e-8f));
    for (F32& component : axis) component = component * gain;
    const F32 start = dot(origin, axis);
    const I16 anchor = subset.anchor;
    for (size_t i = 0; i < 16; ++i) {
      const I16 highest = select(anchor == splat(i), splat(scale.steps() / 2), splat(scale.steps()));
      const I16 index = hn::Min(round_to_int(dot(region.offsets[i], axis) - start), highest);
      weights[i] |= scale.weight(index) & subset.members[i];
    }
    return effort_.is_scored ? error_along(r, origin, slope, weights) : splat_float(0);
  }

  /// `origin` is the first end less the region's mean, and `slope` the change for each unit of weight.
  HWY_INLINE F32 error_along(int r, const Vector<3>& origin, const Vector<3>& slope, const Plane& weights) const {
    Vector<3> errors = {splat_float(0), splat_float(0), splat_float(0)};
    for (size_t i = 0; i < 16; ++i) {
      const F32 place = unsigned_to_float(weights[i]);
      for (size_t c = 0; c < 3; ++c) {
        const F32 miss =
            inside(origin[c] + slope[c] * place - regions_[r].offsets[i][c], partition_.subsets[r].members[i]);
        errors[c] = errors[c] + miss * miss;
      }
    }
    return errors[0] * importance_[0] + errors[1] * importance_[1] + errors[2] * importance_[2];
  }

  const ChannelWeights& importance_;
  const bptc::HdrLineEffort& effort_;
  bool is_signed_;
  bool is_first_ = true;
  IndexScale scale_;
  LanePartition partition_;
  std::array<Region, 2> regions_;
  Vector<3> lowest_;
  Vector<3> highest_;
  Mask crosses_zero_;
  /// Only if any block does.
  std::optional<ZeroCrossing> crossing_;
  I16 mode_;
  F32 step_;
  HdrEnds codes_;
  HdrEnds ends_;
  Plane weights_;
  F32 error_;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
