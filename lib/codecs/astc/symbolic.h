#pragma once

// What the fields of an LDR block mean for its texels, for the decoder and for rate-distortion optimisation.

#include "codecs/astc/footprint.h"

namespace texbake::astc {

/// A number for each texel, row by row.
using TexelValues = std::array<int16_t, kMaxTexels>;

/// For R, G, B and A: each texel's value at weight 0, and how much more it has at weight 64.
struct TexelLines {
  std::array<TexelValues, 4> starts;
  std::array<TexelValues, 4> rises;
};

using Rgba = std::array<int, 4>;
/// A partition's colours at weight 0 and at weight 64.
using Ends = std::array<Rgba, 2>;

Ends ldr_ends_of(int mode, const std::array<PackedColor, 2>& stored);

/// Knows only the partition patterns that our encoder uses.
void find_lines(const Block& block, Footprint& footprint, TexelLines& lines);

/// Each texel's weight in one plane, from 0 to 64.
void infill(const Block& block, const BlockMode& mode, int plane, Footprint& footprint, TexelValues& weights);

/// The top eight bits of a decoder's result.
constexpr int16_t interpolate(int16_t start, int16_t rise, int16_t weight, bool srgb) {
  const auto sum = static_cast<int16_t>(64 * start + rise * weight);
  // Endpoints are widened with a low byte of 0x80 for sRGB, and otherwise with a copy of themselves.
  const auto low_bytes = static_cast<int16_t>(srgb ? 32 : static_cast<int16_t>(sum + 32) >> 8);
  return static_cast<int16_t>(static_cast<int16_t>(sum + low_bytes) >> 6);
}

}  // namespace texbake::astc
