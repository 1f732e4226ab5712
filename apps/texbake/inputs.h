#pragma once

// Reads the files that commands take. Errors name the file.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "settings.h"
#include "texbake/source.h"

namespace texbake::cli {

/// Reads and decodes each file once, however many outputs it goes into.
class InputFiles {
 public:
  /// The file's bytes, which are kept only until it is decoded.
  Bytes bytes(const std::string& path);

  /// Null if the file is an image.
  const Texture* texture(const std::string& path);
  /// Of a texture, the first surface.
  const Image& image(const std::string& path);

  /// The inputs for a recipe. A texture that is the only input brings its faces, layers and levels along, and
  /// `recipe` is changed to keep them and its labels.
  Inputs gather(const std::vector<std::string>& paths, Recipe& recipe);

 private:
  struct File {
    std::optional<Buffer> bytes;
    std::optional<Texture> texture;
    std::optional<Image> image;
    bool premultiplied = false;
  };

  File& decoded(const std::string& path);

  std::map<std::string, File> files_;
};

/// --level, --layer, --face and --slice.
std::vector<OptionSpec> surface_specs();
SurfaceIndex chosen_surface(const Arguments& arguments);

/// --normal, --normal-z and --map, for the commands that read a texture's normals.
std::vector<OptionSpec> normal_specs();
/// 0 or 1, if --map chooses one map of a pair.
std::optional<int> chosen_map(const Arguments& arguments);

}  // namespace texbake::cli
