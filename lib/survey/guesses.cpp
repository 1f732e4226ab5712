// Weighs an image's name against its pixels. A name alone decides nothing: buttons are called "normal", and pictures of
// things "metal" or "arm".

#include <algorithm>
#include <map>
#include <set>

#include "texbake/survey.h"
#include "texbake/text.h"

namespace texbake {
namespace {

// Words that artists and their tools put in file names.
constexpr std::string_view kNormalWords =
    "normal normals normalmap normalgl normaldx nor norm nrm nrml nml nm n bump ddn local";
/// These mean nothing else.
constexpr std::string_view kDataWords =
    "roughness metallic metalness glossiness smoothness occlusion ambientocclusion ao displacement disp heightmap hm "
    "bumpmap cavity curvature opacity orm rma mra mrao maskmap";
/// These do only beside the other maps of a material, or for an image too large to be an icon.
constexpr std::string_view kLooseDataWords = "rough metal gloss spec specular height depth bump mask alpha arm h s r m";
constexpr std::string_view kColorWords = "albedo basecolor diffuse diff color colour col cc d emissive emission glow";
constexpr std::string_view kInterfaceFolders =
    "ui gui hud icon icons font fonts cursor cursors interface menu menus widgets buttons frontend";
/// Those that may follow the telling word.
constexpr std::string_view kTrailingWords = "k px gl dx ogl opengl directx map tex";

bool is_among(std::string_view word, std::string_view words) {
  const std::vector<std::string_view> list = split(words, ' ');
  return std::count(list.begin(), list.end(), word) > 0;
}

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// A file's name, taken apart.
struct Name {
  explicit Name(const std::string& path) : folder(to_lower(path.substr(0, path.rfind('/') + 1))) {
    const std::string stem = path.substr(folder.size(), path.rfind('.') - folder.size());
    std::vector<size_t> starts;
    for (size_t i = 0; i < stem.size(); ++i) {
      const bool follows_letter = i > 0 && is_letter(stem[i - 1]);
      const bool is_hump = follows_letter && stem[i] <= 'Z' && stem[i - 1] >= 'a';
      if (!is_letter(stem[i])) continue;
      if (!follows_letter || is_hump) {
        starts.push_back(i);
        words.emplace_back();
      }
      words.back() += to_lower(stem.substr(i, 1));
    }
    size_t end = words.size();
    while (end > 1 && is_among(words[end - 1], kTrailingWords)) --end;
    if (end > 0) ending = words[end - 1];
    whole = folder + to_lower(stem);
    material = whole.substr(0, folder.size() + (end > 0 ? starts[end - 1] : stem.size()));
    material.erase(std::max(folder.size(), material.find_last_not_of("_-. ") + 1));
  }

  bool has_word_of(std::string_view list) const {
    return std::any_of(words.begin(), words.end(), [&](const std::string& word) { return is_among(word, list); });
  }

  /// All in lower case, the folder with its last slash.
  std::string folder;
  std::string whole;
  std::vector<std::string> words;
  /// The word that says which map this is, and all that comes before it.
  std::string ending;
  std::string material;
};

constexpr int kLargestIconSide = 64;

bool is_icon_sized(Extent extent) { return std::max(extent.width, extent.height) <= kLargestIconSide; }

bool is_named_normal(const Name& name) {
  return is_among(name.ending, kNormalWords) || name.ending.ends_with("normal") || name.ending.ends_with("normals");
}

Guess as_normal_map(const ImageTraits& image, const Name& name) {
  Guess guess = {{{"Normal maps", {{"role", "normal"}}}}};
  if (!image.has_unit_vectors) {
    guess.advice.push_back({"Normal maps whose Z cannot be rebuilt from X and Y", {{"normal", "rgb"}}});
    guess.doubt = "taken for normal maps, though their vectors are far from length 1";
  } else if (image.has_alpha) {
    guess.advice.push_back({"Normal maps with something in alpha, which this layout keeps", {{"normal", "rg"}}});
  }
  if (name.has_word_of("dx directx normaldx"))
    guess.advice.push_back({"Normal maps that are named for DirectX, where Y points down", {{"flip-green", "true"}}});
  return guess;
}

Guess as_data(const ImageTraits& image) {
  Guess guess = {{{"Masks, packed maps and other data", {{"role", "data"}}}}};
  if (image.has_spare_channels && !image.has_alpha)
    guess.advice.push_back(
        {"Masks that are grey but stored as RGB, for which one channel will do", {{"swizzle", "r"}}});
  return guess;
}

// Areas up to which an image is better left uncompressed.
constexpr size_t kIconArea = size_t{32} * 32, kPixelArtArea = size_t{64} * 64, kInterfaceArea = size_t{128} * 128;

bool looks_like_interface(const ImageTraits& image, const Name& name) {
  const std::vector<std::string_view> folders = split(name.folder, '/');
  const bool is_in_folder =
      std::any_of(folders.begin(), folders.end(), [](std::string_view f) { return is_among(f, kInterfaceFolders); });
  return image.extent.area() <= (is_in_folder ? kInterfaceArea : image.has_few_colors ? kPixelArtArea : kIconArea);
}

class Guesser {
 public:
  explicit Guesser(std::span<const ImageTraits> images) : images_(images) {
    for (const ImageTraits& image : images) {
      const Name& name = names_.emplace_back(image.name);
      wholes_.insert(name.whole);
      if (is_normal_map(image, name) || is_among(name.ending, kColorWords)) materials_.insert(name.material);
      if (image.extent.area() <= kInterfaceArea)
        interface_votes_[name.folder] += looks_like_interface(image, name) ? 1 : -1;
    }
    for (size_t i = 0; i < images.size(); ++i) data_votes_[names_[i].ending] += is_data(images[i], names_[i]) ? 1 : -4;
  }

  Guess guess(size_t index) const {
    const ImageTraits& image = images_[index];
    const Name& name = names_[index];
    if (is_normal_map(image, name)) return as_normal_map(image, name);
    if (image.is_hdr) return {{{"HDR, which needs floats if it cannot be compressed", {{"fallback", "rgba16f"}}}}};
    if (is_data(image, name) || data_votes_.at(name.ending) > 0) return as_data(image);
    if (is_better_uncompressed(image, name))
      return {{{"Small UI and pixel art, where compression would show and save little", {{"encoder", "rgba8"}}, true}}};
    if (is_among(name.ending, kColorWords)) return {};
    if (is_named_normal(name) && name.ending.size() > 1 && !image.is_grey)
      return {.doubt = "named like normal maps, but their pixels are not, so taken for colour"};
    const bool is_grey_map = image.is_grey && (materials_.contains(name.material) || name.ending.ends_with("spec"));
    if (is_among(name.ending, kDataWords) || is_grey_map)
      return {.doubt = "taken for colour, but may be data; if so, give them role = \"data\""};
    return {};
  }

 private:
  /// An icon may be that shade of blue by chance.
  static bool is_normal_map(const ImageTraits& image, const Name& name) {
    if (image.normals == NormalEvidence::None) return false;
    if (image.normals == NormalEvidence::Plain && !is_icon_sized(image.extent))
      return !is_among(name.ending, kColorWords);
    const bool is_credible = image.normals == NormalEvidence::Plain || (image.has_unit_vectors && !image.has_alpha);
    return is_named_normal(name) && (is_credible || !is_icon_sized(image.extent));
  }

  /// The small images of a folder are mostly of one kind, and are treated alike. That also keeps the rules short.
  bool is_better_uncompressed(const ImageTraits& image, const Name& name) const {
    if (image.extent.area() > kInterfaceArea || materials_.contains(name.whole)) return false;
    return interface_votes_.at(name.folder) > 0 || (image.has_few_colors && image.extent.area() <= kIconArea);
  }

  bool is_in_material(const Name& name) const {
    return materials_.contains(name.material) || (name.material != name.whole && wholes_.contains(name.material));
  }

  bool is_data(const ImageTraits& image, const Name& name) const {
    if (is_among(name.ending, kDataWords) && materials_.contains(name.material)) return true;
    if (!image.is_grey && !image.looks_packed) return false;
    if (is_among(name.ending, kDataWords) || name.ending.ends_with("roughness")) return true;
    const bool is_large = !is_icon_sized(image.extent);
    const bool is_mask = name.ending.ends_with("mask") || name.ending.ends_with("masks");
    if (is_mask) return is_large || is_in_material(name);
    // Specular maps that are not grey hold a colour.
    const bool fits_pixels = image.is_grey || name.ending == "arm";
    const bool is_sure_of_material = materials_.contains(name.material) || (is_large && is_in_material(name));
    return is_among(name.ending, kLooseDataWords) && fits_pixels && is_sure_of_material;
  }

  std::span<const ImageTraits> images_;
  std::vector<Name> names_;
  std::set<std::string> wholes_;
  /// Those that have a normal map or a colour map.
  std::set<std::string> materials_;
  /// By folder: how many more of its small images look like interface or pixel art than do not.
  std::map<std::string, int> interface_votes_;
  /// By ending: above 0 if more than four in five of its images are data, so that the rest must be too.
  std::map<std::string, int> data_votes_;
};

}  // namespace

std::vector<Guess> guess_uses(std::span<const ImageTraits> images) {
  const Guesser guesser(images);
  std::vector<Guess> guesses;
  guesses.reserve(images.size());
  for (size_t i = 0; i < images.size(); ++i) guesses.push_back(guesser.guess(i));
  return guesses;
}

}  // namespace texbake
