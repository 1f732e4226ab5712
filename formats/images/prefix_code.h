#pragma once

// Huffman-coded data with the highest bit first, as in JPEG scans.

#include <array>
#include <cstring>
#include <vector>

#include "texbake/buffer.h"

namespace texbake {

/// Past the end it reads zeros, so that a loop need not check after every step: see bits_left.
class BitReader {
 public:
  /// The most bits that one call may see or take.
  static constexpr int kMostBits = 56;

  explicit BitReader(Bytes bytes) : bytes_(bytes) {}

  /// Negative once more has been taken than there is.
  int64_t bits_left() const { return 8 * (std::ssize(bytes_) - next_byte_) + count_; }

  /// The next bits, at the top of a word.
  uint64_t peek() {
    window_ |= next_word() >> count_;
    next_byte_ += (63 - count_) / 8;
    count_ |= kMostBits;
    return window_;
  }
  /// Drops bits that the last peek showed.
  void drop(int count) {
    window_ <<= count;
    count_ -= count;
  }
  uint64_t take(int count) {
    const uint64_t bits = peek() >> 1 >> (63 - count);
    drop(count);
    return bits;
  }

 private:
  uint64_t next_word() const {
    uint64_t word = 0;
    const int64_t left = std::ssize(bytes_) - next_byte_;
    if (left >= 8) [[likely]] {
      std::memcpy(&word, &bytes_[next_byte_], 8);
      return __builtin_bswap64(word);
    }
    for (int64_t i = 0; i < left; ++i) word |= uint64_t{bytes_[next_byte_ + i]} << (56 - 8 * i);
    return word;
  }

  Bytes bytes_;
  int64_t next_byte_ = 0;
  uint64_t window_ = 0;
  uint32_t count_ = 0;
};

/// Finds the symbol that some bits start with.
class PrefixCode {
 public:
  struct Match {
    uint32_t symbol : 24;
    /// 0 if no word matches.
    uint32_t length : 8;
  };

  /// Gives the symbol the lowest word of this length that lies above all earlier words. Returns false if there is none.
  bool add(uint32_t symbol, int length);

  /// `bits` are as BitReader::peek gives them.
  Match match(uint64_t bits) const {
    const Match entry = table_[bits >> kTableShift];
    if (entry.length != 0) [[likely]]
      return entry;
    return search(bits);
  }

 private:
  /// A table finds words of up to this many bits at once. Longer ones are searched for.
  static constexpr int kTableBits = 10, kTableShift = 64 - kTableBits;

  struct LongWord {
    /// The highest bits that start with this word.
    uint64_t last;
    Match match;
  };

  Match search(uint64_t bits) const;

  std::array<Match, 1 << kTableBits> table_ = {};
  std::vector<LongWord> long_words_;
  /// The share of all bit strings that the words so far take, in units of the longest possible word.
  uint64_t used_ = 0;
};

}  // namespace texbake
