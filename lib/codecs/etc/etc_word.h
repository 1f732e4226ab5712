#pragma once

#include <cstdint>

#include "codecs/etc/etc.h"

namespace texbake::etc {

/// One 8-byte part of a block, with bits numbered as in the specification. Texels are numbered row by row.
class Word {
 public:
  explicit Word(const uint8_t* bytes) {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) value_ |= uint64_t{bytes[i]} << (56 - 8 * i);
  }

  int bits(int high, int low) const { return static_cast<int>(value_ >> low & ((1U << (high - low + 1)) - 1)); }
  int bit(int number) const { return bits(number, number); }

  int color_selector(int texel) const { return bit(16 + transposed(texel)) * 2 + bit(transposed(texel)); }

  int channel_base() const { return bits(63, 56); }
  int channel_multiplier() const { return bits(55, 52); }
  int channel_table() const { return bits(51, 48); }
  int channel_selector(int texel) const { return bits(47 - 3 * transposed(texel), 45 - 3 * transposed(texel)); }
  int channel_modifier(int selector) const {
    const int modifier = kChannelModifiers[selector % 4][channel_table()];
    return selector < 4 ? -1 - modifier : modifier;
  }

 private:
  uint64_t value_ = 0;
};

}  // namespace texbake::etc
