#include "init/patterns.h"

#include <algorithm>
#include <map>

#include "batch/glob.h"
#include "describe.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

/// Patterns that match a name, widest first: by its folders, and by what stands before any of its dots.
std::vector<std::string> wide_patterns(const std::string& name, bool by_ending) {
  const size_t folder_end = name.rfind('/') + 1;
  std::vector<std::string> endings;
  for (size_t dot = name.find('.', folder_end); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    const size_t separator = name.find_last_of("_-", dot);
    if (by_ending && separator != std::string::npos && separator >= folder_end)
      endings.push_back("**/*" + name.substr(separator, dot - separator) + ".*");
  }
  std::vector<std::string> patterns;
  for (size_t end = 0; end <= folder_end; end = std::min(name.find('/', end), folder_end) + 1) {
    for (const std::string& ending : endings) patterns.push_back(name.substr(0, end) + ending);
    if (!by_ending || end > 0) patterns.push_back(name.substr(0, end) + "**");
  }
  if (!by_ending || folder_end > 0) patterns.push_back(name.substr(0, folder_end) + '*');
  return patterns;
}

struct Tally {
  size_t chosen = 0;
  size_t others = 0;
  size_t excluded = 0;
};

bool will_do(const Tally& tally) {
  constexpr size_t kChosenPerException = 4, kMostExceptions = 30;
  return tally.chosen > 1 && tally.excluded == 0 && tally.others <= kMostExceptions &&
         tally.chosen >= kChosenPerException * tally.others;
}

bool any_matches(const std::vector<std::string>& patterns, const std::string& name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return has_wildcard(pattern) && match_glob(pattern, name); });
}

std::vector<std::string> cover(const std::vector<std::string>& names, const std::vector<Membership>& members,
                               bool by_ending) {
  // Each name lists every such pattern that matches it, so counting needs no matching.
  std::vector<std::vector<std::string>> candidates;
  std::map<std::string, Tally> tallies;
  for (size_t i = 0; i < names.size(); ++i) {
    for (const std::string& pattern : candidates.emplace_back(wide_patterns(literal_pattern(names[i]), by_ending))) {
      Tally& tally = tallies[to_lower(pattern)];
      ++(members[i] == Membership::Chosen  ? tally.chosen
         : members[i] == Membership::Other ? tally.others
                                           : tally.excluded);
    }
  }
  std::vector<std::string> patterns;
  for (size_t i = 0; i < names.size(); ++i) {
    if (members[i] != Membership::Chosen || any_matches(patterns, names[i])) continue;
    const auto wide = std::find_if(candidates[i].begin(), candidates[i].end(),
                                   [&](const std::string& p) { return will_do(tallies[to_lower(p)]); });
    patterns.push_back(wide != candidates[i].end() ? *wide : literal_pattern(names[i]));
  }
  std::stable_partition(patterns.begin(), patterns.end(), has_wildcard);
  return patterns;
}

}  // namespace

std::string literal_pattern(const std::string& name) {
  std::string pattern = printable(name);
  std::replace_if(
      pattern.begin(), pattern.end(), [](char c) { return c == '*' || c == '\\'; }, '?');
  return pattern;
}

Patterns patterns_for(const std::vector<std::string>& names, std::vector<Membership> members, bool by_ending) {
  Patterns patterns = {cover(names, members, by_ending)};
  for (size_t i = 0; i < names.size(); ++i) {
    const bool is_exception = members[i] == Membership::Other && any_matches(patterns.matching, names[i]);
    members[i] = is_exception ? Membership::Chosen : Membership::Excluded;
  }
  patterns.exceptions = cover(names, members, false);
  return patterns;
}

}  // namespace texbake::cli
