#include "texbake/recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "texbake/error.h"
#include "texbake/normals.h"

namespace texbake {
namespace {

void check_ranges(const Recipe& recipe) {
  if (recipe.quality < kMinQuality || recipe.quality > kMaxQuality) {
    throw UsageError(fmt::format("there is no quality {}; choose {} to {}", recipe.quality, kMinQuality, kMaxQuality));
  }
  const auto& weights = recipe.weights;
  if (std::any_of(weights.begin(), weights.end(), [](float w) { return !std::isfinite(w) || w < 0; }) ||
      weights[0] + weights[1] + weights[2] <= 0) {
    throw UsageError("channel weights must not be negative, and one of R, G and B must be above 0");
  }
  if (recipe.alpha_cutoff && !(*recipe.alpha_cutoff > 0 && *recipe.alpha_cutoff < 1)) {
    throw UsageError("--alpha-cutoff must lie between 0 and 1, such as 0.5");
  }
  if (recipe.exposure && !(std::abs(*recipe.exposure) <= 64))
    throw UsageError("--exposure must be from -64 to 64 stops");
  if (recipe.levels < 0) throw UsageError("the number of levels must not be negative");
}

void check_rdo(const Recipe& recipe) {
  if (std::isnan(recipe.rdo) || recipe.rdo < 0 || recipe.rdo > 100)
    throw UsageError("--rdo must be from 0 to 100; 1 is a moderate setting");
  if (recipe.rdo > 0 && recipe.codec != nullptr && !recipe.codec->has_rdo) {
    throw UsageError(fmt::format(
        "--rdo does not work with {}; leave it out, or choose BC1 to BC5, BC7, ETC, EAC or ASTC", recipe.codec->name));
  }
}

void check_alpha(const Recipe& recipe) {
  const AlphaMode alpha = alpha_mode_of(recipe);
  if (recipe.premultiply && alpha == AlphaMode::Premultiplied) {
    throw UsageError("--premultiply would multiply a premultiplied source again; keep only --alpha premultiplied");
  }
}

void forbid(bool is_used, std::string_view options) {
  if (is_used) throw UsageError(fmt::format("{} do not go together; leave one out", options));
}

bool fills_channels(const Recipe& recipe) {
  return std::any_of(recipe.channels.begin(), recipe.channels.end(), [](const auto& fill) { return fill.has_value(); });
}

void check_normals(const Recipe& recipe) {
  const std::optional<NormalLayout> layout = normal_layout_of(recipe);
  forbid(!layout && (recipe.normal || recipe.height_scale), "--role and a normal map");
  if (!layout) {
    if (recipe.flip_green || recipe.normal_z != NormalZ::Exact)
      throw UsageError("--flip-green and --normal-z need --normal LAYOUT");
    return;
  }
  const NormalLayoutInfo& info = info_of(*layout);
  forbid(recipe.srgb.value_or(false), "--srgb and a normal map");
  forbid(recipe.premultiply || recipe.alpha == AlphaMode::Premultiplied, "premultiplied alpha and a normal map");
  forbid(recipe.alpha_part != AlphaPart::Together, "--split-alpha and a normal map");
  if (recipe.codec == nullptr && !recipe.normal) return;
  const auto& fills = recipe.channels;
  if (fills[0] || fills[1] || (fills[2] && layout != NormalLayout::Rg) || (fills[3] && info.uses_alpha())) {
    throw UsageError(fmt::format("--channel would overwrite part of --normal {}; rg leaves b and a free", info.name));
  }
  if (recipe.codec != nullptr && !can_hold(*recipe.codec, *layout)) {
    throw UsageError(fmt::format("{} cannot hold --normal {} ({}); 'texbake formats' lists the codecs that can",
                                 recipe.codec->name, info.name, info.summary));
  }
}

void check_fills(const Recipe& recipe) {
  for (size_t c = 0; c < 4; ++c) {
    const std::optional<ChannelFill>& fill = recipe.channels[c];
    if (!fill) continue;
    if (!(fill->constant >= 0 && fill->constant <= 1)) throw UsageError("a constant for --channel must be from 0 to 1");
    // Whether alpha fits depends on the image, and is checked with it.
    if (c < 3 && !fill->image.empty() && recipe.codec != nullptr && (recipe.codec->channels >> c & 1) == 0) {
      const char letter = "rgb"[c];
      throw UsageError(
          fmt::format("{} has no channel {} for {}; choose a codec that has", recipe.codec->name, letter, fill->image));
    }
  }
}

void check_shape(const Recipe& recipe) {
  const bool has_several_surfaces = recipe.cube || recipe.array || recipe.volume;
  const bool has_companion = recipe.normal == NormalLayout::Pair || !recipe.roughness_from.empty() ||
                             (role_of(recipe) == Role::Normal && recipe.channels[2]);
  forbid(recipe.volume && (recipe.cube || recipe.array), "--volume and --cube or --array");
  forbid(recipe.cube && (recipe.flip_y || recipe.pad), "--cube and --flip-y or --pad");
  forbid(
      has_companion && (has_several_surfaces || recipe.supplied_levels),
      "a second map (a pair, --roughness-from, or blue beside normals) and --cube, --array, --volume or --mip-chain");
  forbid(recipe.alpha_part == AlphaPart::Below && (recipe.cube || recipe.volume || recipe.supplied_levels),
         "--split-alpha below and --cube, --volume or --mip-chain");
  forbid(recipe.supplied_levels &&
             (recipe.resize || recipe.pad || recipe.max_size || recipe.volume || fills_channels(recipe)),
         "--mip-chain and --resize, --pad, --max-size, --volume or --channel");
  if (recipe.max_size && *recipe.max_size < 1) throw UsageError("--max-size must be at least 1");
}

}  // namespace

Role role_of(const Recipe& recipe) {
  if (recipe.role) return *recipe.role;
  if (recipe.normal || recipe.height_scale) return Role::Normal;
  if (fills_channels(recipe) || !recipe.roughness_from.empty()) return Role::Data;
  const bool red_or_green_only = recipe.codec != nullptr && (recipe.codec->channels & ~kRg) == 0;
  return red_or_green_only ? Role::Data : Role::Color;
}

AlphaMode alpha_mode_of(const Recipe& recipe) {
  return recipe.alpha.value_or(role_of(recipe) == Role::Color ? AlphaMode::Straight : AlphaMode::Data);
}

std::optional<NormalLayout> normal_layout_of(const Recipe& recipe) {
  if (role_of(recipe) != Role::Normal) return std::nullopt;
  const bool has_no_z = recipe.channels[2] || (recipe.codec != nullptr && (recipe.codec->channels & kBlue) == 0);
  return recipe.normal.value_or(has_no_z ? NormalLayout::Rg : NormalLayout::Rgb);
}

bool takes_several_inputs(const Recipe& recipe) {
  return recipe.cube || recipe.array || recipe.volume || recipe.supplied_levels || recipe.normal == NormalLayout::Pair;
}

void check_recipe(const Recipe& recipe) {
  check_ranges(recipe);
  check_rdo(recipe);
  check_alpha(recipe);
  check_normals(recipe);
  check_fills(recipe);
  check_shape(recipe);
  if (recipe.codec != nullptr && recipe.srgb.value_or(false) && !recipe.codec->has_srgb) {
    throw UsageError(fmt::format("{} has no sRGB form; leave out --srgb", recipe.codec->name));
  }
}

}  // namespace texbake
