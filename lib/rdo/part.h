#pragma once

// What the search needs to know of a format, and the pieces from which the families build that.

#include <algorithm>

#include "rdo/rdo.h"
#include "rdo/reference_block.h"

namespace texbake::rdo {

/// A part's bytes. One of eight bytes leaves the rest 0.
using Bits = std::array<uint8_t, 16>;

/// Eight or sixteen bytes of a block that decode by themselves: endpoints first, then a selector for each texel.
///
/// A donor is an earlier block. Proposals must be legal blocks, but may be poor ones: the search decodes and judges
/// them all.
class Part {
 public:
  struct Traits {
    ChannelMask channels;
    /// The endpoints fill enough bytes for a compressor to match.
    bool has_long_endpoints = false;
    /// Selectors also suit a block that is light where the donor is dark.
    bool inverts_selectors = false;
  };

  explicit Part(Traits traits) : traits_(traits) {}
  virtual ~Part() = default;

  const Traits& traits() const { return traits_; }

  /// Fills the planes of the part's channels.
  virtual void decode(const Bits& bits, Texels& texels) const = 0;
  /// The donor's selectors, with endpoints to suit the reference.
  virtual Bits with_selectors_of(const Bits& donor, const ReferenceBlock& /*reference*/) const { return donor; }
  /// The donor's endpoints, with selectors to suit the reference.
  virtual Bits with_endpoints_of(const Bits& donor, const ReferenceBlock& /*reference*/) const { return donor; }
  /// Adds encodings that need no donor, and that compress better than the encoder's or make better donors.
  virtual void add_plain_blocks(const ReferenceBlock& /*reference*/, std::vector<Bits>& /*blocks*/) const {}

 private:
  Traits traits_;
};

/// The nearest integer from `low` to `high`. Unlike std::lround, it calls no library.
inline int rounded(float value, int low, int high) {
  const float above_low = std::clamp<float>(value, low, high) - (low - 0.5f);
  return low + static_cast<int>(above_low);
}

/// Copies a decoder's pixels to the planes from `first_channel` on.
template <class Pixels>
void spread_pixels(const Pixels& pixels, size_t first_channel, Texels& texels) {
  for (size_t c = 0; c < pixels[0].size(); ++c) {
    for (size_t i = 0; i < 16; ++i) texels[first_channel + c][i] = sample_of(pixels[i][c]);
  }
}

/// For each texel, the best of four selectors in a part that has them in bytes 4 to 7. `fills` are those bytes with
/// every texel at one selector.
std::array<uint8_t, 16> best_of_four_selectors(const Part& part, Bits bits, const ReferenceBlock& reference,
                                               const std::array<std::array<uint8_t, 4>, 4>& fills);

/// The least-squares endpoints of one channel of a block whose selectors are given.
class LineFit {
 public:
  /// Texel i lies `positions[i]` out of `length` towards the second endpoint. It counts if `members` has bit i % 16.
  LineFit(const ReferenceBlock& reference, size_t channel, std::span<const int16_t> positions, int length,
          unsigned members = 0xFFFF);

  /// In 8-bit steps.
  const std::array<float, 2>& ends() const { return ends_; }

  /// The best pair of codes from 0 to `max_code`. `value_of(end, code)` is what one stands for, in 8-bit steps.
  template <class ValueOf>
  std::array<int, 2> codes(int max_code, ValueOf value_of) const {
    std::array<int, 2> below;
    std::array<std::array<float, 2>, 2> misses;
    for (int end = 0; end < 2; ++end) {
      const int guess = rounded(ends_[end] * max_code / 255, 0, max_code);
      below[end] = std::clamp(guess - (value_of(end, guess) > ends_[end] ? 1 : 0), 0, max_code - 1);
      for (int up = 0; up < 2; ++up) misses[end][up] = value_of(end, below[end] + up) - ends_[end];
    }
    int best = 0;
    float least = growth(misses[0][0], misses[1][0]);
    for (int ups = 1; ups < 4; ++ups) {
      const float error = growth(misses[0][ups % 2], misses[1][ups / 2]);
      best = error < least ? ups : best;
      least = std::min(least, error);
    }
    return {below[0] + best % 2, below[1] + best / 2};
  }

 private:
  /// How much the error grows when the endpoints are off by this much.
  float growth(float first, float second) const {
    return first * first * first_squares_ + 2 * first * second * products_ + second * second * second_squares_;
  }

  /// Sums over the texels, of each endpoint's share in them.
  float first_squares_;
  float products_;
  float second_squares_;
  std::array<float, 2> ends_;
};

}  // namespace texbake::rdo
