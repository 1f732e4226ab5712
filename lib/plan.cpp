// Checks a recipe against its source and fills in the defaults.

#include <fmt/core.h>

#include <algorithm>

#include "image/float_range.h"
#include "image/sizes.h"
#include "texbake/bake.h"
#include "texbake/error.h"

namespace texbake {
namespace {

Shape shape_for(const Source& source, const Recipe& recipe) {
  Shape shape{.extent = source.images.front().extent()};
  if (recipe.resize) shape.extent = resized_extent(shape.extent, *recipe.resize, recipe.codec->block);
  shape.levels = recipe.levels == kAllLevels ? shape.full_chain() : std::min(recipe.levels, shape.full_chain());
  return shape;
}

/// The codec's nearest relative with full alpha.
std::string_view codec_with_alpha(const Codec& codec) {
  if (codec.is_float()) return "rgba16f";
  if (!codec.is_compressed()) return "rgba8";
  return codec.name.starts_with('e') ? "etc2-rgba" : "bc3 or bc7";
}

/// The recipe's codec, or its variant, that keeps this transparency.
const Codec& codec_holding(Transparency transparency, const Recipe& recipe) {
  const Codec& codec = *recipe.codec;
  if (transparency == Transparency::Opaque || codec.has_alpha()) return codec;
  if (!codec.cutout_variant.empty() && (transparency == Transparency::Cutout || recipe.alpha_cutoff)) {
    return codec_named(codec.cutout_variant);
  }
  throw Error(fmt::format("{} cannot hold this image's {}alpha; use -e {}, or --alpha ignore to drop it", codec.name,
                          codec.cutout_variant.empty() ? "" : "partly transparent ", codec_with_alpha(codec)));
}

bool keeps_hdr(const Source& source, const Recipe& recipe) {
  const Codec& codec = *recipe.codec;
  const bool source_is_hdr = std::any_of(source.images.begin(), source.images.end(),
                                         [](const Image& image) { return image.type() == SampleType::F32; });
  if (codec.is_float() || !source_is_hdr || recipe.exposure) return codec.is_float();
  if (codec.detect_hdr && !recipe.srgb.value_or(false)) return true;
  throw Error(
      fmt::format("{}{} cannot hold HDR; use bc6h, rgba16f or ASTC, or add --exposure STOPS to scale and clip it",
                  codec.name, codec.detect_hdr ? " with --srgb" : ""));
}

std::vector<std::string> float_warnings(const Source& source, const Codec& codec) {
  FloatRange range;
  for (const Image& image : source.images) {
    const FloatRange found = find_float_range(image);
    range = {range.has_negative || found.has_negative, range.has_excessive || found.has_excessive};
  }
  std::vector<std::string> warnings;
  if (range.has_negative && codec.numeric != Numeric::SignedFloat) {
    warnings.push_back(fmt::format("negative values become 0 in {}; bc6hs and rgba16f keep them", codec.name));
  }
  if (range.has_excessive) {
    warnings.emplace_back(
        "some values are NaN, which becomes 0, or beyond 65504, where they stop; rgba32f keeps finite ones");
  }
  return warnings;
}

}  // namespace

Transparency transparency_of(const Source& source, const Recipe& recipe) {
  Transparency most = Transparency::Opaque;
  if (alpha_mode_of(recipe) == AlphaMode::Ignore) return most;
  for (const Image& image : source.images) most = std::max(most, find_transparency(image));
  return most;
}

Plan make_plan(const Source& source, const Recipe& recipe) {
  check_recipe(recipe);
  if (recipe.codec == nullptr) throw UsageError("the recipe names no codec");
  if (source.images.size() != 1) throw UsageError("a texture takes one image");

  const Transparency transparency = transparency_of(source, recipe);
  const Codec* codec = &codec_holding(transparency, recipe);
  const bool defaults_to_premultiplied =
      source.premultiplied && !recipe.alpha && role_of(recipe) == Role::Color && transparency != Transparency::Opaque;
  const AlphaMode alpha = defaults_to_premultiplied ? AlphaMode::Premultiplied : alpha_mode_of(recipe);
  const bool hdr = keeps_hdr(source, recipe);
  const Labels labels = {
      .srgb = recipe.srgb.value_or(role_of(recipe) == Role::Color && codec->has_srgb && !hdr),
      .premultiplied = recipe.premultiply || codec->premultiplied || alpha == AlphaMode::Premultiplied,
      .opaque = transparency == Transparency::Opaque,
      .hdr = hdr,
  };
  if (labels.premultiplied && !codec->premultiplied_variant.empty()) codec = &codec_named(codec->premultiplied_variant);

  Plan plan = {recipe, shape_for(source, recipe), labels};
  if (hdr) plan.warnings = float_warnings(source, *codec);
  plan.recipe.codec = codec;

  plan.recipe.role = role_of(recipe);
  plan.recipe.srgb = labels.srgb;
  plan.recipe.alpha = labels.opaque ? AlphaMode::Ignore : alpha;
  if (labels.opaque) {
    plan.recipe.alpha_cutoff.reset();
  } else if (codec->one_bit_alpha) {
    plan.recipe.alpha_cutoff = recipe.alpha_cutoff.value_or(0.5f);
  }
  Texture::byte_size(*codec, plan.shape);  // Refuses sizes that the codec or our limits forbid.
  return plan;
}

}  // namespace texbake
