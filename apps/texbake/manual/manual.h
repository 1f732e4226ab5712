#pragma once

// The option definitions in the languages of man and the shells. Each text covers the name texturetool too.

#include <string>
#include <vector>

#include "command.h"

namespace texbake::cli {

std::string man_page(const std::vector<Command>& commands);

std::string bash_completions(const std::vector<Command>& commands);
std::string zsh_completions(const std::vector<Command>& commands);
std::string fish_completions(const std::vector<Command>& commands);

/// Puts a backslash before each of the `special` characters.
inline std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

}  // namespace texbake::cli
