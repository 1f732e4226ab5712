#pragma once

// Remembers which outputs a manifest has written, so that --prune never removes anyone else's file.

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace texbake::cli {

class Ledger {
 public:
  /// Each shard keeps a list of its own, so that shards which run at once lose nothing.
  Ledger(const std::string& state_folder, const std::string& manifest_name, const std::string& shard);

  /// Any thread may call it.
  void record(const std::string& output, const std::string& source, const std::string& content_hash);
  void save();

  /// Removes each recorded output whose source is gone, unless it has changed since or is `wanted` from another.
  void prune(const std::function<bool(const std::string& output)>& wanted, bool dry_run);

 private:
  struct Entry {
    std::string source;
    std::string content_hash;

    bool operator==(const Entry&) const = default;
  };
  /// By output. Paths are relative to the manifest, so that a project can move.
  using Entries = std::map<std::string, Entry>;

  static Entries load(const std::string& path);
  static void store(const std::string& path, const Entries& entries);
  std::string relative(const std::string& path) const;

  std::filesystem::path home_;
  std::filesystem::path folder_;
  std::string path_;
  std::mutex mutex_;
  Entries entries_;
  bool changed_ = false;
};

}  // namespace texbake::cli
