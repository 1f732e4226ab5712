#include "surface_options.h"

#include "settings.h"
#include "values.h"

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

std::optional<int> chosen_map(const Arguments& arguments) {
  const std::optional<std::string> map = arguments.value("map");
  if (map && settings_from(arguments.options).recipe.normal != NormalLayout::Pair)
    throw UsageError("--map needs --normal pair");
  return map ? std::optional(about("--map", [&] { return parse_int(*map, 1, 2) - 1; })) : std::nullopt;
}

}  // namespace texbake::cli
