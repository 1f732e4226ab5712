#include "batch/rule_index.h"

#include <algorithm>
#include <map>

#include "batch/glob.h"
#include "texbake/text.h"
#include "texbake/threads.h"

namespace texbake::cli {

std::vector<std::vector<RuleMatch>> match_rules(const std::vector<Rule>& rules, const std::vector<std::string>& names) {
  // A rule, and the place of a pattern in it.
  using Pattern = std::pair<size_t, size_t>;
  std::vector<Pattern> with_wildcards;
  std::map<std::string, std::vector<Pattern>> literal;
  for (size_t rule = 0; rule < rules.size(); ++rule) {
    for (size_t i = 0; i < rules[rule].patterns.size(); ++i) {
      const std::string_view pattern = without_leading_dot(rules[rule].patterns[i]);
      (has_wildcard(pattern) ? with_wildcards : literal[to_lower(pattern)]).emplace_back(rule, i);
    }
  }
  std::vector<std::vector<RuleMatch>> matches(names.size());
  parallel_for(names.size(), [&](size_t name) {
    std::vector<Pattern> candidates = with_wildcards;
    if (const auto found = literal.find(to_lower(names[name])); found != literal.end()) {
      candidates.insert(candidates.end(), found->second.begin(), found->second.end());
      std::sort(candidates.begin(), candidates.end());
    }
    for (const auto& [rule, i] : candidates) {
      if (!matches[name].empty() && matches[name].back().rule == rule) continue;
      if (std::optional<std::string> stem = match_glob(rules[rule].patterns[i], names[name]))
        matches[name].push_back({rule, std::move(*stem)});
    }
  });
  return matches;
}

}  // namespace texbake::cli
