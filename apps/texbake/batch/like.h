#pragma once

// --like: the texture that an edited image is to stand in for.

#include "batch/batch.h"

namespace texbake::cli {

inline constexpr OptionSpec kLikeOption = {
    "like", 0, "PATH", "Take container, codec, labels and levels from this texture, or its namesake in this folder"};

/// What `decode` puts before the extension to tell a texture's surfaces apart, such as ".layer1.face4".
std::string surface_suffix(const Shape& shape, SurfaceIndex index);

struct Likeness {
  /// The texture's path, and its name below the folder.
  std::string path;
  std::string name;
  std::vector<Option> options;
  /// If the image is one of the texture's surfaces, the images of them all.
  std::vector<std::string> surfaces;
};

class Originals {
 public:
  /// A texture, or a folder of them.
  explicit Originals(std::string path);

  /// `name` is the image's name below its own folder. Throws Error, naming the image, if it has no counterpart.
  Likeness likeness_for(const std::string& image, const std::string& name, const Recipe& request) const;

 private:
  std::string counterpart_of(const std::string& name) const;

  std::string path_;
  bool is_folder_;
  /// By the name in lower case, without its extension.
  std::multimap<std::string, std::string> names_;
};

}  // namespace texbake::cli
