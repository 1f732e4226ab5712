#pragma once

#include <map>

#include "batch/cache.h"
#include "outcome.h"

namespace texbake::cli {

/// Takes the jobs of one source from the cache or through the encoder to their files.
class SourceBake {
 public:
  /// Takes the content of each of a job's files. It may add warnings to the outcome.
  using Deliver = std::function<void(const Job& job, const std::vector<Bytes>& files, Outcome& outcome)>;

  /// The cache may be null.
  SourceBake(Cache* cache, Deliver deliver) : cache_(cache), deliver_(std::move(deliver)) {}

  InputFiles& files() { return baker_.files(); }

  struct Result {
    Outcome outcome;
    /// Empty if the job failed, or came from the cache and was not to be measured.
    std::optional<Baked> baked;
  };

  // In both, a failure becomes the outcome.

  /// `needs_pictures` asks for Result::baked even from the cache.
  Result run(const BatchJob& job, bool needs_pictures);
  /// Goes no further than the plan.
  Result dry_run(const BatchJob& batch_job);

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
  Deliver deliver_;
  JobBaker baker_;
  std::map<std::string, std::string> content_hashes_;
};

}  // namespace texbake::cli
