#include "batch/glob.h"

#include <algorithm>
#include <vector>

#include "texbake/text.h"

namespace texbake::cli {
namespace {

class Matcher {
 public:
  Matcher(std::string_view pattern, std::string_view path)
      : pattern_(to_lower(pattern)), path_(to_lower(path)), failed_((pattern.size() + 1) * (path.size() + 1)) {
    stem_begin = path.rfind('/') + 1;
    stem_end = extension_ = std::min(path.rfind('.'), path.size());
  }

  /// Whether the pattern from `p` on matches the path from `at` on.
  bool matches(size_t p, size_t at) {
    for (; p < pattern_.size() && pattern_[p] != '*'; ++p, ++at) {
      if (at == path_.size() || (pattern_[p] == '?' ? path_[at] == '/' : path_[at] != pattern_[p])) return false;
      // One character is a lead byte and its UTF-8 continuation bytes.
      while (pattern_[p] == '?' && at + 1 < path_.size() && (path_[at + 1] & 0xC0) == 0x80) ++at;
    }
    if (p == pattern_.size()) return at == path_.size();
    // Remembering failures keeps a pattern of many stars from taking exponential time.
    auto failed = failed_[p * (path_.size() + 1) + at];
    if (!failed) failed = !(pattern_.compare(p, 2, "**") == 0 ? matches_folders(p + 2, at) : matches_name(p + 1, at));
    return !failed;
  }

  size_t stem_begin;
  size_t stem_end;

 private:
  bool matches_folders(size_t rest, size_t at) {
    if (pattern_[rest] == '/' && matches(rest + 1, at)) return true;
    for (size_t end = at; end <= path_.size(); ++end) {
      if (matches(rest, end)) return true;
    }
    return false;
  }

  bool matches_name(size_t rest, size_t at) {
    for (size_t end = std::min(path_.find('/', at), path_.size()) + 1; end-- > at;) {
      if (!matches(rest, end)) continue;
      // The last star finishes first.
      if (!has_stem_ && at <= extension_) {
        stem_begin = at;
        stem_end = std::min(end, extension_);
        has_stem_ = true;
      }
      return true;
    }
    return false;
  }

  std::string pattern_;
  std::string path_;
  std::vector<bool> failed_;
  size_t extension_;
  bool has_stem_ = false;
};

}  // namespace

std::optional<std::string> match_glob(std::string_view pattern, std::string_view path) {
  Matcher matcher(without_leading_dot(pattern), path);
  if (!matcher.matches(0, 0)) return std::nullopt;
  return std::string(path.substr(matcher.stem_begin, matcher.stem_end - matcher.stem_begin));
}

}  // namespace texbake::cli
