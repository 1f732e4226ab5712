#pragma once

#include <string>
#include <string_view>

// toml++ asserts, or under NDEBUG assumes, things that a broken table header makes false. With neither, it goes on to
// report the mistake. TOML_ASSERT is one of its documented settings.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

namespace texbake::cli {

/// Throws a UsageError with the path and the line, however malformed the text is.
toml::table parse_toml(std::string_view text, const std::string& path);

}  // namespace texbake::cli
