// toml++ 3.3 and 3.4 have undefined behaviour if they ask whether a letter such as "é" or "ф" is white space. They ask
// that outside strings and comments, and at the start of a continued line in a string. No such letter gets there.

#include "batch/toml_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "texbake/error.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_ascii(unsigned char byte) { return byte < 0x80; }

/// Each other byte becomes such as "?C3". TOML allows "?" just where it allows those, and keys stay distinct.
std::string as_ascii(std::string_view text) {
  std::string ascii;
  for (const char c : text) ascii += is_ascii(c) ? std::string(1, c) : fmt::format("?{:02X}", static_cast<uint8_t>(c));
  return ascii;
}

/// Where a backslash ends a line and a letter of two or three bytes starts the next, spells that letter as \uXXXX.
std::string with_continued_lines_escaped(std::string text) {
  for (size_t slash = text.find('\\'); slash != std::string::npos; slash = text.find('\\', slash + 1)) {
    const size_t next = text.find_first_not_of(" \t\r\n", slash + 1);
    if (next == std::string::npos) break;
    const auto lead = static_cast<uint8_t>(text[next]);
    const size_t length = std::countl_one(lead);
    if ((length != 2 && length != 3) || text.find('\n', slash) > next) continue;
    const std::string rest = text.substr(next + 1, length - 1);
    const auto continues_letter = [](unsigned char byte) { return std::countl_one(byte) == 1; };
    if (!std::all_of(rest.begin(), rest.end(), continues_letter)) continue;  // toml++ will refuse it as no UTF-8.
    unsigned code_point = lead & 0x7FU >> length;
    for (const char c : rest) code_point = code_point << 6 | (c & 0x3FU);
    text.replace(next, length, fmt::format("\\u{:04X}", code_point));
  }
  return text;
}

/// `hint` is for a mistake at one of as_ascii's stand-ins.
toml::table parse(std::string_view text, const std::string& path, std::string_view hint = {}) try {
  return toml::parse(text);
} catch (const toml::parse_error& error) {
  const toml::source_position place = error.source().begin;
  const std::vector<std::string_view> lines = split(text, '\n');
  const std::string_view line = place.line - 1 < lines.size() ? lines[place.line - 1] : "";
  const bool saw_stand_in = place.column - 1 < line.size() && line[place.column - 1] == '?';
  throw UsageError(fmt::format("{}:{}: this is not valid TOML in UTF-8: {}{}", path, place.line, error.description(),
                               saw_stand_in ? hint : ""));
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& path) {
  if (text.find('\0') != std::string_view::npos)
    throw UsageError(path + ":1: this is not UTF-8 text, which TOML must be; save it as UTF-8");
  // toml++ recurses once for each dot in a key, so the length of a line must bound that.
  constexpr size_t kLongestLine = 16 << 10;
  const std::vector<std::string_view> lines = split(text, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].size() > kLongestLine)
      throw UsageError(fmt::format("{}:{}: the line is over 16 KiB; split it", path, i + 1));
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (std::all_of(text.begin(), text.end(), is_ascii)) return parse(text, path);
  // The first pass finds any letter that is out of place.
  parse(as_ascii(text), path, "; outside plain quotes, use only ASCII: no curly quotes, no-break spaces or accents");
  return parse(with_continued_lines_escaped(std::string(text)), path);
}

}  // namespace texbake::cli
