#include "plan/codec_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/checks.h"
#include "texbake/error.h"
#include "texbake/normals.h"
#include "texbake/targets.h"
#include "texbake/text.h"

namespace texbake {
namespace {

/// Smallest file first.
std::vector<const Codec*> members_of(Family family) {
  std::vector<const Codec*> codecs = all_codecs();
  std::erase_if(codecs, [&](const Codec* codec) { return codec->family != family; });
  std::stable_sort(codecs.begin(), codecs.end(),
                   [](const Codec* a, const Codec* b) { return a->bits_per_pixel() < b->bits_per_pixel(); });
  return codecs;
}

/// Its members differ in nothing else.
bool has_bit_rates(Family family) { return family == Family::Astc || family == Family::Pvrtc; }

bool has_rate(const Codec& codec, std::optional<double> rate) {
  return !rate || std::abs(*rate - codec.bits_per_pixel()) <= 0.01;
}

const Codec& checked_rate(const Codec& codec, std::optional<double> rate) {
  if (has_rate(codec, rate)) return codec;
  throw UsageError(Code::OptionsConflict,
                   fmt::format("{} has {:.3g} bits per pixel, not {}", codec.name, codec.bits_per_pixel(), *rate),
                   phrase("change or leave out {}", Option{"bits-per-pixel"}));
}

/// Any rate finds its nearest ASTC footprint, and of two as near the finer.
const Codec& member_at(Family family, std::optional<double> rate) {
  if (!has_bit_rates(family)) throw UsageError("only ASTC and PVRTC can be named as a family; name a codec");
  if (!rate) return codec_named(family == Family::Astc ? "astc-6x6" : "pvrtc-4");
  const std::vector<const Codec*> members = members_of(family);
  const Codec& nearest = **std::min_element(members.rbegin(), members.rend(), [&](const Codec* a, const Codec* b) {
    return std::abs(a->bits_per_pixel() - *rate) < std::abs(b->bits_per_pixel() - *rate);
  });
  return family == Family::Astc ? nearest : checked_rate(nearest, rate);
}

bool names_footprint(const Recipe& recipe) { return recipe.block_width || recipe.block_height; }

/// A side that is left out equals the other.
const Codec& codec_of_footprint(const Recipe& recipe) {
  if (recipe.codec != nullptr || recipe.family.value_or(Family::Astc) != Family::Astc) {
    throw UsageError(Code::OptionsConflict,
                     phrase("{} has a fixed block size", recipe.codec != nullptr ? recipe.codec->name : "pvrtc"),
                     phrase("use {}, or leave the size out", Option{"encoder", "astc"}));
  }
  const int width = recipe.block_width ? *recipe.block_width : *recipe.block_height;
  return codec_named(fmt::format("astc-{}x{}", width, recipe.block_height.value_or(width)));
}

/// One-bit codecs store black under holes.
bool can_spare_hidden_color(const Recipe& recipe, const Content& content) {
  return content.alpha == AlphaMode::Opacity || recipe.premultiply ||
         (content.pixels.transparency == Transparency::Cutout && !content.pixels.has_color_in_holes);
}

/// The alpha that the codec itself must hold.
Transparency stored_transparency(const Recipe& recipe, const Content& content) {
  if (recipe.split_alpha) return Transparency::Opaque;
  const std::optional<NormalLayout> layout = content.role == Role::Normal ? preferred_layout(recipe) : std::nullopt;
  return layout && info_of(*layout).uses_alpha() ? Transparency::Smooth : content.pixels.transparency;
}

bool holds_normals(const Codec& codec, const Recipe& recipe, const Content& content) {
  return (codec.has_alpha() || stored_transparency(recipe, content) == Transparency::Opaque) &&
         (!recipe.channels[2] || (codec.channels & kBlue) != 0) && can_hold(codec, layout_in(codec, recipe));
}

/// Whether the options leave a texture's pixels of a kind that its own codec holds.
bool still_suits(const Codec& codec, const Recipe& recipe, const Content& content) {
  const bool is_luminance = !codec.is_compressed() && codec.layout[0] == codec.layout[1];
  const bool holds_color = (codec.channels & kRgb) == kRgb && !is_luminance;
  const bool has_alpha = content.pixels.transparency != Transparency::Opaque;
  if (recipe.height_scale || recipe.split_alpha || (recipe.exposure && content.pixels.type == SampleType::F32))
    return false;
  if (content.has_new_channels && (!holds_color || (has_alpha && (!codec.has_alpha() || codec.one_bit_alpha))))
    return false;
  return (content.role != Role::Normal || holds_normals(codec, recipe, content)) &&
         (recipe.srgb != true || codec.has_srgb) && (!(recipe.rdo > 0) || codec.has_rdo) &&
         (has_bit_rates(codec.family) || has_rate(codec, recipe.bits_per_pixel));
}

/// Null unless all the inputs are textures of one codec.
const Codec* common_codec(const std::vector<InputFacts>& inputs) {
  const auto codec_of = [](const InputFacts& input) { return input.texture ? &input.texture->codec() : nullptr; };
  const auto differs = [&](const InputFacts& input) { return codec_of(input) != codec_of(inputs.front()); };
  return inputs.empty() || std::any_of(inputs.begin(), inputs.end(), differs) ? nullptr : codec_of(inputs.front());
}

const Codec& codec_from_table(const CodecChoices& choices, const Recipe& recipe, const Content& content) {
  const Transparency transparency = stored_transparency(recipe, content);
  if (content.is_hdr) {
    if (choices.hdr.empty()) {
      throw Error(Code::CodecCannotHold, "this format or target has no codec for HDR",
                  phrase("choose another, or add {}", Option{"exposure", "STOPS"}));
    }
    const Codec& codec = codec_named(choices.hdr);
    return transparency == Transparency::Opaque || codec.has_alpha() ? codec : codec_named("rgba16f");
  }
  if (content.role == Role::Normal) {
    // The last one stands if none fits, so that the checks can say what is wrong with it.
    const std::vector<std::string_view> names = split(choices.normal, ' ');
    return codec_named(*std::find_if(names.begin(), names.end() - 1, [&](std::string_view name) {
      return holds_normals(codec_named(name), recipe, content);
    }));
  }
  if (content.role == Role::Data && !choices.data.empty()) return codec_named(choices.data);
  if (transparency == Transparency::Opaque)
    return codec_named(content.role == Role::Data && content.pixels.is_grey ? choices.grey_data : choices.opaque);
  const bool is_cutout = transparency == Transparency::Cutout && content.alpha != AlphaMode::Data;
  const Codec& for_cutouts = codec_named(choices.cutout);
  const bool blackens_holes = for_cutouts.one_bit_alpha || !for_cutouts.cutout_variant.empty();
  const bool will_do = is_cutout && (!blackens_holes || can_spare_hidden_color(recipe, content));
  return will_do ? for_cutouts : codec_named(choices.smooth_alpha);
}

/// Names the codec's nearest relatives with full alpha.
Phrase with_full_alpha(const Codec& codec) {
  const auto encoder = [](const char* name) { return Option{"encoder", name}; };
  if (codec.is_float()) return encoder("rgba16f");
  if (!codec.is_compressed()) return encoder("rgba8");
  if (codec.family != Family::Etc) return phrase("{} or bc7", encoder("bc3"));
  return codec.name == "etc1" ? phrase("{}, {}", encoder("etc2-rgba"), Option{"split-alpha"}) : encoder("etc2-rgba");
}

}  // namespace

bool names_codec(const Recipe& recipe) { return recipe.codec != nullptr || recipe.family || names_footprint(recipe); }

const Codec* named_codec(const Recipe& recipe) {
  if (names_footprint(recipe)) return &checked_rate(codec_of_footprint(recipe), recipe.bits_per_pixel);
  if (recipe.codec != nullptr) return &checked_rate(*recipe.codec, recipe.bits_per_pixel);
  return recipe.family ? &member_at(*recipe.family, recipe.bits_per_pixel) : nullptr;
}

const Codec& choose_codec(const Recipe& recipe, const Content& content, const std::vector<InputFacts>& inputs,
                          const HeaderChoice& headers) {
  if (const Codec* named = named_codec(recipe)) return *named;
  const Codec* codec = recipe.target == nullptr ? common_codec(inputs) : nullptr;
  if (codec == nullptr || !headers.holds(*codec) || !still_suits(*codec, recipe, content)) {
    const auto budget = static_cast<size_t>(recipe.budget.value_or(Budget::High));
    codec = &codec_from_table(
        recipe.target != nullptr ? recipe.target->codecs[budget] : default_codecs(format_of(recipe)), recipe, content);
  }
  if (recipe.bits_per_pixel && has_bit_rates(codec->family)) return member_at(codec->family, recipe.bits_per_pixel);
  return checked_rate(*codec, recipe.bits_per_pixel);
}

std::vector<const Codec*> codecs_to_try(const Recipe& recipe) {
  const bool leaves_rate_open =
      recipe.codec == nullptr && recipe.family == Family::Astc && !recipe.bits_per_pixel && !names_footprint(recipe);
  return leaves_rate_open && (recipe.min_psnr || recipe.max_angle) ? members_of(Family::Astc)
                                                                   : std::vector<const Codec*>();
}

const Codec& variant_with_alpha(const Codec& codec, const Recipe& recipe, const Content& content) {
  const Transparency transparency = stored_transparency(recipe, content);
  if (transparency == Transparency::Opaque) return codec;
  const bool has_variant = !codec.cutout_variant.empty();
  if (!codec.has_alpha() && !(has_variant && (transparency == Transparency::Cutout || recipe.alpha_cutoff))) {
    throw Error(Code::CodecCannotHold,
                phrase("{} cannot hold this image's {}alpha", codec.name, has_variant ? "partly transparent " : ""),
                phrase("use {}, or {} to drop it", with_full_alpha(codec), Option{"alpha", "ignore"}));
  }
  const Codec& variant = codec.has_alpha() ? codec : codec_named(codec.cutout_variant);
  const bool is_wholly_hidden = content.pixels.highest_alpha < recipe.alpha_cutoff.value_or(kDefaultCutoff);
  if (variant.one_bit_alpha && is_wholly_hidden && !can_spare_hidden_color(recipe, content)) {
    throw Error(Code::CodecCannotHold,
                phrase("every pixel is hidden, so {} would store nothing but transparent black", variant.name),
                phrase("use {}, or {} to show the colour, or {} to give it up", with_full_alpha(codec),
                       Option{"alpha", "ignore"}, Option{"alpha", "opacity"}));
  }
  return variant;
}

}  // namespace texbake
