// Writes BC7 blocks, one in each lane. bc7_block.h reads them.

#if defined(TEXBAKE_CODECS_BPTC_BC7_PACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC7_PACK_INL_H
#undef TEXBAKE_CODECS_BPTC_BC7_PACK_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC7_PACK_INL_H
#endif

#include "codecs/bptc/bc7_block.h"
#include "codecs/bptc/bptc_bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

/// What an encoder chooses for a block, given its layout and partition.
struct Bc7Fields {
  I16 rotation;
  /// RGBA widened to 8 bits, two for each subset, in either order.
  std::array<std::array<I16, 4>, 6> endpoints;
  /// In 64ths. Those for alpha count only in modes with two planes.
  Plane color_weights;
  Plane alpha_weights;
};

/// Turns a line round where its anchor lies in the far half, which an index without its top bit cannot reach.
HWY_INLINE void face_anchor(const LaneSubset& subset, Plane& weights, I16* first, I16* second, size_t channels) {
  const Mask turn = at_anchor(weights, subset) > splat(32);
  for (size_t i = 0; i < 16; ++i) weights[i] = hn::Abs(weights[i] - (all_bits(turn) & subset.members[i] & splat(64)));
  for (size_t c = 0; c < channels; ++c) {
    const I16 difference = all_bits(turn) & (first[c] ^ second[c]);
    first[c] ^= difference;
    second[c] ^= difference;
  }
}

/// May turn the lines in `fields` round.
HWY_NOINLINE inline BptcWords pack_bc7(bptc::Bc7Layout layout, const LanePartition& partition, Bc7Fields& fields) {
  const bptc::Bc7Mode& mode = layout.mode();
  auto& ends = fields.endpoints;
  const size_t channels = mode.alpha_bits > 0 ? 4 : 3;
  for (int s = 0; s < mode.subsets; ++s) {
    face_anchor(partition.subsets[s], fields.color_weights, ends[2 * s].data(), ends[2 * s + 1].data(),
                mode.has_two_planes() ? 3 : channels);
  }
  if (mode.has_two_planes()) face_anchor(partition.subsets[0], fields.alpha_weights, &ends[0][3], &ends[1][3], 1);

  BptcWords words;
  BitWriter writer(words);
  writer.put(splat(1 << layout.number), layout.number + 1);
  if (mode.subsets > 1) writer.put(partition.number, mode.partition_bits);
  if (mode.has_two_planes()) writer.put(fields.rotation, 2);
  if (mode.has_index_selector()) writer.put(splat(layout.swaps_indices ? 1 : 0), 1);
  for (size_t c = 0; c < channels; ++c) {
    const int bits = mode.stored_bits(c);
    for (int e = 0; e < 2 * mode.subsets; ++e) writer.put(hn::ShiftRightSame(ends[e][c], 8 - bits), bits);
  }
  if (mode.p_bits != bptc::PBits::None) {
    for (int e = 0; e < 2 * mode.subsets; e += mode.p_bits == bptc::PBits::PerSubset ? 2 : 1) {
      writer.put(hn::ShiftRightSame(ends[e][0], 7 - mode.color_bits) & splat(1), 1);
    }
  }
  const bool swaps = layout.swaps_indices;
  writer.put_indices(swaps ? fields.alpha_weights : fields.color_weights, mode.index_bits, partition);
  if (mode.has_two_planes()) {
    writer.put_indices(swaps ? fields.color_weights : fields.alpha_weights, mode.second_index_bits, partition);
  }
  return words;
}

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
