#include "gltf/rewire.h"

#include <algorithm>

namespace texbake::gltf {
namespace {

void add_name(Json& json, const char* list, const char* name) {
  Json& names = json[list];
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

void remove_name(Json& json, const char* list, const char* name) {
  if (!json.contains(list)) return;
  Json& names = json[list];
  names.erase(std::remove(names.begin(), names.end(), name), names.end());
}

class Rewiring {
 public:
  Rewiring(Json& json, const Uses& uses, const Replacements& replacements)
      : json_(json), uses_(uses), replacements_(replacements) {
    for (size_t i = 0; i < uses.textures.size(); ++i) {
      const std::optional<size_t> image = uses.textures[i].image;
      if (image && replacements.contains(*image)) converted_.push_back(i);
    }
  }

  std::vector<NewImage> run(bool keeps_originals) {
    if (converted_.empty()) return {};
    add_name(json_, "extensionsUsed", kBasisExtension);
    if (!keeps_originals) drop_plain_sources();
    add_images();
    for (const size_t texture : converted_) point_at_new_images(texture);
    return std::move(images_);
  }

 private:
  void drop_plain_sources() {
    add_name(json_, "extensionsRequired", kBasisExtension);
    for (const size_t index : converted_) {
      Json& texture = json_["textures"][index];
      for (const size_t source : plain_sources_of(texture)) freed_.emplace(source, *uses_.textures[index].image);
      texture.erase("source");
      if (texture.contains("extensions")) texture["extensions"].erase(kWebpExtension);
    }
    bool has_webp = false;
    for (const Json& texture : json_["textures"]) {
      for (const size_t source : plain_sources_of(texture)) freed_.erase(source);
      has_webp = has_webp || find(texture, "extensions/EXT_texture_webp") != nullptr;
    }
    if (has_webp) return;
    for (const char* list : {"extensionsUsed", "extensionsRequired"}) remove_name(json_, list, kWebpExtension);
  }

  void add_images() {
    for (const auto& [source, files] : replacements_) {
      first_new_image_[source] = images_.size();
      for (const std::vector<uint8_t>& file : files) {
        const bool takes_its_place = freed_.erase(source) > 0;
        images_.push_back({takes_its_place ? source : json_["images"].size(), source, file});
        if (takes_its_place) continue;
        Json image = Json::object();
        if (!uses_.images[source].name.empty()) image["name"] = uses_.images[source].name;
        json_["images"].push_back(std::move(image));
      }
    }
    for (const auto& [alias, source] : freed_) images_[first_new_image_[source]].aliases.push_back(alias);
  }

  /// A texture that serves several uses keeps the first, and the others get copies of it.
  void point_at_new_images(size_t index) {
    const Uses::Texture& texture = uses_.textures[index];
    const auto with_image = [&](size_t use) {
      Json edited = json_["textures"][index];
      edited["extensions"][kBasisExtension] = {{"source", images_[first_new_image_[*texture.image] + use].index}};
      return edited;
    };
    const size_t first_use = texture.slots.empty() ? 0 : texture.slots.front().use;
    json_["textures"][index] = with_image(first_use);
    std::map<size_t, size_t> copies;
    for (const auto& [place, use] : texture.slots) {
      if (use == first_use) continue;
      if (copies.emplace(use, json_["textures"].size()).second) json_["textures"].push_back(with_image(use));
      json_[Json::json_pointer('/' + place)]["index"] = copies[use];
    }
  }

  Json& json_;
  const Uses& uses_;
  const Replacements& replacements_;
  std::vector<size_t> converted_;
  /// The images that no texture shows any more, each with the one that was encoded in its stead.
  std::map<size_t, size_t> freed_;
  std::vector<NewImage> images_;
  /// By source: a position in images_.
  std::map<size_t, size_t> first_new_image_;
};

}  // namespace

std::vector<NewImage> rewire(Json& json, const Uses& uses, const Replacements& replacements, bool keeps_originals) {
  return Rewiring(json, uses, replacements).run(keeps_originals);
}

}  // namespace texbake::gltf
