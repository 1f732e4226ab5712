#include "gltf/uses.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "texbake/error.h"
#include "texbake/formats/container.h"
#include "texbake/formats/image_file.h"

namespace texbake::gltf {
namespace {

using SlotUses = std::vector<const SlotUse*>;

// OpenGL's numbers, which samplers use.
constexpr size_t kNearest = 9728, kLinear = 9729, kClampToEdge = 33071, kMirroredRepeat = 33648;

Wrap wrap_of(const Json& sampler, const char* axis) {
  const std::optional<size_t> mode = count_at(sampler, axis);
  return mode == kClampToEdge ? Wrap::Clamp : mode == kMirroredRepeat ? Wrap::Mirror : Wrap::Repeat;
}

void add_sampling(const Json& json, const SlotUses& slots, ImageUse& use) {
  const Json default_sampler;
  for (const SlotUse* slot : slots) {
    const std::optional<size_t> index = count_at(json["textures"][slot->texture], "sampler");
    const Json& sampler = index ? json["samplers"][*index] : default_sampler;
    const std::optional<size_t> minification = count_at(sampler, "minFilter");
    use.has_mipmaps = use.has_mipmaps || (minification != kNearest && minification != kLinear);
    use.is_pixelated = use.is_pixelated && count_at(sampler, "magFilter") == kNearest;
    const std::array wrap = {wrap_of(sampler, "wrapS"), wrap_of(sampler, "wrapT")};
    // Where samplers disagree, clamping at least brings in no colour from the far edge.
    for (size_t axis = 0; axis < wrap.size(); ++axis)
      use.wrap[axis] = slot == slots.front() || use.wrap[axis] == wrap[axis] ? wrap[axis] : Wrap::Clamp;
  }
}

/// Keeping coverage scales alpha in the mipmaps, so it suits one test and no other reader of alpha.
void add_alpha_test(const SlotUses& slots, ImageUse& use) {
  const auto test =
      std::find_if(slots.begin(), slots.end(), [](const SlotUse* slot) { return slot->alpha == AlphaReading::Test; });
  if (test == slots.end() || !use.has_mipmaps) return;
  const double cutoff = (*test)->cutoff;
  const auto objection = [&](const SlotUse* slot) -> std::string_view {
    if (slot->alpha == AlphaReading::None) return {};
    if (slot->alpha != AlphaReading::Test) return "is both tested and used in another way";
    if (slot->is_cutoff_animated) return "is tested against an animated cutoff";
    return std::abs(slot->cutoff - cutoff) > 1.0 / 255 ? "is tested against several cutoffs" : "";
  };
  for (const SlotUse* slot : slots) {
    if (objection(slot).empty()) continue;
    use.warnings.push_back({Code::UsesConflict,
                            phrase("its alpha {}, so cut-outs may thin out with distance", objection(slot)),
                            "give each use an image of its own"});
    return;
  }
  // Above 1 nothing passes, and at 1 only full alpha.
  if (cutoff <= 1) use.alpha_cutoff = static_cast<float>(std::clamp(cutoff, 0.001, 0.999));
}

ImageUse join(const Json& json, Role role, const SlotUses& slots) {
  ImageUse use = {role};
  bool hides_color = true;
  for (const SlotUse* slot : slots) {
    if (std::count(use.slots.begin(), use.slots.end(), slot->slot->name) == 0) use.slots.emplace_back(slot->slot->name);
    use.channels |= slot->slot->channels | (slot->alpha != AlphaReading::None ? kAlpha : 0);
    const bool is_transparency = slot->alpha == AlphaReading::Blend || slot->alpha == AlphaReading::Test;
    hides_color = hides_color && is_transparency && !slot->is_cutoff_animated;
  }
  if ((use.channels & kAlpha) != 0) use.alpha = hides_color ? AlphaMode::Opacity : AlphaMode::Data;
  add_sampling(json, slots, use);
  add_alpha_test(slots, use);
  return use;
}

/// Each meaning of red, green and blue needs a texture of its own. A slot that reads only alpha fits in with any.
std::map<Role, SlotUses> by_role(const SlotUses& slots) {
  std::map<Role, SlotUses> groups;
  for (const SlotUse* slot : slots) {
    if (slot->slot->channels != kAlpha) groups[slot->slot->role].push_back(slot);
  }
  // Data is the last role, and gets the better codec.
  const Role host = groups.empty() ? Role::Data : groups.rbegin()->first;
  for (const SlotUse* slot : slots) {
    if (slot->slot->channels == kAlpha) groups[host].push_back(slot);
  }
  return groups;
}

Diagnostic left_alone(const Phrase& reason) { return {Code::LeftAlone, phrase("it is left as it is: {}", reason)}; }

std::vector<ModelImage> listed_images(const Document& document) {
  const std::map<size_t, std::string> unknown_uses = find_unknown_uses(document.json);
  std::vector<ModelImage> images;
  for (const Resource& resource : document.images) {
    const auto owner = unknown_uses.find(images.size());
    ModelImage image = {std::string(text_at(document.json["images"][images.size()], "name")), resource.path,
                        resource.content};
    if (recognise_container(image.content) != nullptr) {
      image.left_alone = left_alone("it is a texture already");
    } else if (owner != unknown_uses.end()) {
      image.left_alone =
          left_alone(owner->second == kBasisExtension ? "it is the fallback for a KTX 2 image"
                                                      : phrase("texbake does not know how {} uses it", owner->second));
    }
    images.push_back(std::move(image));
  }
  return images;
}

/// Throws the reader's own Error if not even the header can be read.
Extent extent_of(const ModelImage& image, size_t index) {
  if (const std::optional<ImageSize> size = peek_image_size(image.content)) return size->extent;
  return about(fmt::format("images/{}", index), [&] { return texbake::read_image(image.content).extent(); });
}

/// Of a WebP image and its fallback, the larger. If they are alike the fallback, which is more likely lossless.
std::optional<size_t> best_source(const std::vector<size_t>& sources, const std::vector<ModelImage>& images) {
  const auto is_left = [&](size_t i) { return images[i].left_alone.has_value(); };
  if (sources.empty() || std::any_of(sources.begin(), sources.end(), is_left)) return std::nullopt;
  const auto area = [&](size_t i) { return extent_of(images[i], i).area(); };
  return sources.size() > 1 && area(sources.back()) > area(sources.front()) ? sources.back() : sources.front();
}

}  // namespace

Uses find_uses(const Document& document) {
  const Json& json = document.json;
  const std::vector<SlotUse> slot_uses = find_slot_uses(json);
  Uses uses = {listed_images(document)};
  for (const Json& texture : elements_of(json, "textures"))
    uses.textures.push_back({best_source(plain_sources_of(texture), uses.images)});

  std::map<size_t, SlotUses> by_image;
  std::vector<bool> is_served(uses.images.size());
  for (const SlotUse& slot : slot_uses) {
    const std::optional<size_t> image = uses.textures[slot.texture].image;
    if (!image) continue;
    by_image[*image].push_back(&slot);
    for (const size_t source : plain_sources_of(json["textures"][slot.texture])) is_served[source] = true;
  }
  for (const auto& [index, slots] : by_image) {
    ModelImage& image = uses.images[index];
    image.extent = extent_of(image, index);
    for (const auto& [role, group] : by_role(slots)) {
      for (const SlotUse* slot : group) uses.textures[slot->texture].slots.push_back({slot->place, image.uses.size()});
      image.uses.push_back(join(json, role, group));
    }
  }
  for (size_t i = 0; i < uses.images.size(); ++i) {
    if (!is_served[i] && !uses.images[i].left_alone) uses.images[i].left_alone = left_alone("no material uses it");
  }
  return uses;
}

}  // namespace texbake::gltf
