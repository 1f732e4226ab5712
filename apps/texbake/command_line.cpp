// The only file that includes CLI11, which is slow to compile.

#include "command_line.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>
#include <map>

#include "container_limits.h"
#include "files.h"
#include "help.h"
#include "platform.h"
#include "texbake/parse.h"
#include "texbake/text.h"
#include "texbake/threads.h"
#include "texbake/version.h"
#include "wildcards.h"

namespace texbake::cli {
namespace {

/// CLI11 compares each new option with all the others. Declaring every one would take longer than baking an icon.
bool may_be_used(const OptionSpec& spec, const std::vector<std::string>& words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    if (word.starts_with("--")) return word.substr(2).starts_with(spec.name);
    return word.starts_with('-') && word.find(spec.letter) != std::string_view::npos;
  });
}

CLI::Option* add_option(CLI::App& app, const OptionSpec& spec) {
  const std::string names = fmt::format("{}--{}", spec.letter != 0 ? fmt::format("-{},", spec.letter) : "", spec.name);
  CLI::Option* option =
      spec.value_name.empty() ? app.add_flag(names) : app.add_option(names)->expected(1)->type_name("value");
  return option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->allow_extra_args(false);
}

[[noreturn]] void throw_unknown_option(const Command& command, const std::string& word) {
  std::vector<std::string> names;
  names.reserve(command.options.size());
  for (const OptionSpec& spec : command.options) names.push_back(fmt::format("--{}", spec.name));
  const std::string see_help = fmt::format("'texbake {} --help' lists them all", command.name);
  const std::string name = word.substr(0, word.find('='));
  throw UsageError(
      fmt::format("{} has no option {}; {}", command.name, name, did_you_mean(name, names).value_or(see_help)));
}

/// A plain word in front of a file's name, which is no file itself, was meant as a command.
void check_is_no_mistyped_command(const std::vector<Command>& commands, const std::vector<std::string>& words) {
  const bool is_plain_word = words[0].find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  if (!is_plain_word || (words.size() > 1 && words[1].starts_with('-')) || std::filesystem::exists(words[0])) return;
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const Command& command : commands) names.emplace_back(command.name);
  throw UsageError(fmt::format("'{}' is neither a command nor a file; {}", words[0],
                               did_you_mean(words[0], names).value_or("'texbake --help' lists the commands")));
}

void check_input_count(const Command& command, const Arguments& arguments) {
  const auto count = std::ssize(arguments.inputs);
  if (count >= command.min_inputs && count <= command.max_inputs) return;
  throw UsageError(fmt::format("{0} takes {1}, but got {2} names; see 'texbake {0} --help'", command.name,
                               command.inputs.empty() ? "no files" : command.inputs, count));
}

/// As they are when a script's variable is not set.
void check_names_are_not_empty(const Arguments& arguments) {
  if (arguments.value("output") == "") throw UsageError("--output is empty; give it a name");
  if (std::count(arguments.inputs.begin(), arguments.inputs.end(), "") > 0)
    throw UsageError("the name of an input is empty; fill it in or remove it");
}

void check_paths_are_supported(const Arguments& arguments) {
  std::error_code was_removed;
  check_path_is_supported(std::filesystem::current_path(was_removed).string());
  for (const std::string& input : arguments.inputs) check_path_is_supported(input);
  for (const Option& option : arguments.options) check_path_is_supported(option.value);
}

}  // namespace

std::optional<Arguments> parse_arguments(const Command& command, const std::vector<std::string>& words) {
  CLI::App app;
  app.allow_extras();
  app.allow_windows_style_options(false);
  std::map<const CLI::Option*, const OptionSpec*> specs;
  for (const OptionSpec& spec : command.options) {
    if (may_be_used(spec, words)) specs[add_option(app, spec)] = &spec;
  }
  const CLI::Option* inputs = app.add_option("inputs")->expected(0, kAnyNumber)->allow_extra_args();
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    print(command_help(command));
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see 'texbake {} --help'", error.what(), command.name));
  }
  for (const std::string& word : app.remaining()) {
    if (word != "--") throw_unknown_option(command, word);
  }
  Arguments arguments = {kIsWindows ? expand_wildcards(inputs->results()) : inputs->results()};
  std::map<const CLI::Option*, size_t> uses;
  for (const CLI::Option* option : app.parse_order()) {
    if (option == inputs) continue;
    arguments.options.push_back({std::string(specs.at(option)->name), option->results().at(uses[option]++)});
  }
  check_input_count(command, arguments);
  check_names_are_not_empty(arguments);
  check_paths_are_supported(arguments);
  return arguments;
}

namespace {

/// `style` follows the command, once that is known.
ExitStatus run_words(std::vector<std::string> words, FailureStyle& style) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) throw UsageError("nothing to do; try 'texbake photo.png -o photo.dds', or see 'texbake --help'");
  if (words[0] == "help" && words.size() <= 2 && !std::filesystem::exists(words[0])) {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words[0] == "--version") {
    print(fmt::format("texbake {} ({})\n", version(), simd_name()));
    return ExitStatus::Done;
  }
  if (words[0] == "--help" || words[0] == "-h") {
    print(program_help(commands));
    return ExitStatus::Done;
  }
  const auto named =
      std::find_if(commands.begin(), commands.end(), [&](const Command& c) { return c.name == words[0]; });
  if (named != commands.end()) {
    words.erase(words.begin());
  } else {
    check_is_no_mistyped_command(commands, words);
  }
  const Command& command = named != commands.end() ? *named : commands.front();
  const std::optional<Arguments> arguments = parse_arguments(command, words);
  style.spelling = command.spelling;
  ExitStatus status = ExitStatus::Done;
  if (!arguments) return status;
  constexpr int kMaxThreads = 1024;
  const int threads =
      about("--threads", [&] { return parse_int(arguments->value("threads").value_or("0"), 0, kMaxThreads); });
  with_threads(threads > 0 ? threads : std::min(thread_count(), core_limit().value_or(kMaxThreads)),
               [&] { status = command.run(*arguments); });
  return status;
}

}  // namespace

ExitStatus run_command_line(const std::vector<std::string>& words) {
  FailureStyle style;
  // A mistake may keep the words from being parsed at all.
  const auto names = std::find(words.begin(), words.end(), "--");
  style.as_json = std::find(words.begin(), names, "--json") != names;
  return report_failure(style, [&] { return run_words(words, style); });
}

}  // namespace texbake::cli
