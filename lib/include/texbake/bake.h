#pragma once

#include <vector>

#include "texbake/recipe.h"
#include "texbake/texture.h"

namespace texbake {

/// The decoded images that make up one texture.
struct Source {
  std::vector<Image> images;
  /// Their files say that colour is multiplied by alpha, which makes AlphaMode::Premultiplied the default.
  bool premultiplied = false;
};

/// A recipe checked against its source, with every default filled in.
struct Plan {
  /// Its codec may be a variant of the one asked for.
  Recipe recipe;
  Shape shape;
  Labels labels;
  /// What will be changed to fit the codec, for the user to know.
  std::vector<std::string> warnings;
};

/// Pixels ready for the encoder, one image for each of surfaces_of(plan.shape).
struct Prepared {
  Plan plan;
  std::vector<Image> surfaces;
};

/// The alpha that a codec must hold for this source under this recipe. The recipe's codec may still be unset.
Transparency transparency_of(const Source& source, const Recipe& recipe);

/// Throws Error if the recipe cannot be applied to the source. Filters and encodes nothing.
Plan make_plan(const Source& source, const Recipe& recipe);

/// Resizes, builds the mipmaps and converts them to what the codec takes.
Prepared prepare(const Source& source, const Plan& plan);

/// Encodes every surface on the shared thread pool.
Texture encode(const Prepared& prepared, const ProgressCallback& progress = {});

/// All three steps.
Texture bake(const Source& source, const Recipe& recipe);

}  // namespace texbake
