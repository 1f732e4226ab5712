#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "status.h"

namespace texbake::cli {

/// An option as help and the parser see it.
struct OptionSpec {
  /// Without the dashes.
  std::string_view name;
  char letter = 0;
  /// Empty for a flag.
  std::string_view value_name;
  std::string_view help;
  std::string_view group = "Options";
};

inline constexpr OptionSpec kJsonOption = {"json", 0, "", "Print one JSON object a line on standard output"};
inline constexpr OptionSpec kThreadsOption = {"threads", 'j', "N", "Threads to use. Default: one for each core"};

/// The options of both lists.
inline std::vector<OptionSpec> joined(std::vector<OptionSpec> first, const std::vector<OptionSpec>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// One use of an option, under its long name. A flag's value is "true" or "false".
struct Assignment {
  std::string name;
  std::string value;
};

struct Arguments {
  std::vector<std::string> inputs;
  /// In the order given.
  std::vector<Assignment> options;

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
};

/// The first is the one that runs when none is named.
std::vector<Command> all_commands();

}  // namespace texbake::cli
