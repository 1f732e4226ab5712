#include "batch/cache.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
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

Json to_json(const Description& description) { return {{"text", description.text}, {"fields", description.fields}}; }

Description description_from(const Json& json) { return {json.at("text"), json.at("fields")}; }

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

// A file is the hash of the rest, then a line of JSON, then the outputs one after another.

std::optional<Cache::Content> Cache::load(const std::string& key, std::string_view extension) const {
  const std::string path = path_of(key, extension);
  const std::optional<Buffer> file = try_read_file(path);
  if (!file || file->size() < kHashLength) return std::nullopt;
  const Bytes body = file->bytes().subspan(kHashLength);
  if (!as_text(file->bytes()).starts_with(hash_of(body))) return std::nullopt;
  const std::string_view line = as_text(body).substr(0, as_text(body).find('\n') + 1);
  Json header = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (!header.is_object() || header["key"] != key) return std::nullopt;
  renew(path, file->bytes());
  return Content{std::move(header), body.subspan(line.size()), *file};
}

void Cache::store(const std::string& key, std::string_view extension, Json header, const std::vector<Bytes>& files) {
  header["key"] = key;
  std::string text = json_line(header);
  for (const Bytes file : files) text += as_text(file);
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
  const std::optional<Content> content = load(key, kEntryExtension);
  if (!content) return std::nullopt;
  const Json& header = content->header;
  CacheEntry entry = {header.at("candidate"), description_from(header.at("measurements")), {}, content->storage};
  Bytes rest = content->files;
  for (const size_t size : header.at("sizes")) {
    if (size > rest.size()) return std::nullopt;
    entry.files.push_back(rest.first(size));
    rest = rest.subspan(size);
  }
  return entry;
}

void Cache::store(const std::string& key, const CacheEntry& entry) {
  {
    const std::scoped_lock lock(mutex_);
    new_keys_.insert(key);
  }
  Json header = {
      {"candidate", entry.candidate}, {"measurements", to_json(entry.measurements)}, {"sizes", Json::array()}};
  for (const Bytes file : entry.files) header["sizes"].push_back(file.size());
  store(key, kEntryExtension, std::move(header), entry.files);
}

std::optional<Shortcut> Cache::load_shortcut(const std::string& key) const {
  const std::optional<Content> content = load(key, kShortcutExtension);
  if (!content) return std::nullopt;
  const Json& header = content->header;
  Shortcut shortcut = {header.at("plan_key"), description_from(header.at("description"))};
  for (const Json& warning : header.at("warnings"))
    shortcut.warnings.push_back({warning.at("code"), warning.at("text"), warning.at("unused_option")});
  return shortcut;
}

void Cache::store(const std::string& key, const Shortcut& shortcut) {
  Json header = {
      {"plan_key", shortcut.plan_key}, {"description", to_json(shortcut.description)}, {"warnings", Json::array()}};
  for (const Warning& warning : shortcut.warnings)
    header["warnings"].push_back(
        {{"code", warning.code}, {"text", warning.text}, {"unused_option", warning.unused_option}});
  store(key, kShortcutExtension, std::move(header), {});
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
