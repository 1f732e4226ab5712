#include "plan/checks.h"

#include <algorithm>
#include <cmath>

#include "plan/codec_choice.h"
#include "plan/header_choice.h"
#include "plan/input_labels.h"
#include "texbake/error.h"
#include "texbake/normals.h"
#include "texbake/targets.h"

namespace texbake {
namespace {

void require(bool holds, const char* option, std::string_view range) {
  if (!holds) throw UsageError(Code::BadUsage, phrase("{} must be {}", Option{option}, range), {});
}

template <class Number>
bool is_within(const std::optional<Number>& value, double lowest, double highest) {
  return !value || (*value >= lowest && *value <= highest);
}

void check_ranges(const Recipe& recipe) {
  require(is_within(recipe.quality, kMinQuality, kMaxQuality), "quality", "from 1 to 9");
  const ChannelWeights weights = recipe.weights.value_or(kLinearWeights);
  require(std::all_of(weights.begin(), weights.end(), [](float w) { return std::isfinite(w) && w >= 0; }) &&
              weights[0] + weights[1] + weights[2] > 0,
          "channel-weighting", "0 or more in each channel, and above 0 in one of R, G and B");
  require(!recipe.alpha_cutoff || (*recipe.alpha_cutoff > 0 && *recipe.alpha_cutoff < 1), "alpha-cutoff",
          "between 0 and 1, such as 0.5");
  require(is_within(recipe.exposure, -64, 64), "exposure", "from -64 to 64 stops");
  require(is_within(recipe.rdo, 0, 100), "rdo", "from 0 to 100; 1 is a moderate setting");
  require(!recipe.bits_per_pixel || *recipe.bits_per_pixel > 0, "bits-per-pixel", "above 0");
  require(is_within(recipe.levels, 1, kAllLevels), "levels", "at least 1");
  require(is_within(recipe.max_size, 1, INT_MAX), "max-size", "at least 1");
  require(!recipe.resize || (recipe.resize->percent > 0 && recipe.resize->percent <= 1600), "resize",
          "above 0% and at most 1600%");
  require(!recipe.pad || recipe.pad->kind != SizeRule::Kind::Percent, "pad", "WxH, pot, square-pot or block");
  require(is_within(recipe.zstd_level, 0, 22), "zstd", "from 1 to 22");
  require(!recipe.height_scale || std::isfinite(*recipe.height_scale), "from-height", "a finite number");
  for (const std::optional<ChannelFill>& fill : recipe.channels)
    require(!fill || (fill->constant >= 0 && fill->constant <= 1), "channel", "a file, or a number from 0 to 1");
}

/// An option or a kind of request, and whether the recipe has it.
struct Choice {
  bool is_made;
  const char* words;
  /// Null unless `words` name an option.
  const char* value = nullptr;

  /// Every file of a batch is checked several times, so this is left until there is something to refuse.
  Phrase name() const { return value != nullptr ? Phrase(Option{words, value}) : Phrase(words); }
};

Choice given(bool is_made, const char* option, const char* value = "") { return {is_made, option, value}; }

void forbid(const Choice& choice, std::initializer_list<Choice> others) {
  for (const Choice& other : others) {
    if (!choice.is_made || !other.is_made) continue;
    throw UsageError(Code::OptionsConflict, phrase("{} and {} do not go together", choice.name(), other.name()),
                     "leave one out");
  }
}

void check_free_channels(const Recipe& recipe, NormalLayout layout) {
  const auto& fills = recipe.channels;
  if (fills[0] || fills[1] || (fills[2] && layout != NormalLayout::Rg) || (fills[3] && info_of(layout).uses_alpha())) {
    throw UsageError(
        Code::OptionsConflict,
        phrase("{} would overwrite part of {}", Option{"channel"}, Option{"normal", std::string(info_of(layout).name)}),
        phrase("{} leaves b and a free", Option{"normal", "rg"}));
  }
}

void check_normals(const Recipe& recipe) {
  const bool is_normal = implied_role(recipe) == Role::Normal;
  forbid(given(!is_normal, "role"), {{recipe.normal || recipe.height_scale, "a normal map"}});
  forbid({is_normal, "a normal map"}, {given(recipe.srgb == true, "srgb"), given(recipe.premultiply, "premultiply"),
                                       given(recipe.alpha == AlphaMode::Premultiplied, "alpha", "premultiplied"),
                                       given(recipe.split_alpha.has_value(), "split-alpha")});
  if (recipe.normal) check_free_channels(recipe, *recipe.normal);
  for (const Choice& choice : {given(recipe.flip_green, "flip-green"), given(recipe.max_angle.has_value(), "max-angle"),
                               given(recipe.normal_z == NormalZ::Cheap, "normal-z")}) {
    if (is_normal || !choice.is_made) continue;
    throw UsageError(Code::OptionsConflict, phrase("{} is for normal maps", choice.name()),
                     phrase("add {}", Option{"normal", "LAYOUT"}));
  }
}

void check_prefilter(const Recipe& recipe) {
  if (recipe.prefilter && recipe.supplied_levels) {
    throw UsageError(Code::OptionsConflict, phrase("{} makes every level itself", Option{"prefilter"}),
                     phrase("give only the largest level, and leave out {}", Option{"mip-chain"}));
  }
  forbid(given(recipe.prefilter.has_value(), "prefilter"), {{implied_role(recipe) == Role::Normal, "a normal map"},
                                                            given(recipe.split_alpha.has_value(), "split-alpha")});
}

}  // namespace

std::optional<Role> implied_role(const Recipe& recipe) {
  if (recipe.role) return recipe.role;
  if (recipe.normal || recipe.height_scale) return Role::Normal;
  const bool has_no_color = recipe.codec != nullptr && has_only_red_and_green(*recipe.codec);
  return has_no_color || fills_channels(recipe) || recipe.roughness_from ? std::optional(Role::Data) : std::nullopt;
}

bool fills_channels(const Recipe& recipe) {
  return std::any_of(recipe.channels.begin(), recipe.channels.end(), [](const auto& fill) { return fill.has_value(); });
}

std::optional<NormalLayout> preferred_layout(const Recipe& recipe) {
  const bool target_decides = recipe.target != nullptr && !names_codec(recipe) && !fills_channels(recipe);
  return !recipe.normal && target_decides ? recipe.target->normal_layout : recipe.normal;
}

NormalLayout layout_in(const Codec& codec, const Recipe& recipe) {
  const bool has_no_z = recipe.channels[2] || (codec.channels & kBlue) == 0;
  return preferred_layout(recipe).value_or(has_no_z ? NormalLayout::Rg : NormalLayout::Rgb);
}

void check_codec(const Codec& codec, const Recipe& recipe) {
  const auto refuse = [&](std::string_view cause, const Phrase& what, const Phrase& remedy) {
    throw UsageError(Code::CodecCannotHold, phrase(cause, codec.name, what), remedy);
  };
  if (recipe.rdo > 0 && !codec.has_rdo) {
    throw UsageError(Code::OptionsConflict, phrase("{} does not work with {}", Option{"rdo"}, codec.name),
                     "leave it out, or choose BC1 to BC5, BC7, ETC, EAC, ASTC, UASTC or ETC1S");
  }
  if (implied_role(recipe) == Role::Normal) {
    const NormalLayoutInfo& layout = info_of(layout_in(codec, recipe));
    check_free_channels(recipe, layout.layout);
    if (!can_hold(codec, layout.layout)) {
      refuse("{} cannot hold {}", phrase("{} ({})", Option{"normal", std::string(layout.name)}, layout.summary),
             phrase("choose another {} or layout", Option{"encoder"}));
    }
  }
  // Whether alpha fits depends on the image, and is checked with it.
  for (size_t c = 0; c < 3; ++c) {
    const std::optional<ChannelFill>& fill = recipe.channels[c];
    if (fill && !fill->image.empty() && (codec.channels >> c & 1) == 0)
      refuse("{} has no channel {}", phrase("{} for {}", std::string(1, "rgb"[c]), fill->image),
             "choose a codec that has");
  }
  if (recipe.srgb == true && !codec.has_srgb)
    refuse("{} has no {} form", "sRGB", phrase("leave out {}", Option{"srgb"}));
}

void check_arrangement(const Recipe& recipe, bool cube, bool array, bool volume) {
  const Choice is_cube = given(cube, "cube");
  const Choice is_array = given(array, "array");
  const Choice is_volume = given(volume, "volume");
  const Choice has_chain = given(recipe.supplied_levels, "mip-chain");
  const Choice pads = given(recipe.pad.has_value(), "pad");
  forbid(is_volume, {is_cube, is_array, has_chain});
  forbid(is_cube, {given(recipe.flip_y, "flip-y"), pads});
  for (const Choice& second_map :
       {given(recipe.normal == NormalLayout::Pair, "normal", "pair"),
        given(recipe.roughness_from.has_value(), "roughness-from"),
        Choice{implied_role(recipe) == Role::Normal && recipe.channels[2], "blue beside normals"}}) {
    forbid(second_map, {is_cube, is_array, is_volume, has_chain});
  }
  forbid(given(recipe.split_alpha == AlphaSplit::Below, "split-alpha", "below"), {is_cube, is_volume, has_chain});
  forbid(has_chain, {given(recipe.resize.has_value(), "resize"), pads, given(recipe.max_size.has_value(), "max-size"),
                     given(fills_channels(recipe), "channel")});
}

void check_recipe(const Recipe& recipe, Headers headers) {
  check_ranges(recipe);
  if (recipe.premultiply && recipe.alpha == AlphaMode::Premultiplied) {
    throw UsageError(Code::OptionsConflict,
                     phrase("{} would multiply a premultiplied source again", Option{"premultiply"}),
                     phrase("keep only {}", Option{"alpha", "premultiplied"}));
  }
  check_normals(recipe);
  check_prefilter(recipe);
  check_arrangement(recipe, recipe.cube, recipe.array, recipe.volume);
  const HeaderChoice choice(recipe, headers);
  if (const Codec* codec = named_codec(recipe)) {
    check_codec(*codec, recipe);
    choice.check_holds(*codec);
  }
  if (recipe.fallback != nullptr) about(Option{"fallback"}, [&] { choice.check_holds(*recipe.fallback); });
}

}  // namespace texbake
