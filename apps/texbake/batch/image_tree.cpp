#include "batch/image_tree.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "files.h"
#include "platform.h"
#include "texbake/error.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

Kinds joined_kinds(Kinds first, const Kinds& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Kinds all_kinds() { return joined_kinds(joined_kinds(image_kinds(), texture_kinds()), {"glb", "gltf"}); }

bool is_among(const Kinds& kinds, const std::string& kind) { return std::count(kinds.begin(), kinds.end(), kind) > 0; }

/// What Windows will not look at because of its length may be a folder of images.
void check_is_within_reach(const fs::path& path) {
  constexpr size_t kWindowsLimit = 260;
  if (!kIsWindows || fs::absolute(path).native().size() < kWindowsLimit) return;
  throw Error(Code::CannotRead, phrase("{}: the path is too long", path.generic_string()),
              "turn on Windows' setting LongPathsEnabled, or move the folder");
}

struct Search {
  Kinds kinds;
  /// Also holds the folders that are being searched, so that a link back to one leads nowhere.
  std::vector<std::string> excluded;
  Listing found;

  bool is_excluded(const fs::path& folder) const {
    std::error_code ignored;
    return std::any_of(excluded.begin(), excluded.end(),
                       [&](const std::string& other) { return fs::equivalent(folder, other, ignored); });
  }

  void add_file(const std::string& name) {
    const std::string kind = extension_of(name);
    if (is_among(kinds, kind)) {
      found.names.push_back(name);
    } else if (kind != "toml") {
      ++found.passed_over[kind];
    }
  }

  void enter(const fs::path& folder, const std::string& prefix) {
    found.folders.push_back(folder.generic_string());
    excluded.push_back(folder.generic_string());
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::end(entry); entry.increment(error)) {
      const std::string name = entry->path().filename().generic_string();
      if (name.starts_with('.')) continue;
      std::error_code broken_link;
      if (!entry->is_directory(broken_link)) {
        if (broken_link) check_is_within_reach(entry->path());
        add_file(prefix + name);
      } else if (!is_excluded(entry->path())) {
        enter(entry->path(), prefix + name + '/');
      }
    }
    if (error) {
      throw Error(fmt::format("{}: cannot list the folder: {}; check its name and permissions", folder.generic_string(),
                              error.message()));
    }
    excluded.pop_back();
  }
};

}  // namespace

Kinds default_kinds() { return {"png", "jpg", "jpeg", "tga", "bmp", "hdr", "exr"}; }

Kinds image_kinds() { return joined_kinds(default_kinds(), {"tif", "tiff", "webp", "gif", "psd", "psb"}); }

Kinds texture_kinds() {
  Kinds kinds;
  for (const Container& container : all_containers()) {
    const std::string kind(container.extension);
    if (container.read != nullptr && !is_among(kinds, kind)) kinds.push_back(kind);
  }
  return kinds;
}

bool has_kind(const Kinds& kinds, const std::string& path) { return is_among(kinds, extension_of(path)); }

Kinds parse_kinds(std::string_view text) {
  Kinds kinds;
  for (std::string_view piece : split(text, ',')) {
    piece.remove_prefix(std::min(piece.size(), piece.find_first_not_of(" *.")));
    const std::string& kind = kinds.emplace_back(to_lower(piece));
    if (is_among(all_kinds(), kind)) continue;
    throw UsageError(Code::BadUsage, phrase("{}: files that end in '{}' cannot be read", Option{"sources"}, kind),
                     fmt::format("choose from {}", fmt::join(all_kinds(), ", ")));
  }
  return kinds;
}

std::string describe_kinds(const KindCounts& counts) {
  constexpr size_t kMostNamed = 8;
  const Kinds readable = all_kinds();
  std::vector<std::pair<std::string, size_t>> kinds(counts.begin(), counts.end());
  std::stable_sort(kinds.begin(), kinds.end(), [&](const auto& a, const auto& b) {
    return std::pair(is_among(readable, a.first), a.second) > std::pair(is_among(readable, b.first), b.second);
  });
  std::vector<std::string> parts;
  size_t others = 0;
  for (const auto& [kind, count] : kinds) {
    if (kind.empty() || (parts.size() >= kMostNamed && !is_among(readable, kind))) {
      others += count;
    } else {
      parts.push_back(fmt::format("{} .{}", count, kind));
    }
  }
  if (others > 0) parts.push_back(fmt::format("{} other{}", others, others == 1 ? "" : "s"));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string readable_kinds(const KindCounts& counts) {
  Kinds kinds = all_kinds();
  std::erase_if(kinds, [&](const std::string& kind) { return !counts.contains(kind); });
  return fmt::to_string(fmt::join(kinds, ","));
}

Listing list_sources(const std::string& folder, const Kinds& kinds, const std::vector<std::string>& excluded) {
  Search search = {kinds, excluded};
  search.enter(folder, "");
  std::sort(search.found.names.begin(), search.found.names.end());
  return std::move(search.found);
}

Mirror mirror_of(const std::vector<std::string>& inputs, const Kinds& kinds, const std::string& output_folder) {
  Mirror mirror;
  Listing& all = mirror.listing;
  for (const std::string& input : inputs) {
    const bool is_tree = is_folder(input);
    const Listing listing =
        is_tree ? list_sources(input, kinds, {output_folder}) : Listing{{fs::path(input).filename().generic_string()}};
    for (const std::string& name : listing.names) {
      mirror.paths.push_back(is_tree ? (fs::path(input) / name).generic_string() : input);
      all.names.push_back(name);
    }
    all.folders.insert(all.folders.end(), listing.folders.begin(), listing.folders.end());
    for (const auto& [kind, count] : listing.passed_over) all.passed_over[kind] += count;
  }
  check_found_something(all, fmt::to_string(fmt::join(inputs, " or ")));
  return mirror;
}

void check_found_something(const Listing& listing, const std::string& folder) {
  if (!listing.names.empty()) return;
  const std::string others = describe_kinds(listing.passed_over);
  const std::string readable = readable_kinds(listing.passed_over);
  throw Error(Code::NothingFound,
              phrase("there is no source in {}{}", folder, others.empty() ? "" : ", only " + others),
              readable.empty() ? "check the folder's name" : phrase("add {}", Option{"sources", readable}));
}

}  // namespace texbake::cli
