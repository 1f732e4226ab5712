#include "targets.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "texbake/error.h"
#include "texbake/normals.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

constexpr CodecChoices kEtc1 = {"etc1", "etc1", "etc1", "etc1", "etc1", ""};

// clang-format off
constexpr auto kTargets = std::to_array<Target>({
    //                         opaque      cutout       smooth alpha grey data  normal               HDR
    {"desktop", "dds",      {{{"bc1",      "bc1",       "bc3",       "bc4",     "bc5 bc3",           "bc6h"},
                              {"bc7",      "bc7",       "bc7",       "bc4",     "bc5 bc7 bc3",       "bc6h"}}},
     NormalLayout::Rg, SizeLimit::MultiplesOfFour},
    {"android", "ktx2",     {{{"etc2",     "etc2-rgba", "etc2-rgba", "eac-r11", "eac-rg11 etc2 etc2-rgba", "rgba16f"},
                              {"astc-4x4", "astc-4x4",  "astc-4x4",  "eac-r11", "eac-rg11 astc-4x4", "rgba16f"}}},
     NormalLayout::Rg},
    {"android-legacy", "ktx", {kEtc1, kEtc1}, NormalLayout::Rgb, SizeLimit::PowersOfTwoWithMipmaps, true},
    {"ios", "ktx",          {{{"astc-8x8", "astc-6x6",  "astc-6x6",  "eac-r11", "astc-6x6",          "astc-6x6"},
                              {"astc-4x4", "astc-4x4",  "astc-4x4",  "eac-r11", "astc-4x4",          "astc-4x4"}}},
     NormalLayout::Rrrg},
    {"ios-legacy", "pvr",   {{{"pvrtc-2",  "pvrtc-4",   "pvrtc-4",   "pvrtc-2", "pvrtc-4",           ""},
                              {"pvrtc-4",  "pvrtc-4",   "pvrtc-4",   "pvrtc-4", "pvrtc-4",           ""}}},
     NormalLayout::Rgb, SizeLimit::SquarePowerOfTwo},
});
// clang-format on

constexpr CodecChoices kKhronos = {"etc2", "etc2-rgba", "etc2-rgba", "eac-r11", "eac-rg11 astc-4x4 bc3", "rgba16f"};
constexpr CodecChoices kPowerVr = {"pvrtc-4", "pvrtc-4", "pvrtc-4", "pvrtc-4", "pvrtc-4 bc3", "rgba16f"};

/// Each container gets the codecs that its usual platform has always had.
constexpr auto kContainerDefaults = std::to_array<std::pair<std::string_view, CodecChoices>>({
    {"dds", {"bc1", "bc1", "bc3", "bc4", "bc5 bc7 bc3", "bc6h"}},
    {"ktx", kKhronos},
    {"ktx2", kKhronos},
    {"pvr", kPowerVr},
    {"pvr2", kPowerVr},
    {"pvr3", kPowerVr},
    {"astc", {"astc-6x6", "astc-6x6", "astc-6x6", "astc-6x6", "astc-4x4", "astc-6x6"}},
    {"pkm", {"etc1", "etc2-rgba", "etc2-rgba", "eac-r11", "eac-rg11 etc2 etc2-rgba", ""}},
    {"raw", {"rgba8", "rgba8", "rgba8", "rgba8", "rgba8", "rgba16f"}},
});

/// The last candidate stands if none fits, so that the plan can say what is wrong with it.
std::string_view normal_codec(std::string_view candidates, Recipe recipe, bool has_alpha) {
  const std::vector<std::string_view> names = split(candidates, ' ');
  for (const std::string_view name : names) {
    recipe.codec = &codec_named(name);
    const bool holds_the_rest =
        (recipe.codec->has_alpha() || !has_alpha) && (!recipe.channels[2] || (recipe.codec->channels & kBlue) != 0);
    if (holds_the_rest && can_hold(*recipe.codec, *normal_layout_of(recipe))) return name;
  }
  return names.back();
}

std::string_view name_for(const CodecChoices& choices, const Source& source, const Recipe& recipe) {
  const Transparency transparency = transparency_of(source, recipe);
  const bool has_alpha = transparency != Transparency::Opaque;
  const Role role = role_of(recipe);
  if (is_hdr(source, recipe)) return has_alpha && choices.hdr == "bc6h" ? "rgba16f" : choices.hdr;
  if (role == Role::Normal) return normal_codec(choices.normal, recipe, has_alpha);
  // A fourth channel of data must not turn the other three black where it is 0.
  const bool is_cutout = transparency == Transparency::Cutout && alpha_mode_of(recipe) != AlphaMode::Data;
  if (has_alpha) return is_cutout ? choices.cutout : choices.smooth_alpha;
  return role == Role::Data && source.images.front().is_grey() ? choices.grey_data : choices.opaque;
}

}  // namespace

std::span<const Target> all_targets() { return kTargets; }

const Target* find_target(std::string_view name) {
  const auto* found = std::find_if(kTargets.begin(), kTargets.end(), [&](const Target& t) { return t.name == name; });
  return found != kTargets.end() ? found : nullptr;
}

std::string_view describe(SizeLimit limit) {
  constexpr std::array kTexts = {"any size", "multiples of 4", "powers of two for mipmaps", "a square power of two"};
  return kTexts[static_cast<size_t>(limit)];
}

void check_size_limit(const Target& target, const Plan& plan) {
  const auto [width, height] = plan.shape.extent;
  const bool is_power_of_two = std::has_single_bit(plan.shape.extent.area());
  const auto require = [&](SizeLimit limit, bool holds, std::string_view rule) {
    if (target.size_limit != limit || holds) return;
    throw Error(fmt::format("{} needs {}, not {}x{}; add --resize {} or --pad {}", target.name, describe(limit),
                            plan.shape.extent.width, plan.shape.extent.height, rule, rule));
  };
  require(SizeLimit::MultiplesOfFour, !plan.recipe.codec->is_compressed() || (width % 4 == 0 && height % 4 == 0),
          "block");
  require(SizeLimit::PowersOfTwoWithMipmaps, plan.shape.levels == 1 || is_power_of_two, "pot");
  require(SizeLimit::SquarePowerOfTwo, width == height && is_power_of_two, "square-pot");
}

const CodecChoices& default_codecs(std::string_view format) {
  for (const auto& [name, choices] : kContainerDefaults) {
    if (name == format) return choices;
  }
  return kContainerDefaults.back().second;
}

const Codec& choose_codec(const CodecChoices& choices, const Source& source, const Recipe& recipe) {
  const std::string_view name = name_for(choices, source, recipe);
  if (name.empty()) throw Error("this format or target has no codec for HDR; choose another, or add --exposure");
  return codec_named(name);
}

}  // namespace texbake::cli
