#pragma once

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
    halves_ = {halves_[0] >> bits | halves_[1] << 1 << (63 - bits), halves_[1] >> bits};
    return value;
  }

  Indices take_indices(int bits, const std::array<Subset, 3>& subsets) {
    const int anchors = 1 | 1 << subsets[1].anchor | 1 << subsets[2].anchor;
    Indices indices;
    for (int i = 0; i < 16; ++i) indices[i] = take(bits - (anchors >> i & 1));
    return indices;
  }

 private:
  std::array<uint64_t, 2> halves_;
};

}  // namespace texbake::bptc
