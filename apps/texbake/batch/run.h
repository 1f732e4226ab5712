#pragma once

#include "batch/batch.h"
#include "outcome.h"

namespace texbake::cli {

/// The options that say how to run and report, which `encode` and `batch` share.
std::vector<OptionSpec> run_specs();

/// For Job::wants_zstd_size.
bool wants_zstd_size(const Arguments& arguments);

/// Throws UsageError for a malformed one of those options, and warns of any that cannot have an effect.
void check_run_options(const Arguments& arguments, bool has_cache);

/// Bakes every job, or this shard's. A job that fails is reported and the others go on.
ExitStatus run_batch(const Batch& batch, const Arguments& arguments);

}  // namespace texbake::cli
