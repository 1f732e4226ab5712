#pragma once

#include "batch/delivery.h"
#include "batch/source_bake.h"

namespace texbake::cli {

/// What the jobs of a run share.
struct RunContext {
  /// Null without a cache.
  Cache* cache = nullptr;
  uint64_t memory_budget = 0;
  bool is_dry_run = false;
  bool needs_pictures = false;
};

/// Told of each image, from any thread, and last of the model. `part` puts them in order.
using PartReport = std::function<void(size_t part, const BatchJob& job, SourceBake::Result result)>;

/// Bakes a model's images side by side, and writes the model if none fails.
void bake_model(const BatchJob& job, const RunContext& context, const Delivery& delivery, const PartReport& report);

}  // namespace texbake::cli
