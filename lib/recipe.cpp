#include "texbake/recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "texbake/error.h"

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

void check_alpha(const Recipe& recipe) {
  const AlphaMode alpha = alpha_mode_of(recipe);
  if (recipe.premultiply && alpha == AlphaMode::Premultiplied) {
    throw UsageError("--premultiply would multiply a premultiplied source again; keep only --alpha premultiplied");
  }
  if (recipe.premultiply && role_of(recipe) == Role::Normal) {
    throw UsageError("normals cannot be premultiplied; leave out --premultiply");
  }
}

}  // namespace

Role role_of(const Recipe& recipe) {
  if (recipe.role) return *recipe.role;
  const bool red_or_green_only = recipe.codec != nullptr && (recipe.codec->channels & ~kRg) == 0;
  return red_or_green_only ? Role::Data : Role::Color;
}

AlphaMode alpha_mode_of(const Recipe& recipe) {
  return recipe.alpha.value_or(role_of(recipe) == Role::Color ? AlphaMode::Straight : AlphaMode::Data);
}

void check_recipe(const Recipe& recipe) {
  check_ranges(recipe);
  check_alpha(recipe);
  if (recipe.codec != nullptr && recipe.srgb.value_or(false) && !recipe.codec->has_srgb) {
    throw UsageError(fmt::format("{} has no sRGB form; leave out --srgb", recipe.codec->name));
  }
}

}  // namespace texbake
