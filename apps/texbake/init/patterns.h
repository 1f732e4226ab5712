#pragma once

#include <cstdint>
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

enum class Membership : uint8_t {
  Chosen,
  /// A pattern may match a few of these, which then become exceptions.
  Other,
  Excluded,
};

/// Few patterns that match the chosen ones among the names. They go by folder, and if asked by the endings of names.
Patterns patterns_for(const std::vector<std::string>& names, std::vector<Membership> members, bool by_ending);

}  // namespace texbake::cli
