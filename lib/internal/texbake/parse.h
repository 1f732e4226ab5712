#pragma once

// Turns an option's text into a value. Each function throws a UsageError that says what it expects.

#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "texbake/image.h"

namespace texbake {

int parse_int(std::string_view text, int lowest, int highest);
/// A finite decimal number.
double parse_number(std::string_view text);
bool parse_flag(std::string_view text);
/// Such as "512M" or "1.5G". A bare number counts MiB.
uint64_t parse_byte_size(std::string_view text);
/// Such as "512x256".
Extent parse_extent(std::string_view text);

/// The position of `text` among the names, in any letter case.
size_t choice_index(std::string_view text, const std::vector<std::string_view>& names);

template <class Value>
Value parse_choice(std::string_view text, std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::vector<std::string_view> names;
  for (const auto& choice : choices) names.push_back(choice.first);
  return choices.begin()[choice_index(text, names)].second;
}

}  // namespace texbake
