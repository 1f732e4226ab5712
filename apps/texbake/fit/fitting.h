#pragma once

// Finds, for each texture of one target, the options with which they all fit a budget.

#include <optional>

#include "batch/batch.h"
#include "texbake/fit.h"

namespace texbake::cli {

struct SizeBudget {
  uint64_t bytes = 0;
  /// Otherwise it is GPU memory.
  bool is_download = false;
};

struct FittedTexture {
  /// As the manifest's patterns see it.
  std::string name;
  Choice choice;
};

/// The batch has one target. Throws Error if a source cannot be baked, or if the budget cannot be met. The choices'
/// bytes are exact.
std::vector<FittedTexture> fit(const Batch& batch, SizeBudget budget, uint64_t memory_budget);

}  // namespace texbake::cli
