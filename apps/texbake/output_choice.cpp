#include "output_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "files.h"
#include "targets.h"

namespace texbake::cli {
namespace {

/// Codecs that differ only in bit rate, named "family-rate".
struct Family {
  std::string_view name;
  double default_rate;
  bool takes_nearest_rate;
};
constexpr std::array kFamilies = {Family{"pvrtc", 4, false}, Family{"astc", 128.0 / 36, true}};

const Codec& nearest_in_family(const Family& family, double rate) {
  const Codec* nearest = nullptr;
  const auto distance = [&](const Codec* codec) { return std::abs(codec->bits_per_pixel() - rate); };
  for (const Codec* codec : all_codecs()) {
    if (codec->name.starts_with(family.name) && (nearest == nullptr || distance(codec) < distance(nearest)))
      nearest = codec;
  }
  return nearest != nullptr ? *nearest : codec_named(family.name);
}

const Codec& codec_at_rate(std::string_view name, std::optional<double> rate) {
  if (rate && *rate <= 0) throw UsageError("--bits-per-pixel must be above 0");
  const auto* family =
      std::find_if(kFamilies.begin(), kFamilies.end(), [&](const Family& f) { return f.name == name; });
  const bool is_family = family != kFamilies.end();
  const Codec& codec = is_family ? nearest_in_family(*family, rate.value_or(family->default_rate)) : codec_named(name);
  if (rate && !(is_family && family->takes_nearest_rate) && std::abs(*rate - codec.bits_per_pixel()) > 0.01) {
    throw UsageError(fmt::format("{} has {:.3g} bits per pixel, not {}; change or leave out --bits-per-pixel",
                                 codec.name, codec.bits_per_pixel(), *rate));
  }
  return codec;
}

const Codec& codec_for(const Settings& settings, const Source& source, const Recipe& recipe) {
  if (!settings.encoder.empty()) return codec_at_rate(settings.encoder, settings.bits_per_pixel);
  const Codec& codec =
      choose_codec(settings.target != nullptr ? settings.target->codecs[static_cast<size_t>(settings.budget)]
                                              : default_codecs(settings.format),
                   source, recipe);
  for (const Family& family : kFamilies) {
    if (settings.bits_per_pixel && codec.name.starts_with(family.name))
      return codec_at_rate(family.name, settings.bits_per_pixel);
  }
  return codec_at_rate(codec.name, settings.bits_per_pixel);
}

bool is_pvrtc(const Codec& codec) { return codec.name.starts_with("pvrtc"); }

const Container& container_for(const Settings& settings, const Codec& codec) {
  if (settings.format != "pvr") return container_named(settings.format);
  // Old iOS loaders know only the legacy header.
  return container_named(is_pvrtc(codec) && !settings.recipe.srgb.value_or(false) && !settings.recipe.array ? "pvr2"
                                                                                                            : "pvr3");
}

/// The ASTC codec that --block-width and --block-height name. A side that is left out equals the other.
std::string encoder_for_block(const Settings& settings) {
  if (!settings.encoder.empty() && settings.encoder != "astc") {
    throw UsageError(fmt::format("{} has a fixed block size; use -e astc, or leave the size out", settings.encoder));
  }
  const auto [width, height] = settings.block;
  return fmt::format("astc-{}x{}", width != 0 ? width : height, height != 0 ? height : width);
}

void check_square(const Codec& codec, Extent extent) {
  const auto [width, height] = extent;
  if (width == height || !is_pvrtc(codec)) return;
  throw Error(fmt::format(
      "Apple's devices need PVRTC to be a square power of two, not {}x{}; add --resize square-pot or --pad square-pot",
      width, height));
}

/// Whether the header that will be written can say sRGB.
bool header_labels_srgb(const Settings& settings, const Container& container, const Codec& codec) {
  const FormatIds& ids = format_ids_of(codec);
  const bool has_legacy_dds_header = container.name == "dds" && !settings.write.dx10 && !settings.recipe.array &&
                                     (ids.dds_fourcc != 0 || ids.dds_masks);
  return container.labels_srgb(ids) && !has_legacy_dds_header;
}

/// `shape` is the texture's, but for its number of levels.
Texture first_levels(const Texture& texture, const Shape& shape) {
  if (shape == texture.shape()) return texture;
  const Texture fewer(texture.codec(), shape, texture.labels());
  std::copy_n(texture.bytes().begin(), fewer.bytes().size(), fewer.bytes().begin());
  return fewer;
}

std::string default_format(const std::string& output, const Target* target) {
  std::string extension = extension_of(output);
  for (const Container& container : all_containers()) {
    if (container.extension == extension) return extension;
  }
  if (target != nullptr) return std::string(target->format);
  throw UsageError(
      fmt::format("{}: the name does not say which container to write; add -f, or use an extension such "
                  "as .dds, .ktx or .pvr",
                  output));
}

}  // namespace

Settings checked_settings(Settings settings, const std::string& output) {
  if (settings.format.empty()) settings.format = default_format(output, settings.target);
  if (settings.target != nullptr && settings.format == "dds") settings.write.dx10 = true;
  if (settings.write.zstd_level > 0 && settings.format != "ktx2")
    throw UsageError("--zstd needs KTX 2; add -f ktx2, or name the output .ktx2");
  if (settings.format != "pvr") container_named(settings.format);
  if (settings.block != Extent()) settings.encoder = encoder_for_block(settings);
  settings.block = {};
  Recipe recipe = settings.recipe;
  if (!settings.encoder.empty()) recipe.codec = &codec_at_rate(settings.encoder, settings.bits_per_pixel);
  check_recipe(recipe);
  if (settings.max_angle && role_of(recipe) != Role::Normal)
    throw UsageError("--max-angle is for normal maps; add --normal LAYOUT");
  if (recipe.codec != nullptr) {
    check_holds(container_for(settings, *recipe.codec), *recipe.codec, recipe.srgb.value_or(false));
  }
  return settings;
}

std::string extension_for(const Settings& settings) {
  return settings.format == "pvr" ? settings.format : std::string(container_named(settings.format).extension);
}

OutputChoice choose_output(const Settings& settings, const Source& source) {
  Recipe recipe = settings.recipe;
  const Target* target = settings.target;
  if (target != nullptr && settings.encoder.empty() && role_of(recipe) == Role::Normal && !recipe.normal &&
      recipe.channels == Recipe().channels) {
    recipe.normal = target->normal_layout;
  }
  recipe.codec = &codec_for(settings, source, recipe);
  if (target != nullptr && target->splits_alpha && !recipe.codec->has_alpha() && role_of(recipe) != Role::Normal &&
      transparency_of(source, recipe) != Transparency::Opaque) {
    recipe.alpha_part = AlphaPart::ColorOnly;
  }
  if (!recipe.srgb && !header_labels_srgb(settings, container_for(settings, *recipe.codec), *recipe.codec))
    recipe.srgb = false;
  const Plan plan = make_plan(source, recipe);
  if (settings.require_square) check_square(*plan.recipe.codec, plan.shape.extent);
  if (target != nullptr) check_size_limit(*target, plan);
  const Container& container = container_for(settings, *recipe.codec);
  check_holds(container, *plan.recipe.codec, plan.labels.srgb);
  check_holds(container, plan.shape);
  return {container, plan};
}

std::vector<std::string> rates_to_try(const Settings& settings) {
  if (settings.encoder != "astc" || settings.bits_per_pixel || (!settings.min_psnr && !settings.max_angle)) return {};
  std::vector<const Codec*> codecs = all_codecs();
  std::stable_sort(codecs.begin(), codecs.end(),
                   [](const Codec* a, const Codec* b) { return a->bits_per_pixel() < b->bits_per_pixel(); });
  std::vector<std::string> names;
  for (const Codec* codec : codecs) {
    if (codec->name.starts_with(settings.encoder)) names.push_back(codec->name);
  }
  return names;
}

std::optional<Copy> choose_copy(const Settings& settings, const Texture& texture) {
  const Codec& codec = texture.codec();
  Shape shape = texture.shape();
  if (const int levels = settings.recipe.levels; levels != 1 || settings.top_level_only)
    shape.levels = levels == kAllLevels ? shape.full_chain() : std::min(levels, shape.full_chain());
  // What is left of the recipe without the choices that the texture already meets.
  Recipe rest = settings.recipe;
  rest.srgb.reset();
  if (rest.role != Role::Normal) rest.role.reset();
  if (shape.levels <= texture.shape().levels) rest.levels = 1;
  const auto names_this_codec = [&] {
    const Codec& named = codec_at_rate(settings.encoder, settings.bits_per_pixel);
    return &named == &codec || named.cutout_variant == codec.name || named.premultiplied_variant == codec.name;
  };
  const bool keeps_codec =
      settings.encoder.empty() ? settings.target == nullptr && !settings.bits_per_pixel : names_this_codec();
  if (!keeps_codec || rest != Recipe()) return std::nullopt;

  Settings for_texture = settings;
  Labels labels = texture.labels();
  if (settings.recipe.role == Role::Data) labels.srgb = false;
  for_texture.recipe.srgb = settings.recipe.srgb.value_or(labels.srgb);
  for_texture.recipe.array = shape.is_array;
  const Container& container = container_for(for_texture, codec);
  // Only KTX can say that BC1's fourth index is black, not a hole.
  if (!container.name.starts_with("ktx") && container.name != "raw" && uses_bc1_hole_index(texture))
    return std::nullopt;
  labels.srgb = settings.recipe.srgb.value_or(labels.srgb && container.labels_srgb(format_ids_of(codec)));
  check_recipe({.codec = &codec, .srgb = labels.srgb});
  check_holds(container, codec, labels.srgb);
  check_holds(container, shape);
  if (settings.require_square) check_square(codec, shape.extent);
  return Copy{container, first_levels(texture, shape).relabelled(codec, labels)};
}

}  // namespace texbake::cli
