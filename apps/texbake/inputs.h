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
  /// the recipe is changed to keep them and its labels.
  Inputs gather(const std::vector<std::string>& paths, Settings& settings);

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

}  // namespace texbake::cli
