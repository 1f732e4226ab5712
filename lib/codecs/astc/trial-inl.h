// Encodes a batch of candidates that share a layout and a grid, by alternating least squares. From each first guess at
// the weights it solves for the ends, rounds them, chooses weights for the rounded ends, and decodes the result to
// measure it. Weights run from 0 to 64.

#if defined(TEXBAKE_CODECS_ASTC_TRIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_TRIAL_INL_H
#undef TEXBAKE_CODECS_ASTC_TRIAL_INL_H
#else
#define TEXBAKE_CODECS_ASTC_TRIAL_INL_H
#endif

#include "codecs/astc/candidates-inl.h"
#include "codecs/astc/hdr_endpoints-inl.h"
#include "codecs/astc/ldr_endpoints-inl.h"
#include "codecs/astc/ramp-inl.h"
#include "codecs/astc/weights-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// Sums over a line's texels, for least squares.
struct WeightSums {
  Real count;
  Real weights;
  Real squares;
  Color colors;
  Color products;
};

inline HWY_NOINLINE void sum_weights(const Batch& batch, const Field& members, const Field& field, WeightSums& result) {
  batch.with_channels_and_exactness([&]<int kChannels, bool kExact>() HWY_ATTR {
    WeightSums sums = {real(0), real(0), real(0), zeros(), zeros()};
    for (int i = 0; i < batch.texels(); ++i) {
      const Real one = hn::And(members[i], real(1));
      const Real weight = hn::And(members[i], field[i]);
      sums.count += one;
      sums.weights += weight;
      sums.squares = multiply_add<kExact>(weight, weight, sums.squares);
      HWY_UNROLL(4)
      for (int k = 0; k < kChannels; ++k) {
        const int c = channel_at(k, kChannels);
        sums.colors[c] = multiply_add<kExact>(one, batch.colors[i][c], sums.colors[c]);
        sums.products[c] = multiply_add<kExact>(weight, batch.colors[i][c], sums.products[c]);
      }
    }
    result = sums;
  });
}

class Trial {
 public:
  HWY_NOINLINE Trial(Batch& batch, const Candidates& candidates, const SeedTable& seeds, const GridFitter& grid,
                     Decoding decoding)
      : batch_(batch), grid_(grid), planes_(planes_of(batch.layout)), decoding_(decoding) {
    // A byte each for the weight range, the endpoint range and whether modes are mixed.
    LaneValues<int32_t> settings;
    LaneValues<int32_t> modes;
    LaneValues<int32_t> places;
    for (int lane = 0; lane < kBatch; ++lane) {
      const Candidate& candidate = *candidates[lane];
      settings[lane] = candidate.configuration->weight_range | candidate.endpoint_range() << 8 |
                       (candidate.mixes_modes ? 1 << 16 : 0);
      modes[lane] = candidate.modes;
      places[lane] = candidate.seeds;
    }
    const Int bytes = settings.load();
    ladders_ = Ladders::of(byte_of(bytes, 0));
    endpoint_range_ = byte_of(bytes, 1);
    mixes_modes_ = equals(byte_of(bytes, 2), 1);
    modes_ = modes.load();
    for (int p = 0; p < batch.partitions(); ++p) seeds_[p] = seeds.get(batch, places.load(), p);
  }

  HWY_NOINLINE void run(const Fit& fit) {
    fit_ = fit;
    best_error_ = real(kNever);
    if (fit.starts == 0) {
      for (int p = 0; p < batch_.partitions(); ++p) ideal_[p] = {seeds_[p], even_curvatures()};
      converge(fit.rounds);
    } else {
      prepare_guesses();
    }
    for (int start = 0; start < fit.starts; ++start) {
      guess_weights(start);
      solve_ends();
      converge(fit.rounds);
    }
    for (int nudge = 0; nudge < fit.nudges; ++nudge) {
      nudge_best(nudge);
      converge(1);
    }
  }

  /// The best encodings so far, in a form that scalar code can read.
  struct Results {
    LaneValues<float> errors;
    LaneValues<int32_t> modes;
    std::array<std::array<LaneValues<int32_t>, 2>, kMaxPartitions> endpoints;
    /// Four to a word, with the planes interleaved.
    std::array<LaneValues<int32_t>, kMaxWeights / 4> weights;
  };
  const Results& results() const { return results_; }

 private:
  using AllEnds = std::array<Ends, kMaxPartitions>;

  static HWY_INLINE std::array<Curvature, 4> even_curvatures() {
    const Curvature even = {real(2), real(1), real(2)};
    return {even, even, even, even};
  }

  HWY_INLINE void converge(int rounds) {
    for (int round = 0; round < rounds; ++round) {
      if (round > 0) solve_ends();
      if (decoding_ == Decoding::Hdr) {
        round_ends<HdrEndpointCoder>();
      } else {
        round_ends<LdrEndpointCoder>();
      }
      choose_weights();
      keep_if_better();
    }
  }

  /// Truncation makes the linear label's dark values half a step too low, and its bright ones as much too high. That
  /// does not hold where a channel barely changes.
  HWY_INLINE Real decoding_bias(Real value, Real rise) const {
    if (decoding_ != Decoding::Linear) return real(0);
    return (value - real(127.5f)) * hn::Min(hn::Abs(rise) * real(0.4f / 256), real(1.0f / 256));
  }

  /// Finds each texel's place between the ends, and how much missing it costs.
  HWY_NOINLINE void aim_weights(const AllEnds& all_ends) {
    std::array<Real, kMaxPartitions> costs;
    for (int line = 0; line < batch_.lines(); ++line) {
      const Share& share = batch_.shares[line];
      const Ends& ends = all_ends[share.partition];
      const Color rise = minus(ends[1], ends[0]);
      Color middle;
      for (int c = 0; c < 4; ++c) {
        middle[c] = (ends[0][c] + ends[1][c]) * real(0.5f);
        middle[c] += decoding_bias(middle[c], rise[c]);
      }
      const Color weighted = times(rise, share.weights);
      costs[line] = dot(weighted, rise);
      const Color direction = times(weighted, ratio(real(64), costs[line]));
      project(batch_, share, direction, real(32) - dot(direction, middle), targets_[share.plane]);
    }
    if (batch_.partitions() == 1 || grid_.is_full()) return;
    Real highest = real(1e-6f);
    for (int p = 0; p < batch_.partitions(); ++p) highest = hn::Max(highest, costs[p]);
    for (int p = 0; p < batch_.partitions(); ++p) {
      const Real importance = costs[p] / highest;
      const Field& members = *batch_.shares[p].members;
      for (int i = 0; i < batch_.texels(); ++i) {
        importance_[i] = p == 0 ? importance : select(hn::MaskFromVec(members[i]), importance, importance_[i]);
      }
    }
  }

  HWY_INLINE const Field* importance() const { return batch_.partitions() > 1 ? &importance_ : nullptr; }

  /// Unrounded weights. Texels that matter little are drawn to the middle, where they disturb the others least.
  HWY_INLINE void fit_grid(int plane, GridWeights& weights) {
    if (batch_.partitions() == 1 || grid_.is_full()) return grid_.fit(targets_[plane], weights);
    Field damped;
    for (int i = 0; i < batch_.texels(); ++i) {
      damped[i] = (targets_[plane][i] - real(32)) * hn::Min(importance_[i] * real(10), real(1)) + real(32);
    }
    grid_.fit(damped, weights);
  }

  /// Fits the grid to the predicted lines, and finds which insets suit it.
  HWY_NOINLINE void prepare_guesses() {
    aim_weights(seeds_);
    for (int plane = 0; plane < planes_; ++plane) {
      fit_grid(plane, guesses_[plane].ideal());
      guesses_[plane].rank(grid_, ladders_, fit_);
    }
  }

  HWY_NOINLINE void guess_weights(int start) {
    for (int plane = 0; plane < planes_; ++plane) {
      guesses_[plane].round(start, ladders_, weights_[plane]);
      grid_.infill(weights_[plane], fields_[plane]);
    }
  }

  HWY_NOINLINE void choose_weights() {
    aim_weights(ends_);
    for (int plane = 0; plane < planes_; ++plane) {
      GridWeights& weights = weights_[plane];
      if (grid_.is_full()) {
        for (int i = 0; i < grid_.count(); ++i) fields_[plane][i] = weights[i] = ladders_.round(targets_[plane][i]);
        continue;
      }
      fit_grid(plane, weights);
      if (fit_.passes > 0) {
        grid_.descend(targets_[plane], importance(), ladders_, fit_.passes, weights, fields_[plane]);
      } else {
        for (int i = 0; i < grid_.count(); ++i) weights[i] = ladders_.round(weights[i]);
        grid_.infill(weights, fields_[plane]);
      }
    }
  }

  /// Least squares for the current weights.
  HWY_NOINLINE void solve_ends() {
    for (int line = 0; line < batch_.lines(); ++line) {
      const Share& share = batch_.shares[line];
      WeightSums sums;
      sum_weights(batch_, *share.members, fields_[share.plane], sums);
      const Real inverse_count = real(1) / sums.count;
      const Real mean = sums.weights * inverse_count;
      const Real variance = sums.squares - sums.weights * mean;
      const Real inverse = only_if(variance > real(0.4f), ratio(real(1), variance));
      const Real second = sums.squares * real(1.0f / 4096);
      const Real cross = sums.weights * real(1.0f / 64) - second;
      // The margin keeps an end that no texel uses near the other.
      const Curvature curvature = {sums.count - cross - cross - second + real(0.02f), cross, second + real(0.02f)};
      IdealEnds& ideal = ideal_[share.partition];
      for (int c = 0; c < 4; ++c) {
        const Real color = sums.colors[c] * inverse_count;
        const Real slope = (sums.products[c] - color * sums.weights) * inverse;
        const Real rise = slope * real(64);
        const Real start = color - slope * mean;
        const std::array<Real, 2> ends = {start - decoding_bias(start, rise),
                                          start + rise - decoding_bias(start + rise, rise)};
        if (share.plane == 0) {
          ideal.ends[0][c] = ends[0];
          ideal.ends[1][c] = ends[1];
          ideal.curvatures[c] = curvature;
          continue;
        }
        const RealMask own = equals(batch_.second_plane, c);
        for (int end = 0; end < 2; ++end) ideal.ends[end][c] = select(own, ends[end], ideal.ends[end][c]);
        Curvature& held = ideal.curvatures[c];
        held = {select(own, curvature.first, held.first), select(own, cross, held.cross),
                select(own, curvature.second, held.second)};
      }
    }
  }

  /// Partitions that share an endpoint mode must agree on whether to use offsets.
  template <class Coder>
  HWY_NOINLINE void round_ends() {
    std::array<typename Coder::Code, kMaxPartitions> codes;
    std::array<typename Coder::Code, kMaxPartitions> offsets;
    Real saving = real(0);
    for (int p = 0; p < batch_.partitions(); ++p) {
      Coder(batch_, endpoint_range_, byte_of(modes_, p)).encode(ideal_[p], fit_.tries_variants, codes[p], offsets[p]);
      saving += codes[p].error - offsets[p].error;
    }
    chosen_modes_ = modes_;
    for (int p = 0; p < batch_.partitions(); ++p) {
      const RealMask use = select(mixes_modes_, codes[p].error - offsets[p].error, saving) > real(0);
      replace_where(use, offsets[p], codes[p]);
      chosen_modes_ += select(use, integer(1 << 8 * p), integer(0));
      stored_[p] = codes[p].stored;
      ends_[p] = Coder::ends_of(codes[p]);
    }
  }

  HWY_NOINLINE void keep_if_better() {
    Real error = real(0);
    for (int line = 0; fit_.measures_error && line < batch_.lines(); ++line) {
      const Share& share = batch_.shares[line];
      const Ramp ramp(ends_[share.partition], decoding_);
      if (batch_.pixels().has_opacity()) excuse_clear_texels(batch_, share, ramp, fields_[share.plane]);
      error += decoded_error(batch_, share, ramp, fields_[share.plane]);
      if (batch_.pixels().is_cutout() || batch_.pixels().shuns_haze())
        error += alpha_penalty(batch_, share, ramp, fields_[share.plane]);
    }
    error = hn::Min(error, real(kNever / 2));
    const RealMask better = error < best_error_;
    if (!any(better)) return;
    const bool is_first = hn::AllTrue(DF(), better);
    const auto keep = [&](Int value, LaneValues<int32_t>& held)
                          HWY_ATTR { held.store(is_first ? value : select(better, value, held.load())); };
    best_error_ = hn::Min(best_error_, error);
    results_.errors.store(best_error_);
    keep(chosen_modes_, results_.modes);
    for (int i = 0; i < 2 * batch_.partitions(); ++i) keep(stored_[i / 2][i % 2], results_.endpoints[i / 2][i % 2]);
    const int count = grid_.count() * planes_;
    const auto weight = [&](int i)
                            HWY_ATTR { return i < count ? weights_[i & (planes_ - 1)][i >> (planes_ - 1)] : real(0); };
    for (int i = 0; i < count; i += 4) {
      keep(pack_color({weight(i), weight(i + 1), weight(i + 2), weight(i + 3)}), results_.weights[i / 4]);
    }
    if (fit_.nudges > 0) remember(better, is_first);
  }

  /// Keeps the ideal ends for the best weights.
  HWY_INLINE void remember(RealMask better, bool everywhere) {
    solve_ends();
    for (int p = 0; p < batch_.partitions(); ++p) {
      IdealEnds& best = best_ideal_[p];
      if (everywhere) best = ideal_[p];
      for (int c = 0; c < 4; ++c) {
        for (int end = 0; end < 2; ++end) best.ends[end][c] = select(better, ideal_[p].ends[end][c], best.ends[end][c]);
        const Curvature& now = ideal_[p].curvatures[c];
        Curvature& held = best.curvatures[c];
        held = {select(better, now.first, held.first), select(better, now.cross, held.cross),
                select(better, now.second, held.second)};
      }
    }
  }

  /// Moves the best ends by a fixed sequence of random amounts, along their line and across it. Rounding makes the
  /// error so rough that this finds what least squares cannot.
  HWY_NOINLINE void nudge_best(int nudge) {
    // HDR fields are shifted by two bits or so.
    const Real endpoint_step = real(decoding_ == Decoding::Hdr ? 1024 : 256) /
                               hn::GatherIndex(DF(), quantization().endpoint_levels.data(), endpoint_range_);
    uint32_t state = nudge * 0x9E3779B9U + 1;
    const auto random = [&](float reach) HWY_ATTR {
      state = (state ^ state >> 15) * 0x2C1B3C6DU + 1;
      return real(static_cast<float>(static_cast<int32_t>(state)) * 0x1p-31f * reach);
    };
    for (int p = 0; p < batch_.partitions(); ++p) {
      ideal_[p] = best_ideal_[p];
      if (nudge == 0 || p != nudge % batch_.partitions()) continue;
      const Color rise = minus(ideal_[p].ends[1], ideal_[p].ends[0]);
      for (Color& end : ideal_[p].ends) {
        // Up to a quarter of a weight's step along the line, and 0.15 of an endpoint's across it. Empirical.
        const Real along = random(0.25f) * ladders_.share();
        for (int c = 0; c < 4; ++c) {
          // A constant channel, such as the alpha of an opaque block, stays as it is.
          end[c] += only_if(hn::Abs(rise[c]) > real(0.1f), rise[c] * along + random(0.15f) * endpoint_step);
        }
      }
    }
  }

  AllEnds seeds_;
  std::array<IdealEnds, kMaxPartitions> ideal_;
  std::array<IdealEnds, kMaxPartitions> best_ideal_;
  std::array<std::array<Int, 2>, kMaxPartitions> stored_;
  AllEnds ends_;
  /// By plane: where texels would like to be, the grid, and where that puts them.
  std::array<Field, 2> targets_;
  std::array<GridWeights, 2> weights_;
  std::array<Field, 2> fields_;
  std::array<FirstGuesses, 2> guesses_;
  Field importance_;
  Results results_;
  Ladders ladders_;
  Real best_error_;
  Int endpoint_range_;
  Int modes_;
  Int chosen_modes_;
  RealMask mixes_modes_;
  Batch& batch_;
  const GridFitter& grid_;
  Fit fit_;
  int planes_;
  Decoding decoding_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
