#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace texbake::cli {

/// Named values for scripts, in order.
using Record = std::vector<std::pair<
    std::string, std::variant<std::nullptr_t, bool, int, uint64_t, double, std::string, std::vector<std::string>>>>;

/// One JSON object and a newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_line(const Record& record);

}  // namespace texbake::cli
