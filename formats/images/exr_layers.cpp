#include "images/exr_layers.h"

#include <map>

#include "byte_io.h"
#include "texbake/error.h"
#include "texbake/text.h"

namespace texbake {
namespace {

/// The channels of one part whose names agree up to the last dot.
struct Layer {
  int part = 0;
  std::string part_name;
  std::string prefix;
  /// Whole names, by their ends in lower case.
  std::map<std::string, std::string> channels;

  std::string name() const { return prefix.empty() ? part_name : prefix; }
  std::string full_name() const { return prefix.empty() || part_name.empty() ? name() : part_name + "." + prefix; }
  std::string channel(const std::string& end) const { return channels.contains(end) ? channels.at(end) : ""; }
  bool has(const std::string& end) const { return channels.contains(end); }
  bool has_color() const { return (has("r") && has("g")) || has("y"); }
};

std::vector<Layer> layers_of(const ExrContext& exr) {
  int parts = 0;
  check_exr(exr_get_count(exr.get(), &parts));
  std::vector<Layer> layers;
  for (int part = 0; part < parts; ++part) {
    exr_storage_t storage;
    check_exr(exr_get_storage(exr.get(), part, &storage));
    if (storage > EXR_STORAGE_TILED) continue;
    const char* part_name = nullptr;
    if (exr_get_name(exr.get(), part, &part_name) != EXR_ERR_SUCCESS || part_name == nullptr) part_name = "";
    std::map<std::string, Layer> by_prefix;
    for (const exr_attr_chlist_entry_t& entry : exr_channels(exr, part)) {
      const std::string name = entry.name.str;
      const size_t dot = name.rfind('.');
      const std::string prefix = dot == std::string::npos ? "" : name.substr(0, dot);
      Layer& layer = by_prefix.try_emplace(prefix, Layer{part, part_name, prefix}).first->second;
      layer.channels.emplace(to_lower(name.substr(dot + 1)), name);
    }
    for (auto& [prefix, layer] : by_prefix) layers.push_back(std::move(layer));
  }
  if (layers.empty()) throw_unsupported(kExrKind, "deep data");
  return layers;
}

/// A render may have hundreds.
std::string listed(const std::vector<std::string>& names) {
  constexpr size_t kMostListed = 24;
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), kMostListed); ++i) text += (i > 0 ? ", " : "") + names[i];
  return names.size() > kMostListed ? text + " and more" : text;
}

const Layer& choose_layer(const std::vector<Layer>& layers, const std::optional<std::string>& wanted) {
  const auto find = [&](const auto& test) { return std::find_if(layers.begin(), layers.end(), test); };
  auto found = layers.end();
  if (wanted) {
    found = find([&](const Layer& layer) { return layer.full_name() == *wanted; });
    if (found == layers.end())
      found = find([&](const Layer& layer) { return layer.name() == *wanted || layer.part_name == *wanted; });
  } else {
    found = find([](const Layer& layer) { return layer.prefix.empty() && layer.has_color(); });
    // Blender's name for the finished picture.
    if (found == layers.end()) found = find([](const Layer& layer) { return layer.prefix.ends_with("Combined"); });
    if (layers.size() == 1) found = layers.begin();
  }
  if (found != layers.end()) return *found;
  std::vector<std::string> names;
  for (const Layer& layer : layers) {
    if (!layer.full_name().empty()) names.push_back(layer.full_name());
  }
  throw Error(Code::BadInput,
              wanted ? phrase("the EXR file has no layer '{}'", *wanted) : "the EXR file has no main layer",
              names.empty() ? phrase("leave out {}", Option{"layer"})
                            : phrase("use {} with one of these: {}", Option{"layer", "NAME"}, listed(names)));
}

std::vector<std::string> choose_channels(const Layer& layer) {
  if (layer.channels.size() == 1) return {layer.channels.begin()->second};
  std::vector<std::string> chosen;
  for (const auto& [first, second, third] :
       {std::array{"r", "g", "b"}, {"red", "green", "blue"}, {"y", "ry", "by"}, {"x", "y", "z"}, {"u", "v", "w"}}) {
    if (chosen.empty() && layer.has(first) && layer.has(second))
      chosen = {layer.channel(first), layer.channel(second), layer.channel(third)};
  }
  if (chosen.empty() && layer.has("y")) chosen = {layer.channel("y")};
  if (chosen.empty()) throw_unsupported(kExrKind, "channels other than R, G, B, Y and A, or X, Y and Z");
  if (layer.has("a") || layer.has("alpha")) chosen.push_back(layer.channel(layer.has("a") ? "a" : "alpha"));
  return chosen;
}

}  // namespace

std::span<const exr_attr_chlist_entry_t> exr_channels(const ExrContext& exr, int part) {
  const exr_attr_chlist_t* list = nullptr;
  check_exr(exr_get_channels(exr.get(), part, &list));
  return {list->entries, static_cast<size_t>(list->num_channels)};
}

ExrSelection select_exr_layer(const ExrContext& exr, const std::optional<std::string>& wanted,
                              std::vector<Diagnostic>& warnings) {
  const std::vector<Layer> layers = layers_of(exr);
  const Layer& layer = choose_layer(layers, wanted);
  ExrSelection selection = {layer.part, choose_channels(layer)};
  if (selection.channels.size() >= 3 && layer.has("ry") && selection.channels[1] == layer.channel("ry")) {
    if (layer.part != 0) throw_unsupported(kExrKind, "luminance and chroma in a later part");
    selection.chroma_layer = layer.prefix;
  }
  std::vector<std::string> unread;
  for (const auto& [end, name] : layer.channels) {
    if (std::count(selection.channels.begin(), selection.channels.end(), name) == 0) unread.push_back(name);
  }
  for (const Layer& other : layers) {
    if (!wanted && &other != &layer)
      unread.push_back(other.full_name().empty() ? other.channels.begin()->second : other.full_name());
  }
  if (!unread.empty()) {
    warnings.push_back(
        {Code::PartUnread, phrase("these channels or layers of the EXR file were left out: {}", listed(unread)),
         layers.size() > 1 && !wanted ? phrase("choose one with {}", Option{"layer", "NAME"}) : Phrase()});
  }
  return selection;
}

}  // namespace texbake
