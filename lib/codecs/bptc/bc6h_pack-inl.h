// Writes BC6H blocks, each lane in its own mode.

#if defined(TEXBAKE_CODECS_BPTC_BC6H_PACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC6H_PACK_INL_H
#undef TEXBAKE_CODECS_BPTC_BC6H_PACK_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC6H_PACK_INL_H
#endif

#include "codecs/bptc/bc6h_grid-inl.h"
#include "codecs/bptc/bptc_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// The low 16 bits of a whole number.
HWY_INLINE I16 wrapped_to_16_bits(const F32& value) {
  return narrow(shift_right<16>(shift_left<16>(round_small(value))));
}

/// `modes` index kBc6hModes. The anchors' weights must be below 32.
HWY_NOINLINE inline BptcWords pack_bc6h(I16 modes, const HdrEnds& codes, const Plane& weights,
                                        const LanePartition& partition) {
  std::array<std::array<I16, 3>, 4> ends;
  for (int e = 0; e < 2 * partition.count; ++e) {
    for (size_t c = 0; c < 3; ++c) ends[e][c] = wrapped_to_16_bits(codes[e][c]);
  }
  // The rest of the block is the same in every mode with this many regions.
  BptcWords words;
  BitWriter tail(words);
  for (int word = 0; word < 4; ++word) tail.put(zero(), 16);
  tail.put(zero(), partition.count == 1 ? 1 : 13);
  if (partition.count == 2) tail.put(partition.number, bptc::kBc6hPartitionBits);
  tail.put_indices(weights, bptc::bc6h_index_bits(partition.count), partition);

  for (size_t m = 0; m < bptc::kBc6hModes.size(); ++m) {
    const I16 in_mode = all_bits(modes == splat(m));
    if (!any(in_mode < zero())) continue;
    const bptc::Bc6hMode& mode = bptc::kBc6hModes[m];
    BptcWords head_words;
    BitWriter head(head_words);
    head.put(splat(mode.number), mode.number_bits());
    for (const bptc::Field& field : mode.fields.all()) {
      I16 value = ends[field.endpoint][field.channel];
      if (field.endpoint > 0 && mode.has_deltas()) value -= ends[0][field.channel];
      head.put(hn::ShiftRightSame(value, field.shift) & splat((1 << field.bits) - 1), field.bits);
    }
    head.put(zero(), 15);
    for (size_t word = 0; word < 5; ++word) words[word] |= head_words[word] & in_mode;
  }
  return words;
}

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
