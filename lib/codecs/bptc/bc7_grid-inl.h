// Rounds the ends of a BC7 line to values that its mode can store.
//
// With the weights fixed, missing the ideal ends adds the square of the shift at the texels' mean place, plus that of
// the tilt times their deviation. So every choice of p-bits is scored without the texels.

#if defined(TEXBAKE_CODECS_BPTC_BC7_GRID_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC7_GRID_INL_H
#undef TEXBAKE_CODECS_BPTC_BC7_GRID_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC7_GRID_INL_H
#endif

#include "codecs/bptc/bc7_block.h"
#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

template <size_t kChannels>
using LineEnds = std::array<std::array<I16, kChannels>, 2>;

/// The endpoints that least squares asks for, and what it costs to miss them.
template <size_t kChannels>
struct IdealEnds {
  /// In 16ths.
  LineEnds<kChannels> ends;
  /// The mean and the standard deviation of the texels' places between the ends, as fractions of 15 bits.
  I16 mean;
  I16 deviation;
  /// How far the second end should move against a move of the first, with 13 bits of fraction.
  I16 counterweight;
};

/// The values that a mode's endpoints can take.
class EndpointGrid {
 public:
  /// `alpha` is that of the blocks that are wholly opaque or clear, which fixes their p-bits, and -1 for the others.
  HWY_INLINE EndpointGrid(int precision, bptc::PBits p_bits, I16 alpha)
      : lowest_p_(hn::IfThenElseZero(alpha == splat(255), splat(1))),
        highest_p_(hn::IfThenZeroElse(alpha == zero(), splat(p_bits == bptc::PBits::None ? 0 : 1))),
        p_bits_(p_bits),
        stride_(p_bits == bptc::PBits::None ? 1 : 2),
        quantum_(4080 / ((1 << precision) - 1)),
        scale_((((1 << precision) - 1) * 32768 / stride_ + 2040) / 4080),
        last_level_((1 << precision) / stride_ - 1),
        repeater_((1 << precision) + 1),
        excess_bits_(2 * precision - 8) {}

  /// The distance between neighbouring values with the same p-bit, in 16ths.
  int spacing() const { return quantum_ * stride_; }

  /// The storable ends that add the least error. The first end is tried up to `reach` values away from its nearest.
  template <size_t kChannels>
  HWY_NOINLINE LineEnds<kChannels> round(const IdealEnds<kChannels>& ideal, const std::array<I16, kChannels>& weights,
                                         int reach) const {
    const int choices = any(lowest_p_ < highest_p_) ? 4 : 1;
    LineEnds<kChannels> best = ideal.ends;
    I16 least = splat(-1);
    for (int choice = 0; choice < choices; choice += p_bits_ == bptc::PBits::PerSubset ? 3 : 1) {
      const std::array<I16, 2> p = {allowed(choice & 1), allowed(choice >> 1)};
      LineEnds<kChannels> ends;
      I16 total = zero();
      HWY_UNROLL(4)
      for (size_t c = 0; c < kChannels; ++c) {
        const Pair pair = round_channel(ideal, c, p, reach);
        ends[0][c] = pair.first;
        ends[1][c] = pair.second;
        total += hn::MulFixedPoint15(pair.error, weights[c]);
      }
      best = select(less_unsigned(total, least), ends, best);
      least = min_unsigned(total, least);
    }
    return best;
  }

 private:
  struct Pair {
    I16 first;
    I16 second;
    /// At most 2 * 90^2, so that four of them add up within 16 bits.
    I16 error;
  };

  HWY_INLINE I16 allowed(int p) const { return hn::Min(hn::Max(splat(p), lowest_p_), highest_p_); }
  HWY_INLINE I16 nearest_level(I16 sixteenths, I16 p) const {
    return hn::MulFixedPoint15(sixteenths - p * splat(quantum_), splat(scale_));
  }
  /// Widens to 8 bits by repeating the top bits.
  HWY_INLINE I16 value_of(I16 level, I16 p) const {
    const I16 repeated = clamp(level, 0, last_level_) * splat(stride_ * repeater_) + p * splat(repeater_);
    return as_signed(hn::ShiftRightSame(as_unsigned(repeated), excess_bits_));
  }

  template <size_t kChannels>
  HWY_INLINE Pair round_channel(const IdealEnds<kChannels>& ideal, size_t c, const std::array<I16, 2>& p,
                                int reach) const {
    const auto completed = [&](I16 level) HWY_ATTR {
      const I16 first = value_of(level, p[0]);
      const I16 miss = hn::ShiftLeft<4>(first) - ideal.ends[0][c];
      const I16 wanted = ideal.ends[1][c] - hn::MulFixedPoint15(hn::ShiftLeft<2>(miss), ideal.counterweight);
      const I16 second = value_of(nearest_level(wanted, p[1]), p[1]);
      const I16 tilt = hn::ShiftLeft<4>(second) - ideal.ends[1][c] - miss;
      const I16 bias = hn::Min(hn::Abs(miss + hn::MulFixedPoint15(tilt, ideal.mean)), splat(90));
      const I16 spread = hn::Min(hn::Abs(hn::MulFixedPoint15(tilt, ideal.deviation)), splat(90));
      return Pair{first, second, bias * bias + spread * spread};
    };
    const I16 nearest = nearest_level(ideal.ends[0][c], p[0]);
    Pair best = completed(nearest);
    for (int n = 0; n < 2 * reach; ++n) {
      const Pair other = completed(nearest + splat(n % 2 == 0 ? n / 2 + 1 : -n / 2 - 1));
      const Mask better = other.error < best.error;
      best = {select(better, other.first, best.first), select(better, other.second, best.second),
              hn::Min(other.error, best.error)};
    }
    return best;
  }

  I16 lowest_p_;
  I16 highest_p_;
  bptc::PBits p_bits_;
  int stride_;
  int quantum_;
  int scale_;
  int last_level_;
  int repeater_;
  int excess_bits_;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
