#pragma once

#include <string>

namespace texbake {

/// Everything besides inputs and options that can change a file's bytes: our version and sources, and the version of
/// each library that decodes or compresses. For cache keys.
std::string output_versions();

}  // namespace texbake
