#pragma once

// The encoder's working copy of a surface, laid out so that a vector holds one word in each lane.
//
// A word's colours reach its eight neighbours and no further, so every second word of every second row can change at
// once. Each row is therefore kept as two runs, of its even and of its odd words. A run has an array for each field,
// with a copy of the far end on either side, so that any neighbour of adjacent lanes is one unaligned load away.

#include <vector>

#include "codecs/pvrtc/pvrtc.h"

namespace texbake::pvrtc {

/// Colours are kept on the decoder's five-bit scale, times this. Alpha's four bits count double.
inline constexpr int kLevel = 32;
inline constexpr int kOpaqueAlpha = 30 * kLevel;

/// What a block's alpha is throughout, if it is uniform.
inline constexpr int kAllOpaque = 1, kAllClear = 2;

/// The 16-bit values that a word has.
namespace field {
/// R, G, B and A of colour A, then of colour B.
inline constexpr int kColors = 0;
/// A GapMode, or for narrow words 1 for punch-through.
inline constexpr int kMode = 8;
/// kAllOpaque or kAllClear if that holds for the word's texels,
inline constexpr int kUniform = 9;
/// if it holds for its neighbours' too, so that it must still hold after decoding,
inline constexpr int kLocked = 10;
/// and if the word's colours reach a locked word.
inline constexpr int kReachesLocked = 11;
/// Then three for each texel: the source's R and G, its B and A, and the weight.
constexpr int source(int texel) { return 12 + 3 * texel; }
constexpr int weight(int texel) { return source(texel) + 2; }
}  // namespace field

class WordGrid {
 public:
  WordGrid(Extent extent, int word_width);

  int word_width() const { return word_width_; }
  int texels() const { return word_width_ * kWordHeight; }
  /// Without padding: a lone column or row is its own neighbour.
  int columns() const { return words_.width; }
  int rows() const { return words_.height; }
  int runs_in_row() const { return std::min(2, columns()); }
  int run_length() const { return std::max(1, columns() / 2); }
  /// The distance between a word's fields.
  ptrdiff_t pitch() const { return run_length() + 2; }

  /// Field 0 of a word. `x` may be one word outside the grid, and `y` any number.
  int16_t* at(int x, int y) const {
    if (columns() == 1) x = 0;
    const size_t run = static_cast<size_t>(y & (rows() - 1)) * runs_in_row() + (x & 1);
    return reinterpret_cast<int16_t*>(values_.data()) + run * run_size_ + 1 + (x >> 1);
  }

  /// Renews the copies at the ends of a run, after its fields have changed.
  void wrap_run(int parity, int y) const;

 private:
  Extent words_;
  int word_width_;
  size_t run_size_;
  Buffer values_;
};

/// A texel near a word.
struct Tap {
  /// From the word's top left texel.
  int x = 0;
  int y = 0;
  /// Which of the 3x3 words around holds it, row by row, and its number there.
  int word = 0;
  int texel = 0;
  /// The share of the middle word's colours in it, out of 32.
  int share = 0;
};

inline constexpr int kMiddleWord = 4;
/// The reach of a wide word's colours.
inline constexpr int kMaxTaps = 15 * 7;

/// A rectangle of texels that lies alike around every word.
struct Window {
  /// The word's own texels and `margin` more on each side.
  static Window around(const WordGrid& grid, int margin);
  /// The texels within `reach` quarters of a word of the middle of its colours. They show in all those below 4.
  static Window centred(const WordGrid& grid, int reach);

  Extent size;
  /// Row by row.
  std::vector<Tap> taps;
};

}  // namespace texbake::pvrtc
