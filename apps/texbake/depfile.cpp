#include "depfile.h"

#include "files.h"
#include "texbake/error.h"

namespace texbake::cli {
namespace {

std::string escaped(const std::string& name) {
  if (name.find_first_of("\n\r\t;|=*?<>`\"") != std::string::npos || name.ends_with('\\')) {
    throw Error(name + ": Make and Ninja cannot both read this name from a depfile; rename the file");
  }
  std::string text;
  for (const char c : name) {
    if (c == ' ')
      text.append(text.size() - (text.find_last_not_of('\\') + 1), '\\');  // Backslashes before a space double.
    if (c == ' ' || c == '#' || c == ':') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

}  // namespace

std::string depfile_rule(const std::vector<std::string>& outputs, const std::vector<std::string>& dependencies) {
  std::string rule;
  for (const std::string& output : outputs) rule += (rule.empty() ? "" : " ") + escaped(output);
  rule += ':';
  // Without a rule of its own, a file that is deleted later would stop Make instead of making it bake again.
  std::string empty_rules;
  for (const std::string& dependency : dependencies) {
    if (dependency == kStandardStream) continue;
    rule += ' ' + escaped(dependency);
    empty_rules += escaped(dependency) + ":\n";
  }
  return rule + '\n' + empty_rules;
}

}  // namespace texbake::cli
