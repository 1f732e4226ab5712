#include "settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "texbake/normals.h"
#include "texbake/source.h"
#include "texbake/text.h"
#include "values.h"

namespace texbake::cli {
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

std::array<Wrap, 3> parse_wraps(Text text) {
  const std::vector<Text> parts = split(text, ',');
  std::array<Wrap, 3> wraps = {};
  if (parts.size() > wraps.size()) throw UsageError("give at most three modes: for x, y and z");
  for (size_t axis = 0; axis < wraps.size(); ++axis) {
    wraps[axis] = parse_choice<Wrap>(parts[std::min(axis, parts.size() - 1)],
                                     {{"clamp", Wrap::Clamp}, {"repeat", Wrap::Repeat}, {"mirror", Wrap::Mirror}});
  }
  return wraps;
}

SizeRule parse_size_rule(Text text) {
  using enum SizeRule::Kind;
  if (!text.empty() && text[0] <= '9') return {Exact, parse_extent(text)};
  return {
      parse_choice<SizeRule::Kind>(text, {{"pot", PowerOfTwo}, {"square-pot", SquarePowerOfTwo}, {"block", Block}})};
}

NormalLayout parse_normal_layout(Text text) {
  std::vector<Text> names;
  for (const NormalLayoutInfo& info : normal_layouts()) names.push_back(info.name);
  return normal_layouts()[choice_index(text, names)].layout;
}

const Target* parse_target(Text text) {
  std::vector<Text> names;
  for (const Target& target : all_targets()) names.push_back(target.name);
  return &all_targets()[choice_index(text, names)];
}

Pick parse_channel(Text text) { return static_cast<Pick>(choice_index(text, {"r", "g", "b", "a"})); }

Picks parse_swizzle(Text text) {
  Picks picks = {};
  if (text.size() != picks.size()) throw UsageError("give four letters from rgba01, such as bgr1");
  for (size_t c = 0; c < 4; ++c)
    picks[c] = static_cast<Pick>(choice_index(text.substr(c, 1), {"r", "g", "b", "a", "0", "1"}));
  return picks;
}

/// C=FILE[:c][:invert], or C=NUMBER. Suffixes are taken from the end, because a name may have colons of its own.
void set_channel_fill(Settings& settings, Text text) {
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
  settings.recipe.channels[static_cast<size_t>(parse_channel(text.substr(0, 1)))] = fill;
}

void set_split_alpha(Settings& settings, Text text) {
  settings.recipe.alpha_part = parse_choice<AlphaPart>(
      text, {{"file", AlphaPart::ColorOnly}, {"below", AlphaPart::Below}, {"none", AlphaPart::Together}});
}

void set_levels(Settings& settings, int levels) {
  settings.recipe.levels = levels;
  settings.top_level_only = levels == 1;
}

struct Setting {
  OptionSpec spec;
  void (*apply)(Settings&, Text value);
};

constexpr Text kEncoding = "Encoding", kValues = "What the pixels mean", kSize = "Size and mipmaps",
               kGates = "Quality gates", kNormals = "Normal maps", kPacking = "Channel packing",
               kShapes = "Several inputs in one texture";

constexpr auto kSettings = std::to_array<Setting>({
    {{"encoder", 'e', "CODEC", "A codec from 'texbake formats'. Default: chosen by container, role and alpha",
      kEncoding},
     [](Settings& s, Text v) { s.encoder = to_lower(v); }},
    {{"format", 'f', "CONTAINER", "A container from 'texbake formats', or pvr. Default: the output's extension",
      kEncoding},
     [](Settings& s, Text v) { s.format = to_lower(v); }},
    {{"quality", 'q', "1..9", "Or fastest (1), fast (3), normal (5, the default), high (7), best (9)", kEncoding},
     [](Settings& s, Text v) { s.recipe.quality = parse_quality(v); }},
    {{"bits-per-pixel", 0, "N", "For -e pvrtc, 2 or 4 (default). For -e astc, the nearest footprint (default 6x6)",
      kEncoding},
     [](Settings& s, Text v) { s.bits_per_pixel = parse_number(v); }},
    {{"channel-weighting", 0, "W", "linear (default), perceptual, or weights R,G,B[,A]", kEncoding},
     [](Settings& s, Text v) { s.recipe.weights = parse_weights(v); }},
    {{"block-width", 0, "N", "For -e astc, the footprint's width", kEncoding},
     [](Settings& s, Text v) { s.block.width = parse_int(v, 4, 12); }},
    {{"block-height", 0, "N", "For -e astc, the footprint's height", kEncoding},
     [](Settings& s, Text v) { s.block.height = parse_int(v, 4, 12); }},
    {{"punchthrough", 0, "WHEN", "The second modulation mode of pvrtc-4: unused, allowed (default) or forced",
      kEncoding},
     [](Settings& s, Text v) { s.recipe.punchthrough = parse_punchthrough(v); }},
    {{"require-square", 0, "", "Refuse PVRTC that is not square, as Apple's devices do", kEncoding},
     [](Settings& s, Text v) { s.require_square = parse_flag(v); }},
    {{"dither", 0, "", "Dither rgb565, rgba4444 and rgba5551", kEncoding},
     [](Settings& s, Text v) { s.recipe.dither = parse_flag(v); }},
    {{"dx10", 0, "", "Always give DDS the DX10 header, which can label colour sRGB", kEncoding},
     [](Settings& s, Text v) { s.write.dx10 = parse_flag(v); }},
    {{"zstd", 0, "LEVEL", "Supercompress KTX 2, from 1 to 22", kEncoding},
     [](Settings& s, Text v) { s.write.zstd_level = parse_int(v, 0, 22); }},
    {{"rdo", 0, "LAMBDA", "Accept more error so that the file compresses better; 1 is moderate", kEncoding},
     [](Settings& s, Text v) { s.recipe.rdo = static_cast<float>(parse_number(v)); }},
    {{"target", 0, "PLATFORM",
      "desktop, android, android-legacy, ios or ios-legacy: sets container, codec and size rule", kEncoding},
     [](Settings& s, Text v) { s.target = parse_target(v); }},
    {{"budget", 0, "low|high", "The target's smaller or better codecs (default high)", kEncoding},
     [](Settings& s, Text v) {
       s.budget = parse_choice<Budget>(v, {{"low", Budget::Low}, {"high", Budget::High}});
     }},

    {{"role", 0, "ROLE", "color (default; filtered in linear light), normal or data", kValues},
     [](Settings& s, Text v) { s.recipe.role = parse_role(v); }},
    {{"srgb", 0, "", "Label the texture sRGB. Values are not converted", kValues},
     [](Settings& s, Text v) { s.recipe.srgb = parse_flag(v); }},
    {{"linear", 0, "", "Label the texture linear. Values are not converted", kValues},
     [](Settings& s, Text v) { s.recipe.srgb = parse_flag(v) ? std::optional(false) : std::nullopt; }},
    {{"exposure", 0, "STOPS", "Scale an HDR source, and let a codec without HDR clip it", kValues},
     [](Settings& s, Text v) { s.recipe.exposure = static_cast<float>(parse_number(v)); }},
    {{"alpha", 0, "MODE", "straight (default for colour), opacity, data, premultiplied or ignore", kValues},
     [](Settings& s, Text v) { s.recipe.alpha = parse_alpha_mode(v); }},
    {{"premultiply", 0, "", "Multiply colour by alpha, and say so where the header can", kValues},
     [](Settings& s, Text v) { s.recipe.premultiply = parse_flag(v); }},
    {{"alpha-cutoff", 0, "T", "Keep the share of pixels with alpha of T or more the same in every level", kValues},
     [](Settings& s, Text v) { s.recipe.alpha_cutoff = static_cast<float>(parse_number(v)); }},
    {{"split-alpha", 0, "file|below", "For ETC1: put alpha in NAME_alpha.EXT, or underneath the colour", kValues},
     set_split_alpha},

    {{"normal", 0, "LAYOUT", "rgb, rg, dxtnm, rrrg, gggr, or pair (two inputs). Implies --role normal", kNormals},
     [](Settings& s, Text v) { s.recipe.normal = parse_normal_layout(v); }},
    {{"normal-z", 0, "Z", "exact (default) for sqrt(1 - x*x - y*y), or cheap for normalize(x, y, 1)", kNormals},
     [](Settings& s, Text v) {
       s.recipe.normal_z = parse_choice<NormalZ>(v, {{"exact", NormalZ::Exact}, {"cheap", NormalZ::Cheap}});
     }},
    {{"flip-green", 0, "", "Negate Y: convert between the OpenGL and DirectX conventions", kNormals},
     [](Settings& s, Text v) { s.recipe.flip_green = parse_flag(v); }},
    {{"from-height", 0, "SCALE", "The input is a height map, with white SCALE pixels above black", kNormals},
     [](Settings& s, Text v) { s.recipe.height_scale = static_cast<float>(parse_number(v)); }},

    {{"swizzle", 0, "XXXX", "Rearrange the input's channels: four letters from rgba01", kPacking},
     [](Settings& s, Text v) { s.recipe.swizzle = parse_swizzle(v); }},
    {{"channel", 0, "C=FILE[:c][:invert]",
      "Fill channel C from a file's channel c (default r), or with a number from 0 to 1", kPacking},
     set_channel_fill},
    {{"roughness-from", 0, "FILE", "Widen roughness in the mipmaps by this normal map's variance", kPacking},
     [](Settings& s, Text v) { s.recipe.roughness_from = v; }},
    {{"roughness-channel", 0, "C", "Where that roughness is: g (default, as in glTF), or r for a single channel",
      kPacking},
     [](Settings& s, Text v) { s.recipe.roughness_channel = parse_channel(v); }},

    {{"cube", 0, "", "Six faces (+X, -X, +Y, -Y, +Z, -Z), or one cross, strip or panorama", kShapes},
     [](Settings& s, Text v) { s.recipe.cube = parse_flag(v); }},
    {{"array", 0, "", "The inputs are layers; with --cube, of a cube array", kShapes},
     [](Settings& s, Text v) { s.recipe.array = parse_flag(v); }},
    {{"volume", 0, "", "The inputs are slices", kShapes}, [](Settings& s, Text v) { s.recipe.volume = parse_flag(v); }},
    {{"mip-chain", 0, "", "The inputs are levels, largest first. With -m, the rest are made from the last", kShapes},
     [](Settings& s, Text v) { s.recipe.supplied_levels = parse_flag(v); }},

    {{"mipmaps", 'm', "", "Build every level down to 1x1", kSize},
     [](Settings& s,
        Text v) { set_levels(s, parse_flag(v) ? (s.recipe.levels > 1 ? s.recipe.levels : kAllLevels) : 1); }},
    {{"levels", 0, "N", "Build at most N levels", kSize},
     [](Settings& s, Text v) { set_levels(s, parse_int(v, 1, 32)); }},
    {{"filter", 0, "NAME",
      "box (default for mipmaps), triangle (for resizing HDR), mitchell (for other resizing), kaiser or lanczos",
      kSize},
     [](Settings& s, Text v) { s.recipe.filter = parse_filter(v); }},
    {{"wrap", 0, "X[,Y[,Z]]", "What filters see past an edge: clamp (default), repeat or mirror", kSize},
     [](Settings& s, Text v) { s.recipe.wrap = parse_wraps(v); }},
    {{"resize", 0, "SIZE", "Scale to WxH, or to the nearest pot, square-pot or block multiple", kSize},
     [](Settings& s, Text v) { s.recipe.resize = parse_size_rule(v); }},
    {{"pad", 0, "SIZE", "Extend right and down to WxH, or to the next pot, square-pot or block multiple", kSize},
     [](Settings& s, Text v) { s.recipe.pad = parse_size_rule(v); }},
    {{"max-size", 0, "N", "Shrink, in proportion, until no side exceeds N", kSize},
     [](Settings& s, Text v) { s.recipe.max_size = parse_int(v, 1, kMaxSide); }},
    {{"flip-y", 0, "", "Store the bottom row first, and say so where the header can", kSize},
     [](Settings& s, Text v) { s.recipe.flip_y = parse_flag(v); }},

    {{"max-angle", 0, "DEGREES", "Write nothing, and exit with 3, if a normal map's mean error is higher", kGates},
     [](Settings& s, Text v) { s.max_angle = parse_number(v); }},
    {{"min-psnr", 0, "DB", "Write nothing, and exit with 3, if the top level's PSNR is lower", kGates},
     [](Settings& s, Text v) { s.min_psnr = parse_number(v); }},
});

}  // namespace

std::vector<OptionSpec> setting_specs() {
  std::vector<OptionSpec> specs;
  specs.reserve(kSettings.size());
  for (const Setting& setting : kSettings) specs.push_back(setting.spec);
  return specs;
}

bool apply_setting(Settings& settings, const Assignment& assignment) {
  for (const Setting& setting : kSettings) {
    if (setting.spec.name != assignment.name) continue;
    about("--" + assignment.name, [&] { setting.apply(settings, assignment.value); });
    return true;
  }
  return false;
}

Assignment with_file_renamed(Assignment setting, const std::function<std::string(const std::string&)>& rename) {
  const size_t start = setting.name == "channel" ? Text("C=").size() : 0;
  for (const std::string& file : named_inputs(settings_from({setting}).recipe))
    setting.value.replace(start, file.size(), rename(file));
  return setting;
}

Settings settings_from(const std::vector<Assignment>& options) {
  Settings settings;
  for (const Assignment& option : options) apply_setting(settings, option);
  return settings;
}

}  // namespace texbake::cli
