#include "texbake/targets.h"

#include <algorithm>
#include <array>

#include "texbake/parse.h"

namespace texbake {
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
    {"universal", "ktx2",   {{{"etc1s",    "etc1s",     "etc1s",     "uastc",   "uastc",             "", "uastc"},
                              {"uastc",    "uastc",     "uastc",     "uastc",   "uastc",             ""}}},
     NormalLayout::Rgb, SizeLimit::MultiplesOfFour, false, {1, 0.1f}, 9},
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

}  // namespace

std::span<const Target> all_targets() { return kTargets; }

const Target* find_target(std::string_view name) {
  const auto* found = std::find_if(kTargets.begin(), kTargets.end(), [&](const Target& t) { return t.name == name; });
  return found != kTargets.end() ? found : nullptr;
}

const Target& target_named(std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(kTargets.size());
  for (const Target& target : kTargets) names.push_back(target.name);
  return kTargets[choice_index(name, names)];
}

std::string_view describe(SizeLimit limit) {
  constexpr std::array kTexts = {"any size", "multiples of 4", "powers of two for mipmaps", "a square power of two"};
  return kTexts[static_cast<size_t>(limit)];
}

const CodecChoices& default_codecs(std::string_view format) {
  for (const auto& [name, choices] : kContainerDefaults) {
    if (name == format) return choices;
  }
  return kContainerDefaults.back().second;
}

}  // namespace texbake
