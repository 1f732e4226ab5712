#pragma once

// Settles what Settings leave open: the container, the codec and the sRGB label.

#include <string>

#include "settings.h"
#include "texbake/bake.h"

namespace texbake::cli {

/// Fills in the format from the output's extension, and throws UsageError for anything that is wrong whatever the
/// image. Reads no file.
Settings checked_settings(Settings settings, const std::string& output);

/// The file name extension that checked settings call for, without the dot.
std::string extension_for(const Settings& settings);

struct OutputChoice {
  const Container& container;
  Plan plan;
};

/// Takes checked settings. Throws Error if they do not suit the source. Encodes nothing.
OutputChoice choose_output(const Settings& settings, const Source& source);

/// For -e astc with a gate and no bit rate: the footprints, smallest file first. Otherwise empty.
std::vector<std::string> rates_to_try(const Settings& settings);

struct Copy {
  const Container& container;
  Texture texture;
};

/// The texture with its blocks untouched, if the settings ask for no more than another container, another label or
/// fewer levels.
std::optional<Copy> choose_copy(const Settings& settings, const Texture& texture);

}  // namespace texbake::cli
