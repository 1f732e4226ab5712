#include "batch/cache.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "files.h"
#include "platform.h"
#include "texbake/formats/versions.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashLength = 32;
constexpr std::string_view kEntryExtension = ".entry", kShortcutExtension = ".shortcut";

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

std::string key_of(std::string_view subject, const std::vector<std::string>& content_hashes) {
  static const std::string versions = output_versions();
  std::string text;
  add_field(text, versions);
  add_field(text, subject);
  for (const std::string& hash : content_hashes) add_field(text, hash);
  return hash_of(as_bytes(text));
}

/// Whoever may write the cache's folder may then add, renew and evict files in this one too, whatever our umask.
void create_subfolder(const fs::path& folder) {
  std::error_code error;
  if (fs::is_directory(folder, error)) return;
  create_parent_folders((folder / "file").string());
  fs::permissions(folder, fs::status(folder.parent_path()).permissions() & ~fs::perms::sticky_bit, error);
}

/// Marks a file as used just now. One that we may not write, such as another user's, is replaced by a copy.
void renew(const std::string& path, Bytes content) try {
  if (!touch(path)) write_file(path, content);
} catch (const Error&) {
  return;  // A cache that is read-only serves all the same.
}

}  // namespace

std::string hash_of(Bytes bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string plan_key(const Plan& plan, const std::vector<std::string>& content_hashes) {
  return key_of(fingerprint(plan), content_hashes);
}

std::string request_key(const BatchJob& job, const std::vector<std::string>& content_hashes) {
  std::string text = fmt::format("{} {} {} {} ", job.job.inputs.size(), job.job.measure, job.job.wants_zstd_size,
                                 job.job.spelling == as_flag);
  for (const Placed& placed : job.options) {
    // Where a file lies differs between machines. Its content is in the key already.
    const Option option = with_input_renamed(placed.option, [](const std::string& /*file*/) { return "FILE"; });
    add_field(text, option.name);
    add_field(text, option.value);
  }
  return key_of(text, content_hashes);
}

std::string Cache::path_of(const std::string& key, std::string_view extension) const {
  return fmt::format("{}/{}/{}{}", folder_, key.substr(0, 2), key, extension);
}

// A file is the hash of the rest, then fields, of which the first is the key.

std::optional<Cache::Fields> Cache::load(const std::string& key, std::string_view extension) const {
  const std::string path = path_of(key, extension);
  const std::optional<Buffer> file = try_read_file(path);
  if (!file || file->size() < kHashLength) return std::nullopt;
  const std::string_view text = as_text(file->bytes());
  if (!text.starts_with(hash_of(file->bytes().subspan(kHashLength)))) return std::nullopt;
  const std::vector<std::string_view> fields = fields_of(text.substr(kHashLength));
  constexpr size_t kFewestFields = 4;
  if (fields.size() < kFewestFields || fields[0] != key) return std::nullopt;
  renew(path, file->bytes());
  return Fields{{fields.begin() + 1, fields.end()}, *file};
}

void Cache::store(const std::string& key, std::string_view extension, const std::vector<std::string_view>& fields) {
  std::string text;
  add_field(text, key);
  for (const std::string_view field : fields) add_field(text, field);
  const std::string path = path_of(key, extension);
  try {
    create_subfolder(fs::path(path).parent_path());
    write_file(path, [&](const ByteSink& sink) {
      sink(as_bytes(hash_of(as_bytes(text))));
      sink(as_bytes(text));
    });
  } catch (const Error& error) {
    if (!has_warned_.exchange(true)) complain(fmt::format("results are not being cached: {}", error.what()));
  }
}

std::optional<CacheEntry> Cache::load_entry(const std::string& key) const {
  const std::optional<Fields> fields = load(key, kEntryExtension);
  if (!fields) return std::nullopt;
  const std::vector<std::string_view>& texts = fields->texts;
  CacheEntry entry = {
      std::stoul(std::string(texts[0])), {std::string(texts[1]), parse_record(texts[2])}, {}, fields->storage};
  for (const std::string_view file : std::span(texts).subspan(3)) entry.files.push_back(as_bytes(file));
  return entry;
}

void Cache::store(const std::string& key, const CacheEntry& entry) {
  {
    const std::scoped_lock lock(mutex_);
    new_keys_.insert(key);
  }
  const std::string candidate = std::to_string(entry.candidate);
  const std::string record = json_line(entry.measurements.record);
  std::vector<std::string_view> fields = {candidate, entry.measurements.text, record};
  for (const Bytes file : entry.files) fields.push_back(as_text(file));
  store(key, kEntryExtension, fields);
}

std::optional<Shortcut> Cache::load_shortcut(const std::string& key) const {
  const std::optional<Fields> fields = load(key, kShortcutExtension);
  if (!fields) return std::nullopt;
  const std::vector<std::string> texts(fields->texts.begin(), fields->texts.end());
  Shortcut shortcut = {texts[0], {texts[1], parse_record(texts[2])}};
  for (size_t i = 3; i + 2 < texts.size(); i += 3) shortcut.warnings.push_back({texts[i], texts[i + 1], texts[i + 2]});
  return shortcut;
}

void Cache::store(const std::string& key, const Shortcut& shortcut) {
  const std::string record = json_line(shortcut.description.record);
  std::vector<std::string_view> fields = {shortcut.plan_key, shortcut.description.text, record};
  for (const Warning& warning : shortcut.warnings)
    fields.insert(fields.end(), {warning.code, warning.text, warning.unused_option});
  store(key, kShortcutExtension, fields);
}

bool Cache::is_new(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  return new_keys_.contains(key);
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
    const bool has_our_extension = path.extension() == kEntryExtension || path.extension() == kShortcutExtension;
    if (!has_our_extension || path.stem().string().size() != kHashLength) continue;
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
