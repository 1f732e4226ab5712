#include "texbake/options.h"

#include <algorithm>
#include <array>

#include "texbake/error.h"
#include "texbake/normals.h"
#include "texbake/parse.h"
#include "texbake/targets.h"
#include "texbake/text.h"

namespace texbake {
namespace {

using Text = std::string_view;

int parse_quality(Text text) {
  if (!text.empty() && text[0] <= '9') return parse_int(text, kMinQuality, kMaxQuality);
  return parse_choice<int>(text, {{"fastest", 1}, {"fast", 3}, {"normal", 5}, {"high", 7}, {"best", 9}});
}

ChannelWeights parse_weights(Text text) {
  const std::vector<Text> parts = split(text, ',');
  if (parts.size() == 1) {
    return parse_choice<ChannelWeights>(text, {{"linear", kLinearWeights}, {"perceptual", kPerceptualWeights}});
  }
  if (parts.size() < 3 || parts.size() > 4) throw UsageError("give three or four weights, such as 3,6,1");
  ChannelWeights weights = {};
  for (size_t c = 0; c < parts.size(); ++c) weights[c] = static_cast<float>(parse_number(parts[c]));
  if (parts.size() == 3) weights[3] = (weights[0] + weights[1] + weights[2]) / 3;
  return weights;
}

Punchthrough parse_punchthrough(Text text) {
  using enum Punchthrough;
  return parse_choice<Punchthrough>(text, {{"unused", Unused}, {"allowed", Allowed}, {"forced", Forced}});
}

Role parse_role(Text text) {
  return parse_choice<Role>(text, {{"color", Role::Color}, {"normal", Role::Normal}, {"data", Role::Data}});
}

AlphaMode parse_alpha_mode(Text text) {
  using enum AlphaMode;
  return parse_choice<AlphaMode>(text, {{"straight", Straight},
                                        {"opacity", Opacity},
                                        {"data", Data},
                                        {"premultiplied", Premultiplied},
                                        {"ignore", Ignore}});
}

Filter parse_filter(Text text) {
  using enum Filter;
  return parse_choice<Filter>(
      text, {{"box", Box}, {"triangle", Triangle}, {"mitchell", Mitchell}, {"kaiser", Kaiser}, {"lanczos", Lanczos}});
}

Wraps parse_wraps(Text text) {
  const std::vector<Text> parts = split(text, ',');
  Wraps wraps = {};
  if (parts.size() > wraps.size()) throw UsageError("give at most three modes: for x, y and z");
  for (size_t axis = 0; axis < wraps.size(); ++axis) {
    wraps[axis] = parse_choice<Wrap>(parts[std::min(axis, parts.size() - 1)],
                                     {{"clamp", Wrap::Clamp}, {"repeat", Wrap::Repeat}, {"mirror", Wrap::Mirror}});
  }
  return wraps;
}

SizeRule parse_size_rule(Text text) {
  using enum SizeRule::Kind;
  if (text.ends_with('%')) return {.kind = Percent, .percent = parse_number(text.substr(0, text.size() - 1))};
  if (!text.empty() && text[0] <= '9') return {Exact, parse_extent(text)};
  return {
      parse_choice<SizeRule::Kind>(text, {{"pot", PowerOfTwo}, {"square-pot", SquarePowerOfTwo}, {"block", Block}})};
}

NormalLayout parse_normal_layout(Text text) {
  std::vector<Text> names;
  for (const NormalLayoutInfo& info : normal_layouts()) names.push_back(info.name);
  return normal_layouts()[choice_index(text, names)].layout;
}

Pick parse_channel(Text text) { return static_cast<Pick>(choice_index(text, {"r", "g", "b", "a"})); }

Picks parse_swizzle(Text text) {
  if (text.size() == 1) return {parse_channel(text), Pick::Keep, Pick::Keep, Pick::One};
  Picks picks = {};
  if (text.size() != picks.size()) throw UsageError("give four letters from rgba01, such as bgr1, or one for grey");
  for (size_t c = 0; c < 4; ++c)
    picks[c] = static_cast<Pick>(choice_index(text.substr(c, 1), {"r", "g", "b", "a", "0", "1"}));
  return picks;
}

/// C=FILE[:c][:invert], or C=NUMBER. Suffixes are taken from the end, because a name may have colons of its own.
void set_channel_fill(Recipe& recipe, Text text) {
  if (text.size() < 3 || text[1] != '=') throw UsageError("give a channel and its source, such as g=rough.png or b=0");
  Text source = text.substr(2);
  ChannelFill fill = {.invert = source.ends_with(":invert")};
  if (fill.invert) source = source.substr(0, source.rfind(':'));
  if (source.size() > 2 && source[source.size() - 2] == ':') {
    fill.channel = parse_channel(source.substr(source.size() - 1));
    source.remove_suffix(2);
  }
  if (source.find_first_not_of("0123456789.") == Text::npos) {
    fill.constant = static_cast<float>(parse_number(source));
  } else {
    fill.image = source;
  }
  recipe.channels[static_cast<size_t>(parse_channel(text.substr(0, 1)))] = fill;
}

void set_encoder(Recipe& recipe, Text text) {
  const std::string name = to_lower(text);
  recipe.family.reset();
  if (name == "astc") recipe.family = Family::Astc;
  if (name == "pvrtc") recipe.family = Family::Pvrtc;
  recipe.codec = recipe.family || name.empty() ? nullptr : &codec_named(text);
}

void set_split_alpha(Recipe& recipe, Text text) {
  recipe.split_alpha = parse_choice<std::optional<AlphaSplit>>(
      text, {{"file", AlphaSplit::File}, {"below", AlphaSplit::Below}, {"none", std::nullopt}});
}

/// It undoes an earlier number of levels that contradicts it.
void set_mipmaps(Recipe& recipe, Text text) {
  recipe.mipmaps = parse_flag(text);
  if (!*recipe.mipmaps || recipe.levels == 1) recipe.levels.reset();
}

/// For options that no text turns off.
template <class Value>
std::optional<Value> unless_blank(Value value) {
  return value == Value() ? std::nullopt : std::optional(value);
}

struct Row {
  OptionSpec spec;
  void (*apply)(Recipe&, Text value);
};

constexpr Text kEncoding = "Encoding", kValues = "What the pixels mean", kSize = "Size and mipmaps",
               kGates = "Quality gates", kNormals = "Normal maps", kPacking = "Channel packing",
               kShapes = "Several inputs in one texture";

constexpr auto kOptions = std::to_array<Row>({
    {{"encoder", 'e', "CODEC",
      "A codec, or the family astc or pvrtc. Default: a texture's own, or by container, role and alpha", kEncoding},
     set_encoder},
    {{"fallback", 0, "CODEC", "The codec for an image that breaks the target's size rule or misses a gate", kEncoding},
     [](Recipe& r, Text v) { r.fallback = &codec_named(v); }},
    {{"format", 'f', "CONTAINER", "A container, or pvr. Default: the output's extension", kEncoding},
     [](Recipe& r, Text v) { r.format = unless_blank(to_lower(v)); }},
    {{"quality", 'q', "1..9", "Or fastest (1), fast (3), normal (5, the default), high (7), best (9)", kEncoding},
     [](Recipe& r, Text v) { r.quality = parse_quality(v); }},
    {{"bits-per-pixel", 0, "N", "For pvrtc, 2 or 4 (default). For astc, the nearest footprint (default 6x6)",
      kEncoding},
     [](Recipe& r, Text v) { r.bits_per_pixel = parse_number(v); }},
    {{"channel-weighting", 0, "W", "linear (default), perceptual (for etc1s colour), or weights R,G,B[,A]", kEncoding},
     [](Recipe& r, Text v) { r.weights = parse_weights(v); }},
    {{"block-width", 0, "N", "For astc, the footprint's width", kEncoding},
     [](Recipe& r, Text v) { r.block_width = parse_int(v, 4, 12); }},
    {{"block-height", 0, "N", "For astc, the footprint's height", kEncoding},
     [](Recipe& r, Text v) { r.block_height = parse_int(v, 4, 12); }},
    {{"punchthrough", 0, "WHEN", "The second modulation mode of pvrtc-4: unused, allowed (default) or forced",
      kEncoding},
     [](Recipe& r, Text v) { r.punchthrough = parse_punchthrough(v); }},
    {{"require-square", 0, "", "Refuse PVRTC that is not square, as Apple's devices do", kEncoding},
     [](Recipe& r, Text v) { r.require_square = parse_flag(v); }},
    {{"dither", 0, "", "Dither rgb565, rgba4444 and rgba5551", kEncoding},
     [](Recipe& r, Text v) { r.dither = parse_flag(v); }},
    {{"dx10", 0, "", "Always give DDS the DX10 header, which can label colour sRGB", kEncoding},
     [](Recipe& r, Text v) { r.dx10 = parse_flag(v); }},
    {{"zstd", 0, "LEVEL", "Supercompress KTX 2, from 1 to 22", kEncoding},
     [](Recipe& r, Text v) { r.zstd_level = parse_int(v, 0, 22); }},
    {{"rdo", 0, "LAMBDA", "Accept more error so that the file compresses better; 1 is moderate", kEncoding},
     [](Recipe& r, Text v) { r.rdo = static_cast<float>(parse_number(v)); }},
    {{"target", 0, "PLATFORM",
      "desktop, android, android-legacy, ios, ios-legacy or universal: sets container, codec and size rule", kEncoding},
     [](Recipe& r, Text v) { r.target = &target_named(v); }},
    {{"budget", 0, "low|high", "The target's smaller or better codecs (default high)", kEncoding},
     [](Recipe& r, Text v) {
       r.budget = parse_choice<Budget>(v, {{"low", Budget::Low}, {"high", Budget::High}});
     }},

    {{"role", 0, "ROLE", "color (default; filtered in linear light), normal or data", kValues},
     [](Recipe& r, Text v) { r.role = parse_role(v); }},
    {{"srgb", 0, "", "Label the texture sRGB. Values are not converted", kValues},
     [](Recipe& r, Text v) { r.srgb = parse_flag(v); }},
    {{"linear", 0, "", "Label the texture linear. Values are not converted", kValues},
     [](Recipe& r, Text v) { r.srgb = parse_flag(v) ? std::optional(false) : std::nullopt; }},
    {{"layer", 0, "NAME", "The layer or part of an EXR source (default: the main one)", kValues},
     [](Recipe& r, Text v) { r.layer = std::string(v); }},
    {{"exposure", 0, "STOPS", "Scale an HDR source, and let a codec without HDR clip it", kValues},
     [](Recipe& r, Text v) { r.exposure = static_cast<float>(parse_number(v)); }},
    {{"alpha", 0, "MODE", "straight (default for colour), opacity, data, premultiplied or ignore", kValues},
     [](Recipe& r, Text v) { r.alpha = parse_alpha_mode(v); }},
    {{"premultiply", 0, "", "Multiply colour by alpha, and say so where the header can", kValues},
     [](Recipe& r, Text v) { r.premultiply = parse_flag(v); }},
    {{"alpha-cutoff", 0, "T", "Keep the share of pixels with alpha of T or more the same in every level", kValues},
     [](Recipe& r, Text v) { r.alpha_cutoff = static_cast<float>(parse_number(v)); }},
    {{"split-alpha", 0, "file|below", "For ETC1: put alpha in NAME_alpha.EXT, or underneath the colour", kValues},
     set_split_alpha},

    {{"normal", 0, "LAYOUT", "rgb, rg, dxtnm, rrrg, gggr, or pair (two inputs). Implies the role normal", kNormals},
     [](Recipe& r, Text v) { r.normal = parse_normal_layout(v); }},
    {{"normal-z", 0, "Z", "exact (default) for sqrt(1 - x*x - y*y), or cheap for normalize(x, y, 1)", kNormals},
     [](Recipe& r, Text v) {
       r.normal_z = parse_choice<NormalZ>(v, {{"exact", NormalZ::Exact}, {"cheap", NormalZ::Cheap}});
     }},
    {{"flip-green", 0, "", "Negate Y: convert between the OpenGL and DirectX conventions", kNormals},
     [](Recipe& r, Text v) { r.flip_green = parse_flag(v); }},
    {{"from-height", 0, "SCALE", "The input is a height map, with white SCALE pixels above black", kNormals},
     [](Recipe& r, Text v) { r.height_scale = static_cast<float>(parse_number(v)); }},

    {{"swizzle", 0, "XXXX", "Rearrange the input's channels: four letters from rgba01, or one for a grey image",
      kPacking},
     [](Recipe& r, Text v) { r.swizzle = parse_swizzle(v); }},
    {{"channel", 0, "C=FILE[:c][:invert]",
      "Fill channel C from a file's channel c (default r), or with a number from 0 to 1", kPacking},
     set_channel_fill},
    {{"roughness-from", 0, "FILE", "Widen roughness in the mipmaps by this normal map's variance", kPacking},
     [](Recipe& r, Text v) { r.roughness_from = unless_blank(std::string(v)); }},
    {{"roughness-channel", 0, "C", "Where that roughness is: g (default, as in glTF), or r for a single channel",
      kPacking},
     [](Recipe& r, Text v) { r.roughness_channel = parse_channel(v); }},

    {{"cube", 0, "", "Six faces (+X, -X, +Y, -Y, +Z, -Z), or one cross, strip or panorama", kShapes},
     [](Recipe& r, Text v) { r.cube = parse_flag(v); }},
    {{"array", 0, "", "The inputs are layers; for a cube, of a cube array", kShapes},
     [](Recipe& r, Text v) { r.array = parse_flag(v); }},
    {{"volume", 0, "", "The inputs are slices", kShapes}, [](Recipe& r, Text v) { r.volume = parse_flag(v); }},
    {{"mip-chain", 0, "", "The inputs are levels, largest first. Any other mipmaps are made from the last", kShapes},
     [](Recipe& r, Text v) { r.supplied_levels = parse_flag(v); }},

    {{"mipmaps", 'm', "", "Build every level down to 1x1", kSize}, set_mipmaps},
    {{"levels", 0, "N", "Build at most N levels", kSize}, [](Recipe& r, Text v) { r.levels = parse_int(v, 1, 32); }},
    {{"filter", 0, "NAME",
      "box (default for mipmaps), triangle (for resizing HDR), mitchell (for other resizing), kaiser or lanczos",
      kSize},
     [](Recipe& r, Text v) { r.filter = parse_filter(v); }},
    {{"prefilter", 0, "ggx|lambert", "For lighting from a cube: a level for each roughness, or irradiance", kSize},
     [](Recipe& r, Text v) {
       r.prefilter = parse_choice<Prefilter>(v, {{"ggx", Prefilter::Ggx}, {"lambert", Prefilter::Lambert}});
     }},
    {{"wrap", 0, "X[,Y[,Z]]", "What filters see past an edge: clamp (default), repeat or mirror", kSize},
     [](Recipe& r, Text v) { r.wrap = parse_wraps(v); }},
    {{"resize", 0, "SIZE", "Scale to WxH, by N%, or to the nearest pot, square-pot or block multiple", kSize},
     [](Recipe& r, Text v) { r.resize = parse_size_rule(v); }},
    {{"pad", 0, "SIZE", "Extend right and down to WxH, or to the next pot, square-pot or block multiple", kSize},
     [](Recipe& r, Text v) { r.pad = parse_size_rule(v); }},
    {{"max-size", 0, "N", "Shrink, in proportion, until no side exceeds N", kSize},
     [](Recipe& r, Text v) { r.max_size = parse_int(v, 1, kMaxSide); }},
    {{"flip-y", 0, "", "Store the bottom row first, and say so where the header can", kSize},
     [](Recipe& r, Text v) { r.flip_y = parse_flag(v); }},
    {{"bottom-up", 0, "", "The image already has its bottom row first: keep it so, and say so", kSize},
     [](Recipe& r, Text v) { r.bottom_up = parse_flag(v); }},

    {{"max-angle", 0, "DEGREES", "Fail, and write nothing, if a normal map's mean error is higher", kGates},
     [](Recipe& r, Text v) { r.max_angle = parse_number(v); }},
    {{"min-psnr", 0, "DB", "Fail, and write nothing, if the top level's PSNR is lower", kGates},
     [](Recipe& r, Text v) { r.min_psnr = parse_number(v); }},
});

}  // namespace

std::vector<OptionSpec> recipe_options() {
  std::vector<OptionSpec> specs;
  specs.reserve(kOptions.size());
  for (const Row& row : kOptions) specs.push_back(row.spec);
  return specs;
}

bool set_option(Recipe& recipe, const Option& option) {
  for (const Row& row : kOptions) {
    if (row.spec.name != option.name) continue;
    about(Option{option.name}, [&] { row.apply(recipe, option.value); });
    return true;
  }
  return false;
}

Recipe recipe_from(const std::vector<Option>& options) {
  Recipe recipe;
  for (const Option& option : options) {
    if (set_option(recipe, option)) continue;
    std::vector<std::string> names;
    names.reserve(kOptions.size());
    for (const Row& row : kOptions) names.emplace_back(row.spec.name);
    throw_unknown_name("option", option.name, names);
  }
  return recipe;
}

Option with_input_renamed(Option option, const std::function<std::string(const std::string&)>& rename) {
  const size_t start = option.name == "channel" ? Text("C=").size() : 0;
  for (const std::string& name : named_inputs(recipe_from({option})))
    option.value.replace(start, name.size(), rename(name));
  return option;
}

std::vector<std::string> named_inputs(const Recipe& recipe) {
  std::vector<std::string> names;
  for (const auto& fill : recipe.channels) {
    if (fill && !fill->image.empty()) names.push_back(fill->image);
  }
  if (recipe.roughness_from) names.push_back(*recipe.roughness_from);
  return names;
}

bool takes_several_inputs(const Recipe& recipe) {
  return recipe.cube || recipe.array || recipe.volume || recipe.supplied_levels || recipe.normal == NormalLayout::Pair;
}

}  // namespace texbake
