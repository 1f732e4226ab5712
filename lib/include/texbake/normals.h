#pragma once

#include <array>
#include <string_view>

#include "texbake/source.h"

namespace texbake {

/// Where a layout keeps a normal's components.
struct NormalLayoutInfo {
  NormalLayout layout;
  std::string_view name;
  std::string_view summary;
  /// What R, G, B and A hold, with Red for X, Green for Y and Blue for Z. Keep marks the second map of a pair.
  Picks stored;
  /// The channels in which a shader finds X and Y.
  std::array<Pick, 2> read;
  ChannelWeights weights;

  bool uses_alpha() const { return stored[3] != Pick::Alpha; }
};

/// In the order of NormalLayout.
const std::array<NormalLayoutInfo, 6>& normal_layouts();
inline const NormalLayoutInfo& info_of(NormalLayout layout) { return normal_layouts()[static_cast<size_t>(layout)]; }

/// Whether the codec has the channels for a layout, and decodes exactly any constant that shaders rely on.
bool can_hold(const Codec& codec, NormalLayout layout);

/// The vectors in a decoded texture, as an ordinary normal map of floats from 0 to 1. `map` is 1 for a pair's second.
LazyImage unpack_normals(const LazyImage& packed, NormalLayout layout, NormalZ z, int map = 0);

/// A source normal map in the same form: renormalised, with Z rebuilt if it has only X and Y.
LazyImage unit_normals(const LazyImage& source);

/// In degrees. Below 90, the mean and the percentile are within a twentieth of a percent.
struct AngularError {
  double mean = 0;
  double percentile_99 = 0;
  double worst = 0;
};

/// Takes pairs of maps from unpack_normals or unit_normals: a reference, then the map to judge by it.
AngularError measure_angles(const std::vector<std::array<LazyImage, 2>>& pairs);

/// The error of a texture's top level against the source's own vectors, before any rounding.
AngularError texture_angles(const Source& source, const Plan& plan, const Texture& texture);

}  // namespace texbake
