#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <cstring>

namespace texbake {

/// A block's 128 bits as one little-endian number. Not every compiler has such an integer. Shifts are by 0 to 127.
class Bits128 {
 public:
  constexpr Bits128(uint64_t low = 0, uint64_t high = 0) : low_(low), high_(high) {}

  static Bits128 load(const uint8_t* bytes) {
    std::array<uint64_t, 2> halves;
    std::memcpy(halves.data(), bytes, sizeof halves);
    return {halves[0], halves[1]};
  }

  constexpr uint64_t low() const { return low_; }
  constexpr uint64_t high() const { return high_; }
  /// The lowest bits.
  template <std::integral Integer>
  constexpr explicit operator Integer() const {
    return static_cast<Integer>(low_);
  }

  /// Ones in the lowest `count` bits.
  static constexpr Bits128 mask(int count) { return ~(~Bits128() << count); }

  constexpr Bits128 operator~() const { return {~low_, ~high_}; }
  friend constexpr Bits128 operator|(Bits128 a, Bits128 b) { return {a.low_ | b.low_, a.high_ | b.high_}; }
  friend constexpr Bits128 operator&(Bits128 a, Bits128 b) { return {a.low_ & b.low_, a.high_ & b.high_}; }

  // What crosses between the halves is shifted in two steps, since a shift by 64 is undefined.
  constexpr Bits128 operator<<(int count) const {
    const int within = count & 63;
    const uint64_t low = low_ << within;
    const uint64_t high = high_ << within | low_ >> 1 >> (63 - within);
    return {count < 64 ? low : 0, count < 64 ? high : low};
  }
  constexpr Bits128 operator>>(int count) const {
    const int within = count & 63;
    const uint64_t high = high_ >> within;
    const uint64_t low = low_ >> within | high_ << 1 << (63 - within);
    return {count < 64 ? low : high, count < 64 ? high : 0};
  }

  constexpr Bits128& operator|=(Bits128 other) { return *this = *this | other; }
  constexpr Bits128& operator&=(Bits128 other) { return *this = *this & other; }
  constexpr Bits128& operator>>=(int count) { return *this = *this >> count; }

 private:
  uint64_t low_;
  uint64_t high_;
};

}  // namespace texbake
