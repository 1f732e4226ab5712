#include "batch/image_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "files.h"
#include "texbake/error.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

bool has_image_extension(const std::string& name) {
  constexpr std::array kExtensions = {"png", "jpg", "jpeg", "tga", "bmp", "hdr", "exr"};
  return std::count(kExtensions.begin(), kExtensions.end(), extension_of(name)) > 0;
}

struct Search {
  /// Also holds the folders that are being searched, so that a link back to one leads nowhere.
  std::vector<std::string> excluded;
  std::vector<std::string> folders;
  std::vector<std::string> images;

  bool is_excluded(const fs::path& folder) const {
    std::error_code ignored;
    return std::any_of(excluded.begin(), excluded.end(),
                       [&](const std::string& other) { return fs::equivalent(folder, other, ignored); });
  }

  void enter(const fs::path& folder, const std::string& prefix) {
    folders.push_back(folder.generic_string());
    excluded.push_back(folder.string());
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::end(entry); entry.increment(error)) {
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.')) continue;
      std::error_code broken_link;
      if (!entry->is_directory(broken_link)) {
        if (has_image_extension(name)) images.push_back(prefix + name);
      } else if (!is_excluded(entry->path())) {
        enter(entry->path(), prefix + name + '/');
      }
    }
    if (error) {
      throw Error(fmt::format("{}: cannot list the folder: {}; check its name and permissions", folder.string(),
                              error.message()));
    }
    excluded.pop_back();
  }
};

}  // namespace

std::vector<std::string> list_images(const std::string& folder, const std::vector<std::string>& excluded,
                                     std::vector<std::string>* folders) {
  Search search = {excluded};
  search.enter(folder, "");
  if (folders != nullptr) folders->insert(folders->end(), search.folders.begin(), search.folders.end());
  std::sort(search.images.begin(), search.images.end());
  return search.images;
}

}  // namespace texbake::cli
