#pragma once

#include "batch/manifest.h"

namespace texbake::cli {

/// What a command line says about a manifest.
struct Selection {
  /// Empty for all.
  std::vector<std::string> targets;
  /// They win over everything in the manifest.
  std::vector<Option> overrides;
};

/// Finds a manifest's sources and applies its rules to them. Reports rules that match nothing, and throws Error if
/// there is no source.
Batch manifest_batch(Manifest manifest, const Selection& selection);

}  // namespace texbake::cli
