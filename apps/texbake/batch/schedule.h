#pragma once

// Decides, before any work, that a batch is sound, who does which part of it, and in what order.

#include <cstdint>
#include <set>

#include "batch/batch.h"
#include "batch/model_source.h"

namespace texbake::cli {

/// One source with all its jobs.
struct WorkItem {
  size_t source = 0;
  /// Estimates, from the image's header and the settings alone, and so the same on every machine.
  uint64_t cost = 0;
  uint64_t memory = 0;
  /// The files that a model links to.
  std::vector<std::string> links;
};

/// For work that only decodes the file.
WorkItem item_to_read(size_t source, const std::string& path);

void sort_costliest_first(std::vector<WorkItem>& items);

struct Schedule {
  /// Costliest first.
  std::vector<WorkItem> items;
  /// Every output that the whole batch may write.
  std::set<std::string> outputs;
};

/// Throws UsageError if a job is unsound, or if any two of its outputs, inputs and `other_outputs` are one file.
Schedule make_schedule(const Batch& batch, const std::vector<std::string>& other_outputs);

/// One for each job, costliest first. WorkItem::source is the job's index.
std::vector<WorkItem> work_items(const ModelSource& model, const std::vector<ImageJob>& jobs);

/// Counts from 1.
struct Shard {
  int index = 1;
  int count = 1;
};

/// The shard's part of items that are sorted costliest first.
std::vector<WorkItem> items_of(Shard shard, const std::vector<WorkItem>& items);

/// Runs the items on the thread pool, as many at once as the memory budget allows, and always at least one.
void run_within_budget(std::vector<WorkItem> items, uint64_t budget, const std::function<void(const WorkItem&)>& work);

}  // namespace texbake::cli
