#pragma once

// All that the planner knows of a source.

#include <optional>
#include <string>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/header.h"

namespace texbake {

/// What one input's header says.
struct InputFacts {
  /// For messages.
  std::string name;
  Extent extent;
  SampleType type = SampleType::U8;
  bool has_alpha = false;
  bool premultiplied = false;
  /// Empty for an image.
  std::optional<TextureInfo> texture;
  /// Null unless the texture came from a file.
  const Header* header = nullptr;
  /// See Codec::detect_black_index.
  bool uses_black_index = false;
  /// From its reader.
  std::vector<Diagnostic> warnings;
};

/// The unusual values among floats.
struct FloatRange {
  bool has_negative = false;
  /// Beyond what a half float holds, infinities and NaN included.
  bool has_excessive = false;

  bool operator==(const FloatRange&) const = default;
};

/// Of a sample of a normal map's vectors, the percentages that no tangent-space map has.
struct StrayNormals {
  int facing_away = 0;
  int far_from_unit = 0;
};

/// What the pixels turn out to be, once they are assembled.
struct PixelFacts {
  SampleType type = SampleType::U8;
  bool is_grey = false;
  Transparency transparency = Transparency::Opaque;
  float highest_alpha = 1;
  /// For cut-outs: some pixel with an alpha of 0 is not black.
  bool has_color_in_holes = false;
  /// The colour of most pixels with an alpha of 0, if there is one other than black or white. Red is in the lowest
  /// byte.
  uint32_t filler_color = 0;
  FloatRange float_range;
  StrayNormals stray_normals;
  /// Only for colour.
  bool looks_like_normal_map = false;
};

struct Facts {
  std::vector<InputFacts> inputs;
  /// In the order of named_inputs.
  std::vector<InputFacts> named;
  /// Without them the planner assumes what the headers suggest. That is enough for a copy, and for estimates.
  std::optional<PixelFacts> pixels;
};

}  // namespace texbake
