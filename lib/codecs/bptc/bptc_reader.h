#pragma once

#include <bit>
#include <cstring>

#include "codecs/bptc/bptc_tables.h"

namespace texbake::bptc {

/// Takes fields from a block, lowest bit first.
class BitReader {
 public:
  explicit BitReader(const uint8_t* block) { std::memcpy(halves_.data(), block, kBlockBytes); }

  /// Up to 16 bits.
  int take(int bits) {
    const auto value = static_cast<int>(halves_[0] & ((1U << bits) - 1));
    skip(bits);
    return value;
  }

  Indices take_indices(int bits, const std::array<Subset, 3>& subsets) {
    const int anchors = 1 | 1 << subsets[1].anchor | 1 << subsets[2].anchor;
    uint64_t packed = halves_[0];
    int length = 16 * bits;
    // With the anchors' missing top bits put back, every index has the same size.
    for (unsigned rest = anchors; rest != 0; rest &= rest - 1, --length) {
      const uint64_t below = (uint64_t{1} << ((std::countr_zero(rest) + 1) * bits - 1)) - 1;
      packed = (packed & below) | (packed & ~below) << 1;
    }
    skip(length);
    Indices indices;
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) indices[i] = packed >> i * bits & ((1 << bits) - 1);
    return indices;
  }

 private:
  /// Up to 63 bits.
  void skip(int bits) { halves_ = {halves_[0] >> bits | halves_[1] << 1 << (63 - bits), halves_[1] >> bits}; }

  std::array<uint64_t, 2> halves_;
};

}  // namespace texbake::bptc
