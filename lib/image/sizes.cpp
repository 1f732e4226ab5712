#include "image/sizes.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "texbake/error.h"

namespace texbake {
namespace {

enum class Rounding : uint8_t { Down, Nearest, Up };

/// `step` is the block's side. Ties go up, so that no detail is lost on a toss, and nothing becomes 0.
int round_side(int side, SizeRule::Kind kind, int step, Rounding rounding) {
  const bool to_blocks = kind == SizeRule::Kind::Block;
  const int below =
      to_blocks ? std::max(step, side / step * step) : static_cast<int>(std::bit_floor(static_cast<unsigned>(side)));
  const int above = below >= side ? below : below + (to_blocks ? step : below);
  const bool down = rounding == Rounding::Down || (rounding == Rounding::Nearest && side - below < above - side);
  return down ? below : above;
}

Extent apply(const SizeRule& rule, Extent extent, Extent block, Rounding rounding) {
  if (rule.kind == SizeRule::Kind::Exact) return rule.exact;
  if (rule.kind == SizeRule::Kind::SquarePowerOfTwo)
    extent.width = extent.height = std::max(extent.width, extent.height);
  return {round_side(extent.width, rule.kind, block.width, rounding),
          round_side(extent.height, rule.kind, block.height, rounding)};
}

/// Keeps the proportions.
Extent shrink_to_fit(Extent extent, Extent limit) {
  const double scale = std::min({1.0, 1.0 * limit.width / extent.width, 1.0 * limit.height / extent.height});
  const auto scaled = [scale](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
  return {scaled(extent.width), scaled(extent.height)};
}

}  // namespace

Sizes sizes_for(Extent source, const Recipe& recipe) {
  const Extent block = recipe.codec->block;
  Extent picture = recipe.resize && recipe.resize->kind == SizeRule::Kind::Exact ? recipe.resize->exact : source;
  const bool rounds = recipe.resize && recipe.resize->kind != SizeRule::Kind::Exact;
  if (recipe.max_size) {
    // The limit is lowered to a size that obeys the rules, so that rounding up cannot pass it.
    Extent limit = {*recipe.max_size, *recipe.max_size};
    for (const auto& rule : {recipe.pad, recipe.resize}) {
      if (rule && rule->kind != SizeRule::Kind::Exact) limit = apply(*rule, limit, block, Rounding::Down);
    }
    picture = shrink_to_fit(picture, limit);
  }
  if (rounds) picture = apply(*recipe.resize, picture, block, Rounding::Nearest);
  const Extent padded = recipe.pad ? apply(*recipe.pad, picture, block, Rounding::Up) : picture;
  if (padded.width < picture.width || padded.height < picture.height) {
    throw Error(fmt::format("padding cannot make {}x{} into {}x{}; add --resize or --max-size", picture.width,
                            picture.height, padded.width, padded.height));
  }
  return {picture, padded};
}

}  // namespace texbake
