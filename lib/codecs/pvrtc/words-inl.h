// Words of the grid in lanes, with their neighbours. A vector holds every second word of a row, so a field of any
// neighbour is one unaligned load. In a short row, spare lanes hold other fields, and are never stored.

#if defined(TEXBAKE_CODECS_PVRTC_WORDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#undef TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#else
#define TEXBAKE_CODECS_PVRTC_WORDS_INL_H
#endif

#include "codecs/pvrtc/word_grid.h"
#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {

using namespace pvrtc;  // NOLINT(google-build-using-namespace): this is the same family's per-texel half.

/// RGB or RGBA.
template <int kChannels>
using Color = std::array<I16, kChannels>;
/// Colours A and B.
template <int kChannels>
using Ends = std::array<Color<kChannels>, 2>;
inline constexpr int kAlphaChannel = 3;
/// 0 for R, G and B, which are treated alike, and 1 for alpha.
constexpr int kind_of(int channel) { return channel / kAlphaChannel; }

/// Every second word of a row from `x` on, one in each lane, and their neighbours.
class Words {
 public:
  Words(const WordGrid& grid, int x, int y)
      : x_(x),
        y_(y),
        word_width_(grid.word_width()),
        count_(std::min(kLanes, grid.run_length())),
        sources_(grid.first_source_field()),
        pitch_(grid.pitch()) {
    for (int i = 0; i < 9; ++i) around_[i] = grid.at(x + i % 3 - 1, y + i / 3 - 1);
  }

  /// Moves on to the next words of the run.
  void advance() {
    x_ += 2 * kLanes;
    for (int16_t*& fields : around_) fields += kLanes;
  }

  int x() const { return x_; }
  int y() const { return y_; }
  int word_width() const { return word_width_; }
  int texels() const { return word_width_ * kWordHeight; }
  int source_field(int texel) const { return sources_ + 2 * texel; }
  int count() const { return count_; }

  HWY_INLINE I16 get(int field, int word = kMiddleWord) const {
    return hn::LoadU(D16(), around_[word] + field * pitch_);
  }

  HWY_INLINE void set(int field, I16 values) const {
    int16_t* const destination = around_[kMiddleWord] + field * pitch_;
    if (HWY_LIKELY(count_ == kLanes)) return hn::StoreU(values, D16(), destination);
    store_some(values, destination);
  }

  HWY_INLINE I16 weight(const Tap& tap) const { return get(field::weight(tap.texel), tap.word); }

  template <int kChannels>
  HWY_INLINE Color<kChannels> source(const Tap& tap) const {
    Color<kChannels> color;
    for (int c = 0; c < kChannels; ++c) color[c] = byte_of(get(source_field(tap.texel) + c / 2, tap.word), c);
    return color;
  }

  template <int kChannels>
  HWY_INLINE Ends<kChannels> ends() const {
    Ends<kChannels> ends;
    for (int i = 0; i < 2 * kChannels; ++i) ends[i % 2][i / 2] = get(field::kColors + i % 2 * 4 + i / 2);
    return ends;
  }

  template <class EndsType>
  HWY_INLINE void set_ends(const EndsType& ends) const {
    for (size_t i = 0; i < 2 * ends[0].size(); ++i) set(field::kColors + i % 2 * 4 + i / 2, ends[i % 2][i / 2]);
  }

  /// Values from -1 to 1 that depend only on a word's place and on `seed`.
  HWY_INLINE F32 noise(int seed) const {
    const I16 lanes = hn::Iota(D16(), 0);
    I16 bits = (lanes + lanes + splat(x_)) * splat(0x9E37) + splat(y_ * 0x6D2B);
    bits = (bits ^ shift_right_unsigned<7>(bits)) * splat(0x2C1B) + splat(seed * 0x3D4D);
    bits = (bits ^ shift_right_unsigned<8>(bits)) * splat(0x88B5);
    bits = (bits ^ shift_right_unsigned<7>(bits)) * splat(0xDB2D);
    return to_float(bits) * (1.0f / 32768);
  }

 private:
  HWY_NOINLINE void store_some(I16 values, int16_t* destination) const {
    std::array<int16_t, kLanes> lanes;
    hn::StoreU(values, D16(), lanes.data());
    std::copy_n(lanes.begin(), count_, destination);
  }

  std::array<int16_t*, 9> around_;
  int x_;
  int y_;
  int word_width_;
  int count_;
  int sources_;
  ptrdiff_t pitch_;
};

/// Runs `step` on all the words of a row, first the even ones and then the odd. It may change the given fields.
template <class Step>
HWY_INLINE void visit_row(const WordGrid& grid, int y, FieldRange changed, const Step& step) {
  for (int parity = 0; parity < grid.runs_in_row(); ++parity) {
    for (Words words(grid, parity, y); words.x() < grid.columns(); words.advance()) step(words);
    grid.wrap_run(parity, y, changed);
  }
}

// Locks keep a word exactly opaque or clear where it and all its neighbours are so.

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
