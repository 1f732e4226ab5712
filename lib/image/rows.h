#pragma once

// Filters work on rows of floats, one plane for each channel, in a space where averaging is right: linear light,
// with colour weighted by alpha. These functions carry rows between an image and that space.

#include <array>
#include <cstddef>
#include <vector>

#include "texbake/image.h"

namespace texbake {

/// A plane has room for whole vectors on every target, so kernels need no special case for its end.
constexpr size_t padded_width(size_t width) { return (width + 15) / 16 * 16; }

/// Floats aligned for vectors, zero at first.
class FloatArray {
 public:
  explicit FloatArray(size_t count) : groups_(padded_width(count) / padded_width(1)) {}
  float* data() { return reinterpret_cast<float*>(groups_.data()); }

 private:
  struct alignas(sizeof(float) * padded_width(1)) Group {
    std::array<float, padded_width(1)> values;
  };
  std::vector<Group> groups_;
};

/// Added to alpha when it weights colour. Too small to tint a visible pixel, it lets hidden ones keep their colour.
inline constexpr float kHiddenWeight = 1.0f / (1 << 24);

/// How stored colour relates to alpha.
enum class AlphaUse : uint8_t {
  Independent,
  Straight,
  /// Multiplied in linear light, before any sRGB encoding.
  PremultipliedLinear,
  /// Multiplied after it.
  PremultipliedStored,
};

/// How RGB stores a vector.
enum class NormalCoding : uint8_t {
  None,
  /// Each component's -1..1 as 0..1.
  Xyz,
  /// The same, and Z follows from the other two.
  Xy,
  /// X/Z and Y/Z in the same way.
  Slopes,
  /// Floats from -1 to 1. For reading only.
  Signed,
};

/// What an image's samples mean.
struct Meaning {
  /// Colour is sRGB-encoded.
  bool srgb = false;
  AlphaUse alpha = AlphaUse::Independent;
  /// On reading, linear colour becomes gain * colour + offset.
  float gain = 1;
  float offset = 0;
  /// On writing, the undershoot of a sharp filter is cut off. Integer samples do that by themselves.
  bool non_negative = false;
  /// Vectors get a length of 1 both on reading and on writing.
  NormalCoding normal = NormalCoding::None;
  /// On reading.
  bool flip_y = false;
  /// Shortcuts that change no result by more than a tenth of a step: a cheaper sRGB curve between 8-bit images, and
  /// no normalising on reading when the vectors are written straight away.
  bool is_rough = false;

  bool operator==(const Meaning&) const = default;
};

/// Reads the first `planes` channels of a row into planes that are padded_width apart.
void unpack_row(const Image& image, int y, const Meaning& meaning, int planes, float* row);

/// Writes a row from one plane for each of the image's channels.
void pack_row(const float* row, const Meaning& meaning, Image& image, int y);

/// Both at once, between images of one size and number of channels.
void convert_row(const Image& source, int y, const Meaning& from, const Meaning& to, Image& result);

}  // namespace texbake
