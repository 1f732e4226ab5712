#include "texbake/parse.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <optional>
#include <sstream>

#include "texbake/error.h"
#include "texbake/text.h"

namespace texbake {
namespace {

std::optional<int> read_int(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// Apple's library has std::from_chars for floats only since macOS 26.
std::optional<double> read_double(std::string_view text) {
  if (text.starts_with('+') || text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return std::nullopt;
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  return stream >> value && stream.eof() ? std::optional(value) : std::nullopt;
}

}  // namespace

int parse_int(std::string_view text, int lowest, int highest) {
  const std::optional<int> value = read_int(text);
  if (value && *value >= lowest && *value <= highest) return *value;
  throw UsageError(fmt::format("'{}' is not a whole number from {} to {}", text, lowest, highest));
}

double parse_number(std::string_view text) {
  const std::optional<double> value = read_double(text.substr(text.starts_with('+') ? 1 : 0));
  if (value) return *value;
  throw UsageError(fmt::format("'{}' is not a number, such as 2 or 0.5", text));
}

bool parse_flag(std::string_view text) { return choice_index(text, {"false", "true"}) == 1; }

uint64_t parse_byte_size(std::string_view text) {
  const std::string lower = to_lower(text);
  const size_t unit_at = std::min(lower.find_first_of("kmgt"), lower.size());
  const std::string_view rest = std::string_view(lower).substr(std::min(unit_at + 1, lower.size()));
  const std::optional<double> count = read_double(text.substr(0, unit_at));
  const size_t power = unit_at == lower.size() ? 2 : 1 + std::string_view("kmgt").find(lower[unit_at]);
  if (!count || !(*count >= 0) || !(rest.empty() || rest == "b" || rest == "ib")) {
    throw UsageError(fmt::format("'{}' is not a size, such as 512M or 4G", text));
  }
  return static_cast<uint64_t>(std::min(std::ldexp(*count, 10 * static_cast<int>(power)), 0x1p62));
}

Extent parse_extent(std::string_view text) {
  const std::string lower = to_lower(text);
  const std::vector<std::string_view> sides = split(lower, 'x');
  if (sides.size() != 2) throw UsageError(fmt::format("'{}' is not a size, such as 512x256", text));
  return {parse_int(sides[0], 1, kMaxSide), parse_int(sides[1], 1, kMaxSide)};
}

size_t choice_index(std::string_view text, const std::vector<std::string_view>& names) {
  const auto found = std::find(names.begin(), names.end(), to_lower(text));
  if (found == names.end()) throw UsageError(fmt::format("'{}' is not one of {}", text, fmt::join(names, ", ")));
  return found - names.begin();
}

}  // namespace texbake
