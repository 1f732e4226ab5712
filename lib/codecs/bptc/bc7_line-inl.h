// Finds the endpoints and indices of one line of a BC7 block: a subset, or one of two planes.
//
// From each first guess at the weights, it solves for the ends, rounds them, projects the texels on the result, and
// measures that as a decoder would. Texels are bytes and weights run from 0 to 64, so their products stay below 2^14.
// Ideal ends are in sixteenths.

#if defined(TEXBAKE_CODECS_BPTC_BC7_LINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC7_LINE_INL_H
#undef TEXBAKE_CODECS_BPTC_BC7_LINE_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC7_LINE_INL_H
#endif

#include <utility>

#include "codecs/bptc/bc7_grid-inl.h"
#include "codecs/bptc/bptc_bits-inl.h"
#include "codecs/bptc/bptc_starts-inl.h"
#include "simd/line_fit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// Keeps the best of the lines that it fits. Planes of weights hold 0 for texels outside the subset.
template <size_t kChannels>
class Bc7Line {
 public:
  using Ends = LineEnds<kChannels>;

  /// `planes` and `importance` point at the first of kChannels.
  HWY_NOINLINE Bc7Line(const Plane* planes, const F32* importance, const Plane& members, const EndpointGrid& grid,
                       int index_bits, const bptc::LineEffort& effort)
      : members_(members), grid_(grid), effort_(effort), scale_(index_bits), covariance_(take_texels(planes)) {
    for (size_t c = 0; c < kChannels; ++c) {
      importance_[c] = importance[c];
      fixed_importance_[c] = round_to_int(importance[c] * 32767);
    }
    search();
  }

  const Covariance<kChannels>& covariance() const { return covariance_; }
  const Ends& ends() const { return ends_; }
  const Plane& weights() const { return weights_; }
  const F32& error() const { return error_; }

 private:
  /// Sets the texels, their count and their sums.
  HWY_INLINE Covariance<kChannels> take_texels(const Plane* planes) {
    count_ = to_float(zero() - sum_of(members_));
    const F32 share = splat_float(1) / count_;
    std::array<I16, kChannels> sums;
    for (size_t c = 0; c < kChannels; ++c) {
      for (size_t i = 0; i < 16; ++i) texels_[c][i] = planes[c][i] & members_[i];
      sums[c] = sum_of(texels_[c]);
      sums_[c] = to_float(sums[c]);
    }
    return covariance_of(texels_, sums, share);
  }

  HWY_INLINE void search() {
    Plane positions;
    const F32 inverse_length = measure_positions(positions);
    Plane weights;
    for (int start = 0; start < effort_.starts; ++start) {
      fill(weights, zero());
      add_start(positions, inverse_length, bptc::kStarts[start], scale_, members_, weights);
      refit(weights, weights);
    }
    for (int round = 0; round < effort_.final_rounds; ++round) refit(weights_, weights);
    for (int n = 0; n < effort_.nudges; ++n) {
      consider(grid_.round(nudged(n), fixed_importance_, 0), weights);
      refit(weights, weights);
    }
  }

  /// Where the texels lie along their main axis, from 0 up to a length of 8000 or more. Returns 1 / length.
  HWY_NOINLINE F32 measure_positions(Plane& positions) const {
    const Vector<kChannels> direction = rough_axis(covariance_, importance_);
    std::array<I16, kChannels> axis;
    for (size_t c = 0; c < kChannels; ++c) axis[c] = round_to_int(direction[c] * 126);
    Range range = {splat(INT16_MAX), splat(INT16_MIN)};
    for (size_t i = 0; i < 16; ++i) {
      positions[i] = position_of(i, axis, zero());
      range = {hn::Min(range.low, positions[i] | hn::AndNot(members_[i], splat(INT16_MAX))),
               hn::Max(range.high, positions[i] | hn::AndNot(members_[i], splat(INT16_MIN)))};
    }
    const F32 length = max(to_float(range.high - range.low), splat_float(1));
    const I16 gain = hn::Max(round_to_int(splat_float(12000) / length), splat(1));
    for (I16& position : positions) position = (position - range.low) * gain;
    return splat_float(1) / (length * to_float(gain));
  }

  HWY_INLINE I16 position_of(size_t texel, const std::array<I16, kChannels>& axis, I16 position) const {
    HWY_UNROLL(4)
    for (size_t c = 0; c < kChannels; ++c) position += texels_[c][texel] * axis[c];
    return position;
  }

  /// Solves for the ends that suit the weights `from`, and leaves the weights that suit those ends in `to`.
  HWY_INLINE void refit(const Plane& from, Plane& to) {
    consider(grid_.round(solve(from), fixed_importance_, effort_.reach), to);
  }

  /// The sum of a[i] * b[i], for products below 2^14.
  static HWY_INLINE F32 sum_of_products(const Plane& a, const Plane& b) {
    I32 sum = splat_wide(0);
    HWY_UNROLL(4)
    for (size_t i = 0; i < 16; i += 4) {
      sum = sum + widen_unsigned(a[i] * b[i] + a[i + 1] * b[i + 1] + a[i + 2] * b[i + 2] + a[i + 3] * b[i + 3]);
    }
    return to_float(sum);
  }

  HWY_NOINLINE IdealEnds<kChannels> solve(const Plane& weights) const {
    assert(all_within(range_of(weights).low, 0, 64) && all_within(range_of(weights).high, 0, 64));
    const F32 sum = to_float(sum_of(weights));
    const F32 squares = sum_of_products(weights, weights);
    const EndpointSolver solver(count_, sum, squares, 64);
    IdealEnds<kChannels> ideal;
    for (size_t c = 0; c < kChannels; ++c) {
      const std::array<F32, 2> ends = solver.solve(sums_[c], sum_of_products(weights, texels_[c]));
      for (size_t e = 0; e < 2; ++e) ideal.ends[e][c] = clamp(round_to_int(ends[e] * 16), -1024, 5104);
    }
    const F32 share = splat_float(512) / count_;
    ideal.mean = round_to_int(sum * share);
    ideal.deviation = round_to_int(sqrt(squares * count_ - sum * sum) * share);
    ideal.counterweight = round_to_int(counterweight_of(sum, squares) * 8192);
    return ideal;
  }

  /// Move number `n` of an endless sequence.
  HWY_INLINE IdealEnds<kChannels> nudged(int n) const {
    IdealEnds<kChannels> ideal = {ends_, splat(16384), splat(16384), zero()};
    Nudges nudges(n);
    for (size_t c = 0; c < kChannels; ++c) {
      // A constant alpha stays, so that an opaque block comes out the same with three channels as with four.
      const I16 movable = c == 3 ? all_bits(splat_float(0) < covariance_[c][c]) : splat(-1);
      for (auto& end : ideal.ends) {
        end[c] = hn::ShiftLeft<4>(end[c]) + (splat(static_cast<int>(nudges.next() * grid_.spacing())) & movable);
      }
    }
    return ideal;
  }

  HWY_NOINLINE void consider(const Ends& ends, Plane& weights) {
    project(ends, weights);
    if (effort_.checks_neighbours) check_neighbours(ends, weights);
    const F32 error = error_of(ends, weights);
    if (std::exchange(is_first_, false)) {
      ends_ = ends;
      copy(weights, weights_);
      error_ = error;
    } else if (const Mask better = error < error_; any(better)) {
      ends_ = select(better, ends, ends_);
      for (size_t i = 0; i < 16; ++i) weights_[i] = select(better, weights[i], weights_[i]);
      error_ = min(error, error_);
    }
  }

  /// Gives each texel the weight nearest to its projection on the line.
  HWY_INLINE void project(const Ends& ends, Plane& weights) const {
    Vector<kChannels> delta;
    Vector<kChannels> direction;
    for (size_t c = 0; c < kChannels; ++c) {
      delta[c] = to_float(ends[1][c] - ends[0][c]);
      direction[c] = delta[c] * importance_[c];
    }
    // The line becomes about 8192 long. Sums wrap round, which is harmless for texels within four lengths of it.
    const F32 gain = splat_float(8192) / max(dot(delta, direction), splat_float(1e-9f));
    std::array<I16, kChannels> axis;
    I16 origin = zero();
    I16 length = zero();
    for (size_t c = 0; c < kChannels; ++c) {
      axis[c] = round_to_int(direction[c] * gain);
      origin -= axis[c] * ends[0][c];
      length += axis[c] * (ends[1][c] - ends[0][c]);
    }
    const IndexScale scale = scale_;
    origin += scale_rounded(length, 1, 2 * scale.steps());
    const I16 slope = round_to_int(splat_float(scale.steps() * 256 * 32768) / to_float(hn::Max(length, splat(4096))));
    for (size_t i = 0; i < 16; ++i) {
      const I16 index = hn::ShiftRight<8>(hn::MulFixedPoint15(position_of(i, axis, origin), slope));
      weights[i] = scale.weight(index) & members_[i];
    }
  }

  /// The decoded value less the texel's. The rounding of the product is exactly the decoder's.
  HWY_INLINE I16 miss(const Ends& ends, size_t c, size_t texel, I16 weight) const {
    return hn::MulFixedPoint15(hn::ShiftLeft<7>(ends[1][c] - ends[0][c]), hn::ShiftLeft<2>(weight)) + ends[0][c] -
           texels_[c][texel];
  }

  /// Decoded colours are rounded off the line, so the next index can be nearer than the projected one.
  HWY_NOINLINE void check_neighbours(const Ends ends, Plane& weights) const {
    constexpr int kLimit = 4095;
    const IndexScale scale = scale_;
    std::array<I16, kChannels> factors;
    for (size_t c = 0; c < kChannels; ++c) factors[c] = hn::MulFixedPoint15(fixed_importance_[c], splat(16));
    for (size_t i = 0; i < 16; ++i) {
      const I16 projected = scale.index(weights[i]);
      I16 best = weights[i];
      I16 least = splat(kLimit);
      HWY_UNROLL(3)
      for (const int offset : {0, -1, 1}) {
        const I16 weight = scale.weight(projected + splat(offset));
        I16 error = zero();
        HWY_UNROLL(4)
        for (size_t c = 0; c < kChannels; ++c) {
          const I16 difference = miss(ends, c, i, weight);
          error = add_capped(error, min_unsigned(difference * difference, splat(kLimit)) * factors[c]);
        }
        error = min_unsigned(error, splat(kLimit));
        best = select(error < least, weight, best);
        least = hn::Min(error, least);
      }
      weights[i] = best & members_[i];
    }
  }

  HWY_INLINE F32 error_of(const Ends ends, const Plane& weights) const {
    std::array<I16, kChannels> sums;
    sums.fill(zero());
    for (size_t i = 0; i < 16; ++i) {
      HWY_UNROLL(4)
      for (size_t c = 0; c < kChannels; ++c) {
        const I16 difference = miss(ends, c, i, weights[i]) & members_[i];
        sums[c] = add_capped(sums[c], difference * difference);
      }
    }
    Vector<kChannels> errors;
    for (size_t c = 0; c < kChannels; ++c) errors[c] = unsigned_to_float(sums[c]);
    return dot(errors, importance_);
  }

  const Plane& members_;
  const EndpointGrid& grid_;
  const bptc::LineEffort& effort_;
  bool is_first_ = true;
  IndexScale scale_;
  /// 0 outside the subset.
  Texels texels_;
  F32 count_;
  Vector<kChannels> sums_;
  Covariance<kChannels> covariance_;
  Vector<kChannels> importance_;
  std::array<I16, kChannels> fixed_importance_;
  Ends ends_;
  Plane weights_;
  F32 error_;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
