#pragma once

// The options with which decode and compare say what to take from a texture.

#include "command.h"
#include "texbake/texture.h"

namespace texbake::cli {

/// --level, --layer, --face and --slice.
std::vector<OptionSpec> surface_specs();
SurfaceIndex chosen_surface(const Arguments& arguments);

/// --normal, --normal-z and --map, for the commands that read a texture's normals.
std::vector<OptionSpec> normal_specs();

struct NormalOptions {
  NormalLayout layout;
  NormalZ z;
  /// 0 or 1, if --map chooses one map of a pair.
  std::optional<int> map;
};
/// Empty without --normal.
std::optional<NormalOptions> chosen_normals(const Arguments& arguments);

}  // namespace texbake::cli
