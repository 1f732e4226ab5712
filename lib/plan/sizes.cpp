#include "plan/sizes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "texbake/error.h"
#include "texbake/targets.h"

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
    extent.width = extent.height =
        rounding == Rounding::Down ? std::min(extent.width, extent.height) : std::max(extent.width, extent.height);
  return {round_side(extent.width, rule.kind, block.width, rounding),
          round_side(extent.height, rule.kind, block.height, rounding)};
}

/// Rounds down, as mipmaps do, so that 50% of any texture is its second level.
Extent scaled_by(Extent extent, double percent) {
  const auto scaled = [percent](int side) { return std::max(1, static_cast<int>(side * percent / 100)); };
  return {scaled(extent.width), scaled(extent.height)};
}

/// Keeps the proportions.
Extent shrink_to_fit(Extent extent, Extent limit) {
  const double scale = std::min({1.0, 1.0 * limit.width / extent.width, 1.0 * limit.height / extent.height});
  const auto scaled = [scale](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
  return {scaled(extent.width), scaled(extent.height)};
}

}  // namespace

Sizes sizes_for(Extent source, const Recipe& recipe, const Codec& codec) {
  const Extent block = codec.block;
  const SizeRule resize = recipe.resize.value_or(SizeRule{SizeRule::Kind::Percent});
  Extent picture = resize.kind == SizeRule::Kind::Exact ? resize.exact : scaled_by(source, resize.percent);
  if (recipe.max_size) {
    // The limit is lowered to a size that obeys the rules, so that rounding up cannot pass it.
    const int parts = recipe.split_alpha == AlphaSplit::Below ? 2 : 1;
    Extent limit = {*recipe.max_size, std::max(1, *recipe.max_size / parts)};
    for (const auto& rule : {recipe.pad, recipe.resize}) {
      if (rule && rule->rounds()) limit = apply(*rule, limit, block, Rounding::Down);
    }
    picture = shrink_to_fit(picture, limit);
  }
  if (resize.rounds()) picture = apply(resize, picture, block, Rounding::Nearest);
  const Extent padded = recipe.pad ? apply(*recipe.pad, picture, block, Rounding::Up) : picture;
  if (padded.width < picture.width || padded.height < picture.height) {
    throw Error(Code::SizeRule, phrase("padding cannot make {} into {}", picture, padded),
                phrase("add {} or {}", Option{"resize"}, Option{"max-size"}));
  }
  return {picture, padded};
}

void check_size_rules(const Shape& shape, const Recipe& recipe, const Codec& codec) {
  const auto [width, height] = shape.extent;
  if (recipe.max_size && std::max({width, height, shape.depth}) > *recipe.max_size) {
    const Phrase size = shape.depth > 1 ? phrase("{}x{}", shape.extent, shape.depth) : shape.extent;
    throw Error(Code::SizeRule,
                phrase("the texture would be {}, past {}", size, Option{"max-size", std::to_string(*recipe.max_size)}),
                shape.depth > *recipe.max_size
                    ? phrase("raise {}, or give fewer slices", Option{"max-size"})
                    : phrase("raise {}, or change {}", Option{"max-size"}, Option{recipe.pad ? "pad" : "resize"}));
  }
  const auto refuse = [&](const Phrase& rule, const char* size) {
    throw Error(Code::SizeRule, phrase("{}, not {}", rule, shape.extent),
                phrase("add {} or {}", Option{"resize", size}, Option{"pad", size}));
  };
  if (recipe.require_square && codec.family == Family::Pvrtc && width != height)
    refuse("Apple's devices need PVRTC to be a square power of two", "square-pot");
  if (recipe.target == nullptr) return;
  const auto require = [&](SizeLimit limit, bool holds, const char* size) {
    if (recipe.target->size_limit == limit && !holds)
      refuse(phrase("{} needs {}", recipe.target->name, describe(limit)), size);
  };
  const bool is_power_of_two = std::has_single_bit(shape.extent.area());
  require(SizeLimit::MultiplesOfFour, !codec.is_compressed() || (width % 4 == 0 && height % 4 == 0), "block");
  require(SizeLimit::PowersOfTwoWithMipmaps, shape.levels == 1 || is_power_of_two, "pot");
  const bool is_free_of_rule = !codec.is_compressed() && (shape.levels == 1 || is_power_of_two);
  require(SizeLimit::SquarePowerOfTwo, is_free_of_rule || (width == height && is_power_of_two), "square-pot");
}

}  // namespace texbake
