#include "plan/unused_options.h"

#include <algorithm>

#include "plan/codec_choice.h"
#include "texbake/targets.h"

namespace texbake {

bool heeds_weights(const Codec& codec, const Recipe& recipe) {
  const bool fits_channels_together = (codec.channels & kRgb) == kRgb || (codec.channels == kRg && recipe.rdo > 0);
  return codec.family == Family::Other || (codec.is_compressed() && fits_channels_together);
}

bool heeds_dither(const Codec& codec) {
  const auto is_coarse = [](const BitField& field) { return field.bits < 8; };
  return codec.family == Family::Other ||
         (codec.family == Family::Plain && std::all_of(codec.layout.begin(), codec.layout.end(), is_coarse));
}

bool heeds_punchthrough(const Codec& codec) {
  return codec.family == Family::Other || (codec.family == Family::Pvrtc && codec.bits_per_pixel() == 4);
}

std::vector<Diagnostic> unused_options(const Recipe& recipe, const Output& output, const PixelFacts& pixels) {
  std::vector<Diagnostic> warnings;
  const auto warn_if = [&](bool is_unused, const char* option, const auto&... reason) {
    if (!is_unused) return;
    warnings.push_back({Code::OptionUnused, phrase("{} has no effect {}", Option{option}, phrase(reason...))});
  };
  const Codec& codec = output.texture.codec();
  const Preparation& steps = output.preparation;
  warn_if(recipe.weights && recipe.weights != kLinearWeights && !heeds_weights(codec, recipe), "channel-weighting",
          "on {}, which stores each channel by itself", codec.name);
  warn_if(recipe.dither && !heeds_dither(codec), "dither", "on {}; it is for rgb565, rgba4444 and rgba5551",
          codec.name);
  warn_if(recipe.punchthrough && !heeds_punchthrough(codec), "punchthrough", "on {}; it is for pvrtc-4", codec.name);
  warn_if(recipe.require_square && codec.family != Family::Pvrtc, "require-square", "on {}; it is for PVRTC",
          codec.name);
  warn_if(recipe.zstd_level > 0 && codec.whole_texture, "zstd", "on {}, which has a supercompression of its own",
          codec.name);
  warn_if(recipe.dx10 && output.header->variant != kDx10, "dx10", "outside DDS");
  warn_if(recipe.budget && recipe.target == nullptr, "budget", "without {}", Option{"target"});
  warn_if(recipe.budget && recipe.target != nullptr && names_codec(recipe), "budget", "when a codec is named");
  const bool has_size_rule = recipe.target != nullptr && recipe.target->size_limit != SizeLimit::None;
  const bool may_fall_back = has_size_rule || recipe.min_psnr || recipe.max_angle || codec.needs_power_of_two ||
                             codec.family == Family::Basis || &codec == recipe.fallback;
  warn_if(recipe.fallback != nullptr && !may_fall_back, "fallback", "without a size rule or a gate");
  warn_if(recipe.exposure && steps.role == Role::Normal, "exposure", "on a normal map");
  warn_if(recipe.exposure && steps.role != Role::Normal && pixels.type != SampleType::F32, "exposure",
          "on a source that is not HDR");

  const bool is_irradiance = recipe.prefilter == Prefilter::Lambert;
  warn_if(is_irradiance && recipe.levels > 1, "levels", "on irradiance, which has one level");
  warn_if(is_irradiance && recipe.mipmaps == true, "mipmaps", "on irradiance, which has one level");

  const bool wants_levels = recipe.levels ? recipe.levels > 1 : recipe.mipmaps == true || steps.shape.levels > 1;
  const bool may_filter = (wants_levels && !recipe.prefilter) || recipe.resize || recipe.max_size;
  const auto warn_without_levels = [&](bool is_given, const char* option) {
    warn_if(is_given && !wants_levels, option, "without {}", Option{"mipmaps"});
  };
  if (recipe.alpha_cutoff && !codec.one_bit_alpha && codec.cutout_variant.empty()) {
    warn_without_levels(true, "alpha-cutoff");
    warn_if(wants_levels && steps.hdr, "alpha-cutoff", "on HDR, as in {}", codec.name);
  }
  warn_without_levels(recipe.roughness_from.has_value(), "roughness-from");
  warn_if(recipe.roughness_channel && !recipe.roughness_from, "roughness-channel", "without {}",
          Option{"roughness-from"});
  warn_if(recipe.filter && !may_filter, "filter", "without mipmaps or resizing");
  warn_if(recipe.wrap && !may_filter && !recipe.pad && !recipe.height_scale && recipe.alpha != AlphaMode::Opacity,
          "wrap", "without mipmaps, resizing or padding");
  return warnings;
}

}  // namespace texbake
