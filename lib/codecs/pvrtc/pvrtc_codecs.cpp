#include "codecs/families.h"
#include "codecs/pvrtc/pvrtc.h"

namespace texbake {
namespace {

Codec pvrtc_codec(const char* name, int word_width) {
  return {
      .name = name,
      .summary = "RGB or RGBA for PowerVR GPUs; sides must be powers of two",
      .block = {word_width, pvrtc::kWordHeight},
      .block_bytes = pvrtc::kWordBytes,
      .min_blocks = pvrtc::kMinWords,
      .needs_power_of_two = true,
      .channels = kRgba,
      .has_srgb = true,
      .encode = [=](const Image& image, const EncodeSettings& settings,
                    MutableBytes blocks) { pvrtc::encode(image, word_width, settings, blocks); },
      .decode = [=](Bytes blocks, Extent extent, bool /*srgb*/) { return pvrtc::decode(blocks, extent, word_width); },
  };
}

}  // namespace

std::vector<Codec> pvrtc_codecs() {
  return {pvrtc_codec("pvrtc-2", pvrtc::kWideWord), pvrtc_codec("pvrtc-4", pvrtc::kNarrowWord)};
}

}  // namespace texbake
