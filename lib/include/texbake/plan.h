#pragma once

// Every decision about a texture is made here, once, from the recipe, the facts and the headers on offer. In a plan
// nothing is left open: an empty optional is a step that is not taken, and a value that has no effect is the default,
// so that plans which give the same bytes are alike.

#include <optional>
#include <string>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/facts.h"
#include "texbake/recipe.h"

namespace texbake {

/// What brings one input to the orientation, colour space and alpha meaning that all share.
struct Intake {
  bool flips_rows = false;
  bool flips_columns = false;
  /// The one that its file has.
  bool applies_swizzle = false;
  bool unpremultiplies = false;
  bool encodes_srgb = false;

  bool operator==(const Intake&) const = default;
};

/// A ChannelFill with its image found.
struct PlannedFill {
  /// An index into Facts::named. Empty for the constant.
  std::optional<size_t> input;
  Pick channel = Pick::Red;
  bool invert = false;
  float constant = 0;

  bool operator==(const PlannedFill&) const = default;
};

/// How the inputs become one source. It follows from their headers alone.
struct Assembly {
  std::vector<Intake> inputs;
  std::vector<Intake> named;
  /// What was read of each input, where that is not its main layer.
  std::optional<std::string> layer;
  Role role = Role::Color;
  AlphaMode alpha = AlphaMode::Straight;
  /// The only input is a texture, which brings all its surfaces.
  bool unfolds_texture = false;
  /// Inputs that are crosses, strips or panoramas are cut into faces.
  bool cuts_cubes = false;
  std::optional<Picks> swizzle;
  std::optional<float> height_scale;
  std::array<std::optional<PlannedFill>, 4> channels;
  /// An index into Facts::named.
  std::optional<size_t> roughness_normals;
  bool is_pair = false;
  /// For inputs that differ in size.
  Filter filter = kResizeFilter;
  Wraps wrap = {};
  /// Of the result. Its levels are those that the inputs supply.
  Shape shape;
  bool bottom_up = false;

  bool operator==(const Assembly&) const = default;
};

/// For codecs without alpha: what a texture holds of an image that has it.
enum class AlphaPart : uint8_t {
  Together,
  /// The colour, and underneath it the alpha as grey, in a texture of twice the height.
  Below,
  ColorOnly,
  /// As grey.
  AlphaOnly,
};

/// The steps from a source to the encoder's pixels. Outputs whose preparations are equal can share those pixels.
struct Preparation {
  Shape shape;
  /// The part of the top level that the source fills, from its first pixel. The rest is padding.
  Extent picture;
  /// The source's levels that are used. Any further ones are made from the last of them.
  int first_level = 0;
  int supplied_levels = 1;
  bool flips_rows = false;
  Filter resize_filter = kResizeFilter;
  Filter mipmap_filter = kMipmapFilter;
  /// Makes the levels instead of that filter.
  std::optional<Prefilter> prefilter;
  Wraps wrap = {};

  Role role = Role::Color;
  /// The finest samples that the encoder takes.
  SampleType samples = SampleType::U8;
  bool hdr = false;
  /// In stops.
  float exposure = 0;
  FloatRange float_range;

  /// Ignore for an opaque source.
  AlphaMode alpha = AlphaMode::Ignore;
  /// Alpha is 1 everywhere, and need not be dropped.
  bool is_known_opaque = false;
  /// The result's colour is multiplied by alpha.
  bool premultiplied = false;
  bool multiplies_in_linear_light = false;
  /// Visible colour is spread under hidden pixels.
  bool bleeds = false;
  /// The alpha test whose share of passing pixels stays the same in every level.
  std::optional<float> coverage_cutoff;
  /// For one-bit codecs: pixels with less alpha become transparent black.
  std::optional<float> hole_cutoff;
  AlphaPart alpha_part = AlphaPart::Together;

  /// Empty for the other roles.
  std::optional<NormalLayout> normal;
  /// False where the codec takes X and Y as they lie.
  bool packs_normals = false;
  NormalZ normal_z = NormalZ::Exact;
  bool flip_green = false;
  std::optional<Pick> roughness_channel;

  bool operator==(const Preparation&) const = default;
};

/// One file.
struct Output {
  /// What its name has before the extension.
  std::string_view suffix;
  const Header* header;
  /// With the labels and metadata that the file will state.
  TextureInfo texture;
  /// 0 for no supercompression.
  int zstd_level = 0;
  /// The input's blocks, from Preparation::first_level on, are stored untouched.
  bool copies_blocks = false;
  Preparation preparation;
  EncodeSettings encoding;
  /// Those that PSNR covers.
  ChannelMask scored_channels = kRgba;
  /// PSNR is of what shows when the texture is blended over black and over white.
  bool is_scored_as_seen = false;
  /// Before any supercompression.
  uint64_t file_bytes = 0;
};

inline constexpr std::string_view kAlphaFileSuffix = "_alpha";

struct Plan {
  Assembly assembly;
  /// The texture, and its alpha file if it has one.
  std::vector<Output> outputs;
  std::optional<double> min_psnr;
  std::optional<double> max_angle;
  /// A gate on miscolored_share. Only a plan with a fallback has it.
  std::optional<double> max_miscolored;
  /// Its codec is Recipe::fallback.
  bool is_fallback = false;
  /// Tried in turn if this plan misses a gate.
  std::vector<Plan> fallbacks;
  /// A bound, from reading the inputs to writing the files.
  uint64_t peak_memory = 0;
  std::vector<Diagnostic> warnings;

  /// This plan for 0, and then each fallback: alone, without any to fall back on.
  Plan candidate(size_t index) const;
};

/// Throws UsageError for choices that are wrong whatever the source.
void check_recipe(const Recipe& recipe, Headers headers = {});

/// The first step of planning, which says how to find Facts::pixels. Throws Error if the inputs do not fit together.
Assembly plan_assembly(const Recipe& recipe, const Facts& facts, Headers headers = {});

/// False if the plan will be a copy whatever the pixels are, so that nothing needs decoding.
bool needs_pixels(const Recipe& recipe, const Facts& facts, Headers headers = {});

/// Throws Error if the recipe cannot be applied to such a source. It touches no pixel, and a plan that it returns
/// bakes.
Plan make_plan(const Recipe& recipe, const Facts& facts, Headers headers = {});

/// What the plan's textures take on a GPU. For Basis Universal, that is once they are transcoded.
uint64_t gpu_bytes_of(const Plan& plan);

/// The part of Plan::peak_memory that does not depend on the recipe.
uint64_t memory_to_read(const Facts& facts);
/// What zstd takes for so many bytes.
uint64_t memory_to_compress(uint64_t bytes, int zstd_level);

/// Text that differs between any two plans that can give different files from the same inputs. For cache keys.
std::string fingerprint(const Plan& plan);

// What can be known of the files without any facts.

/// Without the dot. Needs a recipe that check_recipe accepts with these headers.
std::string_view extension_for(const Recipe& recipe, Headers headers);
bool may_have_alpha_file(const Recipe& recipe);
/// Whether this is an alpha file that a target split off by itself.
bool is_automatic_alpha_file(const TextureInfo& texture);

}  // namespace texbake
