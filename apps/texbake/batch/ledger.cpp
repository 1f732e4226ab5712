#include "batch/ledger.h"

#include <fmt/core.h>

#include <cstdio>
#include <utility>

#include "batch/cache.h"
#include "files.h"
#include "texbake/text.h"

namespace texbake::cli {

namespace fs = std::filesystem;

Ledger::Ledger(const std::string& state_folder, const std::string& manifest_name, const std::string& shard)
    : home_(fs::path(state_folder).parent_path()),
      folder_(fs::path(state_folder) / "outputs" / manifest_name),
      path_((folder_ / shard).string()),
      entries_(load(path_)) {}

// On disk, the three fields of each entry end with a zero byte, the one character that no name has.

Ledger::Entries Ledger::load(const std::string& path) {
  const Buffer file = try_read_file(path).value_or(Buffer());
  const std::vector<std::string_view> fields = split(as_text(file.bytes()), '\0');
  Entries entries;
  for (size_t i = 0; i + 3 < fields.size(); i += 3)
    entries[std::string(fields[i])] = {std::string(fields[i + 1]), std::string(fields[i + 2])};
  return entries;
}

void Ledger::store(const std::string& path, const Entries& entries) {
  std::string text;
  for (const auto& [output, entry] : entries)
    text += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', output, entry.source, entry.content_hash);
  try {
    create_parent_folders(path);
    write_file(path, as_bytes(text));
  } catch (const Error& error) {
    complain(fmt::format("--prune will not know these outputs: {}", error.what()));
  }
}

std::string Ledger::relative(const std::string& path) const {
  return fs::path(path).lexically_proximate(home_.lexically_normal()).generic_string();
}

void Ledger::record(const std::string& output, const std::string& source, const std::string& content_hash) {
  const std::string key = relative(output);
  const Entry entry = {relative(source), content_hash};
  const std::scoped_lock lock(mutex_);
  changed_ = std::exchange(entries_[key], entry) != entry || changed_;
}

void Ledger::save() {
  if (changed_) store(path_, entries_);
}

void Ledger::prune(const std::function<bool(const std::string&)>& wanted, bool dry_run) {
  std::error_code no_ledger_yet;
  for (const fs::directory_entry& list : fs::directory_iterator(folder_, no_ledger_yet)) {
    Entries entries = load(list.path().string());
    const size_t dropped = std::erase_if(entries, [&](const auto& item) {
      const std::string output = (home_ / item.first).lexically_normal().string();
      if (fs::exists(home_ / item.second.source) || wanted(output)) return false;
      const std::optional<Buffer> content = try_read_file(output);
      if (!content || hash_of(content->bytes()) != item.second.content_hash) return true;
      fmt::print(stderr, "{} {}: its source is gone\n", dry_run ? "Would remove" : "Removed", output);
      return !dry_run && fs::remove(output);
    });
    if (dropped > 0 && !dry_run) store(list.path().string(), entries);
  }
}

}  // namespace texbake::cli
