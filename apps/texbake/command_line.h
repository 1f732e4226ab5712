#pragma once

#include <string>
#include <vector>

#include "command.h"

namespace texbake::cli {

/// Parses the words after a command's name. Returns nothing if they asked for help, which it has then printed.
std::optional<Arguments> parse_arguments(const Command& command, const std::vector<std::string>& words);

/// Runs the command that the words after the program's name ask for.
ExitStatus run_command_line(const std::vector<std::string>& words);

}  // namespace texbake::cli
