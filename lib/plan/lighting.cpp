#include "plan/lighting.h"

#include <algorithm>

#include "texbake/error.h"

namespace texbake {
namespace {

/// Irradiance has no finer detail than this holds.
constexpr int kIrradianceSide = 32;
/// On smaller faces, bilinear filtering shows the texels of even the widest lobe.
constexpr int kSmallestGgxSide = 16;
/// A mirror, a roughness of 1, and one between them.
constexpr int kFewestGgxLevels = 3;

int ggx_levels(const Recipe& recipe, const Shape& shape) {
  if (recipe.levels) return *recipe.levels;
  if (recipe.mipmaps == false) return 1;
  int levels = kFewestGgxLevels;
  while (shape.level_extent(levels).width >= kSmallestGgxSide) ++levels;
  return levels;
}

}  // namespace

void check_is_sky(const Assembly& assembly, Transparency transparency, const Phrase& user) {
  if (assembly.shape.faces == 1) {
    throw UsageError(Code::OptionsConflict, phrase("{} needs a cube, and this source is not one", user),
                     phrase("add {}, with a panorama (2:1), a cross, a strip or six faces", Option{"cube", "true"}));
  }
  if (transparency != Transparency::Opaque) {
    throw Error(Code::OptionsConflict, phrase("{} needs an opaque sky, and this one has alpha", user),
                phrase("add {} to drop it", Option{"alpha", "ignore"}));
  }
}

Recipe with_lighting_size(Recipe recipe) {
  const bool names_size = recipe.max_size || (recipe.resize && recipe.resize->kind == SizeRule::Kind::Exact);
  if (recipe.prefilter == Prefilter::Lambert && !names_size) recipe.max_size = kIrradianceSide;
  return recipe;
}

void plan_prefilter(const Recipe& recipe, Preparation& steps) {
  steps.prefilter = recipe.prefilter;
  const int wanted = recipe.prefilter == Prefilter::Ggx ? ggx_levels(recipe, steps.shape) : 1;
  steps.shape.levels = std::min(wanted, steps.shape.full_chain());
}

}  // namespace texbake
