#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace texbake::cli {

/// Named values for scripts, in order.
using Record = std::vector<std::pair<
    std::string, std::variant<std::nullptr_t, bool, int, uint64_t, double, std::string, std::vector<std::string>>>>;

/// One JSON object and a newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_line(const Record& record);

/// The text in quotes, as JSON and TOML both read it.
std::string json_string(const std::string& text);

/// Reads back what json_line wrote.
Record parse_record(std::string_view json);

/// A field's value, if it is there and of that type.
template <class Value>
std::optional<Value> field_of(const Record& record, std::string_view name) {
  for (const auto& [key, value] : record) {
    if (key == name && std::holds_alternative<Value>(value)) return std::get<Value>(value);
  }
  return std::nullopt;
}

}  // namespace texbake::cli
