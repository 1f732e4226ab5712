// ASTC. Two blocks with the same header give each bit the same meaning, and every value of the bits after the header
// is legal. So the endpoints of one and the weights of the other make a legal block.

#include "codecs/astc/block_mode.h"
#include "rdo/part.h"

namespace texbake::rdo {
namespace {

class AstcPart : public Part {
 public:
  AstcPart(const Codec& codec, bool srgb)
      : Part({.channels = kRgba, .has_long_endpoints = true}), codec_(codec), srgb_(srgb) {}

  void decode(const Bits& bits, Texels& texels) const override {
    const Image image = codec_.decode(bits, codec_.block, srgb_);
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        for (int c = 0; c < 4; ++c) texels[c][y * image.width() + x] = sample_of(image.row(y)[4 * x + c]);
      }
    }
  }

  /// The header, without the partition's number.
  int kind_of(const Bits& bits) const override {
    const int start = bits[0] | bits[1] << 8 | bits[2] << 16 | (bits[3] & 31) << 24;
    return start & (partitions_of(bits) == 1 ? 0x1FFFF : ~(0x3FF << 13));
  }

  Bits with_selectors_of(const Bits& donor, const Bits& own, const Target& /*target*/) const override {
    return splice(own, donor);
  }

  Bits with_endpoints_of(const Bits& donor, const Bits& own, const Target& /*target*/) const override {
    return splice(donor, own);
  }

 private:
  static int partitions_of(const Bits& bits) { return (bits[1] >> 3 & 3) + 1; }

  /// Weights fill a block from its end. The rest of the header lies just below them, and stays with the endpoints.
  static Bits splice(Bits endpoints, const Bits& weights) {
    const std::optional<astc::BlockMode> mode = astc::parse_block_mode(endpoints[0] | (endpoints[1] & 7) << 8);
    if (!mode) return endpoints;
    const int start = 128 - mode->weight_bits();
    const int kept = (1 << start % 8) - 1;
    endpoints[start / 8] = (endpoints[start / 8] & kept) | (weights[start / 8] & ~kept);
    std::copy(weights.begin() + start / 8 + 1, weights.end(), endpoints.begin() + start / 8 + 1);
    return endpoints;
  }

  const Codec& codec_;
  bool srgb_;
};

}  // namespace

Parts astc_parts(const Codec& codec, const EncodeSettings& settings) {
  return {std::make_shared<AstcPart>(codec, settings.srgb)};
}

}  // namespace texbake::rdo
