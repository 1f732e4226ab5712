#include "init/patterns.h"

#include <algorithm>
#include <map>

#include "batch/glob.h"
#include "describe.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

/// Those that match a name, widest first: by its ending and by its folders.
std::vector<std::string> wide_patterns(const std::string& name, bool by_ending) {
  const size_t folder_end = name.rfind('/') + 1;
  const size_t dot = name.rfind('.');
  const size_t separator = name.find_last_of("_-", dot);
  const bool has_ending = by_ending && separator != std::string::npos && separator >= folder_end;
  const std::string ending = has_ending ? '*' + name.substr(separator, dot - separator) + ".*" : "";
  std::vector<std::string> patterns;
  for (size_t end = 0; end <= folder_end; end = std::min(name.find('/', end), folder_end) + 1) {
    if (has_ending) patterns.push_back(name.substr(0, end) + "**/" + ending);
    if (!by_ending || end > 0) patterns.push_back(name.substr(0, end) + "**");
  }
  if (folder_end > 0 || !by_ending) patterns.push_back(name.substr(0, folder_end) + '*');
  return patterns;
}

struct Tally {
  size_t chosen = 0;
  size_t others = 0;
};

}  // namespace

std::string literal_pattern(const std::string& name) {
  std::string pattern = printable(name);
  std::replace_if(
      pattern.begin(), pattern.end(), [](char c) { return c == '*' || c == '\\'; }, '?');
  return pattern;
}

Patterns patterns_for(const std::vector<std::string>& names, const std::vector<bool>& is_chosen,
                      bool allows_exceptions) {
  // Each name lists every such pattern that matches it, so counting needs no matching.
  std::vector<std::vector<std::string>> candidates;
  std::map<std::string, Tally> tallies;
  for (size_t i = 0; i < names.size(); ++i) {
    for (const std::string& pattern :
         candidates.emplace_back(wide_patterns(literal_pattern(names[i]), !allows_exceptions)))
      ++(is_chosen[i] ? tallies[to_lower(pattern)].chosen : tallies[to_lower(pattern)].others);
  }
  const auto will_do = [&](const std::string& pattern) {
    constexpr size_t kChosenPerException = 4;
    const Tally& tally = tallies[to_lower(pattern)];
    const bool is_by_ending = pattern.ends_with(".*");
    if (tally.others > 0) return allows_exceptions && tally.chosen >= kChosenPerException * tally.others;
    return tally.chosen > 1 || is_by_ending;
  };
  Patterns patterns;
  const auto is_matched = [&](const std::string& name) {
    return std::any_of(patterns.matching.begin(), patterns.matching.end(),
                       [&](const std::string& pattern) { return has_wildcard(pattern) && match_glob(pattern, name); });
  };
  for (size_t i = 0; i < names.size(); ++i) {
    if (!is_chosen[i] || is_matched(names[i])) continue;
    const auto wide = std::find_if(candidates[i].begin(), candidates[i].end(), will_do);
    patterns.matching.push_back(wide != candidates[i].end() ? *wide : literal_pattern(names[i]));
  }
  if (!allows_exceptions) return patterns;
  std::vector<bool> is_exception(names.size());
  for (size_t i = 0; i < names.size(); ++i) is_exception[i] = !is_chosen[i] && is_matched(names[i]);
  patterns.exceptions = patterns_for(names, is_exception, false).matching;
  return patterns;
}

}  // namespace texbake::cli
