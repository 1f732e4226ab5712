// What the rate-distortion search needs to know of BC1 to BC5.

#include "codecs/families.h"
#include "codecs/s3tc/s3tc.h"
#include "rdo/part.h"

namespace texbake::rdo {
namespace {

using bc::ColorBlockKind;

class ColorPart : public Part {
 public:
  /// BC1 is always read with holes, so that an opaque texture gets none by accident.
  explicit ColorPart(bool is_bc1)
      : Part({.channels = is_bc1 ? kRgba : kRgb, .has_long_endpoints = true}),
        kind_(is_bc1 ? ColorBlockKind::Cutout : ColorBlockKind::FourColor) {}

  void decode(const Bits& bits, Texels& texels) const override {
    spread_pixels(bc::color_pixels(bits.data(), kind_), 0, texels);
  }

  Bits with_selectors_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const bc::ColorBlock block(donor.data());
    const std::array<int16_t, 4> sixths = {0, 6, static_cast<int16_t>(block.has_three_colors(kind_) ? 3 : 2), 4};
    std::array<int16_t, 16> positions;
    for (int i = 0; i < 16; ++i) positions[i] = sixths[block.index(i)];
    std::array<int, 2> words = {};
    for (size_t c = 0; c < 3; ++c) {
      const int bits = bc::kEndpointBits[c];
      const std::array<int, 2> codes =
          LineFit(reference, c, positions, 6).codes((1 << bits) - 1, [bits](int, int code) {
            return bc::expand_code(code, bits);
          });
      for (size_t end = 0; end < 2; ++end) words[end] = words[end] << bits | codes[end];
    }
    // Some old GPUs read three colours from BC2 and BC3 too when the endpoints are in this order.
    if (kind_ == ColorBlockKind::FourColor && words[0] <= words[1]) return donor;
    Bits bits = donor;
    for (size_t i = 0; i < 4; ++i) bits[i] = words[i / 2] >> i % 2 * 8;
    return bits;
  }

  Bits with_endpoints_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const std::array<uint8_t, 16> selectors = best_of_four_selectors(
        *this, donor, reference, {{{}, {0x55, 0x55, 0x55, 0x55}, {0xAA, 0xAA, 0xAA, 0xAA}, {0xFF, 0xFF, 0xFF, 0xFF}}});
    Bits bits = {donor[0], donor[1], donor[2], donor[3]};
    for (size_t i = 0; i < 16; ++i) bits[4 + i / 4] |= selectors[i] << i % 4 * 2;
    return bits;
  }

 private:
  ColorBlockKind kind_;
};

class ChannelPart : public Part {
 public:
  ChannelPart(size_t channel, bool is_signed)
      : Part({.channels = 1U << channel}), channel_(channel), is_signed_(is_signed) {}

  void decode(const Bits& bits, Texels& texels) const override {
    spread_pixels(bc::channel_values(bits.data(), is_signed_), channel_, texels);
  }

  Bits with_selectors_of(const Bits& donor, const ReferenceBlock& reference) const override {
    const bc::ChannelBlock block(donor.data(), is_signed_);
    const int steps = block.has_eight_levels() ? 7 : 5;
    const std::array<int, 8> position_of = {0, steps, 1, 2, 3, 4, 5, 6};
    std::array<int16_t, 16> positions;
    unsigned on_line = 0;
    for (int i = 0; i < 16; ++i) {
      const int selector = block.index(i);
      positions[i] = position_of[selector];
      on_line |= (selector <= steps ? 1U : 0U) << i;
    }
    const int full = is_signed_ ? 254 : 255;
    const std::array<int, 2> codes =
        LineFit(reference, channel_, positions, steps, on_line).codes(full, [full](int, int code) {
          return code * (255.f / full);
        });
    Bits bits = donor;
    for (size_t end = 0; end < 2; ++end) bits[end] = codes[end] - (is_signed_ ? 127 : 0);
    return bits;
  }

 private:
  size_t channel_;
  bool is_signed_;
};

/// BC2's alpha has no endpoints, so it is only ever repeated whole.
class ExplicitAlphaPart : public Part {
 public:
  ExplicitAlphaPart() : Part({.channels = kAlpha}) {}

  void decode(const Bits& bits, Texels& texels) const override {
    const uint64_t alphas = bc::load_part(bits.data());
    for (int i = 0; i < 16; ++i) texels[3][i] = bc::explicit_alpha(alphas, i) * (kFull / 15);
  }
};

}  // namespace

Parts s3tc_parts(const Codec& codec, const EncodeSettings& /*settings*/) {
  const auto channel = [&](size_t c) { return std::make_shared<ChannelPart>(c, codec.numeric == Numeric::Signed); };
  if (codec.channels == kRed) return {channel(0)};
  if (codec.channels == kRg) return {channel(0), channel(1)};
  if (codec.block_bytes == 8) return {std::make_shared<ColorPart>(true)};
  const auto color = std::make_shared<ColorPart>(false);
  if (codec.name == "bc2" || codec.name == "dxt2") return {std::make_shared<ExplicitAlphaPart>(), color};
  return {channel(3), color};
}

}  // namespace texbake::rdo
