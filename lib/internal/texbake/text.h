#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace texbake {

/// ASCII letters in lower case; other bytes unchanged.
std::string to_lower(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The candidate that the fewest single-letter edits make of `word`, for "did you mean" hints.
std::string nearest_word(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace texbake
