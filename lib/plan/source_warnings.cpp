#include "plan/source_warnings.h"

#include <algorithm>

#include "texbake/error.h"

namespace texbake {

namespace {

constexpr int kMostFacingAway = 25, kMostFarFromUnit = 50;

}  // namespace

bool is_tangent_space(const StrayNormals& strays) {
  return strays.facing_away <= kMostFacingAway && strays.far_from_unit <= kMostFarFromUnit;
}

void check_tangent_space(const StrayNormals& strays) {
  if (is_tangent_space(strays)) return;
  const bool faces_away = strays.facing_away > kMostFacingAway;
  throw Error(
      Code::NotANormalMap,
      phrase("this is no tangent-space normal map: {}% of its vectors {}, so X and Y alone cannot stand for them",
             faces_away ? strays.facing_away : strays.far_from_unit,
             faces_away ? "have a negative Z" : "have a length far from 1"),
      phrase("use {} for object-space normals, or {}", Option{"normal", "rgb"}, Option{"role", "data"}));
}

std::vector<Diagnostic> warnings_of_readers(const Facts& facts) {
  const bool has_several = facts.inputs.size() + facts.named.size() > 1;
  std::vector<Diagnostic> warnings;
  for (const auto* inputs : {&facts.inputs, &facts.named}) {
    for (const InputFacts& input : *inputs) {
      for (const auto& [code, cause, remedy] : input.warnings)
        warnings.push_back({code, has_several ? phrase("{}: {}", input.name, cause) : cause, remedy});
    }
  }
  return warnings;
}

void warn_of_floats(FloatRange range, const Codec& codec, std::vector<Diagnostic>& warnings) {
  if (range.has_negative && codec.numeric != Numeric::SignedFloat) {
    warnings.push_back({Code::ValuesClipped, phrase("negative values become 0 in {}", codec.name),
                        phrase("{} and rgba16f keep them", Option{"encoder", "bc6hs"})});
  }
  if (range.has_excessive) {
    warnings.push_back({Code::ValuesClipped, "some values are NaN, which becomes 0, or beyond 65504, where they stop",
                        phrase("{} keeps finite ones", Option{"encoder", "rgba32f"})});
  }
}

void warn_of_transcoder_limits(const Codec& codec, const Shape& shape, std::vector<Diagnostic>& warnings) {
  constexpr int kLongestSide = 16384;
  if (codec.family != Family::Basis) return;
  if (shape.depth > 1)
    warnings.push_back({Code::SizeRule, "Basis Universal's transcoder refuses volumes", "use an array"});
  if (std::max(shape.extent.width, shape.extent.height) > kLongestSide) {
    warnings.push_back({Code::SizeRule, phrase("Basis Universal's transcoder refuses sides above {}", kLongestSide),
                        phrase("add {}", Option{"max-size", std::to_string(kLongestSide)})});
  }
}

Diagnostic normal_map_as_color() {
  return {Code::LooksLikeNormalMap, "this looks like a normal map, but is baked as colour",
          phrase("add {}, or {} if it is none", Option{"role", "normal"}, Option{"role", "color"})};
}

}  // namespace texbake
