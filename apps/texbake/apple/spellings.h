#pragma once

// Apple's texturetool glues values to option names, as in --bits-per-pixel-2.

#include <string>
#include <vector>

namespace texbake::cli {

/// The words of a command line with each of Apple's spellings replaced by our option. If the program was started
/// under the name texturetool, they begin with that command.
std::vector<std::string> in_our_spelling(const std::string& program, const std::vector<std::string>& words);

/// What `texturetool -l` prints: Apple's encoders with their options, and its formats.
std::string apple_encoder_list();

}  // namespace texbake::cli
