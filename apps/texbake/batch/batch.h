#pragma once

// What a manifest or a folder bake boils down to. Jobs are worked out again whenever they are needed, so that memory
// grows with no more than the names of the sources.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "job.h"

namespace texbake::cli {

/// An option, and where it was set, such as "texbake.toml:12".
struct Placed {
  Assignment assignment;
  std::string place;
};

struct BatchJob {
  Job job;
  std::string target;
  /// What job.settings were made from, in order.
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
};

}  // namespace texbake::cli
