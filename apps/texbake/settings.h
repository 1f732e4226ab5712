#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "command.h"
#include "targets.h"
#include "texbake/formats/container.h"
#include "texbake/recipe.h"

namespace texbake::cli {

/// Everything that decides what a bake writes: the library's recipe, and the choices that concern files.
struct Settings {
  /// Its codec stays unset until choose_output. AlphaPart::ColorOnly asks for a second file with the alpha.
  Recipe recipe;
  /// A codec or a family of them, in lower case. Empty to choose by the image.
  std::string encoder;
  std::optional<double> bits_per_pixel;
  /// An ASTC footprint given side by side; 0 where it was not. checked_settings turns it into the encoder.
  Extent block;
  /// One level was asked for, so a texture that is the input loses its others.
  bool top_level_only = false;
  /// Apple's rule for PVRTC.
  bool require_square = false;
  /// A container or "pvr", in lower case. Empty to go by the output's extension.
  std::string format;
  WriteOptions write;

  const Target* target = nullptr;
  Budget budget = Budget::High;
  std::optional<double> min_psnr;
  std::optional<double> max_angle;
};

/// The options that make up Settings. Command lines and manifests share this one definition.
std::vector<OptionSpec> setting_specs();

/// Returns false if no setting has that name. Throws a UsageError, naming the option, for a bad value.
bool apply_setting(Settings& settings, const Assignment& assignment);

/// The same setting with `rename` applied to the file that it names, if it names one.
Assignment with_file_renamed(Assignment setting, const std::function<std::string(const std::string&)>& rename);

/// Applies, in order, those options that are settings.
Settings settings_from(const std::vector<Assignment>& options);

}  // namespace texbake::cli
