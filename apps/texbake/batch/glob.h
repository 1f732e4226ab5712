#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace texbake::cli {

inline bool has_wildcard(std::string_view pattern) { return pattern.find_first_of("*?") != std::string_view::npos; }

/// A pattern may begin with "./", which means nothing.
inline std::string_view without_leading_dot(std::string_view pattern) {
  return pattern.substr(pattern.starts_with("./") ? 2 : 0);
}

/// Matches a path with forward slashes, in any letter case. `?` is one character and `*` any number, within a name;
/// `**` also crosses folders, and `**/` may stand for none.
///
/// Returns the stem: what the last `*` matched before the extension, or else the file's name without its extension.
std::optional<std::string> match_glob(std::string_view pattern, std::string_view path);

}  // namespace texbake::cli
