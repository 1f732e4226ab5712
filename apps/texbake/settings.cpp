#include "settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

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

struct Setting {
  OptionSpec spec;
  void (*apply)(Settings&, Text value);
};

constexpr Text kEncoding = "Encoding", kValues = "What the pixels mean", kSize = "Size and mipmaps",
               kGates = "Quality gates";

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

    {{"mipmaps", 'm', "", "Build every level down to 1x1", kSize},
     [](Settings& s,
        Text v) { s.recipe.levels = parse_flag(v) ? (s.recipe.levels > 1 ? s.recipe.levels : kAllLevels) : 1; }},
    {{"levels", 0, "N", "Build at most N levels", kSize},
     [](Settings& s, Text v) { s.recipe.levels = parse_int(v, 1, 32); }},
    {{"filter", 0, "NAME", "box (default for mipmaps), triangle, mitchell (default for resizing), kaiser or lanczos",
      kSize},
     [](Settings& s, Text v) { s.recipe.filter = parse_filter(v); }},
    {{"wrap", 0, "X[,Y[,Z]]", "What filters see past an edge: clamp (default), repeat or mirror", kSize},
     [](Settings& s, Text v) { s.recipe.wrap = parse_wraps(v); }},
    {{"resize", 0, "SIZE", "Scale to WxH, or to the nearest pot, square-pot or block multiple", kSize},
     [](Settings& s, Text v) { s.recipe.resize = parse_size_rule(v); }},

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

Settings settings_from(const std::vector<Assignment>& options) {
  Settings settings;
  for (const Assignment& option : options) apply_setting(settings, option);
  return settings;
}

}  // namespace texbake::cli
