#pragma once

// Remembers which outputs a manifest has written, so that --prune never removes anyone else's file.
//
// No run ever changes another's list, so any number can work at once without locks. Each notes an output in a journal
// of its own before writing it, which covers being killed. At its end it writes one new list of all that it knows, and
// removes those that this replaces.

#include <cstdio>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace texbake::cli {

class Ledger {
 public:
  Ledger(const std::string& state_folder, const std::string& manifest_name);

  // Any thread may call these two.

  /// Notes the output, and then has `write` write it.
  void record(const std::string& output, const std::string& source, const std::string& content_hash,
              const std::function<void()>& write);
  bool has(const std::string& output, const std::string& content_hash) const;

  /// Removes each recorded output whose source is gone, unless it has changed since or `is_wanted` still.
  void prune(const std::function<bool(const std::string& output, const std::string& source)>& is_wanted, bool dry_run);
  void save();

 private:
  struct Entry {
    std::string source;
    std::string content_hash;

    bool operator==(const Entry&) const = default;
    bool operator<(const Entry& other) const {
      return std::tie(source, content_hash) < std::tie(other.source, other.content_hash);
    }
  };

  /// Returns false if the list cannot be read.
  bool load(const std::filesystem::path& list);
  void add_to_journal(const std::string& output, const Entry& entry);
  std::string relative(const std::string& path) const;
  std::string resolved(const std::string& path) const;

  std::filesystem::path home_;
  std::filesystem::path folder_;
  /// This run's list and, with an extension, its journal.
  std::filesystem::path own_list_;
  std::vector<std::filesystem::path> replaced_lists_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> journal_ = {nullptr, std::fclose};
  mutable std::mutex mutex_;
  /// By output, which has several entries only while it is not known which write came last. Paths are relative to the
  /// manifest, so that a project can move.
  std::map<std::string, std::set<Entry>> entries_;
  bool changed_ = false;
};

}  // namespace texbake::cli
