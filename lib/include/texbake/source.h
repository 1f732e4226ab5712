#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "texbake/plan.h"

namespace texbake {

/// An image or a texture, with what its file says of it.
struct Input {
  Input() = default;
  Input(Image image) : content(std::move(image)) {}
  Input(LazyImage image) : content(std::move(image)) {}
  Input(Texture texture) : content(std::move(texture)) {}

  /// Null for an image.
  const Texture* texture() const { return std::get_if<Texture>(&content); }
  /// Null unless the image is still being decoded.
  RowFeed* feed() const;
  /// Waits for the rest of such an image, and takes over its warnings.
  void finish_reading();
  /// The image, or one surface of the texture as a GPU would sample it: decoded, under its swizzle.
  LazyImage picture(SurfaceIndex index = {}) const;
  InputFacts facts() const;

  std::variant<LazyImage, Texture> content;
  /// What messages call it. May be left empty.
  std::string name;
  /// For an image: colour is multiplied by alpha. A texture says so in its labels.
  bool premultiplied = false;
  /// For a texture: the header that it was read from, which tells a label that is absent from one that says no.
  const Header* header = nullptr;
  /// What its reader had to say. Plans pass these on.
  std::vector<Diagnostic> warnings;
};

struct Inputs {
  /// One image; or faces, layers, slices or the two maps of a pair. With Recipe::supplied_levels, each is followed by
  /// its smaller levels. A texture that stands alone brings its own.
  std::vector<Input> images;
  /// Those that the recipe names: see named_inputs.
  std::map<std::string, Input> named;
};

/// Inputs in one form, with their channels packed and their cube faces cut out.
struct Source {
  Facts facts;
  Assembly assembly;
  /// The supplied levels of each layer and face in turn, or the slices. Empty if the plan needs no pixels.
  std::vector<LazyImage> images;
  /// Filtered by itself and merged into each level: the second map of a pair, or data for the blue beside a normal.
  std::optional<LazyImage> companion;
  std::optional<LazyImage> roughness_normals;
  /// The only input, if that is a texture.
  std::optional<Texture> texture;
};

/// What the inputs' headers say. Throws UsageError if one that the recipe names is missing.
Facts header_facts(const Inputs& inputs, const Recipe& recipe);

/// Throws Error if the inputs do not fit together.
Source assemble(const Inputs& inputs, const Recipe& recipe, Headers headers = {});

inline Plan make_plan(const Source& source, const Recipe& recipe, Headers headers = {}) {
  return make_plan(recipe, source.facts, headers);
}

}  // namespace texbake
