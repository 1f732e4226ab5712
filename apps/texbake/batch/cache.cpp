#include "batch/cache.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "files.h"
#include "texbake/formats/versions.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashLength = 32;
constexpr std::string_view kExtension = ".entry";

/// With its length in front, no sequence of fields can be mistaken for another.
void add_field(std::string& text, std::string_view field) {
  text.append(fmt::format("{}:", field.size())).append(field);
}

std::vector<std::string_view> fields_of(std::string_view text) {
  std::vector<std::string_view> fields;
  while (!text.empty()) {
    size_t size = 0;
    const char* colon = std::from_chars(text.data(), text.data() + text.size(), size).ptr;
    text.remove_prefix(std::min<size_t>(text.size(), colon + 1 - text.data()));
    fields.push_back(text.substr(0, size));
    text.remove_prefix(fields.back().size());
  }
  return fields;
}

}  // namespace

std::string hash_of(Bytes bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string cache_key(const BatchJob& job, const std::vector<std::string>& content_hashes) {
  std::string text;
  add_field(text, output_versions());
  add_field(text, job.job.settings.format);
  add_field(text, fmt::format("{}", job.job.inputs.size()));
  for (const std::string& hash : content_hashes) add_field(text, hash);
  for (const Placed& option : job.options) {
    // Where a file lies differs between machines. Its content is in the key already.
    const Assignment setting = with_file_renamed(option.assignment, [](const std::string& /*file*/) { return ""; });
    add_field(text, setting.name);
    add_field(text, setting.value);
  }
  return hash_of(as_bytes(text));
}

std::string Cache::path_of(const std::string& key) const {
  return fmt::format("{}/{}/{}{}", folder_, key.substr(0, 2), key, kExtension);
}

// An entry is the hash of the rest, then fields: the key, the facts, the summary and each file.

std::optional<CacheEntry> Cache::load(const std::string& key) const {
  const std::string path = path_of(key);
  const std::optional<Buffer> file = try_read_file(path);
  if (!file || file->size() < kHashLength) return std::nullopt;
  const std::string_view text = as_text(file->bytes());
  if (!text.starts_with(hash_of(file->bytes().subspan(kHashLength)))) return std::nullopt;
  const std::vector<std::string_view> fields = fields_of(text.substr(kHashLength));
  if (fields.size() < 4 || fields[0] != key) return std::nullopt;
  CacheEntry entry = {parse_record(fields[1]), std::string(fields[2]), {}, *file};
  for (const std::string_view content : std::span(fields).subspan(3)) entry.files.push_back(as_bytes(content));
  std::error_code read_only_cache;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only_cache);
  return entry;
}

bool Cache::is_new(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  return new_keys_.contains(key);
}

void Cache::store(const std::string& key, const CacheEntry& entry) {
  {
    const std::scoped_lock lock(mutex_);
    new_keys_.insert(key);
  }
  std::string text;
  for (const std::string& field : {key, json_line(entry.facts), entry.summary}) add_field(text, field);
  for (const Bytes file : entry.files) add_field(text, as_text(file));
  try {
    create_parent_folders(path_of(key));
    write_file(path_of(key), [&](const ByteSink& sink) {
      sink(as_bytes(hash_of(as_bytes(text))));
      sink(as_bytes(text));
    });
  } catch (const Error& error) {
    if (!has_warned_.exchange(true)) complain(fmt::format("results are not being cached: {}", error.what()));
  }
}

void Cache::trim() const {
  struct Stored {
    fs::file_time_type last_use;
    uintmax_t size;
    std::string path;
  };
  std::vector<Stored> entries;
  uint64_t total = 0;
  // Other runs add and remove entries meanwhile, so any step may fail, and none needs to succeed.
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder_, error); file != fs::end(file); file.increment(error)) {
    const fs::path& path = file->path();
    if (path.extension() != kExtension || path.stem().string().size() != kHashLength) continue;
    const Stored entry = {file->last_write_time(error), file->file_size(error), path.string()};
    if (error) continue;
    total += entry.size;
    entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end(), [](const Stored& a, const Stored& b) { return a.last_use < b.last_use; });
  for (auto entry = entries.begin(); entry != entries.end() && total > size_limit_; ++entry) {
    fs::remove(entry->path, error);
    total -= entry->size;
  }
}

}  // namespace texbake::cli
