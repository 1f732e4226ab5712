#pragma once

// Filters work on rows of floats, one plane for each channel, in a space where averaging is right: linear light,
// with colour weighted by alpha. These functions carry rows between an image and that space.

#include <cstddef>

#include "texbake/image.h"

namespace texbake {

/// A plane has room for whole vectors on every target, so kernels need no special case for its end.
constexpr size_t padded_width(size_t width) { return (width + 15) / 16 * 16; }

/// How stored colour relates to alpha.
enum class AlphaUse : uint8_t {
  Independent,
  Straight,
  /// Multiplied in linear light, before any sRGB encoding.
  PremultipliedLinear,
  /// Multiplied after it.
  PremultipliedStored,
};

/// What an image's samples mean.
struct Meaning {
  /// Colour is sRGB-encoded.
  bool srgb = false;
  AlphaUse alpha = AlphaUse::Independent;
  /// On reading, linear colour is multiplied by this.
  float gain = 1;
  /// On writing, the undershoot of a sharp filter is cut off. Integer samples do that by themselves.
  bool non_negative = false;

  bool operator==(const Meaning&) const = default;
};

/// Reads the first `planes` channels of a row into planes that are padded_width apart.
void unpack_row(const Image& image, int y, const Meaning& meaning, int planes, float* row);

/// Writes a row from one plane for each of the image's channels.
void pack_row(const float* row, const Meaning& meaning, Image& image, int y);

}  // namespace texbake
