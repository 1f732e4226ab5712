#include "depfile.h"

#include <algorithm>

#include "files.h"
#include "platform.h"
#include "texbake/parse.h"

namespace texbake::cli {
namespace {

bool has_any_of(std::string_view name, std::string_view characters) {
  return name.find_first_of(characters) != std::string_view::npos;
}

bool has(std::string_view name, std::string_view part) { return name.find(part) != std::string_view::npos; }

bool either_can_read(std::string_view name) {
  return std::none_of(name.begin(), name.end(), [](unsigned char c) { return c < ' '; }) && !name.ends_with('\\') &&
         !has_any_of(name, ";|");
}

/// Make sees assignments, grouped targets, members of archives, patterns, wildcards and home folders in names.
bool make_can_read(const std::string& name, bool is_output) {
  const bool is_archive_member = name.ends_with(')') && has(name, "(");
  const bool is_wildcard = (has_any_of(name, "*?[") || name.starts_with('~')) && expands_to_other_files(name);
  return !has(name, "=") && !name.ends_with('&') && !name.ends_with(' ') && !is_archive_member && !is_wildcard &&
         !(is_output && has(name, "%")) && !has(name, "\\#") && !has(name, "\\:");
}

/// Ninja ends a name at a character that it does not know, and has no way to escape one.
bool ninja_can_read(std::string_view name, bool is_newer) {
  return !has_any_of(name, "*<>^`\x7F") && (is_newer || !has_any_of(name, "\"&'?")) && !name.ends_with(':') &&
         !has(name, "\\$");
}

std::string escaped(const std::string& name) {
  std::string text;
  for (const char c : name) {
    if (c == ' ')
      text.append(text.size() - (text.find_last_not_of('\\') + 1), '\\');  // Backslashes before a space double.
    if (c == ' ' || c == '#' || c == ':') text += '\\';
    if (c == '$') text += '$';
    text += kIsWindows && c == '\\' ? '/' : c;
  }
  return text;
}

}  // namespace

DepfileWriter::DepfileWriter(const Arguments& arguments) {
  const std::optional<std::string> tool = arguments.value("depfile-for");
  if (!tool) return;
  reader_ = about("--depfile-for", [&] {
    return parse_choice<Reader>(*tool,
                                {{"make", Reader::Make}, {"ninja", Reader::Ninja}, {"ninja-1.12", Reader::NewerNinja}});
  });
}

void DepfileWriter::check_readable(const std::string& name, bool is_output) const {
  const bool for_make = either_can_read(name) && make_can_read(name, is_output);
  const bool for_ninja = either_can_read(name) && ninja_can_read(name, false);
  const bool for_newer_ninja = either_can_read(name) && ninja_can_read(name, true);
  if (std::array{for_make && for_ninja, for_make, for_ninja, for_newer_ninja}[static_cast<size_t>(reader_)]) return;
  std::string others = for_make ? "make" : "";
  if (for_newer_ninja) others += std::string(for_make ? " or " : "") + (for_ninja ? "ninja" : "ninja-1.12");
  const bool make_fails = !for_make && (reader_ == Reader::Any || reader_ == Reader::Make);
  throw Error(Code::CannotWrite,
              phrase("{}: {} cannot read this name from a depfile", name, make_fails ? "Make" : "Ninja"),
              others.empty() ? "rename the file" : "rename the file, or say that it is --depfile-for " + others);
}

std::string DepfileWriter::rule(const std::string& output, const std::vector<std::string>& dependencies) const {
  check_readable(output, true);
  std::string rule = escaped(output) + ':';
  // Without a rule of its own, a file that is deleted later would stop Make instead of making it bake again.
  std::string empty_rules;
  for (const std::string& dependency : dependencies) {
    if (dependency == kStandardStream) continue;
    check_readable(dependency, false);
    rule += ' ' + escaped(dependency);
    empty_rules += escaped(dependency) + ":\n";
  }
  return rule + '\n' + empty_rules;
}

}  // namespace texbake::cli
