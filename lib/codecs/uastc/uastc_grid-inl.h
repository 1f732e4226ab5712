// The endpoints and weights of a UASTC mode in lanes, and what a transcoder makes of them for BC7.

#if defined(TEXBAKE_CODECS_UASTC_UASTC_GRID_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_UASTC_UASTC_GRID_INL_H
#undef TEXBAKE_CODECS_UASTC_UASTC_GRID_INL_H
#else
#define TEXBAKE_CODECS_UASTC_UASTC_GRID_INL_H
#endif

#include "codecs/bptc/bptc_tables.h"
#include "codecs/uastc/uastc_block.h"
#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::uastc_lanes {

using uastc::Mode;

/// A line's two ends in one channel.
using EndPair = std::array<I16, 2>;
template <size_t kChannels>
using Ends = std::array<EndPair, kChannels>;

/// The mean and the standard deviation of texels' places between the ends of their line, as fractions of 15 bits.
struct Placement {
  I16 mean;
  I16 deviation;
};

/// uastc::EndpointRange in lanes. Levels are those of the lower half, into which values are folded.
class EndpointGrid {
 public:
  explicit EndpointGrid(const uastc::EndpointRange& range)
      : range_(range), levels_per_sixteenth_(16 * 32768 / range.step), miss_gain_(65536 / range.step) {}

  /// The distance between neighbouring values, in 16ths.
  int spacing() const { return range_.step / 16; }

  HWY_INLINE I16 nearest_folded_level(I16 folded_sixteenths) const {
    const I16 shortfall = splat((128 - range_.offset) / 16);
    return hn::MulFixedPoint15(folded_sixteenths + shortfall, splat(levels_per_sixteenth_));
  }

  /// The storable pair that adds the least error to the ideal one, which is in 16ths.
  HWY_INLINE EndPair round(const EndPair& ideal, const Placement& placement) const {
    const EndPair firsts = neighbours(ideal[0]);
    const EndPair seconds = neighbours(ideal[1]);
    EndPair best = {firsts[0], seconds[0]};
    I16 least = splat(INT16_MAX);
    HWY_UNROLL(4)
    for (size_t choice = 0; choice < 4; ++choice) {
      const I16 miss = scaled_miss(firsts[choice % 2], ideal[0]);
      const I16 tilt = scaled_miss(seconds[choice / 2], ideal[1]) - miss;
      const I16 bias = miss + hn::MulFixedPoint15(tilt, placement.mean);
      const I16 spread = hn::MulFixedPoint15(tilt, placement.deviation);
      const I16 error = hn::MulFixedPoint15(bias, bias) + hn::MulFixedPoint15(spread, spread);
      best = select(error < least, EndPair{firsts[choice % 2], seconds[choice / 2]}, best);
      least = hn::Min(error, least);
    }
    return best;
  }

 private:
  HWY_INLINE I16 folded_value(I16 level) const {
    return hn::ShiftRight<8>(clamp(level, 0, range_.levels() / 2 - 1) * splat(range_.step) + splat(range_.offset));
  }

  /// The nearest value, and the next on the other side. A value that is met exactly is both.
  HWY_INLINE EndPair neighbours(I16 sixteenths) const {
    const Mask is_upper = sixteenths > splat(2040);
    const I16 folded = select(is_upper, splat(4080) - sixteenths, sixteenths);
    const I16 level = nearest_folded_level(folded);
    const I16 nearest = folded_value(level);
    const I16 other = folded_value(level + clamp(folded - hn::ShiftLeft<4>(nearest), -1, 1));
    const I16 mirror = all_bits(is_upper) & splat(255);
    return {nearest ^ mirror, other ^ mirror};
  }

  /// In 4096ths of a step, so that coarse and fine ranges use the same 16 bits.
  HWY_INLINE I16 scaled_miss(I16 value, I16 sixteenths) const {
    return clamp(hn::ShiftLeft<4>(value) - sixteenths, -3 * spacing() / 2, 3 * spacing() / 2) * splat(miss_gain_);
  }

  uastc::EndpointRange range_;
  int levels_per_sixteenth_;
  int miss_gain_;
};

/// The weights, in 64ths, that a mode's indices stand for.
class IndexWeights {
 public:
  HWY_INLINE explicit IndexWeights(const Mode& mode)
      : repeater_(splat(uastc::kIndexRepeaters[mode.index_bits])),
        bc7_shift_(mode.index_bits == 5 ? 1 : 0),
        bc7_table_(hn::BitCast(D16(), load_parts(D8(), bc7_table_of(mode).data(), 0))) {}

  HWY_INLINE I16 in_astc(I16 index) const {
    const I16 repeated = hn::ShiftRight<4>(index * repeater_);
    return repeated - all_bits(repeated > splat(32));
  }
  /// Two of the 32 five-bit indices go to the neighbour on their other side, which lies as far away.
  HWY_INLINE I16 in_bc7(I16 index) const {
    return hn::TableLookupBytes(bc7_table_, hn::ShiftRightSame(index, bc7_shift_));
  }

 private:
  static const std::array<uint8_t, 16>& bc7_table_of(const Mode& mode) {
    static constexpr std::array<uint8_t, 16> kOneBit = {0, 64};
    static constexpr std::array<uint8_t, 16> kThreeBitsInFour = {0, 9, 17, 26, 38, 47, 55, 64};
    if (mode.index_bits == 1) return kOneBit;
    if (mode.index_bits == 3 && mode.subsets() == 1) return kThreeBitsInFour;
    return bptc::kWeights[std::min(mode.index_bits, 4)];
  }

  I16 repeater_;
  int bc7_shift_;
  I16 bc7_table_;
};

/// The precision of the BC7 mode in which a line lands.
enum class Bc7Ends : uint8_t {
  /// Or so near that it does not matter.
  Exact,
  FiveBits,
  SevenBits,
  /// With a p-bit for each end, which the channels share.
  SevenBitsAndP,
  /// The same, where an alpha of 255 has a say in the p-bit too.
  SevenBitsAndPOpaque,
};

inline Bc7Ends bc7_ends_of(const Mode& mode, int plane) {
  if (mode.planes == 2) return plane == 0 ? Bc7Ends::SevenBits : Bc7Ends::Exact;
  if (mode.subsets() == 1)
    return mode.has_alpha() || mode.index_bits == 2 ? Bc7Ends::SevenBitsAndP : Bc7Ends::SevenBitsAndPOpaque;
  if (mode.has_alpha() || mode.patterns.size() != uastc::kCommonPairs.size()) return Bc7Ends::FiveBits;
  return mode.index_bits == 2 ? Bc7Ends::SevenBitsAndP : Bc7Ends::Exact;
}

/// The transcoder gives each end the lowest bit that most of its channels have, and 0 in a tie.
template <size_t kChannels>
HWY_INLINE void share_lowest_bit(Ends<kChannels>& ends, bool with_opaque_alpha) {
  for (size_t end = 0; end < 2; ++end) {
    I16 odd = splat(with_opaque_alpha ? 1 : 0);
    for (const EndPair& pair : ends) odd += pair[end] & splat(1);
    // Of grey and alpha, grey has three votes.
    if (kChannels == 2) odd = hn::ShiftLeft<1>(ends[0][end] & splat(1));
    const I16 p = hn::IfThenElseZero(odd + odd > splat(kChannels + (with_opaque_alpha ? 1 : 0)), splat(1));
    for (EndPair& pair : ends) pair[end] = hn::Min(pair[end] + ((pair[end] ^ p) & splat(1)), splat(254) + p);
  }
}

template <size_t kChannels>
HWY_INLINE Ends<kChannels> as_bc7(Ends<kChannels> ends, Bc7Ends kind) {
  if (kind == Bc7Ends::SevenBitsAndP || kind == Bc7Ends::SevenBitsAndPOpaque)
    share_lowest_bit(ends, kind == Bc7Ends::SevenBitsAndPOpaque);
  for (EndPair& pair : ends) {
    for (I16& value : pair) {
      if (kind == Bc7Ends::FiveBits) value = hn::ShiftRight<2>(scale_rounded(value, 31, 255) * splat(33));
      if (kind == Bc7Ends::SevenBits) value = (value & splat(254)) | hn::ShiftRight<7>(value);
    }
  }
  return ends;
}

}  // namespace texbake::HWY_NAMESPACE::uastc_lanes
HWY_AFTER_NAMESPACE();

#endif
