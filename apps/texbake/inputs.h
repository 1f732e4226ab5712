#pragma once

// Reads the files that commands take. Errors name the file.

#include <string>
#include <vector>

#include "settings.h"
#include "texbake/bake.h"

namespace texbake::cli {

/// The images that one texture is made of.
Source load_source(const std::vector<std::string>& inputs, const Settings& settings);

/// --level, --layer, --face and --slice.
std::vector<OptionSpec> surface_specs();
SurfaceIndex chosen_surface(const Arguments& arguments);

}  // namespace texbake::cli
