#pragma once

#include "batch/manifest.h"

namespace texbake::cli {

struct RuleMatch {
  size_t rule = 0;
  /// As match_glob gives it.
  std::string stem;
};

/// For each name, the rules that match it, in order. A rule for every single file costs little.
std::vector<std::vector<RuleMatch>> match_rules(const std::vector<Rule>& rules, const std::vector<std::string>& names);

}  // namespace texbake::cli
