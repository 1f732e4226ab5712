#include "surface_options.h"

#include "texbake/parse.h"

namespace texbake::cli {

std::vector<OptionSpec> surface_specs() {
  constexpr std::string_view kGroup = "Which surface (each counts from 0)";
  return {{"level", 0, "N", "Mipmap level", kGroup},
          {"layer", 0, "N", "Array layer", kGroup},
          {"face", 0, "N", "Cube face, in the order +X, -X, +Y, -Y, +Z, -Z", kGroup},
          {"slice", 0, "N", "Volume slice", kGroup}};
}

SurfaceIndex chosen_surface(const Arguments& arguments) {
  return {arguments.index("level"), arguments.index("layer"), arguments.index("face"), arguments.index("slice")};
}

std::vector<OptionSpec> normal_specs() {
  constexpr std::string_view kGroup = "Normal maps";
  return {{"normal", 0, "LAYOUT", "Rebuild the vectors of a texture baked with this layout", kGroup},
          {"normal-z", 0, "Z", "exact (default) or cheap, as it was baked", kGroup},
          {"map", 0, "1|2", "One map of a pair", kGroup}};
}

std::optional<NormalOptions> chosen_normals(const Arguments& arguments) {
  const Recipe recipe = arguments.recipe();
  const std::optional<std::string> map = arguments.value("map");
  if (map && recipe.normal != NormalLayout::Pair) throw UsageError("--map needs --normal pair");
  if (recipe.normal_z && !recipe.normal) complain("--normal-z has no effect without --normal");
  if (!recipe.normal) return std::nullopt;
  return NormalOptions{*recipe.normal, recipe.normal_z.value_or(NormalZ::Exact),
                       map ? std::optional(about("--map", [&] { return parse_int(*map, 1, 2) - 1; })) : std::nullopt};
}

}  // namespace texbake::cli
