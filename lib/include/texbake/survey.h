#pragma once

// Guesses what the images of a tree are for, from their pixels and their names.

#include <span>
#include <string>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/lazy_image.h"

namespace texbake {

/// How far the pixels alone show a tangent-space normal map.
enum class NormalEvidence : uint8_t {
  None,
  /// Enough if the name says so too.
  Possible,
  Plain,
};

/// It reads only a few pixels.
NormalEvidence normal_evidence(const LazyImage& image);

struct ImageTraits {
  /// With forward slashes.
  std::string name;
  Extent extent;
  bool is_hdr = false;
  bool has_alpha = false;
  bool is_grey = false;
  /// It is grey, but has three colour channels.
  bool has_spare_channels = false;
  /// Its channels do not rise and fall together, as those of a picture do.
  bool looks_packed = false;
  bool has_few_colors = false;
  NormalEvidence normals = NormalEvidence::None;
  /// Taken for a normal map, it could be rebuilt from X and Y.
  bool has_unit_vectors = false;
};

ImageTraits traits_of(const Image& image, std::string name);

/// Options, and what is said of the files that need them.
struct Advice {
  std::string_view reason;
  std::vector<Option> options;
  /// Images of this kind lie together, so that a rule for their folder suits those to come.
  bool goes_by_folder = false;
};

struct Guess {
  /// Empty for plain colour. Later advice adds to the first.
  std::vector<Advice> advice;
  /// Why the guess may be wrong. Empty if there is no cause to think so.
  std::string_view doubt;
};

/// One for each image. Those beside it count too: the maps of a material share the start of their names.
std::vector<Guess> guess_uses(std::span<const ImageTraits> images);

}  // namespace texbake
