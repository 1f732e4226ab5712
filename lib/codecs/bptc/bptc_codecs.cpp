#include "codecs/bptc/bptc.h"
#include "codecs/bptc/bptc_tables.h"
#include "codecs/families.h"

namespace texbake {
namespace {

Codec bc7() {
  return with_tile_encoder(
      {.name = "bc7",
       .summary = "RGB with smooth alpha, at high quality",
       .block_bytes = bptc::kBlockBytes,
       .channels = kRgba,
       .has_srgb = true,
       .decode = [](Bytes blocks, Extent extent, bool /*srgb*/) { return bptc::decode_bc7(blocks, extent); }},
      bptc::encode_bc7);
}

Codec bc6h(bool is_signed) {
  return with_tile_encoder(
      {.name = is_signed ? "bc6hs" : "bc6h",
       .summary = is_signed ? "HDR RGB, signed" : "HDR RGB",
       .block_bytes = bptc::kBlockBytes,
       .numeric = is_signed ? Numeric::SignedFloat : Numeric::UnsignedFloat,
       .input = SampleType::F32,
       .decode = [=](Bytes blocks, Extent extent,
                     bool /*srgb*/) { return bptc::decode_bc6h(blocks, extent, is_signed); }},
      [=](const Tile& tile, const EncodeSettings& settings) { bptc::encode_bc6h(tile, is_signed, settings); });
}

}  // namespace

std::vector<Codec> bptc_codecs() { return {bc6h(false), bc6h(true), bc7()}; }

}  // namespace texbake
