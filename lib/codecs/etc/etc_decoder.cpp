// ETC1, ETC2 and EAC as the Khronos Data Format Specification defines them. ETC1 is read as the subset of ETC2 that it
// is.

#include <algorithm>
#include <cstdlib>

#include "codecs/etc/etc_word.h"

namespace texbake::etc {
namespace {

using Rgb = std::array<int, 3>;
using Rgba = std::array<uint8_t, 4>;
using Palette = std::array<Rgba, 4>;
using Pixels = BlockPixels<uint8_t, 4>;

int expand(int code, int bits) { return code << (8 - bits) | code >> (2 * bits - 8); }
Rgb expand(const Rgb& codes, int bits) {
  return {expand(codes[0], bits), expand(codes[1], bits), expand(codes[2], bits)};
}

/// Brightening a colour takes it at most this far out of range.
constexpr int kOvershoot = 512;
constexpr auto kClamped = [] {
  std::array<uint8_t, 256 + 2 * kOvershoot> bytes = {};
  for (int i = 0; i < static_cast<int>(bytes.size()); ++i) bytes[i] = std::clamp(i - kOvershoot, 0, 255);
  return bytes;
}();

uint8_t clamped(int value) { return kClamped[value + kOvershoot]; }

Rgba brightened(const Rgb& base, int amount) {
  return {clamped(base[0] + amount), clamped(base[1] + amount), clamped(base[2] + amount), 255};
}

/// Gives each texel its entry in the palette of its half. The halves are stacked if `flip`, else side by side.
Pixels paint(Word word, std::array<Palette, 2> halves, bool flip, bool has_holes) {
  if (has_holes) halves[0][2] = halves[1][2] = {};
  const std::array<const Palette*, 4> quarters = {halves.data(), &halves[!flip], &halves[flip], &halves[1]};
  Pixels pixels;
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) {
    pixels[i] = (*quarters[i / 8 * 2 + i % 4 / 2])[word.color_selector(i)];
  }
  return pixels;
}

Pixels halves_block(Word word, const Rgb& first, const Rgb& second, bool has_holes) {
  const auto palette = [has_holes](const Rgb& base, int table) -> Palette {
    const int small = has_holes ? 0 : kSmallModifiers[table];
    const int large = kLargeModifiers[table];
    return {brightened(base, small), brightened(base, large), brightened(base, -small), brightened(base, -large)};
  };
  return paint(word, {palette(first, word.bits(39, 37)), palette(second, word.bits(36, 34))}, word.bit(32), has_holes);
}

Pixels t_block(Word word, bool has_holes) {
  const Rgb first = expand({word.bits(60, 59) << 2 | word.bits(57, 56), word.bits(55, 52), word.bits(51, 48)}, 4);
  const Rgb second = expand({word.bits(47, 44), word.bits(43, 40), word.bits(39, 36)}, 4);
  const int distance = kDistances[word.bits(35, 34) << 1 | word.bit(32)];
  const Palette palette = {brightened(first, 0), brightened(second, distance), brightened(second, 0),
                           brightened(second, -distance)};
  return paint(word, {palette, palette}, false, has_holes);
}

Pixels h_block(Word word, bool has_holes) {
  const Rgb first =
      expand({word.bits(62, 59), word.bits(58, 56) << 1 | word.bit(52), word.bit(51) << 3 | word.bits(49, 47)}, 4);
  const Rgb second = expand({word.bits(46, 43), word.bits(42, 39), word.bits(38, 35)}, 4);
  const int distance = kDistances[word.bit(34) << 2 | word.bit(32) << 1 | (first >= second ? 1 : 0)];
  const Palette palette = {brightened(first, distance), brightened(first, -distance), brightened(second, distance),
                           brightened(second, -distance)};
  return paint(word, {palette, palette}, false, has_holes);
}

Pixels planar_block(Word word) {
  const auto expand_676 = [](int r, int g, int b) { return Rgb{expand(r, 6), expand(g, 7), expand(b, 6)}; };
  const Rgb origin = expand_676(word.bits(62, 57), word.bit(56) << 6 | word.bits(54, 49),
                                word.bit(48) << 5 | word.bits(44, 43) << 3 | word.bits(41, 39));
  const Rgb right = expand_676(word.bits(38, 34) << 1 | word.bit(32), word.bits(31, 25), word.bits(24, 19));
  const Rgb below = expand_676(word.bits(18, 13), word.bits(12, 6), word.bits(5, 0));
  Pixels pixels;
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) {
    const auto channel = [&](int c) {
      return clamped((i % 4 * (right[c] - origin[c]) + i / 4 * (below[c] - origin[c]) + 4 * origin[c] + 2) >> 2);
    };
    pixels[i] = {channel(0), channel(1), channel(2), 255};
  }
  return pixels;
}

Pixels color_block(Word word, ColorKind kind) {
  const bool has_holes = kind == ColorKind::Cutout && word.bit(33) == 0;
  if (kind != ColorKind::Cutout && word.bit(33) == 0) {
    return halves_block(word, expand({word.bits(63, 60), word.bits(55, 52), word.bits(47, 44)}, 4),
                        expand({word.bits(59, 56), word.bits(51, 48), word.bits(43, 40)}, 4), false);
  }
  const Rgb first = {word.bits(63, 59), word.bits(55, 51), word.bits(47, 43)};
  const auto delta = [&](int low) { return (word.bits(low + 2, low) ^ 4) - 4; };
  const Rgb second = {first[0] + delta(56), first[1] + delta(48), first[2] + delta(40)};
  const auto overflows = [&](int c) { return second[c] < 0 || second[c] > 31; };
  if (overflows(0)) return t_block(word, has_holes);
  if (overflows(1)) return h_block(word, has_holes);
  if (overflows(2)) return planar_block(word);
  return halves_block(word, expand(first, 5), expand(second, 5), has_holes);
}

/// The signed levels from -1023 to 1023, moved to 0..1.
constexpr auto kSignedLevels = [] {
  std::array<uint16_t, 2047> levels = {};
  for (int i = 0; i < 2047; ++i) levels[i] = (i * 65535 + 1023) / 2046;
  return levels;
}();

/// One level of an EAC block: 8 bits for alpha, and otherwise 16 bits, with signed values moved to 0..1.
uint16_t channel_level(int base, int multiplier, int modifier, ChannelKind kind) {
  if (kind == ChannelKind::Alpha) return clamped(base + multiplier * modifier);
  const int change = std::max(8 * multiplier, 1) * modifier;
  if (kind == ChannelKind::Unsigned) {
    const int level = std::clamp(8 * base + 4 + change, 0, 2047);
    return level << 5 | level >> 6;
  }
  // Both -128 and -127 mean -1.
  const int level = std::clamp(8 * std::max((base ^ 128) - 128, -127) + change, -1023, 1023);
  return kSignedLevels[level + 1023];
}

/// Fills one channel of `pixels`.
template <class AnyPixels>
void channel_block(Word word, ChannelKind kind, int channel, AnyPixels& pixels) {
  std::array<uint16_t, 8> levels;
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i)
    levels[i] = channel_level(word.channel_base(), word.channel_multiplier(), word.channel_modifier(i), kind);
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) pixels[i][channel] = levels[word.channel_selector(i)];
}

}  // namespace

Pixels color_pixels(const uint8_t* part, ColorKind kind) { return color_block(Word(part), kind); }

BlockPixels<uint16_t, 1> channel_levels(const uint8_t* part, ChannelKind kind) {
  BlockPixels<uint16_t, 1> pixels;
  channel_block(Word(part), kind, 0, pixels);
  return pixels;
}

Image decode_color(Bytes blocks, Extent extent, ColorKind kind) {
  return decode_blocks(blocks, 8, extent, [kind](const uint8_t* block) { return color_block(Word(block), kind); });
}

Image decode_rgba(Bytes blocks, Extent extent) {
  return decode_blocks(blocks, 16, extent, [](const uint8_t* block) {
    Pixels pixels = color_block(Word(block + 8), ColorKind::Etc2);
    channel_block(Word(block), ChannelKind::Alpha, 3, pixels);
    return pixels;
  });
}

Image decode_r11(Bytes blocks, Extent extent, ChannelKind kind) {
  return decode_blocks(blocks, 8, extent, [kind](const uint8_t* block) { return channel_levels(block, kind); });
}

Image decode_rg11(Bytes blocks, Extent extent, ChannelKind kind) {
  return decode_blocks(blocks, 16, extent, [kind](const uint8_t* block) {
    BlockPixels<uint16_t, 3> pixels;
    for (auto& pixel : pixels) pixel[2] = 0;
    channel_block(Word(block), kind, 0, pixels);
    channel_block(Word(block + 8), kind, 1, pixels);
    return pixels;
  });
}

}  // namespace texbake::etc
