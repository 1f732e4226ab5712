#pragma once

#include <string>
#include <vector>

#include "command.h"

namespace texbake::cli {

inline constexpr std::string_view kExitStatusHelp = "0 done, 1 a file failed, 2 bad usage, 3 a quality gate failed.";

/// A term, and its description wrapped in a second column that starts at `indent`.
std::string help_entry(std::string_view term, std::string_view description, size_t indent = 32);

/// Such as "-o, --output FILE".
std::string synopsis(const OptionSpec& option);

std::string command_help(const Command& command);

/// The list of commands, then the default command's help.
std::string program_help(const std::vector<Command>& commands);

}  // namespace texbake::cli
