#pragma once

#include "batch/batch.h"
#include "outcome.h"

namespace texbake::cli {

inline constexpr OptionSpec kMemoryOption = {
    "memory", 0, "SIZE",
    "Work on fewer files at once to stay within this size. Default: 4G, or 3/4 of a container's limit",
    "Many textures"};

uint64_t memory_budget(const Arguments& arguments);

/// The options that say how to run and report, which `encode`, `batch` and `gltf` share.
std::vector<OptionSpec> run_specs();

/// For Job::wants_zstd_size.
bool wants_zstd_size(const Arguments& arguments);

/// Throws UsageError for a malformed one of those options, and warns of any that cannot have an effect.
void check_run_options(const Arguments& arguments, bool has_cache);

/// Bakes every job, or this shard's. A job that fails is reported and the others go on.
ExitStatus run_batch(const Batch& batch, const Arguments& arguments);

}  // namespace texbake::cli
