#pragma once

// The layouts of the three 8-byte parts from which BC1 to BC5 are built. Each is one little-endian word.

#include <array>
#include <cstdint>

namespace texbake::bc {

enum class ColorBlockKind : uint8_t {
  /// BC2 and BC3, which always decode four colours.
  FourColor,
  /// BC1 may use three colours. Their fourth index is left alone, since Direct3D reads it as a hole.
  Opaque,
  /// BC1 in which that index stands for alpha below one half.
  Cutout,
};

inline uint64_t load_part(const uint8_t* bytes) {
  uint64_t word = 0;
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) word |= uint64_t{bytes[i]} << 8 * i;
  return word;
}

/// The widths of red, green and blue in an endpoint, from its top down.
inline constexpr std::array<int, 3> kEndpointBits = {5, 6, 5};

/// An endpoint's channel as a byte.
constexpr uint8_t expand_code(unsigned code, int bits) { return code << (8 - bits) | code >> (2 * bits - 8); }

/// Two 5:6:5 endpoints, then two bits for each texel.
struct ColorBlock {
  explicit ColorBlock(const uint8_t* bytes) : word(load_part(bytes)) {}

  unsigned endpoint(int end) const { return word >> 16 * end & 0xFFFF; }
  int index(int texel) const { return word >> (32 + 2 * texel) & 3; }
  bool has_three_colors(ColorBlockKind kind) const {
    return kind != ColorBlockKind::FourColor && endpoint(0) <= endpoint(1);
  }
  /// Whether BC1 shows any texel as black or as a hole.
  bool uses_hole_index() const {
    return has_three_colors(ColorBlockKind::Cutout) && (word >> 32 & word >> 33 & 0x55555555) != 0;
  }

  uint64_t word;
};

/// Two 8-bit endpoints, then three bits for each texel.
struct ChannelBlock {
  ChannelBlock(const uint8_t* bytes, bool is_signed) : word(load_part(bytes)), sign_bit(is_signed ? 128 : 0) {}

  /// A signed endpoint is moved up by 128.
  int endpoint(int end) const { return (word >> 8 * end & 255) ^ sign_bit; }
  int index(int texel) const { return word >> (16 + 3 * texel) & 7; }
  /// Otherwise there are six, and the two ends of the whole range.
  bool has_eight_levels() const { return endpoint(0) > endpoint(1); }

  uint64_t word;
  int sign_bit;
};

/// BC2's alpha: four bits for each texel.
inline int explicit_alpha(uint64_t word, int texel) { return word >> 4 * texel & 15; }

}  // namespace texbake::bc
