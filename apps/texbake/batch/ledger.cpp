#include "batch/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "batch/cache.h"
#include "files.h"
#include "platform.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kJournalExtension = ".journal";

/// The three fields of an entry each end with a zero byte, the one character that no name has.
std::string entry_text(const std::string& output, const std::string& source, const std::string& content_hash) {
  return fmt::format("{1}{0}{2}{0}{3}{0}", '\0', output, source, content_hash);
}

/// Its run may still be going, unless it has been quiet for very long.
bool is_live_journal(const fs::directory_entry& list) {
  std::error_code vanished;
  return list.path().extension() == kJournalExtension &&
         fs::file_time_type::clock::now() - list.last_write_time(vanished) < std::chrono::hours(24);
}

}  // namespace

Ledger::Ledger(const std::string& state_folder, const std::string& manifest_name)
    : home_(fs::path(state_folder).parent_path()),
      folder_(fs::path(state_folder) / "outputs" / manifest_name),
      own_list_(folder_ / random_name()) {
  std::error_code no_ledger_yet;
  for (const fs::directory_entry& list : fs::directory_iterator(folder_, no_ledger_yet)) {
    if (list.path().filename().string().starts_with('.')) continue;  // It is still being written.
    if (load(list.path()) && !is_live_journal(list)) replaced_lists_.push_back(list.path());
  }
  changed_ = replaced_lists_.size() > 1;
}

bool Ledger::load(const fs::path& list) {
  const std::optional<Buffer> file = try_read_file(list.string());
  if (!file) return false;
  const std::vector<std::string_view> fields = split(as_text(file->bytes()), '\0');
  for (size_t i = 0; i + 3 < fields.size(); i += 3)
    entries_[std::string(fields[i])].insert({std::string(fields[i + 1]), std::string(fields[i + 2])});
  return true;
}

std::string Ledger::relative(const std::string& path) const {
  return fs::path(path).lexically_proximate(home_.lexically_normal()).generic_string();
}

std::string Ledger::resolved(const std::string& path) const {
  return (home_ / path).lexically_normal().generic_string();
}

/// A failure here goes unsaid. It matters only if the run is killed too, and `save` reports the same trouble.
void Ledger::add_to_journal(const std::string& output, const Entry& entry) {
  if (journal_ == nullptr) {
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    journal_ = open_file(fs::path(own_list_).concat(kJournalExtension), "wb");
    if (journal_ == nullptr) return;
  }
  const std::string text = entry_text(output, entry.source, entry.content_hash);
  std::fwrite(text.data(), 1, text.size(), journal_.get());
  std::fflush(journal_.get());
}

void Ledger::record(const std::string& output, const std::string& source, const std::string& content_hash,
                    const std::function<void()>& write) {
  const std::string key = relative(output);
  const Entry entry = {relative(source), content_hash};
  std::unique_lock lock(mutex_);
  if (entries_[key].insert(entry).second) {
    changed_ = true;
    add_to_journal(key, entry);
  }
  lock.unlock();
  write();
  lock.lock();
  std::erase_if(entries_[key], [&](const Entry& other) { return other != entry; });
}

bool Ledger::has(const std::string& output, const std::string& content_hash) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(relative(output));
  return found != entries_.end() && std::any_of(found->second.begin(), found->second.end(),
                                                [&](const Entry& entry) { return entry.content_hash == content_hash; });
}

void Ledger::prune(const std::function<bool(const std::string&, const std::string&)>& is_wanted, bool dry_run) {
  // Where letter case does not count, one file may have entries under several names.
  std::set<std::string> kept;
  for (const auto& [name, entries] : entries_) {
    for (const Entry& entry : entries) {
      if (fs::exists(resolved(entry.source)) || is_wanted(resolved(name), resolved(entry.source)))
        kept.insert(comparable_name(name));
    }
  }
  const size_t dropped = std::erase_if(entries_, [&](const auto& item) {
    if (kept.contains(comparable_name(item.first))) return false;
    const std::string output = resolved(item.first);
    const std::optional<Buffer> content = try_read_file(output);
    if (!content || !has(output, hash_of(content->bytes()))) return true;
    if (!dry_run) remove_file(output);
    fmt::print(stderr, "{} {}: its source is gone\n", dry_run ? "Would remove" : "Removed", output);
    return true;
  });
  changed_ = changed_ || dropped > 0;
}

void Ledger::save() {
  if (!changed_) return;
  std::string text;
  for (const auto& [output, entries] : entries_) {
    for (const Entry& entry : entries) text += entry_text(output, entry.source, entry.content_hash);
  }
  try {
    create_parent_folders(own_list_.string());
    write_file(own_list_.string(), as_bytes(text));
  } catch (const Error& error) {
    return complain(fmt::format("--prune may not know these outputs: {}", error.what()));
  }
  journal_.reset();
  replaced_lists_.push_back(fs::path(own_list_).concat(kJournalExtension));
  std::error_code another_run_was_first;
  for (const fs::path& list : replaced_lists_) fs::remove(list, another_run_was_first);
}

}  // namespace texbake::cli
