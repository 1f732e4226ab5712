// What the rate-distortion search needs to know of ETC1, ETC2 and EAC.

#include "codecs/etc/etc_word.h"
#include "codecs/families.h"
#include "rdo/part.h"

namespace texbake::rdo {
namespace {

using etc::ChannelKind;
using etc::ColorKind;

/// The best table and unrounded base colour for half a block whose selectors are given.
struct HalfFit {
  int table = 0;
  /// In 8-bit steps.
  std::array<float, 3> base = {};
  /// Less a sum that is the same for both ways to halve the block.
  float error = 0;
};

/// Bit i of `members` stands for texel i, row by row.
HalfFit fit_half(const ReferenceBlock& reference, const std::array<int, 16>& selectors, unsigned members) {
  const Color& weights = reference.metric().weights;
  std::array<float, 3> sums = {};
  // For the small and the large modifier: its uses, their signs, and the brightness times the sign.
  std::array<int, 2> uses = {};
  std::array<int, 2> signs = {};
  std::array<float, 2> pulls = {};
  for (size_t i = 0; i < 16; ++i) {
    if ((members >> i & 1) == 0) continue;
    const int size = selectors[i] & 1;
    const int sign = 1 - (selectors[i] & 2);
    ++uses[size];
    signs[size] += sign;
    for (size_t c = 0; c < 3; ++c) {
      const float value = reference.source()[c][i] * (1.f / kStep);
      sums[c] += value;
      pulls[size] += sign * weights[c] * value;
    }
  }
  const float brightness = weights[0] * sums[0] + weights[1] * sums[1] + weights[2] * sums[2];
  HalfFit best;
  float best_shift = 0;
  for (int table = 0; table < 8; ++table) {
    const int small = etc::kSmallModifiers[table];
    const int large = etc::kLargeModifiers[table];
    const float shift = (signs[0] * small + signs[1] * large) / 8.f;
    const float error = uses[0] * small * small + uses[1] * large * large - 8 * shift * shift -
                        2 * (small * pulls[0] + large * pulls[1] - shift * brightness);
    if (table > 0 && error >= best.error) continue;
    best = {.table = table, .error = error};
    best_shift = shift;
  }
  for (size_t c = 0; c < 3; ++c) {
    best.base[c] = sums[c] / 8 - best_shift;
    best.error -= weights[c] * sums[c] * sums[c] / 8;
  }
  return best;
}

class ColorPart : public Part {
 public:
  explicit ColorPart(ColorKind kind)
      : Part({.channels = kind == ColorKind::Cutout ? kRgba : kRgb, .has_long_endpoints = true}), kind_(kind) {}

  void decode(const Bits& bits, Texels& texels) const override {
    spread_pixels(etc::color_pixels(bits.data(), kind_), 0, texels);
  }

  /// Always one of ETC1's two modes, and without holes.
  Bits with_selectors_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const etc::Word word(donor.data());
    std::array<int, 16> selectors;
    for (int i = 0; i < 16; ++i) selectors[i] = word.color_selector(i);
    const std::array beside = {fit_half(reference, selectors, 0x3333), fit_half(reference, selectors, 0xCCCC)};
    const std::array stacked = {fit_half(reference, selectors, 0x00FF), fit_half(reference, selectors, 0xFF00)};
    const bool flip = stacked[0].error + stacked[1].error < beside[0].error + beside[1].error;
    return with_halves(donor, flip ? stacked : beside, flip);
  }

  Bits with_endpoints_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const std::array<uint8_t, 16> selectors = best_of_four_selectors(
        *this, donor, reference, {{{}, {0, 0, 0xFF, 0xFF}, {0xFF, 0xFF, 0, 0}, {0xFF, 0xFF, 0xFF, 0xFF}}});
    Bits bits = {donor[0], donor[1], donor[2], donor[3]};
    for (int i = 0; i < 16; ++i) {
      const int selector = selectors[etc::transposed(i)];
      bits[5 - i / 8] |= selector / 2 << i % 8;
      bits[7 - i / 8] |= selector % 2 << i % 8;
    }
    return bits;
  }

 private:
  Bits with_halves(Bits bits, const std::array<HalfFit, 2>& halves, bool flip) const {
    const auto code = [&](size_t half, size_t c, int most) {
      return rounded(halves[half].base[c] * most / 255, 0, most);
    };
    bool deltas_fit = true;
    for (size_t c = 0; c < 3; ++c) {
      // Both ends are from 0 to 31, so a delta that is cut short cannot overflow either.
      const int delta = code(1, c, 31) - code(0, c, 31);
      deltas_fit = deltas_fit && delta >= -4 && delta <= 3;
      bits[c] = code(0, c, 31) << 3 | (std::clamp(delta, -4, 3) & 7);
    }
    const bool differential = deltas_fit || kind_ == ColorKind::Cutout;
    for (size_t c = 0; c < 3 && !differential; ++c) bits[c] = code(0, c, 15) << 4 | code(1, c, 15);
    bits[3] = halves[0].table << 5 | halves[1].table << 2 | (differential ? 2 : 0) | (flip ? 1 : 0);
    return bits;
  }

  ColorKind kind_;
};

class ChannelPart : public Part {
 public:
  ChannelPart(size_t channel, ChannelKind kind) : Part({.channels = 1U << channel}), channel_(channel), kind_(kind) {}

  void decode(const Bits& bits, Texels& texels) const override {
    const BlockPixels<uint16_t, 1> levels = etc::channel_levels(bits.data(), kind_);
    for (size_t i = 0; i < 16; ++i) {
      texels[channel_][i] = kind_ == ChannelKind::Alpha ? levels[i][0] * kStep : sample_of(levels[i][0]);
    }
  }

  /// Keeps the donor's table too.
  Bits with_selectors_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const etc::Word word(donor.data());
    std::array<int16_t, 16> modifiers;
    int modifier_sum = 0;
    for (int i = 0; i < 16; ++i) modifier_sum += modifiers[i] = word.channel_modifier(word.channel_selector(i));
    const auto [start, next] = LineFit(reference, channel_, modifiers, 1).ends();
    // Encoders must not write a multiplier of 0 for alpha, nor a signed base of -128. Elsewhere 0 means an eighth.
    const int multiplier = rounded(next - start, kind_ == ChannelKind::Alpha ? 1 : 0, 15);
    const float base = start + (next - start - std::max<float>(multiplier, 0.125f)) * modifier_sum / 16;
    Bits bits = donor;
    switch (kind_) {
      case ChannelKind::Alpha: bits[0] = rounded(base, 0, 255); break;
      case ChannelKind::Unsigned: bits[0] = rounded(base * (2047.f / kFull) - 0.5f, 0, 255); break;
      case ChannelKind::Signed: bits[0] = rounded((base - 127.5f) * (2046.f / kFull), -127, 127); break;
    }
    bits[1] = multiplier << 4 | word.channel_table();
    return bits;
  }

 private:
  size_t channel_;
  ChannelKind kind_;
};

}  // namespace

Parts etc_parts(const Codec& codec, const EncodeSettings& /*settings*/) {
  const ChannelKind kind = codec.numeric == Numeric::Signed ? ChannelKind::Signed : ChannelKind::Unsigned;
  if (codec.channels == kRed) return {std::make_shared<ChannelPart>(0, kind)};
  if (codec.channels == kRg) return {std::make_shared<ChannelPart>(0, kind), std::make_shared<ChannelPart>(1, kind)};
  // Only donors bring ETC2's own modes, and in an ETC1 texture no donor has them.
  const auto color = std::make_shared<ColorPart>(codec.one_bit_alpha ? ColorKind::Cutout : ColorKind::Etc2);
  if (codec.block_bytes == 8) return {color};
  return {std::make_shared<ChannelPart>(3, ChannelKind::Alpha), color};
}

}  // namespace texbake::rdo
