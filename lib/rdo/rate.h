#pragma once

// Estimates how many bits an LZ compressor with entropy coding, such as zstd or LZMA, spends on a part of a block.

#include <bit>
#include <vector>

#include "rdo/part.h"

namespace texbake::rdo {

inline constexpr int kNoDonor = -1;

/// A run of bytes that an earlier block has in the same place.
struct Match {
  int donor = kNoDonor;
  int length = 0;
};

/// A part as a match at its start, literal bytes, and a match at its end. If one match covers it, both are that one.
struct Parse {
  Match head;
  Match tail;
  float bits = 0;
};

/// Remembers, for a 64-bit key, the latest block that had it. It may forget, or answer with another block.
class BlockIndex {
 public:
  /// A small surface should not pay for clearing a large table.
  explicit BlockIndex(int block_count)
      : place_bits_(std::min(static_cast<int>(std::bit_width(static_cast<unsigned>(block_count))) + 3, 14)),
        blocks_(size_t{1} << place_bits_, kNoDonor) {}

  int find(uint64_t key) const { return blocks_[place_of(key)]; }
  void set(uint64_t key, int block) { blocks_[place_of(key)] = static_cast<int16_t>(block); }

 private:
  size_t place_of(uint64_t key) const { return key * 0x9E3779B97F4A7C15 >> (64 - place_bits_); }

  int place_bits_;
  std::vector<int16_t> blocks_;
};

uint64_t key_of(const Bits& bits);

/// Follows a stripe's parts in the order in which they lie in the file.
class RateModel {
 public:
  RateModel(int part_count, int part_bytes, int block_count);

  /// The bits for the next part. Matches with `donor` are sure to be noticed.
  Parse parse(const Bits& bits, int donor) const;
  /// The same for a copy of what the donor has.
  Parse parse_copy(int donor) const;
  void append(const Bits& bits, const Parse& parse);

  /// What an earlier block has in the place of the next part.
  const Bits& bits_of(int block) const { return parts_[block * part_count_ + part_]; }
  /// The block that lies as far back as the last match did.
  int repeated_donor() const { return last_distance_ == 0 ? kNoDonor : block_ - last_distance_; }
  /// What a match with the block just before costs, unless it repeats the last distance.
  static float near_match_bits();

 private:
  struct Indexes {
    BlockIndex wholes;
    BlockIndex heads;
    BlockIndex tails;
  };

  float match_bits(int donor, bool at_start) const;
  void count_literals(const Bits& bits, const Parse& parse);

  int part_count_;
  int part_bytes_;
  std::vector<Bits> parts_;
  std::vector<Indexes> indexes_;
  int block_ = 0;
  int part_ = 0;
  /// In blocks, and 0 before the first match.
  int last_distance_ = 0;
  /// The last match reaches up to the next part.
  bool match_is_open_ = false;
  std::array<int, 256> literal_counts_;
  /// In 256ths, which add up faster than floats.
  std::array<int, 256> literal_bits_;
  int literals_since_update_ = 0;
};

}  // namespace texbake::rdo
