#include <cstring>
#include <vector>

#include "codecs/pvrtc/pvrtc.h"
#include "texbake/threads.h"

namespace texbake::pvrtc {
namespace {

/// R, G, B and A of colour A, then of colour B: five bits each, but four for alpha.
using Colors = std::array<uint16_t, 8>;
using Rgba = std::array<uint8_t, 4>;

struct Word {
  Colors colors;
  /// Row by row. Those of gaps are unset.
  std::array<uint8_t, kWideWord * kWordHeight> weights;
  GapMode gaps = GapMode::Direct;
};

Colors unpack_colors(uint32_t bits) {
  Colors colors;
  for (int is_b = 0; is_b < 2; ++is_b) {
    uint32_t fields = is_b != 0 ? bits >> 16 : (bits & 0xFFFF) >> 1;
    const uint32_t opaque = bits >> (16 * is_b + 15) & 1;
    for (int c = 2; c >= 0; --c) {
      const int count = kColorBits[is_b][opaque][c];
      const uint32_t code = fields & ((1 << count) - 1);
      colors[4 * is_b + c] = static_cast<uint16_t>((code << count | code) >> (2 * count - 5));
      fields >>= count;
    }
    colors[4 * is_b + 3] = static_cast<uint16_t>(opaque != 0 ? 15 : (fields & 7) << 1);
  }
  return colors;
}

void unpack_checkerboard(uint32_t modulation, Word& word) {
  const auto flag = [&](int sample) { return (modulation >> 2 * sample & 1) != 0; };
  const bool has_direction = flag(kFirstFlagSample);
  const GapMode direction = flag(kSecondFlagSample) ? GapMode::Vertical : GapMode::Horizontal;
  word.gaps = has_direction ? direction : GapMode::AllFour;
  for (int sample = 0; sample < 16; ++sample) {
    uint32_t code = modulation >> 2 * sample & 3;
    if (sample == kFirstFlagSample || (sample == kSecondFlagSample && has_direction)) code = (code >> 1) * 3;
    word.weights[2 * sample + sample / 4 % 2] = static_cast<uint8_t>(kStandardWeights[code]);
  }
}

Word unpack_word(const uint8_t* bytes, int word_width) {
  std::array<uint32_t, 2> halves;
  std::memcpy(halves.data(), bytes, kWordBytes);
  const uint32_t modulation = halves[0];
  const bool mode = (halves[1] & 1) != 0;
  Word word = {unpack_colors(halves[1])};
  if (word_width == kNarrowWord) {
    const std::array<int, 4>& weights = mode ? kPunchthroughWeights : kStandardWeights;
    for (int i = 0; i < 16; ++i) word.weights[i] = static_cast<uint8_t>(weights[modulation >> 2 * i & 3]);
  } else if (mode) {
    unpack_checkerboard(modulation, word);
  } else {
    for (int i = 0; i < 32; ++i) word.weights[i] = static_cast<uint8_t>((modulation >> i & 1) * kFullWeight);
  }
  return word;
}

Colors mixed(const Colors& first, int first_factor, const Colors& second, int second_factor) {
  Colors sums;
  for (size_t i = 0; i < sums.size(); ++i) {
    sums[i] = static_cast<uint16_t>(first[i] * first_factor + second[i] * second_factor);
  }
  return sums;
}

/// A and B as bytes, some eighths of the way from one column to the next.
Colors blend_across(const Colors& left, const Colors& right, int eighths) {
  Colors values = mixed(left, 8 - eighths, right, eighths);
  // Bytes repeat the top bits. Alpha has one bit fewer, so it goes up by one place, and its repeat by two.
  static constexpr Colors kScales = {1, 1, 1, 2, 1, 1, 1, 2};
  for (size_t i = 0; i < values.size(); ++i) {
    const auto scaled = static_cast<uint16_t>(values[i] * kScales[i]);
    values[i] = (scaled >> 2) + (static_cast<uint16_t>(scaled * kScales[i]) >> 7);
  }
  return values;
}

Rgba modulated(const Colors& ends, int weight) {
  Rgba texel;
  for (int c = 0; c < 4; ++c) {
    texel[c] = static_cast<uint16_t>(ends[c] * (kFullWeight - weight % kHole) + ends[4 + c] * (weight % kHole)) >> 3;
  }
  if (weight >= kHole) texel[3] = 0;
  return texel;
}

/// The words of a band of rows and of the row on either side. Coordinates are the surface's, and may be one word out.
template <int kWidth>
class Band {
 public:
  Band(Bytes blocks, Extent grid, int first_row, int end_row) : columns_(grid.width), top_(first_row - 1) {
    words_.reserve(static_cast<size_t>(end_row - first_row + 2) * columns_);
    for (int y = top_; y <= end_row; ++y) {
      for (int x = 0; x < columns_; ++x) {
        words_.push_back(unpack_word(&blocks[word_index(x, y & (grid.height - 1), grid) * kWordBytes], kWidth));
      }
    }
  }

  /// Fills a row of the surface, as wide as the stored words.
  void decode_row(int y, Rgba* texels) const {
    // Colours belong to the middles of words, so each run of texels lies between two of those.
    Colors left = blend_down(-1, y);
    for (int column = 0; column < columns_; ++column) {
      const Colors right = blend_down(column, y);
      for (int i = 0; i < kWidth; ++i) {
        const int x = (column * kWidth - kWidth / 2 + i) & (columns_ * kWidth - 1);
        texels[x] = modulated(blend_across(left, right, i * (kWideWord / kWidth)), weight_at(x, y));
      }
      left = right;
    }
  }

 private:
  static constexpr int kWidthBits = kWidth == kWideWord ? 3 : 2;

  const Word& word_at(int x, int y) const {
    return words_[static_cast<size_t>((y >> 2) - top_) * columns_ + (x >> kWidthBits & (columns_ - 1))];
  }

  /// A column's colours at the height of a row, times 4.
  Colors blend_down(int column, int y) const {
    const int top = y - kWordHeight / 2;
    const int down = top & (kWordHeight - 1);
    return mixed(word_at(column * kWidth, top).colors, kWordHeight - down,
                 word_at(column * kWidth, top + kWordHeight).colors, down);
  }

  int stored(int x, int y) const { return word_at(x, y).weights[(y & 3) * kWidth + (x & (kWidth - 1))]; }

  int weight_at(int x, int y) const {
    const GapMode gaps = word_at(x, y).gaps;
    if (kWidth == kNarrowWord || gaps == GapMode::Direct || (x + y) % 2 == 0) return stored(x, y);
    const int horizontal = stored(x - 1, y) + stored(x + 1, y);
    const int vertical = stored(x, y - 1) + stored(x, y + 1);
    if (gaps == GapMode::AllFour) return (horizontal + vertical + 2) / 4;
    return ((gaps == GapMode::Horizontal ? horizontal : vertical) + 1) / 2;
  }

  std::vector<Word> words_;
  int columns_;
  int top_;
};

template <int kWidth>
Image decode_words(Bytes blocks, Extent extent) {
  Image image(extent, 4, SampleType::U8);
  const Extent grid = stored_words(extent, kWidth);
  parallel_rows(extent.width * kWordHeight, grid.height, [&](int first, int end) {
    const Band<kWidth> band(blocks, grid, first, end);
    std::vector<Rgba> row(static_cast<size_t>(grid.width) * kWidth);
    for (int y = first * kWordHeight; y < std::min(end * kWordHeight, extent.height); ++y) {
      band.decode_row(y, row.data());
      std::copy_n(row.begin(), extent.width, image.mutable_row<Rgba>(y));
    }
  });
  return image;
}

}  // namespace

Image decode(Bytes blocks, Extent extent, int word_width) {
  return word_width == kWideWord ? decode_words<kWideWord>(blocks, extent) : decode_words<kNarrowWord>(blocks, extent);
}

}  // namespace texbake::pvrtc
