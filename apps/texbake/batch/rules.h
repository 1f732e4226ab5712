#pragma once

#include "batch/manifest.h"

namespace texbake::cli {

/// Finds a manifest's sources and applies its rules to them, for the targets named or else for all. `overrides` win
/// over everything in the manifest. Reports rules that match nothing.
Batch manifest_batch(Manifest manifest, const std::vector<std::string>& target_names,
                     const std::vector<Option>& overrides);

}  // namespace texbake::cli
