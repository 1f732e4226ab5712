#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "texbake/codec.h"

namespace texbake {

/// Colour is filtered in linear light. Normals are unit vectors. Data is filtered as stored.
enum class Role : uint8_t { Color, Normal, Data };

enum class AlphaMode : uint8_t {
  /// Transparency. It weights the filters, and colour under alpha 0 survives.
  Straight,
  /// As Straight, but hidden colour is of no interest.
  Opacity,
  /// A fourth channel that has no bearing on the others.
  Data,
  /// The source's colour is already multiplied by it.
  Premultiplied,
  /// The image is treated as opaque.
  Ignore,
};

enum class Filter : uint8_t { Box, Triangle, Mitchell, Kaiser, Lanczos };

/// What a filter sees beyond an edge.
enum class Wrap : uint8_t { Clamp, Repeat, Mirror };

/// A way to choose a size from the source's.
struct SizeRule {
  enum class Kind : uint8_t { Exact, PowerOfTwo, SquarePowerOfTwo, Block };
  Kind kind = Kind::Exact;
  Extent exact;
};

inline constexpr int kAllLevels = 0;

/// Every choice on the way from images to a texture. An empty optional means the documented default.
struct Recipe {
  const Codec* codec = nullptr;
  int quality = kDefaultQuality;
  ChannelWeights weights = kLinearWeights;
  Punchthrough punchthrough = Punchthrough::Allowed;
  bool dither = false;

  std::optional<Role> role;
  /// The label only. By default colour is labelled sRGB if the codec allows.
  std::optional<bool> srgb;
  /// Stops by which to brighten an HDR source. Only with it may a codec without HDR clip the result to 0..1.
  std::optional<float> exposure;

  std::optional<AlphaMode> alpha;
  bool premultiply = false;
  /// Keeps the share of pixels that pass this alpha test the same in every level.
  std::optional<float> alpha_cutoff;

  /// At most this many levels, or kAllLevels.
  int levels = 1;
  /// By default Box for mipmaps and Mitchell for resizing.
  std::optional<Filter> filter;
  /// For x, y and z.
  std::array<Wrap, 3> wrap = {};

  std::optional<SizeRule> resize;
};

/// The role in force: the recipe's own, or the one that its other choices imply.
Role role_of(const Recipe& recipe);
AlphaMode alpha_mode_of(const Recipe& recipe);

/// Throws UsageError if the choices contradict each other. The codec may still be unset.
void check_recipe(const Recipe& recipe);

}  // namespace texbake
