// Checks a recipe against its source and fills in the defaults.

#include <fmt/core.h>

#include <algorithm>

#include "image/float_range.h"
#include "image/normals.h"
#include "image/sizes.h"
#include "texbake/bake.h"
#include "texbake/error.h"

namespace texbake {
namespace {

Shape shape_for(const Source& source, const Recipe& recipe, Extent extent) {
  const int count = static_cast<int>(source.images.size()) / source.levels;
  Shape shape = {
      .extent = extent, .depth = recipe.volume ? count : 1, .faces = recipe.cube ? 6 : 1, .is_array = recipe.array};
  if (recipe.array) shape.layers = count / shape.faces;
  if (recipe.alpha_part == AlphaPart::Below) shape.extent.height *= 2;
  const int wanted = recipe.levels == 1 ? source.levels : recipe.levels;
  shape.levels = wanted == kAllLevels ? shape.full_chain() : std::min(wanted, shape.full_chain());
  return shape;
}

/// The codec's nearest relative with full alpha.
std::string_view codec_with_alpha(const Codec& codec) {
  if (codec.is_float()) return "rgba16f";
  if (!codec.is_compressed()) return "rgba8";
  if (codec.name == "etc1") return "etc2-rgba, --split-alpha";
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
  if (codec.is_float() || !is_hdr(source, recipe)) return codec.is_float();
  if (codec.detect_hdr && !recipe.srgb.value_or(false)) return true;
  throw Error(
      fmt::format("{}{} cannot hold HDR; use bc6h, rgba16f or ASTC, or add --exposure STOPS to scale and clip it",
                  codec.name, codec.detect_hdr ? " with --srgb" : ""));
}

FloatRange float_range_of(const Source& source) {
  FloatRange range;
  for (const Image& image : source.images) {
    const FloatRange found = find_float_range(image);
    range = {range.has_negative || found.has_negative, range.has_excessive || found.has_excessive};
  }
  return range;
}

std::vector<std::string> float_warnings(FloatRange range, const Codec& codec) {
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

Transparency source_transparency(const Source& source, const Recipe& recipe) {
  Transparency most = Transparency::Opaque;
  if (alpha_mode_of(recipe) == AlphaMode::Ignore) return most;
  for (const Image& image : source.images) most = std::max(most, find_transparency(image));
  return source.companion ? std::max(most, find_transparency(*source.companion)) : most;
}

void plan_normals(const Source& source, Transparency transparency, Recipe& recipe) {
  const NormalLayoutInfo& layout = info_of(*normal_layout_of(recipe));
  if (layout.uses_alpha() && transparency != Transparency::Opaque) {
    throw Error(fmt::format(
        "--normal {} needs alpha for itself, and this image has some; add --alpha ignore to drop it", layout.name));
  }
  if (layout.layout != NormalLayout::Rgb) {
    for (const Image& image : source.images) check_tangent_space(image);
    if (layout.layout == NormalLayout::Pair) check_tangent_space(*source.companion);
  }
  recipe.normal = layout.layout;
  for (size_t c = 0; c < 4; ++c) recipe.weights[c] *= recipe.channels[c] ? 1 : layout.weights[c];
  if (recipe.weights[0] + recipe.weights[1] + recipe.weights[2] == 0) recipe.weights = layout.weights;
}

void plan_roughness(const Source& source, const Plan& plan, Recipe& recipe) {
  const bool is_one_channel = source.images.front().is_grey() || recipe.codec->channels == kRed;
  recipe.roughness_channel = recipe.roughness_channel.value_or(is_one_channel ? Pick::Red : Pick::Green);
  if (plan.labels.hdr) throw UsageError("--roughness-from does not work with HDR; choose a codec without it");
  if (recipe.roughness_channel == Pick::Alpha && recipe.alpha == AlphaMode::Ignore) {
    throw Error("alpha is 1 everywhere or ignored, so it holds no roughness; choose another --roughness-channel");
  }
}

AlphaMode resolved_alpha_mode(const Source& source, const Recipe& recipe, Transparency transparency) {
  const bool by_default =
      source.premultiplied && !recipe.alpha && role_of(recipe) == Role::Color && transparency != Transparency::Opaque;
  return by_default ? AlphaMode::Premultiplied : alpha_mode_of(recipe);
}

/// The texture's transparency, given the source's.
Transparency stored_transparency(Transparency transparency, const Recipe& recipe) {
  if (recipe.alpha_part != AlphaPart::Together) return Transparency::Opaque;
  return recipe.normal && info_of(*recipe.normal).uses_alpha() ? Transparency::Smooth : transparency;
}

}  // namespace

bool is_hdr(const Source& source, const Recipe& recipe) {
  return source.images.front().type() == SampleType::F32 && !recipe.exposure && role_of(recipe) != Role::Normal;
}

Transparency transparency_of(const Source& source, const Recipe& recipe) {
  return stored_transparency(source_transparency(source, recipe), recipe);
}

Plan make_plan(const Source& source, const Recipe& recipe) {
  check_recipe(recipe);
  if (recipe.codec == nullptr || source.images.empty()) throw UsageError("a plan needs a codec and an image");
  const Role role = role_of(recipe);
  const Transparency transparency = source_transparency(source, recipe);
  const Transparency stored = stored_transparency(transparency, recipe);
  const AlphaMode alpha = resolved_alpha_mode(source, recipe, transparency);
  const Codec* codec = &codec_holding(stored, recipe);
  const bool hdr = keeps_hdr(source, recipe);
  if (hdr && recipe.rdo > 0) throw UsageError("--rdo does not work with HDR; leave it out, or clip with --exposure");
  const bool holds_alpha_as_color = recipe.alpha_part == AlphaPart::Below || recipe.alpha_part == AlphaPart::AlphaOnly;
  const Labels labels = {
      .srgb = recipe.srgb.value_or(role == Role::Color && codec->has_srgb && !hdr && !holds_alpha_as_color),
      .premultiplied = recipe.premultiply || codec->premultiplied || alpha == AlphaMode::Premultiplied,
      .opaque = stored == Transparency::Opaque,
      .bottom_up = source.bottom_up != recipe.flip_y,
      .hdr = hdr,
  };
  if (labels.premultiplied && !codec->premultiplied_variant.empty()) codec = &codec_named(codec->premultiplied_variant);

  const Sizes sizes = sizes_for(source.images.front().extent(), recipe);
  Plan plan = {recipe, shape_for(source, recipe, sizes.padded), labels, sizes.picture};
  Texture::byte_size(*codec, plan.shape);  // Refuses sizes that the codec or our limits forbid.
  plan.float_range = float_range_of(source);
  plan.is_known_opaque = transparency == Transparency::Opaque && alpha != AlphaMode::Ignore;
  if (hdr && role != Role::Normal) plan.warnings = float_warnings(plan.float_range, *codec);

  Recipe& resolved = plan.recipe;
  resolved.codec = codec;
  resolved.role = role;
  resolved.srgb = labels.srgb;
  resolved.alpha = transparency == Transparency::Opaque ? AlphaMode::Ignore : alpha;
  if (codec->one_bit_alpha && !labels.opaque) resolved.alpha_cutoff = recipe.alpha_cutoff.value_or(0.5f);
  if (transparency == Transparency::Opaque) resolved.alpha_cutoff.reset();
  if (role == Role::Normal) plan_normals(source, transparency, resolved);
  if (source.roughness_normals) plan_roughness(source, plan, resolved);
  return plan;
}

}  // namespace texbake
