#pragma once

// The one table through which command lines, manifests and other front ends fill a Recipe.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/recipe.h"

namespace texbake {

/// An option as help and parsers see it.
struct OptionSpec {
  std::string_view name;
  /// Its short form, or 0.
  char letter = 0;
  /// Empty for a flag.
  std::string_view value_name;
  std::string_view help;
  std::string_view group = "Options";
};

std::vector<OptionSpec> recipe_options();

/// Returns false if a recipe has no option of that name. Throws a UsageError, naming the option, for a bad value.
bool set_option(Recipe& recipe, const Option& option);

/// Sets the options in order. Throws UsageError for an unknown one too.
Recipe recipe_from(const std::vector<Option>& options);

/// The same option with `rename` applied to the input that it names, if it names one.
Option with_input_renamed(Option option, const std::function<std::string(const std::string&)>& rename);

}  // namespace texbake
