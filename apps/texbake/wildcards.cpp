#include "wildcards.h"

#include <algorithm>
#include <filesystem>

#include "batch/glob.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

bool has_wildcard(const std::string& name) { return name.find_first_of("*?") != std::string::npos; }

std::vector<fs::path> matches_of(const fs::path& pattern) {
  if (!has_wildcard(pattern.string())) return {pattern};
  const std::string last_part = pattern.filename().string();
  std::vector<fs::path> matches;
  std::error_code is_no_folder;
  for (const fs::path& folder : matches_of(pattern.parent_path())) {
    if (last_part.empty() && fs::is_directory(folder, is_no_folder)) matches.push_back(folder);
    for (const fs::path& entry : fs::directory_iterator(folder.empty() ? "." : folder, is_no_folder)) {
      const std::string name = entry.filename().string();
      if (!name.starts_with('.') && match_glob(last_part, name)) matches.push_back(folder / name);
    }
  }
  std::sort(matches.begin(), matches.end());
  return matches;
}

}  // namespace

std::vector<std::string> expand_wildcards(const std::vector<std::string>& names) {
  std::vector<std::string> expanded;
  for (const std::string& name : names) {
    const std::vector<fs::path> matches = has_wildcard(name) ? matches_of(name) : std::vector<fs::path>();
    for (const fs::path& match : matches) expanded.push_back(match.generic_string());
    if (matches.empty()) expanded.push_back(name);
  }
  return expanded;
}

}  // namespace texbake::cli
