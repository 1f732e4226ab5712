#pragma once

// The values that each integer range can give to an endpoint or a weight, and the codes that stand for them.

#include <array>
#include <cstdint>

#include "codecs/astc/block_mode.h"

namespace texbake::astc {

inline constexpr int kWeightRanges = 12;
/// Endpoints have at least six levels.
inline constexpr int kCoarsestEndpointRange = 4;
inline constexpr int kFinestEndpointRange = kRanges.size() - 1;

struct Code {
  uint8_t plain = 0;
  /// In base 3 or 5.
  uint8_t digit = 0;
};

struct Quantization {
  /// By range and value: the range's nearest value at or below it, and in the second byte the nearest above it.
  std::array<int32_t, kRanges.size()* 256> endpoint_neighbours = {};
  std::array<float, kRanges.size()> endpoint_levels = {};
  /// By range and value.
  std::array<std::array<Code, 256>, kRanges.size()> endpoint_codes = {};
  std::array<std::array<Code, 65>, kWeightRanges> weight_codes = {};
  /// The reverse: by range, and by digit * 2^bits + plain bits.
  std::array<std::array<uint8_t, 256>, kRanges.size()> endpoint_values = {};
  std::array<std::array<uint8_t, 256>, kWeightRanges> weight_values = {};
  /// A range's weights are symmetric about 32, and those of the lower half are floor(level * step).
  std::array<float, kWeightRanges> weight_steps = {};
  std::array<float, kWeightRanges> last_levels = {};
  /// What that floor takes away on average.
  std::array<float, kWeightRanges> shortfalls = {};
};

const Quantization& quantization();

}  // namespace texbake::astc
