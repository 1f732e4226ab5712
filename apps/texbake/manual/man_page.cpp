#include <fmt/core.h>

#include <algorithm>

#include "help.h"
#include "manual/manual.h"
#include "texbake/version.h"

namespace texbake::cli {
namespace {

/// The empty character in front keeps a leading dot or quote from starting a request.
std::string roff_line(std::string_view text) { return "\\&" + with_backslashes(text, "-") + '\n'; }

bool has_option(const Command& command, const OptionSpec& option) {
  return std::any_of(command.options.begin(), command.options.end(),
                     [&](const OptionSpec& own) { return own.name == option.name && own.help == option.help; });
}

/// Options that the default command has described already are only named.
std::string command_section(const Command& command, const Command& default_command) {
  std::string text = fmt::format(".SS\n{}{}", roff_line(fmt::format("texbake {} {}", command.name, command.inputs)),
                                 roff_line(fmt::format("{}.", command.summary)));
  std::string shared;
  for (const OptionSpec& option : command.options) {
    if (&command != &default_command && has_option(default_command, option)) {
      shared += fmt::format("{}--{}", shared.empty() ? "" : ", ", option.name);
    } else {
      text += fmt::format(".TP\n.B\n{}{}", roff_line(synopsis(option)), roff_line(option.help));
    }
  }
  if (!shared.empty()) text += ".PP\n" + roff_line(fmt::format("As for {}: {}.", default_command.name, shared));
  text += ".PP\nExamples:\n.IP\n.EX\n";
  for (const std::string_view example : command.examples) text += roff_line(example);
  return text + ".EE\n";
}

constexpr std::string_view kPage = R"(.TH TEXBAKE 1 "" "texbake {}"
.nh
.ad l
.SH NAME
texbake, texturetool \- turn images into GPU textures
.SH SYNOPSIS
.B texbake
.RI [ COMMAND ] " INPUT" "... [" OPTION ]...
.br
.B texturetool
.RI [ OPTION "]... " INPUT
.SH COMMANDS
{}.SH ENVIRONMENT
.TP
.B TEXBAKE_SIMD
The best instruction set to use: avx512, avx2, sse4, neon or portable.
The output does not depend on it.
.SH EXIT STATUS
{}
)";

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string sections;
  for (const Command& command : commands) sections += command_section(command, commands.front());
  return fmt::format(kPage, version(), sections, kExitStatusHelp);
}

}  // namespace texbake::cli
