#include "codecs/bptc/bc7_block.h"

#include <bit>
#include <utility>

#include "codecs/bptc/bptc.h"
#include "codecs/bptc/bptc_reader.h"

namespace texbake::bptc {
namespace {

void read_endpoints(BitReader& reader, const Bc7Mode& mode, Bc7Block& block) {
  const int count = 2 * mode.subsets;
  for (size_t c = 0; c < 4; ++c) {
    for (int e = 0; e < count; ++e) block.endpoints[e][c] = reader.take(mode.stored_bits(c));
  }
  int p_bit = 0;
  for (int e = 0; e < count; ++e) {
    if (mode.p_bits == PBits::PerEndpoint || (mode.p_bits == PBits::PerSubset && e % 2 == 0)) p_bit = reader.take(1);
    for (size_t c = 0; c < 4; ++c) {
      uint8_t& value = block.endpoints[e][c];
      const int top = (mode.p_bits == PBits::None ? value : 2 * value + p_bit) << (8 - mode.precision(c));
      value = mode.stored_bits(c) == 0 ? 255 : top | top >> mode.precision(c);
    }
  }
}

}  // namespace

std::optional<Bc7Block> unpack_bc7(const uint8_t* bytes) {
  if (bytes[0] == 0) return std::nullopt;
  Bc7Block block = {.layout = {std::countr_zero(bytes[0])}};
  const Bc7Mode& mode = block.layout.mode();
  BitReader reader(bytes);
  reader.take(block.layout.number + 1);
  block.partition = reader.take(mode.partition_bits);
  if (mode.has_two_planes()) block.rotation = reader.take(2);
  if (mode.has_index_selector()) block.layout.swaps_indices = reader.take(1) == 1;
  read_endpoints(reader, mode, block);

  const std::array<Subset, 3> subsets = subsets_of(mode.subsets, block.partition);
  block.color_indices = reader.take_indices(mode.index_bits, subsets);
  block.alpha_indices =
      mode.has_two_planes() ? reader.take_indices(mode.second_index_bits, subsets) : block.color_indices;
  if (block.layout.swaps_indices) std::swap(block.color_indices, block.alpha_indices);
  return block;
}

BlockPixels<uint8_t, 4> pixels_of(const Bc7Block& block) {
  const std::array<Subset, 3> subsets = subsets_of(block.layout.mode().subsets, block.partition);
  const auto& color_weights = kWeights[block.layout.color_index_bits()];
  const auto& alpha_weights = kWeights[block.layout.alpha_index_bits()];
  BlockPixels<uint8_t, 4> pixels;
  for (int i = 0; i < 16; ++i) {
    const auto* ends = &block.endpoints[2 * subset_of_texel(subsets, i)];
    const int weight = color_weights[block.color_indices[i]];
    for (size_t c = 0; c < 3; ++c) pixels[i][c] = interpolate(ends[0][c], ends[1][c], weight);
    pixels[i][3] = interpolate(ends[0][3], ends[1][3], alpha_weights[block.alpha_indices[i]]);
    if (block.rotation != 0) std::swap(pixels[i][block.rotation - 1], pixels[i][3]);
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
