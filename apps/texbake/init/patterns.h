#pragma once

#include <string>
#include <vector>

namespace texbake::cli {

/// The name, with "?" for any character that a pattern cannot hold.
std::string literal_pattern(const std::string& name);

struct Patterns {
  std::vector<std::string> matching;
  /// For the files that those match and should not.
  std::vector<std::string> exceptions;
};

/// Few patterns that match the chosen ones among the names, which are sorted, and no others. `allows_exceptions` lets a
/// pattern take in a folder that has a few others.
Patterns patterns_for(const std::vector<std::string>& names, const std::vector<bool>& is_chosen,
                      bool allows_exceptions);

}  // namespace texbake::cli
