#pragma once

// The encoder's working copy of a surface, laid out so that a vector holds one word in each lane.
//
// A word's colours reach its eight neighbours and no further, so every second word of every second row can change at
// once. Each row is therefore kept as two runs, of its even and of its odd words. A run has an array for each field,
// with room for a copy of its far end, so that any neighbour of adjacent lanes is one unaligned load away.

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
/// kAllOpaque or kAllClear if that holds for the word's texels and for its neighbours', so that it must still hold
/// after decoding,
inline constexpr int kLocked = 8;
/// if the word's colours reach such a word,
inline constexpr int kReachesLocked = 9;
/// and if it holds for the word's own texels.
inline constexpr int kUniform = 10;
/// A GapMode, or for narrow words 1 for punch-through.
inline constexpr int kMode = 11;
constexpr int weight(int texel) { return kMode + 1 + texel; }
/// Until there are weights, the first two hold how well the word's span from A to B agrees with those of the words to
/// its right and below it: negative if they are opposed.
inline constexpr int kAgreements = weight(0);
// After the weights come two values for each texel of the source: R with G, and B with A.
}  // namespace field

struct FieldRange {
  int first = 0;
  int end = 0;
};

inline constexpr FieldRange kColorFields = {field::kColors, field::kColors + 8};
inline constexpr FieldRange kLockField = {field::kLocked, field::kLocked + 1};

class WordGrid {
 public:
  WordGrid(Extent extent, int word_width);
  /// Holds only `kept_rows`, a power of two: each row takes the place of the one that many before it.
  WordGrid(Extent extent, int word_width, int kept_rows);

  int word_width() const { return word_width_; }
  int texels() const { return word_width_ * kWordHeight; }
  /// Without padding: a lone column or row is its own neighbour.
  int columns() const { return words_.width; }
  int rows() const { return words_.height; }
  Extent stored() const { return {std::max(kMinWords, columns()), std::max(kMinWords, rows())}; }
  int runs_in_row() const { return std::min(2, columns()); }
  int run_length() const { return std::max(1, columns() / 2); }
  int first_source_field() const { return field::weight(texels()); }
  FieldRange modulation_fields() const { return {field::kMode, first_source_field()}; }
  int field_count() const { return first_source_field() + 2 * texels(); }
  /// The distance between a word's fields.
  ptrdiff_t pitch() const { return run_length() + 2; }

  /// Field 0 of a word. `x` may be one word outside the grid, and `y` any number.
  int16_t* at(int x, int y) const {
    if (columns() == 1) x = 0;
    const size_t run = static_cast<size_t>(y & (kept_rows_ - 1)) * runs_in_row() + (x & 1);
    return reinterpret_cast<int16_t*>(values_.data()) + run * run_size_ + 1 + (x >> 1);
  }

  int16_t& value(int x, int y, int field) const { return at(x, y)[field * pitch()]; }

  /// Renews the copies at the end of a run, after its fields have changed.
  void wrap_run(int parity, int y, FieldRange changed) const;

 private:
  Extent words_;
  int word_width_;
  int kept_rows_;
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
  /// The texels in which the word's colours have a share.
  static Window reach(const WordGrid& grid);

  Extent size;
  /// Row by row.
  std::vector<Tap> taps;
};

}  // namespace texbake::pvrtc
