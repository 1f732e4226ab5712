#pragma once

// What BC6H and BC7 have in common, from the BPTC chapter of the Khronos Data Format Specification.

#include <array>
#include <cstdint>

namespace texbake::bptc {

inline constexpr int kBlockBytes = 16;
inline constexpr int kPartitions = 64;

/// The texels that share a pair of endpoints.
struct Subset {
  /// Bit i stands for texel i, row by row.
  uint16_t members;
  /// The texel whose index is stored without its top bit, which is 0.
  uint8_t anchor;
};

inline constexpr std::array<Subset, kPartitions> kSecondOfTwo = {{
    {0xCCCC, 15}, {0x8888, 15}, {0xEEEE, 15}, {0xECC8, 15}, {0xC880, 15}, {0xFEEC, 15}, {0xFEC8, 15}, {0xEC80, 15},
    {0xC800, 15}, {0xFFEC, 15}, {0xFE80, 15}, {0xE800, 15}, {0xFFE8, 15}, {0xFF00, 15}, {0xFFF0, 15}, {0xF000, 15},
    {0xF710, 15}, {0x008E, 2},  {0x7100, 8},  {0x08CE, 2},  {0x008C, 2},  {0x7310, 8},  {0x3100, 8},  {0x8CCE, 15},
    {0x088C, 2},  {0x3110, 8},  {0x6666, 2},  {0x366C, 2},  {0x17E8, 8},  {0x0FF0, 8},  {0x718E, 2},  {0x399C, 2},
    {0xAAAA, 15}, {0xF0F0, 15}, {0x5A5A, 6},  {0x33CC, 8},  {0x3C3C, 2},  {0x55AA, 8},  {0x9696, 15}, {0xA55A, 15},
    {0x73CE, 2},  {0x13C8, 8},  {0x324C, 2},  {0x3BDC, 2},  {0x6996, 2},  {0xC33C, 15}, {0x9966, 15}, {0x0660, 6},
    {0x0272, 6},  {0x04E4, 2},  {0x4E40, 6},  {0x2720, 8},  {0xC936, 15}, {0x936C, 15}, {0x39C6, 2},  {0x639C, 2},
    {0x9336, 15}, {0x9CC6, 15}, {0x817E, 15}, {0xE718, 15}, {0xCCF0, 15}, {0x0FCC, 2},  {0x7744, 2},  {0xEE22, 15},
}};

inline constexpr std::array<Subset, kPartitions> kSecondOfThree = {{
    {0x08CC, 3},  {0x8CC8, 3},  {0xCC80, 15}, {0xEC00, 15}, {0x3300, 8},  {0x00CC, 3},  {0xFF00, 15}, {0xCCCC, 15},
    {0x0F00, 8},  {0x0FF0, 8},  {0x00F0, 6},  {0x4444, 6},  {0x6666, 6},  {0x2222, 5},  {0x136C, 3},  {0x008C, 3},
    {0x36C8, 3},  {0x08CE, 3},  {0x3330, 8},  {0xF000, 15}, {0x00EE, 3},  {0x8888, 3},  {0x22C0, 6},  {0x4430, 10},
    {0x0C22, 5},  {0x0344, 8},  {0x6996, 8},  {0x9960, 6},  {0x0330, 8},  {0x0066, 5},  {0xC22C, 15}, {0x8C00, 15},
    {0x1300, 8},  {0xC400, 15}, {0x004C, 3},  {0x2222, 5},  {0x00F0, 6},  {0x2492, 10}, {0x2942, 8},  {0xC30C, 15},
    {0xC03C, 15}, {0x00AA, 3},  {0xAA00, 15}, {0x3030, 5},  {0xC0C0, 15}, {0x9090, 15}, {0xA00A, 15}, {0xAAA0, 15},
    {0x0AAA, 3},  {0xE0E0, 15}, {0x7070, 5},  {0x6660, 5},  {0x0EE0, 5},  {0x0770, 8},  {0x0666, 5},  {0x6600, 10},
    {0x0066, 5},  {0x0CC0, 10}, {0x0330, 8},  {0x6000, 13}, {0x8080, 15}, {0x1010, 12}, {0x000A, 3},  {0x08CE, 3},
}};

inline constexpr std::array<Subset, kPartitions> kThirdOfThree = {{
    {0xF600, 15}, {0x7300, 8},  {0x3310, 8},  {0x00CE, 3},  {0xCC00, 15}, {0xCC00, 15}, {0x00CC, 3},  {0x3300, 8},
    {0xF000, 15}, {0xF000, 15}, {0xFF00, 15}, {0x8888, 15}, {0x8888, 15}, {0xCCCC, 15}, {0xEC80, 15}, {0x7310, 8},
    {0xC800, 15}, {0x3100, 8},  {0xCCC0, 15}, {0x0CCC, 3},  {0xEE00, 15}, {0x7700, 8},  {0xCC00, 15}, {0x3300, 8},
    {0x00CC, 3},  {0xFC88, 15}, {0x0660, 6},  {0x6600, 10}, {0xC88C, 15}, {0xF900, 15}, {0x0CC0, 10}, {0x7310, 8},
    {0xEC80, 15}, {0x08CE, 3},  {0xEC80, 15}, {0x4444, 10}, {0x0F00, 10}, {0x4924, 8},  {0x4294, 9},  {0x0C30, 10},
    {0x03C0, 6},  {0xFF00, 15}, {0x5500, 8},  {0xCCCC, 15}, {0x0C0C, 3},  {0x6666, 6},  {0x0FF0, 6},  {0x5550, 8},
    {0xF000, 15}, {0x0E0E, 3},  {0x8888, 15}, {0x9990, 15}, {0xE00E, 15}, {0x8888, 15}, {0xF000, 15}, {0x9900, 15},
    {0xFF00, 15}, {0xC00C, 15}, {0xCCCC, 15}, {0x9000, 15}, {0x0808, 3},  {0xEEEE, 15}, {0xFFF0, 15}, {0x7310, 8},
}};

/// The subsets of a block that has `count` of them. Those past `count` are empty.
constexpr std::array<Subset, 3> subsets_of(int count, int partition) {
  const Subset second = count == 1 ? Subset{} : (count == 2 ? kSecondOfTwo : kSecondOfThree)[partition];
  const Subset third = count == 3 ? kThirdOfThree[partition] : Subset{};
  return {{{static_cast<uint16_t>(~(second.members | third.members)), 0}, second, third}};
}

constexpr int subset_of_texel(const std::array<Subset, 3>& subsets, int texel) {
  return (subsets[1].members >> texel & 1) + 2 * (subsets[2].members >> texel & 1);
}

/// By index size and index: how far a texel lies towards the second endpoint, in 64ths.
inline constexpr std::array<std::array<uint8_t, 16>, 5> kWeights = {{
    {},
    {},
    {0, 21, 43, 64},
    {0, 9, 18, 27, 37, 46, 55, 64},
    {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
}};

constexpr int interpolate(int first, int second, int weight) {
  return (first * (64 - weight) + second * weight + 32) >> 6;
}

using Indices = std::array<uint8_t, 16>;

}  // namespace texbake::bptc
