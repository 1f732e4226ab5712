#include "gltf/references.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "texbake/text.h"

namespace texbake::gltf {
namespace {

constexpr std::string_view kMetal = "pbrMetallicRoughness";
constexpr std::string_view kGloss = "extensions/KHR_materials_pbrSpecularGlossiness";
constexpr std::string_view kAnisotropy = "extensions/KHR_materials_anisotropy";
constexpr std::string_view kClearcoat = "extensions/KHR_materials_clearcoat";
constexpr std::string_view kDiffuseTransmission = "extensions/KHR_materials_diffuse_transmission";
constexpr std::string_view kIridescence = "extensions/KHR_materials_iridescence";
constexpr std::string_view kSheen = "extensions/KHR_materials_sheen";
constexpr std::string_view kSpecular = "extensions/KHR_materials_specular";
constexpr std::string_view kTransmission = "extensions/KHR_materials_transmission";
constexpr std::string_view kVolume = "extensions/KHR_materials_volume";

constexpr auto kSlots = std::to_array<Slot>({
    {kMetal, "baseColorTexture", Role::Color, kRgb, "baseColorFactor"},
    {kGloss, "diffuseTexture", Role::Color, kRgb, "diffuseFactor"},
    {kGloss, "specularGlossinessTexture", Role::Color, kRgba},
    {"", "emissiveTexture", Role::Color, kRgb},
    {kSheen, "sheenColorTexture", Role::Color, kRgb},
    {kSpecular, "specularColorTexture", Role::Color, kRgb},
    {kDiffuseTransmission, "diffuseTransmissionColorTexture", Role::Color, kRgb},
    {"", "normalTexture", Role::Normal, kRgb},
    {kClearcoat, "clearcoatNormalTexture", Role::Normal, kRgb},
    {kMetal, "metallicRoughnessTexture", Role::Data, kGreen | kBlue},
    {kAnisotropy, "anisotropyTexture", Role::Data, kRgb},
    {"", "occlusionTexture", Role::Data, kRed},
    {kClearcoat, "clearcoatTexture", Role::Data, kRed},
    {kTransmission, "transmissionTexture", Role::Data, kRed},
    {kIridescence, "iridescenceTexture", Role::Data, kRed},
    {kClearcoat, "clearcoatRoughnessTexture", Role::Data, kGreen},
    {kVolume, "thicknessTexture", Role::Data, kGreen},
    {kIridescence, "iridescenceThicknessTexture", Role::Data, kGreen},
    {kSpecular, "specularTexture", Role::Data, kAlpha},
    {kSheen, "sheenRoughnessTexture", Role::Data, kAlpha},
    {kDiffuseTransmission, "diffuseTransmissionTexture", Role::Data, kAlpha},
});

std::string joined(std::string_view parent, std::string_view name) {
  return parent.empty() ? std::string(name) : fmt::format("{}/{}", parent, name);
}

/// The paths of the properties that KHR_animation_pointer changes.
std::set<std::string> animated_properties(const Json& json) {
  std::set<std::string> paths;
  for_each_at(json, "animations/*/channels/*/target/extensions/KHR_animation_pointer/pointer",
              [&](const Json& pointer, const std::string& /*place*/) { paths.emplace(text_at(pointer, "")); });
  return paths;
}

void add_alpha_reading(const Json& material, const std::string& place, const std::set<std::string>& animated,
                       SlotUse& use) {
  const std::string_view mode = text_at(material, "alphaMode");
  if ((use.slot->channels & kAlpha) != 0) use.alpha = AlphaReading::Data;
  if (use.slot->factor.empty()) return;
  if (mode == "BLEND") use.alpha = AlphaReading::Blend;
  if (mode != "MASK") return;
  const std::string factor = joined(use.slot->parent, use.slot->factor);
  const double cutoff = number_at(material, "alphaCutoff").value_or(0.5);
  use.is_cutoff_animated = animated.contains(fmt::format("/{}/alphaCutoff", place)) ||
                           animated.contains(fmt::format("/{}/{}", place, factor));
  // With a cutoff of 0 everything passes, and the colour under alpha 0 shows.
  use.alpha = cutoff > 0 || use.is_cutoff_animated ? AlphaReading::Test : AlphaReading::None;
  use.cutoff = cutoff / std::max(number_at(material, factor + "/3").value_or(1), 1e-6);
}

/// Looks through extensions and extras for numbers that could be the index of a texture or an image, by the words in
/// the keys above them.
class UnknownUses {
 public:
  explicit UnknownUses(const Json& json) : json_(json) {
    for (const SlotUse& use : find_slot_uses(json)) known_.insert(find(json, use.place));
    for (const auto& [key, value] : json.items()) {
      // Anything with an index in a material is a texture, whatever it is called.
      const Scope scope = {.owner = key == "extras" ? key : "", .is_in_material = key == "materials"};
      if (key == "extensions") search_extensions(value, scope);
      if (key != "extensions" && key != "textures") search(value, scope);
    }
    for (size_t i = 0; i < elements_of(json, "textures").size(); ++i) check_own_extensions(i);
    for (size_t i = 0; i < elements_of(json, "images").size(); ++i) {
      for (const std::string& name : extensions_of(json["images"][i])) {
        if (!name.starts_with("KHR_xmp")) owners.emplace(i, name);
      }
    }
  }

  std::map<size_t, std::string> owners;

 private:
  enum class Subject : uint8_t { Nothing, Texture, Image };

  struct Scope {
    /// The extension, or "extras". Empty in the core of the model.
    std::string owner;
    bool is_in_material = false;
    Subject subject = Subject::Nothing;
  };

  static std::vector<std::string> extensions_of(const Json& object) {
    std::vector<std::string> names;
    if (const Json* extensions = find(object, "extensions")) {
      for (const auto& item : extensions->items()) names.push_back(item.key());
    }
    return names;
  }

  static Subject subject_of(const std::string& key, const Scope& scope) {
    const std::string word = to_lower(key);
    if (word == "texcoord" || word == "channels") return Subject::Nothing;
    const bool names_texture = word.find("texture") != std::string::npos || word.ends_with("map");
    if (names_texture || (scope.is_in_material && word == "index")) return Subject::Texture;
    return word.find("image") != std::string::npos ? Subject::Image : scope.subject;
  }

  void claim_texture(size_t index, const std::string& owner) {
    if (index >= elements_of(json_, "textures").size()) return;
    const Json& texture = json_["textures"][index];
    for (const size_t image : plain_sources_of(texture)) owners.emplace(image, owner);
    for_each_at(texture, "extensions/*/source",
                [&](const Json& source, const std::string& /*place*/) { owners.emplace(*as_count(&source), owner); });
  }

  void check_own_extensions(size_t texture) {
    for (const std::string& name : extensions_of(json_["textures"][texture])) {
      if (name != kWebpExtension) claim_texture(texture, name);
    }
  }

  void search_extensions(const Json& extensions, const Scope& scope) {
    for (const auto& [name, value] : extensions.items()) {
      if (name != "KHR_texture_transform") search(value, {name, scope.is_in_material});
    }
  }

  void search(const Json& value, const Scope& scope) {
    if (known_.contains(&value)) {
      for (const std::string& name : extensions_of(value)) {
        if (name != "KHR_texture_transform") claim_texture(*count_at(value, "index"), name);
      }
    } else if (value.is_object()) {
      search_members(value, scope);
    } else if (value.is_array()) {
      for (const Json& element : value) search(element, scope);
    } else if (value.is_number_unsigned() && !scope.owner.empty()) {
      if (scope.subject == Subject::Texture) claim_texture(value.get<size_t>(), scope.owner);
      if (scope.subject == Subject::Image) owners.emplace(value.get<size_t>(), scope.owner);
    }
  }

  void search_members(const Json& object, const Scope& scope) {
    // Beside an index, the other numbers are only its settings.
    const bool has_index = object.contains("index");
    for (const auto& [key, value] : object.items()) {
      if (key == "extensions") {
        search_extensions(value, scope);
      } else if (!has_index || key == "index" || !value.is_number()) {
        const bool opens_extras = scope.owner.empty() && key == "extras";
        const Subject subject = scope.owner.empty() ? Subject::Nothing : subject_of(key, scope);
        search(value, {opens_extras ? key : scope.owner, scope.is_in_material, subject});
      }
    }
  }

  const Json& json_;
  std::set<const Json*> known_;
};

}  // namespace

std::vector<SlotUse> find_slot_uses(const Json& json) {
  const std::set<std::string> animated = animated_properties(json);
  const Json::array_t& materials = elements_of(json, "materials");
  std::vector<SlotUse> uses;
  for (const Slot& slot : kSlots) {
    const std::string path = joined(slot.parent, slot.name);
    for (size_t i = 0; i < materials.size(); ++i) {
      const Json* info = find(materials[i], path);
      if (info == nullptr || info->is_null()) continue;
      const std::string material = fmt::format("materials/{}", i);
      const std::string place = joined(material, path);
      uses.push_back({&slot, checked_index(json, find(*info, "index"), place + "/index", "textures"), place});
      add_alpha_reading(materials[i], material, animated, uses.back());
    }
  }
  return uses;
}

std::vector<size_t> plain_sources_of(const Json& texture) {
  std::vector<size_t> images;
  for (const char* path : {"source", "extensions/EXT_texture_webp/source"}) {
    if (const std::optional<size_t> image = count_at(texture, path)) images.push_back(*image);
  }
  return images;
}

std::map<size_t, std::string> find_unknown_uses(const Json& json) { return UnknownUses(json).owners; }

std::vector<std::string> find_unknown_links(const Json& json) {
  std::set<std::string> uris;
  for_each_member(json, [&](const std::string& name, const Json& extensions) {
    if (name != "extensions") return;
    for_each_member(extensions, [&](const std::string& key, const Json& value) {
      const std::string_view uri = text_at(value, "");
      const bool is_relative = !uri.empty() && uri.find(':') == std::string_view::npos;
      if (is_relative && to_lower(key).ends_with("uri")) uris.emplace(uri);
    });
  });
  return {uris.begin(), uris.end()};
}

}  // namespace texbake::gltf
