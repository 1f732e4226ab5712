#pragma once

#include <string>

namespace texbake {

/// Everything besides inputs and options that can change a file's bytes: our version and sources, libastcenc's version
/// and zstd's. For cache keys.
std::string output_versions();

}  // namespace texbake
