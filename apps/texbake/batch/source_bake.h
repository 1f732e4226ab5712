#pragma once

#include <map>

#include "batch/cache.h"
#include "batch/ledger.h"
#include "batch/outcome.h"

namespace texbake::cli {

/// Takes the jobs of one source from the cache or through the encoder to their files.
class SourceBake {
 public:
  /// Either may be null.
  SourceBake(Cache* cache, Ledger* ledger, std::string source)
      : cache_(cache), ledger_(ledger), source_(std::move(source)) {}

  struct Result {
    Outcome outcome;
    /// Empty if the job failed, or came from the cache and was not to be measured.
    std::optional<Baked> baked;
  };

  /// A failure becomes the outcome. `needs_pictures` asks for Result::baked even from the cache.
  Result run(const BatchJob& job, bool needs_pictures);

 private:
  void bake(const BatchJob& job, bool needs_pictures, Result& result);
  std::string key_for(const BatchJob& job);
  Baked measure_cached(const Job& job, const CacheEntry& entry);
  size_t write_outputs(const Job& job, const CacheEntry& entry) const;

  Cache* cache_;
  Ledger* ledger_;
  std::string source_;
  Baker baker_;
  std::map<std::string, std::string> content_hashes_;
};

}  // namespace texbake::cli
