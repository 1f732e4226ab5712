#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "texbake/recipe.h"

namespace texbake {

/// Decoded images as the user supplies them.
struct Inputs {
  /// One image; or faces, layers, slices or the two maps of a pair. With Recipe::supplied_levels, each is followed by
  /// its smaller levels.
  std::vector<Image> images;
  /// What messages call them. May be left empty.
  std::vector<std::string> names;
  /// The images that the recipe names: see named_inputs.
  std::map<std::string, Image> named;
  /// Their files say that colour is multiplied by alpha, which makes AlphaMode::Premultiplied the default.
  bool premultiplied = false;
  bool bottom_up = false;
};

/// Inputs with their channels packed and their cube faces cut out.
struct Source {
  /// `levels` images for each layer and face, or one for each slice.
  std::vector<Image> images;
  int levels = 1;
  /// Filtered by itself and merged into each level: the second map of a pair, or data for the blue beside a normal.
  std::optional<Image> companion;
  std::optional<Image> roughness_normals;
  bool premultiplied = false;
  bool bottom_up = false;
};

/// The names that Inputs::named must hold for this recipe.
std::vector<std::string> named_inputs(const Recipe& recipe);

/// Throws Error if the inputs do not fit together. The recipe's codec may still be unset.
Source assemble(const Inputs& inputs, const Recipe& recipe);

}  // namespace texbake
