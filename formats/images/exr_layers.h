#pragma once

// Chooses one picture among the parts, layers and channels of an EXR file.

#include "images/exr_context.h"
#include "images/modules.h"

namespace texbake {

std::span<const exr_attr_chlist_entry_t> exr_channels(const ExrContext& exr, int part);

/// Adds a warning that names whatever the user has not chosen to leave out. Throws Error if the choice is unclear.
ExrSelection select_exr_layer(const ExrContext& exr, const std::optional<std::string>& wanted,
                              std::vector<Diagnostic>& warnings);

}  // namespace texbake
