// Partitions, indices and bit fields of BC6H and BC7, with one block in each lane.

#if defined(TEXBAKE_CODECS_BPTC_BPTC_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BPTC_BITS_INL_H
#undef TEXBAKE_CODECS_BPTC_BPTC_BITS_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BPTC_BITS_INL_H
#endif

#include "codecs/bptc/bptc_tables.h"
#include "simd/texels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// A whole block as little-endian 16-bit words.
using BptcWords = std::array<I16, 8>;

struct LaneSubset {
  /// All bits are set for the texels that belong.
  Plane members;
  I16 anchor;
};

/// The value where `member` has all bits set, and 0 where it has none.
HWY_INLINE F32 inside(const F32& value, I16 member) {
  return float_from_bits(bits_of(value) & pair_up(member, member));
}

/// Each lane's own division of its block.
struct LanePartition {
  HWY_NOINLINE LanePartition(int subset_count, I16 numbers) : count(subset_count), number(numbers) {
    fill(subsets[0].members, splat(-1));
    subsets[0].anchor = zero();
    if (count > 1) split_off(count == 2 ? bptc::kSecondOfTwo : bptc::kSecondOfThree, subsets[1]);
    if (count > 2) split_off(bptc::kThirdOfThree, subsets[2]);
  }

  int count;
  I16 number;
  std::array<LaneSubset, 3> subsets;

 private:
  HWY_INLINE void split_off(const std::array<bptc::Subset, bptc::kPartitions>& table, LaneSubset& subset) {
    alignas(64) std::array<int16_t, kLanes> members;
    alignas(64) std::array<int16_t, kLanes> anchors;
    hn::Store(number, D16(), members.data());
    for (int lane = 0; lane < kLanes; ++lane) {
      anchors[lane] = table[members[lane]].anchor;
      members[lane] = static_cast<int16_t>(table[members[lane]].members);
    }
    subset.anchor = hn::Load(D16(), anchors.data());
    I16 bits = hn::Load(D16(), members.data());
    for (int i = 15; i >= 0; --i, bits += bits) {
      subset.members[i] = hn::BroadcastSignBit(bits);
      subsets[0].members[i] = hn::AndNot(subset.members[i], subsets[0].members[i]);
    }
  }
};

HWY_INLINE I16 at_anchor(const Plane& plane, const LaneSubset& subset) {
  I16 value = plane[0];
  if (!any(subset.anchor > zero())) return value;
  for (int i = 1; i < 16; ++i) value = select(subset.anchor == splat(i), plane[i], value);
  return value;
}

/// Converts between indices and the weights, in 64ths, that they stand for.
class IndexScale {
 public:
  HWY_INLINE explicit IndexScale(int bits)
      : steps_((1 << bits) - 1), table_(hn::BitCast(D16(), load_parts(D8(), bptc::kWeights[bits].data(), 0))) {}

  int steps() const { return steps_; }
  /// Clamps the index first.
  HWY_INLINE I16 weight(I16 index) const { return hn::TableLookupBytes(table_, clamp(index, 0, steps_)); }
  HWY_INLINE I16 index(I16 weight) const { return hn::MulFixedPoint15(weight, splat(steps_ * 512)); }

 private:
  int steps_;
  I16 table_;
};

/// Up to 64 bits of indices, and a last word of 0.
using IndexWords = std::array<I16, 5>;

/// Moves everything above a bit down by one.
template <int kWords>
HWY_INLINE void remove_bit(IndexWords& words, I16 position) {
  static constexpr std::array<uint8_t, 16> kLowBits = {0, 1, 3, 7, 15, 31, 63, 127, 255};
  const I16 table = hn::BitCast(D16(), load_parts(D8(), kLowBits.data(), 0));
  for (int word = 0; word < kWords; ++word, position -= splat(16)) {
    const I16 counts = clamp(position, 0, 8) | hn::ShiftLeft<8>(clamp(position - splat(8), 0, 8));
    const I16 below = hn::TableLookupBytes(table, counts);
    const I16 moved = shift_right_unsigned<1>(words[word]) | hn::ShiftLeft<15>(words[word + 1]);
    words[word] = (words[word] & below) | hn::AndNot(below, moved);
  }
}

template <int kBits>
HWY_NOINLINE IndexWords pack_indices(const Plane& weights, const LanePartition& partition) {
  const IndexScale scale(kBits);
  IndexWords words = {zero(), zero(), zero(), zero(), zero()};
  HWY_UNROLL(16)
  for (int i = 0; i < 16; ++i) {
    const int at = std::max(i * kBits - 1, 0);
    const I16 index = scale.index(weights[i]);
    words[at / 16] |= hn::ShiftLeftSame(index, at % 16);
    if (at % 16 + kBits > 16) words[at / 16 + 1] |= hn::ShiftRightSame(index, 16 - at % 16);
  }
  // That leaves out the top bit of the first anchor, which is always texel 0. The later of the others goes first.
  const auto top_bit = [](I16 anchor) HWY_ATTR { return anchor * splat(kBits) + splat(kBits - 2); };
  for (int remaining = partition.count - 1; remaining > 0; --remaining) {
    const I16 second = partition.subsets[1].anchor;
    const I16 last = partition.subsets[partition.count - 1].anchor;
    remove_bit<kBits>(words, top_bit(remaining == 2 ? hn::Max(second, last) : hn::Min(second, last)));
  }
  return words;
}

/// Appends fields to a block, lowest bit first.
class BitWriter {
 public:
  /// Each word is stored when it is full.
  HWY_INLINE explicit BitWriter(BptcWords& words) : words_(words), pending_(zero()) {}

  /// The value must fit `bits`, which is at most 16.
  HWY_INLINE void put(I16 value, int bits) {
    pending_ |= hn::ShiftLeftSame(value, used_);
    used_ += bits;
    if (used_ < 16) return;
    words_[size_++] = pending_;
    used_ -= 16;
    pending_ = used_ == 0 ? zero() : as_signed(hn::ShiftRightSame(as_unsigned(value), bits - used_));
  }

  /// Writes the indices for the weights, without the anchors' top bits. Those must be 0.
  HWY_INLINE void put_indices(const Plane& weights, int bits, const LanePartition& partition) {
    const IndexWords words = bits == 2   ? pack_indices<2>(weights, partition)
                             : bits == 3 ? pack_indices<3>(weights, partition)
                                         : pack_indices<4>(weights, partition);
    for (int word = 0; word < bits; ++word) put(words[word], word < bits - 1 ? 16 : 16 - partition.count);
  }

 private:
  BptcWords& words_;
  I16 pending_;
  int size_ = 0;
  int used_ = 0;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
