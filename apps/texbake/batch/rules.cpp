#include "batch/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "batch/model_source.h"
#include "batch/rule_index.h"
#include "files.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

std::string replaced(std::string text, std::string_view placeholder, std::string_view value) {
  for (size_t at = text.find(placeholder); at != std::string::npos; at = text.find(placeholder, at + value.size())) {
    text.replace(at, placeholder.size(), value);
  }
  return text;
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative =
      fs::absolute(path).lexically_normal().lexically_relative(fs::absolute(folder).lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

std::vector<ManifestTarget> chosen_targets(const Manifest& manifest, const std::vector<std::string>& names) {
  if (names.empty()) return manifest.targets.empty() ? std::vector<ManifestTarget>(1) : manifest.targets;
  std::vector<ManifestTarget> targets;
  for (const std::string& name : std::set(names.begin(), names.end())) {
    const auto own = std::find_if(manifest.targets.begin(), manifest.targets.end(),
                                  [&](const ManifestTarget& t) { return t.name == name; });
    if (own == manifest.targets.end() && find_target(name) == nullptr) {
      throw UsageError(
          fmt::format("{}: there is no [target.{}], and no built-in target of that name; 'texbake formats' lists those",
                      manifest.path, name));
    }
    const ManifestTarget built_in = {name, {{{"target", name}, std::string(kCommandLine)}}};
    targets.push_back(own != manifest.targets.end() ? *own : built_in);
  }
  return targets;
}

/// A manifest together with the files that it finds.
class Tree {
 public:
  Tree(Manifest manifest, const std::vector<std::string>& target_names, std::vector<Option> overrides)
      : manifest_(std::move(manifest)),
        targets_(chosen_targets(manifest_, target_names)),
        overrides_(std::move(overrides)),
        home_(fs::path(manifest_.path).parent_path()),
        source_((home_ / manifest_.source).lexically_normal()) {
    std::vector<std::string> outputs;
    for (const auto* list : {&manifest_.targets, &targets_}) {
      for (const ManifestTarget& target : *list) outputs.push_back(output_folder(target.name).generic_string());
    }
    outputs.push_back(output_folder("").generic_string());
    listing_ = list_sources(source_.generic_string(), manifest_.sources, outputs);
    for (const std::string& name : names()) by_lower_case_.emplace(to_lower(name), &name);
    matches_ = match_rules(manifest_.rules, names());
    find_consumed_files();
  }

  const Listing& listing() const { return listing_; }
  const std::vector<std::string>& names() const { return listing_.names; }
  std::string path_of(const std::string& name) const { return (source_ / name).lexically_normal().generic_string(); }

  std::vector<BatchJob> jobs_of(size_t source) const {
    std::vector<BatchJob> jobs;
    for (const ManifestTarget& target : targets_) {
      Draft draft = draft_for(source, target);
      const bool is_consumed = !draft.consumes && consumed_.contains({target.name, path_of(names()[source])});
      if (!draft.skip && !is_consumed) jobs.push_back(finished(std::move(draft), target.name));
    }
    return jobs;
  }

  /// Of every target in the manifest, whichever this run is for.
  std::set<std::string> outputs_of_all_targets() const {
    const Tree whole(manifest_, {}, overrides_);
    std::set<std::string> outputs;
    // Without targets of its own, a manifest may leave even the container to the command line.
    for (size_t source = 0; source < whole.names().size() && !manifest_.targets.empty(); ++source) {
      for (const BatchJob& job : whole.jobs_of(source)) {
        for (std::string& output : job.job.possible_outputs()) outputs.insert(std::move(output));
      }
    }
    return outputs;
  }

  bool is_in_an_output_folder(const fs::path& output) const {
    return std::any_of(targets_.begin(), targets_.end(),
                       [&](const ManifestTarget& target) { return is_inside(output, output_folder(target.name)); });
  }

  /// Whether a source that lay outside the source folder is now inside it, as when the folder has been renamed.
  bool has_moved_in(const fs::path& old_source) const {
    if (is_inside(old_source, source_)) return false;
    const std::string path = '/' + old_source.generic_string();
    for (size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
      if (std::binary_search(names().begin(), names().end(), path.substr(slash + 1))) return true;
    }
    return false;
  }

  void report_idle_rules() const {
    std::vector<bool> has_match(manifest_.rules.size());
    for (const std::vector<RuleMatch>& matches : matches_) {
      for (const RuleMatch& match : matches) has_match[match.rule] = true;
    }
    for (size_t i = 0; i < has_match.size(); ++i) {
      const Rule& rule = manifest_.rules[i];
      if (has_match[i]) continue;
      complain(fmt::format("{}: the rule for \"{}\" matches nothing in {}", rule.place, rule.patterns.front(),
                           source_.generic_string()));
    }
  }

  void check_has_sources() const {
    about(manifest_.path, [&] { check_found_something(listing_, source_.generic_string()); });
  }

 private:
  /// What the rules say about one file for one target, not yet checked as a whole.
  struct Draft {
    std::vector<std::string> inputs;
    /// Relative to the output folder, without the container's extension.
    fs::path output;
    std::vector<Placed> options;
    Recipe recipe;
    std::string output_place;
    bool skip = false;
    double importance = 1;
    ModelOptions model;
    /// It takes inputs or channels from files that a rule names.
    bool consumes = false;
  };

  fs::path output_folder(const std::string& target) const {
    return (home_ / replaced(manifest_.output.option.value, "{target}", target)).lexically_normal();
  }

  /// A file that a rule names. Letter case may differ, as it may in patterns.
  std::string path_beside(const std::string& matched, const std::string& pattern, const std::string& stem) const {
    const std::string name =
        (fs::path(matched).parent_path() / replaced(pattern, "{stem}", stem)).lexically_normal().generic_string();
    const auto other_case = by_lower_case_.find(to_lower(name));
    const bool is_exact = std::binary_search(names().begin(), names().end(), name);
    return path_of(is_exact || other_case == by_lower_case_.end() ? name : *other_case->second);
  }

  void add_options(Draft& draft, const std::vector<Placed>& options, const std::string& name,
                   const std::string& stem) const {
    for (Placed placed : options) {
      if (placed.option.value != kUnset) {
        placed.option =
            with_input_renamed(placed.option, [&](const std::string& file) { return path_beside(name, file, stem); });
      }
      add_or_unset(draft.options, std::move(placed));
    }
  }

  void apply(const Rule& rule, const std::string& name, const std::string& stem, const std::string& target,
             Draft& draft) const {
    add_options(draft, rule.options, name, stem);
    draft.skip = rule.skip.value_or(draft.skip);
    draft.importance = rule.importance.value_or(draft.importance);
    draft.model.keeps_originals = rule.keeps_originals.value_or(draft.model.keeps_originals);
    draft.model.allows_outside = rule.allows_outside.value_or(draft.model.allows_outside);
    if (rule.output) {
      const std::string output = replaced(replaced(rule.output->option.value, "{target}", target), "{stem}", stem);
      draft.output = (fs::path(name).parent_path() / output).lexically_normal();
      draft.output_place = rule.output->place;
    }
    if (!rule.inputs) return;
    draft.inputs.clear();
    for (const std::string& input : *rule.inputs) draft.inputs.push_back(path_beside(name, input, stem));
    draft.consumes = true;
  }

  Draft draft_for(size_t source, const ManifestTarget& target) const {
    const std::string& name = names()[source];
    Draft draft = {.inputs = {path_of(name)},
                   .output = fs::path(name).replace_extension(),
                   .output_place = manifest_.output.place};
    const std::string own_stem = draft.output.filename().generic_string();
    add_options(draft, manifest_.defaults, name, own_stem);
    add_options(draft, target.options, name, own_stem);
    for (const RuleMatch& match : matches_[source]) {
      const Rule& rule = manifest_.rules[match.rule];
      if (rule.targets.empty() || std::count(rule.targets.begin(), rule.targets.end(), target.name) > 0)
        apply(rule, name, match.stem, target.name, draft);
    }
    for (const Option& option : overrides_) add_options(draft, {{option, std::string(kCommandLine)}}, name, own_stem);
    draft.recipe = recipe_of(draft.options);
    const auto names_file = [](const std::optional<ChannelFill>& fill) { return fill && !fill->image.empty(); };
    const auto& fills = draft.recipe.channels;
    draft.consumes = draft.consumes || std::any_of(fills.begin(), fills.end(), names_file);
    return draft;
  }

  /// A normal map that only widens roughness is still wanted by itself.
  void find_consumed_files() {
    for (const ManifestTarget& target : targets_) {
      for (size_t source = 0; source < names().size(); ++source) {
        Draft draft = draft_for(source, target);
        if (!draft.consumes || draft.skip) continue;
        draft.recipe.roughness_from.reset();
        for (std::string& file : Job{draft.inputs, "", draft.recipe}.dependencies())
          consumed_.emplace(target.name, std::move(file));
      }
    }
  }

  /// That of the container, once the options are known to be sound.
  std::string checked_extension(const Draft& draft) const {
    const auto is_in_manifest = [](const Placed& placed) { return placed.place != kCommandLine; };
    const auto last = std::find_if(draft.options.rbegin(), draft.options.rend(), is_in_manifest);
    const std::string place = last == draft.options.rend() ? manifest_.path : last->place;
    if (!draft.recipe.format && draft.recipe.target == nullptr) {
      throw UsageError(
          fmt::format("{}: nothing says which container {} gets; add format = \"dds\" or a built-in [target.NAME]",
                      place, draft.inputs.front()));
    }
    about(fmt::format("{}: for {}", place, draft.inputs.front()), [&] { check_recipe(draft.recipe, all_headers()); });
    return fmt::format(".{}", extension_for(draft.recipe, all_headers()));
  }

  /// A model keeps its form, unless its new name says otherwise.
  static std::string model_extension(const Draft& draft) {
    return '.' + extension_of(has_model_extension(draft.output.generic_string()) ? draft.output.generic_string()
                                                                                 : draft.inputs.front());
  }

  BatchJob finished(Draft draft, const std::string& target) const {
    if (draft.output.has_root_path() || draft.output.empty() || *draft.output.begin() == ".." ||
        !draft.output.has_filename()) {
      throw UsageError(fmt::format("{}: the output {} lies outside the output folder; give a name inside it",
                                   draft.output_place, draft.output.generic_string()));
    }
    const bool is_model = draft.inputs.size() == 1 && has_model_extension(draft.inputs.front());
    const std::string output = (output_folder(target) / draft.output).lexically_normal().generic_string();
    const std::string extension = is_model ? model_extension(draft) : checked_extension(draft);
    const bool has_extension = draft.output_place != manifest_.output.place && output.ends_with(extension);
    return {{draft.inputs, has_extension ? output : output + extension, is_model ? Recipe() : draft.recipe, as_key},
            target,
            std::move(draft.options),
            draft.output_place,
            is_model ? std::optional(draft.model) : std::nullopt,
            draft.importance};
  }

  Manifest manifest_;
  std::vector<ManifestTarget> targets_;
  std::vector<Option> overrides_;
  fs::path home_;
  fs::path source_;
  Listing listing_;
  /// For each name.
  std::vector<std::vector<RuleMatch>> matches_;
  std::map<std::string, const std::string*> by_lower_case_;
  /// Target and path.
  std::set<std::pair<std::string, std::string>> consumed_;
};

}  // namespace

Batch manifest_batch(Manifest manifest, const Selection& selection) {
  const fs::path path = manifest.path;
  const auto tree = std::make_shared<const Tree>(std::move(manifest), selection.targets, selection.overrides);
  tree->check_has_sources();
  tree->report_idle_rules();
  Batch batch = {.passed_over = tree->listing().passed_over,
                 .dependencies = tree->listing().folders,
                 .state_folder = (path.parent_path() / ".texbake-cache").generic_string(),
                 .name = path.filename().generic_string()};
  batch.dependencies.insert(batch.dependencies.begin(), path.generic_string());
  for (const std::string& name : tree->names()) {
    batch.sources.push_back(tree->path_of(name));
    batch.names.push_back(name);
  }
  batch.jobs_of = [tree](size_t source) { return tree->jobs_of(source); };
  batch.is_wanted_elsewhere = [tree, outputs = std::optional<std::set<std::string>>()](
                                  const std::string& output, const std::string& old_source) mutable {
    if (!outputs) outputs = tree->outputs_of_all_targets();
    return outputs->contains(output) || (!tree->is_in_an_output_folder(output) && tree->has_moved_in(old_source));
  };
  return batch;
}

}  // namespace texbake::cli
