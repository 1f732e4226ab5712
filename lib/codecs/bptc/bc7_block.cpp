#include "codecs/bptc/bc7_block.h"

#include <bit>
#include <utility>

#include "codecs/bptc/bptc.h"
#include "codecs/bptc/bptc_reader.h"

namespace texbake::bptc {
namespace {

template <int kNumber>
void read_endpoints(BitReader& reader, Bc7Block& block) {
  constexpr Bc7Mode kMode = kBc7Modes[kNumber];
  constexpr int kCount = 2 * kMode.subsets;
  std::array<std::array<int, 4>, kCount> codes;
#pragma GCC unroll 24
  for (int i = 0; i < 4 * kCount; ++i) codes[i % kCount][i / kCount] = reader.take(kMode.stored_bits(i / kCount));
  int p_bit = 0;
#pragma GCC unroll 6
  for (int e = 0; e < kCount; ++e) {
    if (kMode.p_bits == PBits::PerEndpoint || (kMode.p_bits == PBits::PerSubset && e % 2 == 0)) p_bit = reader.take(1);
#pragma GCC unroll 4
    for (size_t c = 0; c < 4; ++c) {
      const int top = (kMode.p_bits == PBits::None ? codes[e][c] : 2 * codes[e][c] + p_bit) << (8 - kMode.precision(c));
      block.endpoints[e][c] = kMode.stored_bits(c) == 0 ? 255 : top | top >> kMode.precision(c);
    }
  }
}

/// With the mode known, every field's place is a constant. Rate-distortion optimisation reads many blocks for each one.
template <int kNumber>
[[gnu::flatten]] std::optional<Bc7Block> unpack_mode(const uint8_t* bytes) {
  constexpr Bc7Mode kMode = kBc7Modes[kNumber];
  std::optional<Bc7Block> result(Bc7Block{.layout = {kNumber}});
  Bc7Block& block = *result;
  BitReader reader(bytes);
  reader.take(kNumber + 1);
  block.partition = reader.take(kMode.partition_bits);
  if (kMode.has_two_planes()) block.rotation = reader.take(2);
  if (kMode.has_index_selector()) block.layout.swaps_indices = reader.take(1) == 1;
  read_endpoints<kNumber>(reader, block);

  const std::array<Subset, 3> subsets = subsets_of(kMode.subsets, block.partition);
  block.color_indices = reader.take_indices(kMode.index_bits, subsets);
  block.alpha_indices =
      kMode.has_two_planes() ? reader.take_indices(kMode.second_index_bits, subsets) : block.color_indices;
  if (block.layout.swaps_indices) std::swap(block.color_indices, block.alpha_indices);
  return result;
}

}  // namespace

std::optional<Bc7Block> unpack_bc7(const uint8_t* bytes) {
  static constexpr std::array kReaders = {unpack_mode<0>, unpack_mode<1>, unpack_mode<2>, unpack_mode<3>,
                                          unpack_mode<4>, unpack_mode<5>, unpack_mode<6>, unpack_mode<7>};
  if (bytes[0] == 0) return std::nullopt;
  return kReaders[std::countr_zero(bytes[0])](bytes);
}

std::array<TexelValues, 4> planes_of(const Bc7Block& block) {
  const int subset_count = block.layout.mode().subsets;
  const std::array<Subset, 3> subsets = subsets_of(subset_count, block.partition);
  const std::array<TexelValues, 2> weights = {weights_of(block.color_indices, block.layout.color_index_bits()),
                                              weights_of(block.alpha_indices, block.layout.alpha_index_bits())};
  std::array<TexelValues, 4> planes = {};
  for (int s = 0; s < subset_count; ++s) {
    const TexelValues members = members_of(subsets[s]);
    for (size_t c = 0; c < 4; ++c) {
      const int start = 64 * block.endpoints[2 * s][c] + 32;
      const int rise = block.endpoints[2 * s + 1][c] - block.endpoints[2 * s][c];
#pragma GCC unroll 1
      for (size_t i = 0; i < 16; ++i)
        planes[c][i] |= static_cast<int16_t>(static_cast<int16_t>(start + rise * weights[c / 3][i]) >> 6 & members[i]);
    }
  }
  if (block.rotation != 0) std::swap(planes[block.rotation - 1], planes[3]);
  return planes;
}

BlockPixels<uint8_t, 4> pixels_of(const Bc7Block& block) {
  const std::array<TexelValues, 4> planes = planes_of(block);
  BlockPixels<uint8_t, 4> pixels;
  for (size_t i = 0; i < 16; ++i) {
    for (size_t c = 0; c < 4; ++c) pixels[i][c] = static_cast<uint8_t>(planes[c][i]);
  }
  return pixels;
}

Image decode_bc7(Bytes blocks, Extent extent) {
  return decode_blocks(blocks, kBlockBytes, extent, [](const uint8_t* bytes) {
    const std::optional<Bc7Block> block = unpack_bc7(bytes);
    return block ? pixels_of(*block) : BlockPixels<uint8_t, 4>{};
  });
}

}  // namespace texbake::bptc
