#pragma once

#include <map>

#include "batch/cache.h"
#include "batch/ledger.h"
#include "outcome.h"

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

  // In both, a failure becomes the outcome.

  /// `needs_pictures` asks for Result::baked even from the cache.
  Result run(const BatchJob& job, bool needs_pictures);
  /// Goes no further than the plan.
  Result dry_run(const Job& job);

 private:
  Result bake(const BatchJob& job, bool needs_pictures);
  std::vector<std::string> content_hashes(const Job& job);
  std::optional<Outcome> take_shortcut(const Job& job, const std::string& key);
  Result from_entry(const Job& job, const Plan& plan, const CacheEntry& entry);
  /// `key` is where the cache, if there is one, is to keep the result.
  Result store_and_write(const Job& job, Baked baked, const std::string& key, const std::string& shortcut_key);
  Outcome::Kind kind_of_hit(const std::string& key) const;
  void write_outputs(const Job& job, const std::vector<Bytes>& files, Outcome& outcome) const;

  Cache* cache_;
  Ledger* ledger_;
  std::string source_;
  JobBaker baker_;
  std::map<std::string, std::string> content_hashes_;
};

}  // namespace texbake::cli
