#include "codecs/astc/symbolic.h"

#include <algorithm>
#include <bit>

namespace texbake::astc {
namespace {

Rgba rgba_of(PackedColor color) {
  return {static_cast<uint8_t>(color), static_cast<uint8_t>(color >> 8), static_cast<uint8_t>(color >> 16),
          static_cast<uint8_t>(color >> 24)};
}

/// The second value holds the base's top bit, and a signed offset of six bits.
void apply_offsets(Ends& ends) {
  for (size_t c = 0; c < 4; ++c) {
    ends[0][c] = ends[0][c] >> 1 | (ends[1][c] & 0x80);
    ends[1][c] = ends[0][c] + ((ends[1][c] >> 1 & 0x3F) ^ 0x20) - 0x20;
  }
}

/// Colours that fall say that they are swapped, and have blue contraction.
void contract_if_falling(Ends& ends) {
  if (ends[1][0] + ends[1][1] + ends[1][2] >= ends[0][0] + ends[0][1] + ends[0][2]) return;
  std::swap(ends[0], ends[1]);
  for (Rgba& end : ends) end = {(end[0] + end[2]) >> 1, (end[1] + end[2]) >> 1, end[2], end[3]};
}

}  // namespace

Ends ldr_ends_of(int mode, const std::array<PackedColor, 2>& stored) {
  Ends ends = {rgba_of(stored[0]), rgba_of(stored[1])};
  if (mode == kLuma + 1) {
    // Here the second value holds the base's top two bits, and an offset without a sign.
    ends[0][0] = ends[0][0] >> 2 | (ends[1][0] & 0xC0);
    ends[1][0] = ends[0][0] + (ends[1][0] & 0x3F);
  } else if (mode % 2 == 1) {
    apply_offsets(ends);
  }
  if (mode < kScaled) {
    for (Rgba& end : ends) end[1] = end[2] = end[0];
  } else if (mode == kScaled || mode == kScaledAlpha) {
    const int scale = ends[1][0];
    for (size_t c = 0; c < 3; ++c) {
      ends[1][c] = ends[0][c];
      ends[0][c] = ends[0][c] * scale >> 8;
    }
  } else {
    contract_if_falling(ends);
  }
  const bool has_alpha = mode / 2 == kLumaAlpha / 2 || mode >= kScaledAlpha;
  for (Rgba& end : ends) {
    if (!has_alpha) end[3] = 255;
    for (int& value : end) value = std::clamp(value, 0, 255);
  }
  return ends;
}

void find_lines(const Block& block, Footprint& footprint, TexelLines& lines) {
  const Ends first = ldr_ends_of(block.endpoint_modes[0], block.endpoints[0]);
  // Whole vectors.
  const size_t count = (footprint.size().area() + 7) / 8 * 8;
  for (size_t c = 0; c < 4; ++c) {
    std::fill_n(lines.starts[c].begin(), count, static_cast<int16_t>(first[0][c]));
    std::fill_n(lines.rises[c].begin(), count, static_cast<int16_t>(first[1][c] - first[0][c]));
  }
  for (int p = 1; p < block.partitions; ++p) {
    const Ends ends = ldr_ends_of(block.endpoint_modes[p], block.endpoints[p]);
    const TexelSet& members = footprint.pattern(block.partitions, block.pattern_seed).members[p];
    for (size_t word = 0; 32 * word < count; ++word) {
      for (uint32_t rest = members[word]; rest != 0; rest &= rest - 1) {
        const size_t i = 32 * word + std::countr_zero(rest);
        for (size_t c = 0; c < 4; ++c) {
          lines.starts[c][i] = static_cast<int16_t>(ends[0][c]);
          lines.rises[c][i] = static_cast<int16_t>(ends[1][c] - ends[0][c]);
        }
      }
    }
  }
}

void infill(const Block& block, const BlockMode& mode, int plane, Footprint& footprint, TexelValues& weights) {
  const size_t stride = mode.dual_plane ? 2 : 1;
  const size_t count = footprint.size().area();
  const uint8_t* stored = &block.weights[plane];
  if (mode.grid == footprint.size()) {
    for (size_t i = 0; i < count; ++i) weights[i] = stored[i * stride];
    return;
  }
  const WeightGrid& grid = footprint.grid(mode.grid);
  for (size_t i = 0; i < count; ++i) {
    int sum = 8;
    for (const auto [index, sixteenths] : grid.exact_infill[i]) sum += stored[index * stride] * sixteenths;
    weights[i] = static_cast<int16_t>(sum >> 4);
  }
}

}  // namespace texbake::astc
