#include "batch/like.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "files.h"
#include "texbake/like.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

std::string key_of(const std::string& name) { return to_lower(fs::path(name).replace_extension().generic_string()); }

bool ends_in_surface(const std::string& key) {
  const std::string extension = fs::path(key).extension().generic_string();
  const std::string word = extension.substr(0, extension.find_last_not_of("0123456789") + 1);
  return word != extension && (word == ".layer" || word == ".face" || word == ".slice");
}

/// Empty unless the image is named as one of them.
std::vector<std::string> images_of_surfaces(const std::string& image, Shape shape) {
  shape.levels = 1;
  std::vector<std::string> suffixes;
  for (const SurfaceIndex index : surfaces_of(shape))
    suffixes.push_back(surface_suffix(shape, index) + fs::path(image).extension().generic_string());
  const auto own = std::find_if(suffixes.begin(), suffixes.end(), [&](const auto& s) { return image.ends_with(s); });
  if (own == suffixes.end()) return {};
  const std::string stem = image.substr(0, image.size() - own->size());
  for (std::string& suffix : suffixes) suffix.insert(0, stem);
  return suffixes;
}

}  // namespace

std::string surface_suffix(const Shape& shape, SurfaceIndex index) {
  std::string suffix;
  if (shape.layers > 1) suffix += fmt::format(".layer{}", index.layer);
  if (shape.faces > 1) suffix += fmt::format(".face{}", index.face);
  if (shape.depth > 1) suffix += fmt::format(".slice{}", index.slice);
  return suffix;
}

Originals::Originals(std::string path) : path_(std::move(path)), is_folder_(is_folder(path_)) {
  if (!is_folder_) return;
  for (const std::string& name : list_sources(path_, texture_kinds()).names) names_.emplace(key_of(name), name);
}

std::string Originals::counterpart_of(const std::string& name) const {
  std::string key = key_of(name);
  while (!names_.contains(key) && ends_in_surface(key)) key = key_of(key);
  const auto [first, end] = names_.equal_range(key);
  if (first == end) {
    throw Error(Code::NothingFound, phrase("{} has no texture of this name", path_),
                phrase("rename the image, or bake it without {}", Option{"like"}));
  }
  if (std::next(first) != end) {
    throw Error(Code::InputsDisagree, phrase("both {} and {} have its name", first->second, std::next(first)->second),
                phrase("give one of them to {}", Option{"like"}));
  }
  return first->second;
}

Likeness Originals::likeness_for(const std::string& image, const std::string& name, const Recipe& request) const {
  return about(image, [&] {
    Likeness likeness = {.path = path_, .name = name};
    if (is_folder_) {
      likeness.name = counterpart_of(name);
      likeness.path = (fs::path(path_) / likeness.name).generic_string();
    }
    const InputFacts facts = InputFiles().input(likeness.path).facts();
    likeness.options = about(likeness.path, [&] { return options_like(facts, request); });
    if (is_folder_) likeness.surfaces = images_of_surfaces(image, facts.texture.value().shape());
    return likeness;
  });
}

}  // namespace texbake::cli
