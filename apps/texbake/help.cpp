#include "help.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "texbake/text.h"

namespace texbake::cli {
namespace {

constexpr size_t kPageWidth = 100;

std::vector<std::string> wrapped(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view word : split(text, ' ')) {
    if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
      lines.emplace_back(word);
    } else {
      lines.back() += fmt::format(" {}", word);
    }
  }
  return lines;
}

/// Narrows the lines until the last is more than a stray word or two.
std::vector<std::string> wrapped_without_orphan(std::string_view text, size_t width) {
  const auto ends_in_orphan = [](const std::vector<std::string>& lines) {
    return lines.size() > 1 && std::count(lines.back().begin(), lines.back().end(), ' ') < 2;
  };
  for (size_t narrower = width; narrower > width / 2; --narrower) {
    if (!ends_in_orphan(wrapped(text, narrower))) return wrapped(text, narrower);
  }
  return wrapped(text, width);
}

}  // namespace

std::string help_entry(std::string_view term, std::string_view description, size_t indent) {
  std::string text;
  std::string start = fmt::format("  {}", term);
  if (start.size() + 2 > indent) text = std::exchange(start, "") + '\n';
  for (const std::string& line : wrapped_without_orphan(description, kPageWidth - indent))
    text += fmt::format("{:<{}}{}\n", std::exchange(start, ""), indent, line);
  return text;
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
  constexpr size_t kIndent = 16;
  std::string text = "texbake turns images into GPU textures.\n\nCommands (each has its own --help):\n";
  for (const Command& command : commands) text += help_entry(command.name, command.summary, kIndent);
  text += help_entry("--version", "Print the version and the instruction set in use", kIndent);
  return fmt::format("{}\nExit status: {}\n\n{}", text, kExitStatusHelp, command_help(commands.front()));
}

}  // namespace texbake::cli
