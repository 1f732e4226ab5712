#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace texbake::cli {

/// Matches a path with forward slashes, in any letter case. `?` is one character and `*` any number, within a name;
/// `**` also crosses folders, and `**/` may stand for none.
///
/// Returns the stem: what the last `*` matched before the extension, or else the file's name without its extension.
std::optional<std::string> match_glob(std::string_view pattern, std::string_view path);

}  // namespace texbake::cli
