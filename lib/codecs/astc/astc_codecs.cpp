#include <fmt/core.h>

#include "codecs/astc/astc_decoder.h"
#include "codecs/astc/astc_encoder.h"
#include "codecs/astc/block_mode.h"
#include "codecs/astc/footprint.h"
#include "codecs/families.h"

namespace texbake {
namespace {

void encode(Extent footprint, const Image& image, const EncodeSettings& settings, MutableBytes blocks) {
  encode_tiles(image, footprint, astc::kBlockBytes, settings, blocks,
               [&](const Tile& tile) { astc::encode_tile(tile, settings); });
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
