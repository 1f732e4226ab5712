// A block's 64 bits in lanes, with its error, as the colour and the channel encoder both keep and store them.

#if defined(TEXBAKE_ETC_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_ETC_WORDS_INL_H
#undef TEXBAKE_ETC_WORDS_INL_H
#else
#define TEXBAKE_ETC_WORDS_INL_H
#endif

#include "codecs/etc/etc.h"
#include "codecs/etc/etc_effort.h"
#include "simd/blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {

/// A block's bits, the most significant word first, and its squared error.
struct Encoded {
  BlockWords words;
  I32 error;

  HWY_INLINE void keep_better(const Encoded& other) {
    words = select(other.error < error, other.words, words);
    error = min(other.error, error);
  }
};

/// More than any block's error, with room to add two.
HWY_INLINE I32 worst_error() { return splat_wide(1 << 29); }

HWY_INLINE void store_big_endian(const Group& group, BlockWords words, int offset) {
  for (I16& word : words) word = hn::ShiftLeft<8>(word) | shift_right_unsigned<8>(word);
  group.store(words, offset);
}

/// Counts 0, 1, -1, 2, -2 and so on.
constexpr int outwards(int n) { return n % 2 == 1 ? (n + 1) / 2 : -n / 2; }

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#endif
