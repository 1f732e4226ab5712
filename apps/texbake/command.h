#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "status.h"
#include "texbake/options.h"

namespace texbake::cli {

inline constexpr OptionSpec kJsonOption = {"json", 0, "", "Print one JSON object a line on standard output"};
inline constexpr OptionSpec kQuietOption = {"quiet", 0, "", "Print only failures and, for many files, the summary"};
inline constexpr OptionSpec kThreadsOption = {"threads", 'j', "N",
                                              "Threads to use. Default: one for each core, within a container's quota"};

/// The options of both lists.
inline std::vector<OptionSpec> joined(std::vector<OptionSpec> first, const std::vector<OptionSpec>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Arguments {
  std::vector<std::string> inputs;
  /// In the order given.
  std::vector<Option> options;
  /// Options of the recipe that the command implies. They come first, and nobody is warned about them.
  std::vector<Option> implied;

  /// From those options that belong to one.
  Recipe recipe() const;
  /// The last value given for an option.
  std::optional<std::string> value(std::string_view name) const;
  bool flag(std::string_view name) const { return value(name) == "true"; }
  /// A whole number from 0 up, and 0 if the option is absent.
  int index(std::string_view name) const;
  /// Throws UsageError if the option is absent.
  std::string required(std::string_view name) const;
};

inline constexpr int kAnyNumber = 1 << 30;

struct Command {
  std::string_view name;
  std::string_view summary;
  /// What the inputs are called in help.
  std::string_view inputs;
  int min_inputs = 0;
  int max_inputs = 0;
  std::vector<OptionSpec> options;
  std::vector<std::string_view> examples;
  ExitStatus (*run)(const Arguments&);
  /// How its messages name the options of a recipe.
  Spelling spelling = as_flag;
};

/// The first is the one that runs when none is named.
std::vector<Command> all_commands();

}  // namespace texbake::cli
