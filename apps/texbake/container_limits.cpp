#include "container_limits.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "texbake/text.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

/// Empty if it is absent. The kernel's files state no size.
std::string text_of(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.string().c_str(), "r"), std::fclose);
  std::array<char, 8192> text;
  return {text.data(), file != nullptr ? std::fread(text.data(), 1, text.size(), file.get()) : 0};
}

/// Empty for "max" and -1, which both mean no limit.
std::optional<double> number_in(std::string_view text) {
  uint64_t number = 0;
  const bool is_number = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return is_number && number > 0 ? std::optional(static_cast<double>(number)) : std::nullopt;
}

using LimitReader = std::function<std::optional<double>(const fs::path& group)>;

/// A group's ancestors limit it too. Inside a container the root is often all of them that can be seen.
std::optional<double> tightest(std::string_view controller, const LimitReader& version_1,
                               const LimitReader& version_2) {
  std::optional<double> least;
  const std::string groups = text_of("/proc/self/cgroup");
  for (const std::string_view line : split(groups, '\n')) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::vector<std::string_view> controllers = split(fields[1], ',');
    const bool is_version_2 = fields[1].empty();
    if (!is_version_2 && std::count(controllers.begin(), controllers.end(), controller) == 0) continue;
    const fs::path root = fs::path("/sys/fs/cgroup") / fields[1];
    for (fs::path group = fs::path(line.substr(fields[2].data() - line.data())).relative_path();;
         group = group.parent_path()) {
      const std::optional<double> limit = (is_version_2 ? version_2 : version_1)(root / group);
      if (limit && (!least || limit < least)) least = limit;
      if (group.empty()) break;
    }
  }
  return least;
}

std::optional<double> ratio(std::string_view quota, std::string_view period) {
  return number_in(quota) && number_in(period) ? std::optional(*number_in(quota) / *number_in(period)) : std::nullopt;
}

}  // namespace

std::optional<int> core_limit() {
  const std::optional<double> cores = tightest(
      "cpu",
      [](const fs::path& group) {
        return ratio(text_of(group / "cpu.cfs_quota_us"), text_of(group / "cpu.cfs_period_us"));
      },
      [](const fs::path& group) {
        const std::string both = text_of(group / "cpu.max");
        return ratio(both, split(both, ' ').back());
      });
  return cores ? std::optional(static_cast<int>(std::ceil(std::min(*cores, 1e6)))) : std::nullopt;
}

std::optional<uint64_t> memory_limit() {
  const std::optional<double> bytes = tightest(
      "memory", [](const fs::path& group) { return number_in(text_of(group / "memory.limit_in_bytes")); },
      [](const fs::path& group) { return number_in(text_of(group / "memory.max")); });
  // Version 1 has no word for no limit, only a huge number.
  return bytes && *bytes < 0x1p62 ? std::optional(static_cast<uint64_t>(*bytes)) : std::nullopt;
}

}  // namespace texbake::cli
