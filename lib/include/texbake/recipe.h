#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

/// CatmullRom is for enlarging what is smooth already, and no option names it.
enum class Filter : uint8_t { Box, Triangle, Mitchell, Kaiser, Lanczos, CatmullRom };

/// A box never rings, keeps the mean, and needs no wrap mode. It is blocky when it enlarges, though.
inline constexpr Filter kMipmapFilter = Filter::Box, kResizeFilter = Filter::Mitchell;
/// Beside a very bright light, even a small negative lobe draws a black rim.
inline constexpr Filter kHdrResizeFilter = Filter::Triangle;

/// What a cube's levels hold for image-based lighting.
enum class Prefilter : uint8_t {
  /// Level i of n is the sky as reflected at a perceptual roughness of i / (n - 1).
  Ggx,
  /// One level of irradiance over pi.
  Lambert,
};

/// What a filter sees beyond an edge.
enum class Wrap : uint8_t { Clamp, Repeat, Mirror };
/// For x, y and z.
using Wraps = std::array<Wrap, 3>;

/// A way to choose a size from the source's.
struct SizeRule {
  enum class Kind : uint8_t { Exact, Percent, PowerOfTwo, SquarePowerOfTwo, Block };
  Kind kind = Kind::Exact;
  Extent exact;
  double percent = 100;

  /// Whether it only moves a side to a nearby size.
  bool rounds() const { return kind != Kind::Exact && kind != Kind::Percent; }

  bool operator==(const SizeRule&) const = default;
};

enum class NormalLayout : uint8_t { Rgb, Rg, Dxtnm, Rrrg, Gggr, Pair };

/// What two channels hold: X and Y for sqrt(1 - x*x - y*y), or X/Z and Y/Z for normalize(x, y, 1).
enum class NormalZ : uint8_t { Exact, Cheap };

/// For codecs without alpha: where it goes instead, as grey.
enum class AlphaSplit : uint8_t { File, Below };

enum class Budget : uint8_t { Low, High };

struct Target;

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

/// More than any texture has.
inline constexpr int kAllLevels = INT_MAX;

/// What the user asked for, and nothing else: what was not given is empty, null or false. Only the planner knows the
/// defaults, and nothing rewrites a recipe.
struct Recipe {
  /// With neither a codec nor a family, a texture keeps its own, and an image gets one by its target or format.
  const Codec* codec = nullptr;
  /// ASTC or PVRTC, from which the next three options or a gate choose.
  std::optional<Family> family;
  std::optional<double> bits_per_pixel;
  std::optional<int> block_width;
  std::optional<int> block_height;
  /// For an image that breaks a size rule or misses a gate in the chosen codec. UASTC also takes over from ETC1S where
  /// that would visibly change hues.
  const Codec* fallback = nullptr;
  std::optional<int> quality;
  std::optional<ChannelWeights> weights;
  std::optional<Punchthrough> punchthrough;
  bool dither = false;
  /// As EncodeSettings::rdo.
  std::optional<float> rdo;

  /// The layer or part of an EXR input.
  std::optional<std::string> layer;
  std::optional<Role> role;
  /// The label only. By default colour is labelled sRGB if the codec and the header allow.
  std::optional<bool> srgb;
  /// Stops by which to brighten an HDR source. Only with it may a codec without HDR clip the result to 0..1.
  std::optional<float> exposure;

  std::optional<AlphaMode> alpha;
  bool premultiply = false;
  /// Keeps the share of pixels that pass this alpha test the same in every level.
  std::optional<float> alpha_cutoff;
  std::optional<AlphaSplit> split_alpha;

  /// Rearranges each input's channels before anything else. `channels` then replaces some.
  std::optional<Picks> swizzle;
  std::array<std::optional<ChannelFill>, 4> channels;

  /// By default the target's, or else Rg if the codec has no blue, and otherwise Rgb.
  std::optional<NormalLayout> normal;
  std::optional<NormalZ> normal_z;
  bool flip_green = false;
  /// The input is a height map in which white lies this many pixels above black.
  std::optional<float> height_scale;
  /// A key of Inputs::named: the normal map whose variance widens roughness in the mipmaps.
  std::optional<std::string> roughness_from;
  /// By default green, as in glTF, unless there is only one channel.
  std::optional<Pick> roughness_channel;

  bool cube = false;
  bool array = false;
  bool volume = false;
  /// The inputs include smaller levels. Any further levels are made from the last.
  bool supplied_levels = false;

  /// At most this many levels.
  std::optional<int> levels;
  /// Without `levels`: all of them, or none beyond `supplied_levels`. With neither, a texture keeps its own.
  std::optional<bool> mipmaps;
  /// By default kMipmapFilter, and kResizeFilter or kHdrResizeFilter.
  std::optional<Filter> filter;
  std::optional<Wraps> wrap;
  /// Takes the place of ordinary mipmaps, and has its own default for `levels`.
  std::optional<Prefilter> prefilter;

  std::optional<SizeRule> resize;
  std::optional<SizeRule> pad;
  /// Larger images shrink, in proportion, until no side of the texture exceeds this.
  std::optional<int> max_size;
  bool flip_y = false;
  /// The first row of each image is the bottom of its picture. A texture says so itself.
  bool bottom_up = false;

  const Target* target = nullptr;
  std::optional<Budget> budget;
  /// Apple's rule for PVRTC.
  bool require_square = false;

  /// A container's name in lower case, or "pvr" for whichever version suits. By default the target's.
  std::optional<std::string> format;
  bool dx10 = false;
  std::optional<int> zstd_level;

  /// Gates on the top level, in dB and in degrees.
  std::optional<double> min_psnr;
  std::optional<double> max_angle;

  bool operator==(const Recipe&) const = default;
};

/// The names that Inputs::named must hold for this recipe.
std::vector<std::string> named_inputs(const Recipe& recipe);

/// Whether several inputs go into one texture.
bool takes_several_inputs(const Recipe& recipe);

}  // namespace texbake
