#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace texbake::cli {

/// Members keep the order in which they were added, which is the order that people read.
using Json = nlohmann::ordered_json;

/// The value on one line, with its newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_line(const Json& value);

/// The text in quotes, as JSON and TOML both read it.
std::string json_string(const std::string& text);

}  // namespace texbake::cli
