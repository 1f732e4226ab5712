#pragma once

// A folder of finished outputs, named by what went into them. Entries appear by rename and carry a checksum, so any
// number of runs and machines can share the folder without locks.

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "batch/batch.h"

namespace texbake::cli {

/// A 128-bit hash, as 32 hexadecimal digits.
std::string hash_of(Bytes bytes);

/// Covers the content of every input, all settings, and the versions that can change the output.
/// `content_hashes` are those of job.dependencies().
std::string cache_key(const BatchJob& job, const std::vector<std::string>& content_hashes);

struct CacheEntry {
  Record facts;
  std::string summary;
  /// In the order of Job::possible_outputs.
  std::vector<Bytes> files;
  /// What the files of a loaded entry lie in.
  Buffer storage;
};

class Cache {
 public:
  Cache(std::string folder, uint64_t size_limit) : folder_(std::move(folder)), size_limit_(size_limit) {}

  /// A damaged entry counts as none.
  std::optional<CacheEntry> load(const std::string& key) const;
  /// A bake does not depend on its cache, so a failure only gives a warning, once.
  void store(const std::string& key, const CacheEntry& entry);
  /// Whether this very run stored the entry, for another file with the same content.
  bool is_new(const std::string& key) const;
  /// Removes the entries unused for longest until the folder is within its limit. Leaves other files alone.
  void trim() const;

 private:
  std::string path_of(const std::string& key) const;

  std::string folder_;
  uint64_t size_limit_;
  std::atomic<bool> has_warned_ = false;
  mutable std::mutex mutex_;
  std::set<std::string> new_keys_;
};

}  // namespace texbake::cli
