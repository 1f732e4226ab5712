#include <algorithm>
#include <cstdlib>

#include "codecs/bptc/bc6h_block.h"
#include "codecs/bptc/bptc.h"
#include "codecs/bptc/bptc_reader.h"
#include "codecs/half.h"

namespace texbake::bptc {
namespace {

int sign_extended(int value, int bits) { return value << (32 - bits) >> (32 - bits); }

/// Stretches an endpoint to the 16 bits in which interpolation is done.
int unquantize(int code, int bits, bool is_signed) {
  if (bits == 16 || code == 0) return code;
  const int largest = (1 << (is_signed ? bits - 1 : bits)) - 1;
  const int full_scale = is_signed ? 0x7FFF : 0xFFFF;
  const int magnitude = std::abs(code) >= largest ? full_scale : ((std::abs(code) << 15) + 0x4000) >> (bits - 1);
  return code < 0 ? -magnitude : magnitude;
}

Bc6hEndpoints read_endpoints(BitReader& reader, const Bc6hMode& mode, bool is_signed) {
  Bc6hEndpoints stored = {};
  for (const Field& field : mode.fields.all()) {
    stored[field.endpoint][field.channel] |= reader.take(field.bits) << field.shift;
  }
  const int bits = mode.endpoint_bits;
  Bc6hEndpoints ends = {};
  for (int e = 0; e < 2 * mode.regions; ++e) {
    for (size_t c = 0; c < 3; ++c) {
      int code = stored[e][c];
      if (e > 0 && mode.has_deltas()) code = stored[0][c] + sign_extended(code, mode.delta_bits[c]);
      ends[e][c] = unquantize(is_signed ? sign_extended(code, bits) : code & ((1 << bits) - 1), bits, is_signed);
    }
  }
  return ends;
}

float finish(int value, bool is_signed) {
  if (!is_signed) return half_to_float(value * 31 >> 6);
  return half_to_float(std::abs(value) * 31 >> 5 | (value < 0 ? 0x8000 : 0));
}

}  // namespace

std::optional<Bc6hBlock> unpack_bc6h(const uint8_t* bytes, bool is_signed) {
  BitReader reader(bytes);
  int number = reader.take(2);
  if (number >= 2) number |= reader.take(3) << 2;
  const auto* mode =
      std::find_if(kBc6hModes.begin(), kBc6hModes.end(), [&](const Bc6hMode& m) { return m.number == number; });
  if (mode == kBc6hModes.end()) return std::nullopt;
  Bc6hBlock block = {mode, read_endpoints(reader, *mode, is_signed)};
  block.subsets = subsets_of(mode->regions, reader.take(mode->regions == 2 ? kBc6hPartitionBits : 0));
  block.indices = reader.take_indices(bc6h_index_bits(mode->regions), block.subsets);
  return block;
}

BlockPixels<float, 3> decode_bc6h_block(const uint8_t* bytes, bool is_signed) {
  const std::optional<Bc6hBlock> block = unpack_bc6h(bytes, is_signed);
  if (!block) return {};
  BlockPixels<float, 3> pixels;
  for (int i = 0; i < 16; ++i) {
    const auto* pair = &block->endpoints[2 * subset_of_texel(block->subsets, i)];
    const int weight = kWeights[bc6h_index_bits(block->mode->regions)][block->indices[i]];
    for (size_t c = 0; c < 3; ++c) pixels[i][c] = finish(interpolate(pair[0][c], pair[1][c], weight), is_signed);
  }
  return pixels;
}

Image decode_bc6h(Bytes blocks, Extent extent, bool is_signed) {
  return decode_blocks(blocks, kBlockBytes, extent,
                       [=](const uint8_t* bytes) { return decode_bc6h_block(bytes, is_signed); });
}

}  // namespace texbake::bptc
