#include "init/starter.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "batch/model_source.h"
#include "files.h"
#include "init/patterns.h"
#include "json_text.h"

namespace texbake::cli {
namespace {

std::string toml_list(const std::vector<std::string>& texts) {
  constexpr size_t kWidth = 100;
  if (texts.size() == 1) return json_string(texts.front());
  std::vector<std::string> quoted;
  quoted.reserve(texts.size());
  for (const std::string& text : texts) quoted.push_back(json_string(text));
  std::string line = fmt::format("[{}]", fmt::join(quoted, ", "));
  return line.size() < kWidth ? line : fmt::format("[\n  {},\n]", fmt::join(quoted, ",\n  "));
}

std::string count_of_files(size_t count) { return fmt::format("{} file{}", count, count == 1 ? "" : "s"); }

class Writer {
 public:
  explicit Writer(const SurveyedTree& tree) : tree_(tree), guesses_(guess_uses(tree.images)) {
    for (const ImageTraits& image : tree.images) names_.push_back(image.name);
    for (size_t i = 0; i < names_.size(); ++i) {
      if (tree.images[i].extent.area() == 0) guesses_[i] = {};
    }
  }

  Starter write() {
    add_advice();
    settle_collisions();
    skip_unreadable();
    add_doubts();
    return starter_;
  }

 private:
  /// An exception takes the advice's keys back, so it cannot be a file that other advice sets them for.
  Membership membership(size_t file, const Advice& advice) const {
    for (const Advice& own : guesses_[file].advice) {
      if (own.reason == advice.reason) return Membership::Chosen;
      if (own.options.front().name == advice.options.front().name) return Membership::Excluded;
    }
    return Membership::Other;
  }

  void add_rule(std::string_view reason, const std::vector<std::string>& patterns, const std::vector<Option>& options) {
    starter_.rules += fmt::format("\n[[rule]]  # {}\nmatch = {}\n", reason, toml_list(patterns));
    for (const Option& option : options) starter_.rules += as_key(option) + '\n';
  }

  void add_rule_for(const Advice& advice, const std::function<Membership(size_t file)>& membership_of) {
    std::vector<Membership> members(names_.size());
    for (size_t i = 0; i < names_.size(); ++i) members[i] = membership_of(i);
    const std::string finding = fmt::format(
        "{}: {}", advice.reason, count_of_files(std::count(members.begin(), members.end(), Membership::Chosen)));
    starter_.findings.push_back(finding);
    const Patterns patterns = patterns_for(names_, members, !advice.goes_by_folder);
    add_rule(finding, patterns.matching, advice.options);
    if (patterns.exceptions.empty()) return;
    std::vector<Option> undone = advice.options;
    for (Option& option : undone) option.value = kUnset;
    add_rule("The exceptions to that rule", patterns.exceptions, undone);
  }

  void add_advice() {
    // What adds to other advice comes after it.
    std::map<std::pair<size_t, std::string_view>, const Advice*> kinds;
    for (const Guess& guess : guesses_) {
      for (size_t i = 0; i < guess.advice.size(); ++i)
        kinds.emplace(std::pair(std::min<size_t>(i, 1), guess.advice[i].reason), &guess.advice[i]);
    }
    for (const auto& kind : kinds) add_rule_for(*kind.second, [&](size_t i) { return membership(i, *kind.second); });
  }

  /// Of "wall.png" and "wall.jpg", the one that is likelier to be the original keeps the plain name.
  void settle_collisions() {
    const Kinds by_preference = {"png", "tga", "exr", "hdr", "tif", "tiff", "psd", "bmp"};
    const auto rank = [&](size_t i) {
      return std::find(by_preference.begin(), by_preference.end(), extension_of(names_[i])) - by_preference.begin();
    };
    std::map<std::string, std::vector<size_t>> by_stem;
    for (size_t i = 0; i < names_.size(); ++i) {
      if (!tree_.failures.contains(i) && !has_model_extension(names_[i]))
        by_stem[std::filesystem::path(names_[i]).replace_extension().generic_string()].push_back(i);
    }
    std::map<std::string, std::vector<std::string>> renamed;
    for (auto& [stem, files] : by_stem) {
      std::stable_sort(files.begin(), files.end(), [&](size_t a, size_t b) { return rank(a) < rank(b); });
      for (const size_t i : std::span(files).subspan(1))
        renamed[extension_of(names_[i])].push_back(literal_pattern(names_[i]));
    }
    for (const auto& [extension, files] : renamed) {
      starter_.findings.push_back(
          fmt::format(".{} with the same name as another image: {}", extension, count_of_files(files.size())));
      add_rule(starter_.findings.back(), files, {{"output", "{stem}_" + extension}});
    }
  }

  void skip_unreadable() {
    if (tree_.failures.empty()) return;
    add_rule_for({"Could not be read", {{"skip", "true"}}},
                 [&](size_t i) { return tree_.failures.contains(i) ? Membership::Chosen : Membership::Excluded; });
    for (const auto& [index, failure] : tree_.failures) starter_.doubts.push_back("Skipped " + failure);
  }

  void add_doubts() {
    constexpr size_t kMostNamed = 12;
    std::map<std::string_view, std::vector<std::string>> doubts;
    for (size_t i = 0; i < names_.size(); ++i) {
      if (!guesses_[i].doubt.empty()) doubts[guesses_[i].doubt].push_back(literal_pattern(names_[i]));
    }
    for (auto& [doubt, files] : doubts) {
      starter_.doubts.push_back(fmt::format("{}, {}:", count_of_files(files.size()), doubt));
      for (size_t i = 0; i < std::min(files.size(), kMostNamed); ++i) starter_.doubts.push_back("  " + files[i]);
      if (files.size() > kMostNamed) starter_.doubts.push_back(fmt::format("  and {} more", files.size() - kMostNamed));
    }
  }

  const SurveyedTree& tree_;
  std::vector<Guess> guesses_;
  std::vector<std::string> names_;
  Starter starter_;
};

}  // namespace

Starter starter_for(const SurveyedTree& tree) { return Writer(tree).write(); }

}  // namespace texbake::cli
