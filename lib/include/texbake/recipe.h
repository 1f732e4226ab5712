#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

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

/// A box never rings, keeps the mean, and needs no wrap mode. It is blocky when it enlarges, though.
inline constexpr Filter kMipmapFilter = Filter::Box, kResizeFilter = Filter::Mitchell;
/// Beside a very bright light, even a small negative lobe draws a black rim.
inline constexpr Filter kHdrResizeFilter = Filter::Triangle;

/// What a filter sees beyond an edge.
enum class Wrap : uint8_t { Clamp, Repeat, Mirror };

/// A way to choose a size from the source's.
struct SizeRule {
  enum class Kind : uint8_t { Exact, PowerOfTwo, SquarePowerOfTwo, Block };
  Kind kind = Kind::Exact;
  Extent exact;

  bool operator==(const SizeRule&) const = default;
};

enum class NormalLayout : uint8_t { Rgb, Rg, Dxtnm, Rrrg, Gggr, Pair };

/// What two channels hold: X and Y for sqrt(1 - x*x - y*y), or X/Z and Y/Z for normalize(x, y, 1).
enum class NormalZ : uint8_t { Exact, Cheap };

/// For codecs without alpha: what a texture holds of an image that has it.
enum class AlphaPart : uint8_t {
  Together,
  /// The colour, and underneath it the alpha as grey, in a texture of twice the height.
  Below,
  ColorOnly,
  /// As grey.
  AlphaOnly,
};

/// What replaces one channel.
struct ChannelFill {
  /// A key of Inputs::named, or empty for the constant.
  std::string image;
  Pick channel = Pick::Red;
  bool invert = false;
  /// From 0 to 1.
  float constant = 0;

  bool operator==(const ChannelFill&) const = default;
};

inline constexpr int kAllLevels = 0;

/// Every choice on the way from images to a texture. An empty optional means the documented default.
struct Recipe {
  const Codec* codec = nullptr;
  int quality = kDefaultQuality;
  ChannelWeights weights = kLinearWeights;
  Punchthrough punchthrough = Punchthrough::Allowed;
  bool dither = false;
  /// As EncodeSettings::rdo.
  float rdo = 0;

  std::optional<Role> role;
  /// The label only. By default colour is labelled sRGB if the codec allows.
  std::optional<bool> srgb;
  /// Stops by which to brighten an HDR source. Only with it may a codec without HDR clip the result to 0..1.
  std::optional<float> exposure;

  std::optional<AlphaMode> alpha;
  bool premultiply = false;
  /// Keeps the share of pixels that pass this alpha test the same in every level.
  std::optional<float> alpha_cutoff;
  AlphaPart alpha_part = AlphaPart::Together;

  /// Rearranges each input's channels before anything else. `channels` then replaces some.
  std::optional<Picks> swizzle;
  std::array<std::optional<ChannelFill>, 4> channels;

  /// By default Rg if the codec has no blue, and otherwise Rgb.
  std::optional<NormalLayout> normal;
  NormalZ normal_z = NormalZ::Exact;
  bool flip_green = false;
  /// The input is a height map in which white lies this many pixels above black.
  std::optional<float> height_scale;
  /// A key of Inputs::named: the normal map whose variance widens roughness in the mipmaps.
  std::string roughness_from;
  /// By default green, as in glTF, unless there is only one channel.
  std::optional<Pick> roughness_channel;

  bool cube = false;
  bool array = false;
  bool volume = false;
  /// The inputs include smaller levels. Any further levels are made from the last.
  bool supplied_levels = false;

  /// At most this many levels, or kAllLevels.
  int levels = 1;
  /// By default kMipmapFilter, and kResizeFilter or kHdrResizeFilter.
  std::optional<Filter> filter;
  /// For x, y and z.
  std::array<Wrap, 3> wrap = {};

  std::optional<SizeRule> resize;
  std::optional<SizeRule> pad;
  /// Larger images shrink, in proportion, until no side of the texture exceeds this.
  std::optional<int> max_size;
  bool flip_y = false;

  bool operator==(const Recipe&) const = default;
};

/// The role in force: the recipe's own, or the one that its other choices imply.
Role role_of(const Recipe& recipe);
AlphaMode alpha_mode_of(const Recipe& recipe);
/// Empty for the other roles.
std::optional<NormalLayout> normal_layout_of(const Recipe& recipe);

/// Whether several inputs go into one texture.
bool takes_several_inputs(const Recipe& recipe);

/// Throws UsageError if the choices contradict each other. The codec may still be unset.
void check_recipe(const Recipe& recipe);

}  // namespace texbake
