#pragma once

#include <bit>
#include <cstdint>

namespace texbake {

/// The exact value of a half float.
inline float half_to_float(uint32_t half) {
  const uint32_t sign = (half & 0x8000) << 16;
  const uint32_t exponent = half >> 10 & 31;
  const uint32_t mantissa = half & 0x3FF;
  if (exponent == 0) return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(mantissa * 0x1p-24f));
  return std::bit_cast<float>(sign | (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | mantissa << 13);
}

}  // namespace texbake
