// Repacks UASTC blocks as the ASTC blocks that they stand for.

#include "codecs/astc/block.h"
#include "codecs/uastc/uastc.h"
#include "codecs/uastc/uastc_block.h"

namespace texbake::uastc {
namespace {

/// ASTC's block mode for a 4x4 grid of weights, by the size of an index.
constexpr std::array<uint16_t, 6> kGridModes = {0, 65, 66, 83, 578, 595};
constexpr uint16_t kTwoPlanes = 1024;

uint8_t range_number(astc::IntegerRange range) {
  const auto is_same = [&](astc::IntegerRange other) { return other.levels() == range.levels(); };
  return std::find_if(astc::kRanges.begin(), astc::kRanges.end(), is_same) - astc::kRanges.begin();
}

/// ASTC reads RGB endpoints that run from bright to dark as contracted towards blue.
void avoid_blue_contraction(Block& block) {
  const auto brightness = [](const Color& color) { return color[0] + color[1] + color[2]; };
  for (int subset = 0; subset < block.mode().subsets(); ++subset) {
    if (brightness(block.endpoints[subset][0]) <= brightness(block.endpoints[subset][1])) continue;
    for (int plane = 0; plane < block.mode().planes; ++plane) block.mirror(subset, plane);
  }
}

void write_astc(Block block, uint8_t* bytes) {
  if (block.mode_number == kSolidMode)
    return astc::pack_constant(std::bit_cast<astc::PackedColor>(block.endpoints[0][0]), bytes);
  const Mode& mode = block.mode();
  if (mode.channels > 2) avoid_blue_contraction(block);
  astc::Block packed = {};
  packed.mode = kGridModes[mode.index_bits] | (mode.planes == 2 ? kTwoPlanes : 0);
  packed.pattern_seed = block.pattern().seed;
  packed.partitions = mode.subsets();
  packed.second_plane = static_cast<int8_t>(mode.planes == 2 ? block.variant : -1);
  packed.weight_count = 16 * mode.planes;
  packed.weight_range = range_number({mode.index_bits});
  packed.endpoint_range = range_number(mode.range.storage);
  constexpr std::array kEndpointModes = {astc::kLumaAlpha, astc::kColor, astc::kColorAlpha};
  for (int subset = 0; subset < mode.subsets(); ++subset) {
    packed.endpoint_modes[subset] = kEndpointModes[mode.channels - 2];
    packed.endpoints[subset] = std::bit_cast<std::array<astc::PackedColor, 2>>(block.endpoints[subset]);
  }
  for (int plane = 0; plane < mode.planes; ++plane) {
    const TexelWords weights = weights_of(block, plane);
    for (int i = 0; i < 16; ++i) packed.weights[i * mode.planes + plane] = weights[i];
  }
  astc::pack(packed, bytes);
}

}  // namespace

void transcode_to_astc(Bytes blocks, MutableBytes astc_blocks) {
  for (size_t at = 0; at < blocks.size(); at += kBlockBytes) write_astc(unpack(&blocks[at]), &astc_blocks[at]);
}

}  // namespace texbake::uastc
