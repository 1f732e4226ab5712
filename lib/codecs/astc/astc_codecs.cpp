#include <fmt/core.h>

#include "codecs/astc/astc_encoder.h"
#include "codecs/astc/block_mode.h"
#include "codecs/astc/footprint.h"
#include "codecs/astc/libastcenc.h"
#include "codecs/families.h"

namespace texbake {
namespace {

/// astcenc's quality for HDR at each of our levels. It calls 0 fastest, 10 fast, 60 medium, 98 thorough and 100
/// exhaustive.
constexpr std::array<float, kMaxQuality> kPresets = {0, 5, 10, 35, 60, 80, 98, 99, 100};

void encode(Extent footprint, const Image& image, const EncodeSettings& settings, MutableBytes blocks) {
  encode_tiles(image, footprint, astc::kBlockBytes, settings, blocks, [&](const Tile& tile) {
    if (image.type() == SampleType::F32)
      return astc::encode_with_libastcenc(tile, settings, kPresets[settings.quality - 1]);
    astc::encode_ldr(tile, settings);
  });
}

}  // namespace

std::vector<Codec> astc_codecs() {
  std::vector<Codec> codecs;
  codecs.reserve(astc::kFootprints.size());
  for (const Extent footprint : astc::kFootprints) {
    codecs.push_back({
        .name = fmt::format("astc-{}x{}", footprint.width, footprint.height),
        .summary = "RGBA, or HDR",
        .block = footprint,
        .block_bytes = astc::kBlockBytes,
        .channels = kRgba,
        .has_srgb = true,
        .encode = [footprint](const Image& image, const EncodeSettings& settings,
                              MutableBytes blocks) { encode(footprint, image, settings, blocks); },
        .decode = [footprint](Bytes blocks, Extent extent,
                              bool srgb) { return astc::decode(blocks, footprint, extent, srgb); },
        .detect_hdr = astc::has_hdr_block,
    });
  }
  return codecs;
}

}  // namespace texbake
