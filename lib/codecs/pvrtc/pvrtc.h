#pragma once

// PVRTC1, as the Khronos Data Format Specification describes it.
//
// Each 64-bit word holds colours A and B and the modulation of 4x4 or 8x4 texels. The colours of all words form two
// small images, which are enlarged bilinearly, wrapping at the edges. A texel's weight then blends the two.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "texbake/codec.h"

namespace texbake::pvrtc {

inline constexpr int kWordBytes = 8;
inline constexpr int kWordHeight = 4;
/// The width of a word at 4 and at 2 bits per pixel.
inline constexpr int kNarrowWord = 4, kWideWord = 8;
/// A surface stores at least this many words each way.
inline constexpr int kMinWords = 2;

/// Weights count eighths of the way from A to B.
inline constexpr int kFullWeight = 8;
inline constexpr std::array<int, 4> kStandardWeights = {0, 3, 5, 8};
/// Added to a weight to say that the texel's alpha is 0 whatever the colours are.
inline constexpr int kHole = 16;
inline constexpr std::array<int, 4> kPunchthroughWeights = {0, 4, 4 + kHole, 8};

/// How a wide word gives weights to the texels with odd x + y, its gaps. Direct has one bit for every texel. The others
/// have two bits for the even texels, and average the neighbours of a gap.
enum class GapMode : uint8_t { Direct, AllFour, Horizontal, Vertical };

/// Unless it is Direct, a wide word takes the low bit of these samples for its mode: of the first always, and of the
/// second if it is Horizontal or Vertical.
inline constexpr int kFirstFlagSample = 0, kSecondFlagSample = 10;

/// Bits of R, G, B and A, by [is B][is opaque]. Blue comes lowest; A's field starts above the word's mode bit.
inline constexpr std::array<std::array<std::array<int, 4>, 2>, 2> kColorBits = {
    {{{{4, 4, 3, 3}, {5, 5, 4, 0}}}, {{{4, 4, 4, 3}, {5, 5, 5, 0}}}}};

/// Columns and rows of stored words, padding included.
inline Extent stored_words(Extent extent, int word_width) {
  return {std::max(kMinWords, extent.width / word_width), std::max(kMinWords, extent.height / kWordHeight)};
}

/// Where a word is stored: Morton order with y lowest, and the longer side's remaining bits on top.
inline size_t word_index(int x, int y, Extent words) {
  const auto spread = [](uint32_t bits) {
    bits = (bits | bits << 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  };
  const auto side = static_cast<uint32_t>(std::min(words.width, words.height));
  const size_t square = static_cast<uint32_t>(x | y) >> std::countr_zero(side);
  return square * side * side | spread(x & (side - 1)) << 1 | spread(y & (side - 1));
}

Image decode(Bytes blocks, Extent extent, int word_width);
void encode(const Image& image, int word_width, const EncodeSettings& settings, MutableBytes blocks);

}  // namespace texbake::pvrtc
