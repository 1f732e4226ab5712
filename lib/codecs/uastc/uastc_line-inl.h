// Finds the endpoints and indices of one line of a UASTC block, judged by how it looks as ASTC and as BC7.

#if defined(TEXBAKE_CODECS_UASTC_UASTC_LINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_UASTC_UASTC_LINE_INL_H
#undef TEXBAKE_CODECS_UASTC_UASTC_LINE_INL_H
#else
#define TEXBAKE_CODECS_UASTC_UASTC_LINE_INL_H
#endif

#include <utility>

#include "codecs/bptc/bptc_starts-inl.h"
#include "codecs/uastc/uastc_effort.h"
#include "codecs/uastc/uastc_grid-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::uastc_lanes {

/// One channel that a line runs through.
struct LineChannel {
  const Plane* texels;
  F32 importance;
};

struct LineTask {
  const Mode& mode;
  int plane;
  /// All bits set for the texels that belong.
  const Plane& members;
  bool srgb;
  const uastc::LineEffort& effort;
};

/// Keeps the best of the lines that it fits. Planes of indices hold 0 for texels outside the subset.
template <size_t kChannels>
class Line {
 public:
  HWY_NOINLINE Line(const LineChannel* channels, const LineTask& task)
      : task_(task),
        grid_(task.mode.range),
        last_index_((1 << task.mode.index_bits) - 1),
        weights_(task.mode),
        count_(to_float(hn::Neg(sum_of(task.members)))) {
    std::array<I16, kChannels> sums;
    for (size_t c = 0; c < kChannels; ++c) {
      for (size_t i = 0; i < 16; ++i) texels_[c][i] = (*channels[c].texels)[i] & task.members[i];
      sums[c] = sum_of(texels_[c]);
      sums_[c] = to_float(sums[c]);
      importance_[c] = channels[c].importance;
    }
    covariance_ = covariance_of(texels_, sums, splat_float(1) / count_);
    search();
  }

  const Ends<kChannels>& ends() const { return ends_; }
  const Plane& indices() const { return indices_; }
  /// The mean of the squared errors as ASTC and as BC7.
  const F32& error() const { return error_; }

 private:
  using Axis = std::array<I16, kChannels>;

  HWY_INLINE void search() {
    Plane positions;
    Plane indices;
    const F32 inverse_length = spread_along_axis(positions);
    for (int start = 0; start < task_.effort.starts; ++start) {
      guess_indices(positions, inverse_length, bptc::kStarts[start], indices);
      consider(solve(indices), indices);
    }
    for (int round = 0; round < task_.effort.final_rounds; ++round) consider(solve(indices_), indices);
    for (int attempt = 0; attempt < task_.effort.nudges; ++attempt) {
      consider(nudged(attempt), indices);
      consider(solve(indices), indices);
    }
  }

  HWY_INLINE I16 along(const Axis& axis, size_t texel) const {
    I16 position = texels_[0][texel] * axis[0];
    HWY_UNROLL(4)
    for (size_t c = 1; c < kChannels; ++c) position += texels_[c][texel] * axis[c];
    return position;
  }

  /// Where the members lie along their main axis, from 0 up to a length of 8000 or more. Returns 1 / length.
  HWY_NOINLINE F32 spread_along_axis(Plane& positions) const {
    const Vector<kChannels> direction = bc67::rough_axis(covariance_, importance_);
    Axis axis;
    for (size_t c = 0; c < kChannels; ++c) axis[c] = round_to_int(direction[c] * 126);
    I16 low = splat(INT16_MAX);
    I16 high = splat(INT16_MIN);
    for (size_t i = 0; i < 16; ++i) {
      const Mask belongs = hn::MaskFromVec(task_.members[i]);
      positions[i] = along(axis, i);
      low = hn::Min(low, select(belongs, positions[i], low));
      high = hn::Max(high, select(belongs, positions[i], high));
    }
    const F32 length = to_float(hn::Max(high - low, splat(1)));
    const I16 gain = hn::Max(round_to_int(splat_float(12000) / length), splat(1));
    for (I16& position : positions) position = (position - low) * gain;
    return splat_float(1) / (length * to_float(gain));
  }

  /// `scaled` has 7 bits of fraction.
  HWY_INLINE I16 index_below(I16 scaled, size_t texel) const {
    return clamp(hn::ShiftRight<7>(scaled), 0, last_index_) & task_.members[texel];
  }

  HWY_INLINE void guess_indices(const Plane& positions, const F32& inverse_length, bptc::Start start,
                                Plane& indices) const {
    const float span = std::max(static_cast<float>(last_index_) - start.high - start.low, 0.f);
    const I16 slope = round_to_int(inverse_length * (span * 128 * 32768));
    const I16 offset = splat(static_cast<int>(start.low * 128) + 64);
    for (size_t i = 0; i < 16; ++i) indices[i] = index_below(hn::MulFixedPoint15(positions[i], slope) + offset, i);
  }

  /// The storable ends that suit these indices, by least squares.
  HWY_NOINLINE Ends<kChannels> solve(const Plane& indices) const {
    std::array<I32, 8> pairs;
    I16 total = zero();
    I32 square_total = splat_wide(0);
    for (size_t i = 0; i < 8; ++i) {
      const I16 even = weights_.in_astc(indices[2 * i]);
      const I16 odd = weights_.in_astc(indices[2 * i + 1]);
      pairs[i] = pair_up(even, odd);
      total += even + odd;
      square_total = square_total + multiply_pairs(pairs[i], pairs[i]);
    }
    const F32 sum = to_float(total);
    const F32 squares = to_float(square_total);
    const EndpointSolver solver(count_, sum, squares, 64);
    const F32 share = splat_float(512) / count_;
    const Placement placement = {round_to_int(sum * share), round_to_int(sqrt(squares * count_ - sum * sum) * share)};
    Ends<kChannels> ends;
    for (size_t c = 0; c < kChannels; ++c) {
      I32 products = splat_wide(0);
      for (size_t i = 0; i < 8; ++i)
        products = products + multiply_pairs(pairs[i], pair_up(texels_[c][2 * i], texels_[c][2 * i + 1]));
      const std::array<F32, 2> ideal = solver.solve(sums_[c], to_float(products));
      ends[c] = grid_.round({sixteenths(ideal[0]), sixteenths(ideal[1])}, placement);
    }
    return ends;
  }

  static HWY_INLINE I16 sixteenths(const F32& value) { return clamp(round_to_int(value * 16), -1024, 5104); }

  /// Move number `attempt` of an endless sequence. A constant channel stays, so opaque and clear blocks do.
  HWY_INLINE Ends<kChannels> nudged(int attempt) const {
    bc67::Nudges nudges(attempt);
    Ends<kChannels> ends;
    for (size_t c = 0; c < kChannels; ++c) {
      const I16 movable = all_bits(splat_float(0.25f) < covariance_[c][c]);
      EndPair moved = ends_[c];
      for (I16& value : moved) {
        const auto move = static_cast<int>(nudges.next() * static_cast<float>(grid_.spacing()));
        value = hn::ShiftLeft<4>(value) + (splat(move) & movable);
      }
      ends[c] = grid_.round(moved, {splat(16384), splat(16384)});
    }
    return ends;
  }

  /// Leaves the indices that suit the ends in `indices`.
  HWY_NOINLINE void consider(const Ends<kChannels>& ends, Plane& indices) {
    project(ends, indices);
    const F32 error = error_of(ends, indices);
    if (std::exchange(is_first_, false)) {
      ends_ = ends;
      copy(indices, indices_);
      error_ = error;
    } else if (const Mask better = error < error_; any(better)) {
      ends_ = select(better, ends, ends_);
      for (size_t i = 0; i < 16; ++i) indices_[i] = select(better, indices[i], indices_[i]);
      error_ = min(error, error_);
    }
  }

  HWY_INLINE void project(const Ends<kChannels>& ends, Plane& indices) const {
    Vector<kChannels> span;
    Vector<kChannels> direction;
    for (size_t c = 0; c < kChannels; ++c) {
      span[c] = to_float(ends[c][1] - ends[c][0]);
      direction[c] = span[c] * importance_[c];
    }
    // The line becomes about 8192 long. Sums wrap round, which is harmless for texels within four lengths of it.
    const F32 gain = splat_float(8192) / max(dot(span, direction), splat_float(1e-9f));
    Axis axis;
    I16 origin = zero();
    I16 length = zero();
    for (size_t c = 0; c < kChannels; ++c) {
      axis[c] = round_to_int(direction[c] * gain);
      origin += axis[c] * ends[c][0];
      length += axis[c] * (ends[c][1] - ends[c][0]);
    }
    const F32 steps = splat_float(static_cast<float>(last_index_) * 128 * 32768);
    const I16 slope = round_to_int(steps / to_float(hn::Max(length, splat(4096))));
    for (size_t i = 0; i < 16; ++i)
      indices[i] = index_below(hn::MulFixedPoint15(along(axis, i) - origin, slope) + splat(64), i);
  }

  HWY_INLINE F32 error_of(const Ends<kChannels>& ends, const Plane& indices) const {
    Plane astc_weights;
    Plane bc7_weights;
    for (size_t i = 0; i < 16; ++i) {
      astc_weights[i] = weights_.in_astc(indices[i]);
      bc7_weights[i] = weights_.in_bc7(indices[i]);
    }
    const Ends<kChannels> bc7_ends = as_bc7(ends, bc7_ends_of(task_.mode, task_.plane));
    Vector<kChannels> errors;
    for (size_t c = 0; c < kChannels; ++c) {
      errors[c] =
          channel_error(c, ends[c], astc_weights, !task_.srgb) + channel_error(c, bc7_ends[c], bc7_weights, false);
    }
    return dot(errors, importance_) * 0.5f;
  }

  /// Linear ASTC widens endpoints by repeating them. With sRGB it rounds as BC7 does.
  HWY_INLINE F32 channel_error(size_t c, const EndPair& ends, const Plane& weights, bool repeats) const {
    const I16 span = ends[1] - ends[0];
    const I16 start = hn::ShiftLeft<6>(ends[0]) + splat(repeats ? 0 : 32);
    const I16 excess = splat(repeats ? 257 : 0);
    I16 sum = zero();
    for (size_t i = 0; i < 16; ++i) {
      const I16 mix = start + span * weights[i];
      const I16 miss = (hn::ShiftRight<6>(mix + hn::MulHigh(mix, excess)) - texels_[c][i]) & task_.members[i];
      sum = add_capped(sum, miss * miss);
    }
    return unsigned_to_float(sum);
  }

  const LineTask& task_;
  EndpointGrid grid_;
  int last_index_;
  bool is_first_ = true;
  IndexWeights weights_;
  F32 count_;
  /// 0 outside the subset.
  Texels texels_;
  Vector<kChannels> sums_;
  Vector<kChannels> importance_;
  Covariance<kChannels> covariance_;
  Ends<kChannels> ends_;
  Plane indices_;
  F32 error_;
};

}  // namespace texbake::HWY_NAMESPACE::uastc_lanes
HWY_AFTER_NAMESPACE();

#endif
