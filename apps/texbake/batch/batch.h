#pragma once

// What a manifest or a folder bake boils down to. Jobs are worked out again whenever they are needed, so that memory
// grows with no more than the names of the sources.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "batch/image_tree.h"
#include "command.h"
#include "job.h"

namespace texbake::cli {

/// An option, and where it was set, such as "texbake.toml:12". One that the command implies has no place.
struct Placed {
  Option option;
  std::string place;
};

inline constexpr std::string_view kCommandLine = "the command line";
/// In a manifest, the value that takes back what earlier sections said of a key.
inline constexpr std::string_view kUnset = "none";

void add_or_unset(std::vector<Placed>& options, Placed placed);
Recipe recipe_of(const std::vector<Placed>& options);

/// Options for those images of a model that match one of the patterns and serve one of the slots. An empty list takes
/// any.
struct ImageRule {
  std::string place;
  std::vector<std::string> patterns;
  std::vector<std::string> slots;
  std::optional<bool> skip;
  std::vector<Placed> options;
};

struct ModelOptions {
  bool keeps_originals = false;
  bool allows_outside = false;
  std::vector<ImageRule> rules;
};

struct BatchJob {
  Job job;
  std::string target;
  /// What job.recipe was made from, in order.
  std::vector<Placed> options;
  /// Where the output's name was set.
  std::string place;
  /// Set if the input and the output are glTF models.
  std::optional<ModelOptions> model;
  /// How much its error counts when a budget is shared out.
  double importance = 1;
  /// Why it must fail, if that is known before it starts.
  std::optional<Diagnostic> refusal;
};

struct Batch {
  std::vector<std::string> sources;
  /// For a manifest: the same as its patterns see them.
  std::vector<std::string> names;
  /// The files beside the sources that are of other kinds.
  KindCounts passed_over;
  /// Any thread may call it.
  std::function<std::vector<BatchJob>(size_t source)> jobs_of;
  /// Files and folders whose change may change the jobs.
  std::vector<std::string> dependencies;
  /// Where a manifest keeps its default cache and the list of what it has written.
  std::optional<std::string> state_folder;
  std::string name;
  /// For --prune: whether a run for other targets, or into another folder, would still make an output, from a source
  /// that has been moved or replaced.
  std::function<bool(const std::string& output, const std::string& old_source)> is_wanted_elsewhere;
};

}  // namespace texbake::cli
