#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texbake {

/// ASCII letters in lower case; other bytes unchanged.
std::string to_lower(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Such as "did you mean bc3?", if a candidate is a typing slip away from `word`, or starts with it.
std::optional<std::string> did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace texbake
