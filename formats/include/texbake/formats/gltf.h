#pragma once

// Finds what each image of a glTF 2.0 model is for, and writes the model again with KTX 2 files in their place, as
// KHR_texture_basisu describes. Nothing here opens a file.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/recipe.h"

namespace texbake::gltf {

/// How deeply a model's JSON may nest.
inline constexpr size_t kMaxNesting = 128;

/// All the uses of an image that one texture can serve.
struct ImageUse {
  Role role = Role::Color;
  /// Such as "baseColorTexture".
  std::vector<std::string> slots;
  /// Those that some slot reads.
  ChannelMask channels = 0;
  AlphaMode alpha = AlphaMode::Ignore;
  std::optional<float> alpha_cutoff;
  Wraps wrap = {};
  bool has_mipmaps = false;
  /// Every sampler shows magnified texels as squares.
  bool is_pixelated = true;
  std::vector<Diagnostic> warnings;
};

struct ModelImage {
  /// Either may be empty. The path is that of a linked file.
  std::string name;
  std::string path;
  /// It lasts as long as the model.
  Bytes content;
  /// Empty if it is left alone, or if another image with the same picture stands for it.
  std::optional<Extent> extent;
  /// One for each texture file that it needs.
  std::vector<ImageUse> uses;
  /// Why it has none, if that is worth saying.
  std::optional<Diagnostic> left_alone;
};

/// The options that bake an image for a use. They come before those of the user, which make up `request`.
std::vector<Option> options_for(const ModelImage& image, const ImageUse& use, const Recipe& request);

/// What a viewer's GPU holds of the image as it is: four bytes a pixel, and mipmaps.
uint64_t uncompressed_gpu_bytes(const ModelImage& image);

/// By image: a KTX 2 file for each of its uses. Images that are not listed stay as they are.
using Replacements = std::map<size_t, std::vector<std::vector<uint8_t>>>;

struct ModelForm {
  /// One .glb file, or else a .gltf file that links to whatever the source did not hold in data URIs.
  bool is_binary = true;
  /// The model's file name without its extension. The names of linked files begin with it.
  std::string stem;
  /// The old images stay, for viewers without the extension.
  bool keeps_originals = false;
};

struct ModelFile {
  /// Beside the model.
  std::string name;
  std::vector<uint8_t> content;
};

/// Gives the content of a file that a model links to. The path is relative to the model, has forward slashes and may
/// lead anywhere, so the reader must decide whether to allow it.
using LinkReader = std::function<Buffer(const std::string& path)>;

class Model {
 public:
  /// Takes a .gltf or .glb file. Throws Error if it is damaged, or links to a network.
  Model(const Buffer& file, const LinkReader& read_link);

  const std::vector<ModelImage>& images() const;
  /// About the model as a whole.
  const std::vector<Diagnostic>& warnings() const;

  /// The linked files, and last the model. Throws Error if the form cannot hold it.
  std::vector<ModelFile> write(const Replacements& replacements, const ModelForm& form) const;

 private:
  struct Content;
  std::shared_ptr<const Content> content_;
};

}  // namespace texbake::gltf
