// Keeps words exactly opaque or clear where they and all their neighbours are so.

#if defined(TEXBAKE_CODECS_PVRTC_LOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_LOCKS_INL_H
#undef TEXBAKE_CODECS_PVRTC_LOCKS_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_LOCKS_INL_H
#endif

#include "codecs/pvrtc/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

inline HWY_NOINLINE void find_locked(const Words& words) {
  I16 everywhere = splat(kAllOpaque | kAllClear);
  for (int word = 0; word < 9; ++word) everywhere &= words.get(field::kUniform, word);
  words.set(field::kLocked, everywhere);
}

inline HWY_NOINLINE void find_reach_of_locked(const Words& words) {
  I16 anywhere = zero();
  for (int word = 0; word < 9; ++word) anywhere |= words.get(field::kLocked, word);
  words.set(field::kReachesLocked, anywhere);
}

/// Which of a word's colours must be opaque, or have alpha 0, to keep locked texels exact.
struct AlphaRule {
  explicit AlphaRule(const Words& words) {
    const I16 locked = words.get(field::kLocked);
    const I16 reaches = words.get(field::kReachesLocked);
    opaque = {locked == splat(kAllOpaque), reaches == splat(kAllOpaque)};
    clear = {reaches == splat(kAllClear), locked == splat(kAllClear)};
  }

  std::array<Mask, 2> opaque;
  std::array<Mask, 2> clear;
};

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#endif
