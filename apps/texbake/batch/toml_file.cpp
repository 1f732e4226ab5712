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

/// The position of the last character of the comment or string that starts at `start`, or the text's size.
size_t end_of_free_text(std::string_view text, size_t start) {
  const char opener = text[start];
  if (opener == '#') return std::min(text.find('\n', start), text.size());
  const std::string triple(3, opener);
  const std::string closer = text.substr(start).starts_with(triple) ? triple : std::string(1, opener);
  for (size_t at = start + closer.size(); at < text.size(); ++at) {
    if (opener == '"' && text[at] == '\\') {
      ++at;
    } else if (text.substr(at).starts_with(closer)) {
      // A multi-line string may end in quotes of its own.
      return closer.size() == 1 ? at : std::min(text.find_first_not_of(opener, at), text.size()) - 1;
    }
  }
  return text.size();
}

/// toml++ limits how deep values nest, but also recurses once for each part of a dotted key, without a limit.
void check_key_depth(std::string_view text, const std::string& path) {
  constexpr int kMostParts = 8;
  int parts = 1;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n' || c == '#' || c == '=' || c == ',') parts = 1;
    if (c == '#' || c == '"' || c == '\'') at = end_of_free_text(text, at);
    if (c != '.' || ++parts <= kMostParts) continue;
    throw UsageError(fmt::format("{}:{}: no key has this many dots; if this is a file's name, put it in quotes", path,
                                 1 + std::count(text.begin(), text.begin() + at, '\n')));
  }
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
  check_key_depth(text, path);
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (std::all_of(text.begin(), text.end(), is_ascii)) return parse(text, path);
  // The first pass finds any letter that is out of place.
  parse(as_ascii(text), path, "; outside plain quotes, use only ASCII: no curly quotes, no-break spaces or accents");
  return parse(with_continued_lines_escaped(std::string(text)), path);
}

}  // namespace texbake::cli
