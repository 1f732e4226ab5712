#pragma once

#include <vector>

#include "texbake/source.h"
#include "texbake/texture.h"

namespace texbake {

/// The unusual values among floats.
struct FloatRange {
  bool has_negative = false;
  /// Beyond what a half float holds, infinities and NaN included.
  bool has_excessive = false;
};

/// A recipe checked against its source, with every default filled in.
struct Plan {
  /// Its codec may be a variant of the one asked for.
  Recipe recipe;
  Shape shape;
  Labels labels;
  /// The part of the top level that the source fills, from its first pixel. The rest is padding.
  Extent picture;
  /// What will be changed to fit the codec, for the user to know.
  std::vector<std::string> warnings;
  /// What planning found in the source, so that preparing need not look again.
  FloatRange float_range;
  bool is_known_opaque = false;
};

/// Pixels ready for the encoder, one image for each of surfaces_of(plan.shape).
struct Prepared {
  Plan plan;
  std::vector<Image> surfaces;
};

/// Whether the source needs a codec with HDR under this recipe.
bool is_hdr(const Source& source, const Recipe& recipe);

/// The alpha that a codec must hold for this source under this recipe. The recipe's codec may still be unset.
Transparency transparency_of(const Source& source, const Recipe& recipe);

/// Throws Error if the recipe cannot be applied to the source. Filters and encodes nothing.
Plan make_plan(const Source& source, const Recipe& recipe);

/// Resizes, builds the mipmaps and converts them to what the codec takes.
Prepared prepare(const Source& source, const Plan& plan);

/// Whether two plans for the same inputs prepare the same pixels, so that one Prepared::surfaces serves both.
bool prepare_alike(const Plan& a, const Plan& b);

/// Encodes every surface on the shared thread pool.
Texture encode(const Prepared& prepared, const ProgressCallback& progress = {});

/// All four steps, from assemble on.
Texture bake(const Inputs& inputs, const Recipe& recipe);

}  // namespace texbake
