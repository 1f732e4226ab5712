#include "help.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "texbake/text.h"

namespace texbake::cli {

std::string help_entry(std::string_view term, std::string_view description) {
  constexpr size_t kIndent = 32, kWidth = 100;
  std::string text;
  std::string line = fmt::format("  {:<{}} ", term, kIndent - 4);
  for (const std::string_view word : split(description, ' ')) {
    if (line.size() + word.size() >= kWidth) text += std::exchange(line, std::string(kIndent - 1, ' ')) + '\n';
    line += fmt::format(" {}", word);
  }
  return text + line + '\n';
}

std::string synopsis(const OptionSpec& option) {
  return fmt::format("{}--{}{}{}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "", option.name,
                     option.value_name.empty() ? "" : " ", option.value_name);
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("Usage: texbake {} {} [options]\n{}.\n", command.name, command.inputs, command.summary);
  std::vector<std::string_view> groups;
  for (const OptionSpec& option : command.options) {
    if (std::count(groups.begin(), groups.end(), option.group) == 0) groups.push_back(option.group);
  }
  for (const std::string_view group : groups) {
    text += fmt::format("\n{}:\n", group);
    for (const OptionSpec& option : command.options) {
      if (option.group == group) text += help_entry(synopsis(option), option.help);
    }
  }
  text += "\nExamples:\n";
  for (const std::string_view example : command.examples) text += fmt::format("  {}\n", example);
  return text;
}

std::string program_help(const std::vector<Command>& commands) {
  std::string text = "texbake turns images into GPU textures.\n\nCommands (each has its own --help):\n";
  for (const Command& command : commands) text += help_entry(command.name, command.summary);
  text += help_entry("--version", "Print the version and the instruction set in use");
  return fmt::format("{}\nExit status: {}\n\n{}", text, kExitStatusHelp, command_help(commands.front()));
}

}  // namespace texbake::cli
