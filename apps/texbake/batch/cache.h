#pragma once

// A folder of finished outputs, named by what went into them. Files appear by rename and carry a checksum, so any
// number of runs and machines can share the folder without locks.

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "batch/batch.h"
#include "outcome.h"

namespace texbake::cli {

/// A 128-bit hash, as 32 hexadecimal digits.
std::string hash_of(Bytes bytes);

// Both keys cover `content_hashes`, which are those of Job::dependencies, and the versions that can change the output.

/// The key of an entry. Requests that come to the same plan share it, however they are spelt.
std::string plan_key(const Plan& plan, const std::vector<std::string>& content_hashes);
/// The key of a shortcut.
std::string request_key(const BatchJob& job, const std::vector<std::string>& content_hashes);

struct CacheEntry {
  /// For Plan::candidate.
  size_t candidate = 0;
  Description measurements;
  /// One for each of the plan's outputs.
  std::vector<Bytes> files;
  /// What the files of a loaded entry lie in.
  Buffer storage;
};

/// Planning needs the decoded image. A shortcut spares that, by remembering what the very same request came to.
struct Shortcut {
  std::string plan_key;
  Description description;
  std::vector<Warning> warnings;
};

class Cache {
 public:
  Cache(std::string folder, uint64_t size_limit) : folder_(std::move(folder)), size_limit_(size_limit) {}

  /// A damaged file counts as none.
  std::optional<CacheEntry> load_entry(const std::string& key) const;
  std::optional<Shortcut> load_shortcut(const std::string& key) const;
  /// A bake does not depend on its cache, so a failure only gives a warning, once.
  void store(const std::string& key, const CacheEntry& entry);
  void store(const std::string& key, const Shortcut& shortcut);
  /// Whether this very run stored the entry, for another file with the same content.
  bool is_new(const std::string& key) const;
  /// Removes the files unused for longest until the folder is within its limit. Leaves those of others alone.
  void trim() const;

 private:
  struct Content {
    Json header;
    Bytes files;
    Buffer storage;
  };

  std::string path_of(const std::string& key, std::string_view extension) const;
  std::optional<Content> load(const std::string& key, std::string_view extension) const;
  void store(const std::string& key, std::string_view extension, Json header, const std::vector<Bytes>& files);

  std::string folder_;
  uint64_t size_limit_;
  std::atomic<bool> has_warned_ = false;
  mutable std::mutex mutex_;
  std::set<std::string> new_keys_;
};

}  // namespace texbake::cli
