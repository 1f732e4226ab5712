#include <algorithm>
#include <cstdlib>

#include "codecs/bptc/bc6h_modes.h"
#include "codecs/bptc/bptc.h"
#include "codecs/bptc/bptc_reader.h"
#include "codecs/half.h"

namespace texbake::bptc {
namespace {

using Endpoints = std::array<std::array<int, 3>, 4>;

int sign_extended(int value, int bits) { return value << (32 - bits) >> (32 - bits); }

/// Stretches an endpoint to the 16 bits in which interpolation is done.
int unquantize(int code, int bits, bool is_signed) {
  if (bits == 16 || code == 0) return code;
  const int largest = (1 << (is_signed ? bits - 1 : bits)) - 1;
  const int full_scale = is_signed ? 0x7FFF : 0xFFFF;
  const int magnitude = std::abs(code) >= largest ? full_scale : ((std::abs(code) << 15) + 0x4000) >> (bits - 1);
  return code < 0 ? -magnitude : magnitude;
}

Endpoints read_endpoints(BitReader& reader, const Bc6hMode& mode, bool is_signed) {
  Endpoints stored = {};
  for (const Field& field : mode.fields.all()) {
    stored[field.endpoint][field.channel] |= reader.take(field.bits) << field.shift;
  }
  const int bits = mode.endpoint_bits;
  Endpoints ends = {};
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

BlockPixels<float, 3> decode_block(const uint8_t* bytes, bool is_signed) {
  BitReader reader(bytes);
  int number = reader.take(2);
  if (number >= 2) number |= reader.take(3) << 2;
  const auto* mode =
      std::find_if(kBc6hModes.begin(), kBc6hModes.end(), [&](const Bc6hMode& m) { return m.number == number; });
  // The four reserved modes are black.
  if (mode == kBc6hModes.end()) return {};

  const Endpoints ends = read_endpoints(reader, *mode, is_signed);
  const auto subsets = subsets_of(mode->regions, reader.take(mode->regions == 2 ? kBc6hPartitionBits : 0));
  const int index_bits = bc6h_index_bits(mode->regions);
  const Indices indices = reader.take_indices(index_bits, subsets);
  BlockPixels<float, 3> pixels;
  for (int i = 0; i < 16; ++i) {
    const auto* pair = &ends[2 * subset_of_texel(subsets, i)];
    const int weight = kWeights[index_bits][indices[i]];
    for (size_t c = 0; c < 3; ++c) pixels[i][c] = finish(interpolate(pair[0][c], pair[1][c], weight), is_signed);
  }
  return pixels;
}

}  // namespace

Image decode_bc6h(Bytes blocks, Extent extent, bool is_signed) {
  return decode_blocks(blocks, kBlockBytes, extent,
                       [=](const uint8_t* bytes) { return decode_block(bytes, is_signed); });
}

}  // namespace texbake::bptc
