#pragma once

#include "batch/batch.h"
#include "batch/outcome.h"

namespace texbake::cli {

/// The options that say how to run and report, which `encode` and `batch` share.
std::vector<OptionSpec> run_specs();

/// Bakes every job, or this shard's. A job that fails is reported and the others go on.
ExitStatus run_batch(const Batch& batch, const Arguments& arguments);

}  // namespace texbake::cli
