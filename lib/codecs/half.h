#pragma once

#include <bit>
#include <cstdint>

namespace texbake {

/// The exact value of a half float. Loops over it become vector code.
inline float half_to_float(uint32_t half) {
  const uint32_t sign = (half & 0x8000) << 16;
  const uint32_t exponent = half >> 10 & 31;
  const uint32_t mantissa = half & 0x3FF;
  const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int>(mantissa)) * 0x1p-24f);
  const uint32_t normal = (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | mantissa << 13;
  const uint32_t is_subnormal = -static_cast<uint32_t>(exponent == 0);
  return std::bit_cast<float>(sign | (subnormal & is_subnormal) | (normal & ~is_subnormal));
}

}  // namespace texbake
