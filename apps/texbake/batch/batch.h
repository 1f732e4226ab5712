#pragma once

// What a manifest or a folder bake boils down to. Jobs are worked out again whenever they are needed, so that memory
// grows with no more than the names of the sources.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "command.h"
#include "job.h"

namespace texbake::cli {

/// An option, and where it was set, such as "texbake.toml:12". One that the command implies has no place.
struct Placed {
  Option option;
  std::string place;
};

struct BatchJob {
  Job job;
  std::string target;
  /// What job.recipe was made from, in order.
  std::vector<Placed> options;
  /// Where the output's name was set.
  std::string place;
};

struct Batch {
  std::vector<std::string> sources;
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
