#include "image/sizes.h"

#include <algorithm>
#include <bit>

namespace texbake {
namespace {

/// Ties go up, so that no detail is lost on a toss.
int nearest_power_of_two(int size) {
  const auto below = static_cast<int>(std::bit_floor(static_cast<unsigned>(size)));
  return size - below < 2 * below - size ? below : 2 * below;
}

int nearest_multiple(int size, int step) { return std::max(1, (size + step / 2) / step) * step; }

}  // namespace

Extent resized_extent(Extent extent, const SizeRule& rule, Extent block) {
  const int square = nearest_power_of_two(std::max(extent.width, extent.height));
  switch (rule.kind) {
    case SizeRule::Kind::Exact: return rule.exact;
    case SizeRule::Kind::PowerOfTwo: return {nearest_power_of_two(extent.width), nearest_power_of_two(extent.height)};
    case SizeRule::Kind::SquarePowerOfTwo: return {square, square};
    case SizeRule::Kind::Block: break;
  }
  return {nearest_multiple(extent.width, block.width), nearest_multiple(extent.height, block.height)};
}

}  // namespace texbake
