#pragma once

// The layout of a UASTC block, from chapter 25 of the Khronos Data Format Specification 1.4.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "codecs/astc/block_mode.h"

namespace texbake::uastc {

inline constexpr int kBlockBytes = 16;

/// The values that an endpoint can take. ASTC's are symmetric about 127.5, and those of the lower half are
/// (level * step + offset) / 256, rounded down.
struct EndpointRange {
  astc::IntegerRange storage;
  int step = 0;
  int offset = 0;

  constexpr int levels() const { return storage.levels(); }
  constexpr int value_of(int level) const {
    return 2 * level < levels() ? (level * step + offset) >> 8 : 255 - value_of(levels() - 1 - level);
  }
  /// The level nearest to a value from 0 to 255.
  constexpr int level_of(int value) const {
    if (value > 127) return levels() - 1 - level_of(255 - value);
    return std::min((value * 256 + 128 - offset + step / 2) / step, levels() / 2 - 1);
  }
};

inline constexpr EndpointRange kLevels12 = {{2, 3}, 5939, 25}, kLevels16 = {{4}, 4352, 128},
                               kLevels32 = {{5}, 2112, 32}, kLevels40 = {{3, 5}, 1664, 64},
                               kLevels48 = {{4, 3}, 1385, 76}, kLevels160 = {{5, 5}, 410, 10},
                               kLevels192 = {{6, 3}, 341, 60}, kLevels256 = {{8}, 256, 128};

/// One way to divide a block.
struct Pattern {
  /// Bit i stands for texel i, row by row.
  uint16_t second = 0;
  /// The seed from which ASTC generates the same division.
  uint16_t seed = 0;
  uint16_t third = 0;

  constexpr unsigned members(int subset) const {
    if (subset == 0) return ~(second | third) & 0xFFFF;
    return subset == 1 ? second : third;
  }
  constexpr int subset_of(int texel) const { return (second >> texel & 1) + 2 * (third >> texel & 1); }
  /// A bit for each subset's first texel, whose indices are stored without their top bit.
  constexpr unsigned anchors() const { return (members(0) & -members(0)) | (second & -second) | (third & -third); }
};

inline constexpr std::array<Pattern, 1> kUndivided = {};

/// Those that BC7 has for two subsets too.
inline constexpr std::array<Pattern, 30> kCommonPairs = {{
    {0xCCCC, 28},  {0x8888, 20},  {0x1111, 16},  {0xECC8, 29},  {0x377F, 91},  {0xFEEC, 9},
    {0x0137, 107}, {0x137F, 72},  {0xC800, 149}, {0x0013, 204}, {0xFE80, 50},  {0x17FF, 114},
    {0x0017, 496}, {0x00FF, 17},  {0xFFF0, 78},  {0x0FFF, 39},  {0xFF71, 252}, {0x8EFF, 828},
    {0x08CE, 43},  {0x008C, 156}, {0x7310, 116}, {0xCEFF, 210}, {0x7331, 476}, {0x088C, 273},
    {0xCEEF, 684}, {0x6666, 359}, {0xF00F, 246}, {0x5555, 195}, {0x0F0F, 694}, {0x36C9, 524},
}};

/// Those that BC7 shows as three subsets, two of them alike.
inline constexpr std::array<Pattern, 19> kMergedTriples = {{
    {0x00F0, 36},  {0x4444, 48},  {0x0133, 61},  {0xCC80, 137}, {0xF0FF, 161}, {0x2222, 183}, {0xFFC8, 226},
    {0xCCCE, 281}, {0x3C03, 302}, {0x00EE, 307}, {0x7700, 479}, {0x3003, 495}, {0x00CE, 593}, {0xFF80, 594},
    {0x6FFF, 605}, {0x1333, 799}, {0x11FF, 812}, {0x136C, 988}, {0x00EF, 993},
}};

inline constexpr std::array<Pattern, 11> kTriples = {{
    {0x3300, 260, 0xCC00},
    {0x00FF, 74, 0xF000},
    {0x000F, 32, 0xF000},
    {0x000F, 156, 0x00F0},
    {0x3333, 183, 0x4444},
    {0x6666, 15, 0x8888},
    {0xCCCC, 745, 0x2222},
    {0xEE00, 0, 0x1111},
    {0x4444, 335, 0x9999},
    {0xF00F, 902, 0x0F00},
    {0x0CC0, 254, 0xC00C},
}};

struct Mode {
  /// The block's lowest bits.
  int prefix = 0;
  int prefix_bits = 0;
  /// 2 for grey and alpha, 3 for RGB, 4 for RGBA, and 0 for one solid colour.
  int channels = 0;
  EndpointRange range = {};
  int index_bits = 0;
  int planes = 1;
  std::span<const Pattern> patterns = kUndivided;

  constexpr int subsets() const { return 1 + (patterns[0].second != 0 ? 1 : 0) + (patterns[0].third != 0 ? 1 : 0); }
  constexpr bool has_alpha() const { return channels != 3; }
  /// The modes with the shortest prefixes also lack the second BC1 hint.
  constexpr bool has_bias() const { return prefix_bits > 3; }
  /// The ETC hints are flip, differential, two tables, perhaps a bias, and perhaps alpha's table and multiplier.
  constexpr int etc_hints_position() const { return prefix_bits + (has_bias() ? 2 : 1); }
  constexpr int etc_hint_bits() const { return 8 + (has_bias() ? 5 : 0) + (has_alpha() ? 8 : 0); }
  /// For the pattern, or for the channel of the second plane. Beside grey, that is always alpha.
  constexpr int variant_bits() const {
    if (planes == 2) return channels == 2 ? 0 : 2;
    return static_cast<int>(std::bit_width(patterns.size() - 1));
  }
  constexpr int endpoint_count() const { return 2 * channels * subsets(); }
  /// How many trits or quints are stored as one number.
  constexpr int digits_per_group() const { return range.storage.radix == 3 ? 5 : 3; }
  constexpr int group_bits(int digits) const {
    return astc::IntegerRange{0, range.storage.radix}.sequence_bits(digits);
  }
  /// Which of R, G, B and A a stored channel is. Grey counts as R.
  constexpr int channel_of(int stored) const { return channels == 2 ? 3 * stored : stored; }
};

inline constexpr int kSolidMode = 8;
/// A solid block has its RGBA after the prefix, and then a whole ETC1 colour.
inline constexpr int kSolidHintsPosition = 37;

inline constexpr std::array<Mode, 19> kModes = {{
    {0x01, 4, 3, kLevels192, 4},
    {0x35, 6, 3, kLevels256, 2},
    {0x1D, 5, 3, kLevels16, 3, 1, kCommonPairs},
    {0x03, 5, 3, kLevels12, 2, 1, kTriples},
    {0x13, 5, 3, kLevels40, 2, 1, kCommonPairs},
    {0x0B, 5, 3, kLevels256, 3},
    {0x1B, 5, 3, kLevels160, 2, 2},
    {0x07, 5, 3, kLevels40, 2, 1, kMergedTriples},
    {0x17, 5},
    {0x0F, 5, 4, kLevels16, 2, 1, kCommonPairs},
    {0x02, 3, 4, kLevels48, 4},
    {0x00, 2, 4, kLevels48, 2, 2},
    {0x06, 3, 4, kLevels192, 3},
    {0x1F, 5, 4, kLevels256, 1, 2},
    {0x0D, 5, 4, kLevels256, 2},
    {0x05, 7, 2, kLevels256, 4},
    {0x15, 6, 2, kLevels256, 2, 1, kCommonPairs},
    {0x25, 6, 2, kLevels256, 2, 2},
    {0x09, 4, 3, kLevels32, 5},
}};

/// By a block's lowest seven bits. kModes.size() stands for the reserved mode.
inline constexpr std::array<uint8_t, 128> kModeNumbers = [] {
  std::array<uint8_t, 128> numbers = {};
  numbers.fill(kModes.size());
  for (size_t mode = 0; mode < kModes.size(); ++mode) {
    for (int bits = kModes[mode].prefix; bits < 128; bits += 1 << kModes[mode].prefix_bits) numbers[bits] = mode;
  }
  return numbers;
}();

constexpr int mode_number_of(const uint8_t* block) { return kModeNumbers[block[0] & 127]; }

/// An index times this, over 16, repeats its bits to fill six.
inline constexpr std::array<int, 6> kIndexRepeaters = {0, 63 * 16, 21 * 16, 9 * 16, 17 * 4, 33};

/// How far an index lies towards the second endpoint, in 64ths, from its product with its repeater.
constexpr int16_t weight_from(uint16_t product) {
  return static_cast<int16_t>((product >> 4) + (product >= 33 * 16 ? 1 : 0));
}

using Color = std::array<uint8_t, 4>;
/// One value for each texel, row by row.
using TexelBytes = std::array<uint8_t, 16>;
using TexelWords = std::array<int16_t, 16>;

/// A block without its hints.
struct Block {
  int mode_number = kSolidMode;
  /// The pattern, or the channel of the second plane.
  int variant = 0;
  /// Each subset's two ends, as the RGBA that they stand for. A solid block's colour is the first.
  std::array<std::array<Color, 2>, 3> endpoints = {};
  /// By plane.
  std::array<TexelBytes, 2> indices = {};

  const Mode& mode() const { return kModes[mode_number]; }
  const Pattern& pattern() const { return mode().patterns[mode().planes == 2 ? 0 : variant]; }
  int plane_of(int channel) const { return mode().planes == 2 && channel == variant ? 1 : 0; }
  /// Swaps a subset's ends in the channels of one plane, and mirrors its indices.
  void mirror(int subset, int plane);
};

/// An invalid block becomes the specification's error colour, magenta.
Block unpack(const uint8_t* bytes);
/// Endpoints must be values of the mode's range, and anchors' indices in the lower half. The hints are left at 0.
std::array<uint8_t, kBlockBytes> pack(const Block& block);

TexelWords weights_of(const Block& block, int plane);
/// The planes R, G, B and A.
std::array<TexelWords, 4> decode(const Block& block, bool srgb);

}  // namespace texbake::uastc
