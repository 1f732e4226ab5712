#pragma once

// BasisLZ's bit streams, lowest bit first, and its canonical Huffman codes with their stored form.

#include <cstring>
#include <string_view>
#include <vector>

#include "texbake/buffer.h"

namespace texbake::etc1s {

[[noreturn]] void throw_damaged(std::string_view cause);

class BitWriter {
 public:
  /// The value must fit `count` bits, which is at most 32.
  void put(uint32_t value, int count) {
    pending_ |= uint64_t{value} << used_;
    used_ += count;
    if (used_ < 32) return;
    words_.push_back(static_cast<uint32_t>(pending_));
    pending_ >>= 32;
    used_ -= 32;
  }
  size_t bit_count() const { return 32 * words_.size() + used_; }
  /// Pads to a whole byte.
  std::vector<uint8_t> bytes() const;

 private:
  std::vector<uint32_t> words_;
  uint64_t pending_ = 0;
  int used_ = 0;
};

/// Past the end it reads zeros, so that a loop need not check at every step.
class BitReader {
 public:
  /// `what` names the data in errors.
  BitReader(Bytes bytes, std::string_view what) : bytes_(bytes), what_(what) {}

  /// At most 32 bits.
  uint32_t peek(int count) const {
    uint64_t word = 0;
    const size_t first = position_ / 8;
    if (first + sizeof word <= bytes_.size()) [[likely]] {
      std::memcpy(&word, &bytes_[first], sizeof word);
    } else if (first < bytes_.size()) {
      std::memcpy(&word, &bytes_[first], bytes_.size() - first);
    }
    return static_cast<uint32_t>(word >> position_ % 8 & ((uint64_t{1} << count) - 1));
  }
  void drop(int count) { position_ += count; }
  uint32_t take(int count) {
    const uint32_t value = peek(count);
    drop(count);
    return value;
  }

  /// Throws if more has been taken than there is.
  void check_not_overrun() const;
  /// Throws an Error that says "`what` `fault`".
  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  Bytes bytes_;
  std::string_view what_;
  size_t position_ = 0;
};

class HuffmanEncoder {
 public:
  /// A code for symbols with these counts. Transcoders refuse an empty one, so symbol 0 stands in if there are none.
  explicit HuffmanEncoder(std::vector<uint32_t> counts, int most_bits = 16);

  void put(int symbol, BitWriter& writer) const { writer.put(codes_[symbol], lengths_[symbol]); }
  void write_table(BitWriter& writer) const;
  /// The size of the table and of symbols with these counts.
  size_t total_bits(const std::vector<uint32_t>& counts) const;

 private:
  std::vector<uint8_t> lengths_;
  std::vector<uint16_t> codes_;
};

class HuffmanDecoder {
 public:
  /// Reads a stored table.
  explicit HuffmanDecoder(BitReader& reader);

  uint32_t take(BitReader& reader) const {
    const Entry entry = entries_[reader.peek(most_bits_)];
    if (entry.length == 0) reader.refuse("has a code that is not in its Huffman table");
    reader.drop(entry.length);
    return entry.symbol;
  }

 private:
  struct Entry {
    uint16_t symbol = 0;
    uint8_t length = 0;
  };

  HuffmanDecoder(const std::vector<uint8_t>& lengths, const BitReader& source);
  static std::vector<uint8_t> read_lengths(BitReader& reader);

  int most_bits_ = 0;
  /// By the next `most_bits_` bits.
  std::vector<Entry> entries_;
};

}  // namespace texbake::etc1s
