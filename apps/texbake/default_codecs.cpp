#include "default_codecs.h"

#include <algorithm>
#include <array>

#include "texbake/error.h"

namespace texbake::cli {
namespace {

struct Row {
  std::string_view format;
  CodecChoices choices;
};

/// Each container gets the codecs that its usual platform has always had.
constexpr auto kDefaults = std::to_array<Row>({
    {"dds", {"bc1", "bc1", "bc3", "bc4", "bc5", "bc6h"}},
    {"ktx", {"etc2", "etc2-rgba", "etc2-rgba", "eac-r11", "eac-rg11", "rgba16f"}},
    {"ktx2", {"etc2", "etc2-rgba", "etc2-rgba", "eac-r11", "eac-rg11", "rgba16f"}},
    {"pvr", {"pvrtc-4", "pvrtc-4", "pvrtc-4", "pvrtc-4", "pvrtc-4", "rgba16f"}},
    {"pvr2", {"pvrtc-4", "pvrtc-4", "pvrtc-4", "pvrtc-4", "pvrtc-4", ""}},
    {"pvr3", {"pvrtc-4", "pvrtc-4", "pvrtc-4", "pvrtc-4", "pvrtc-4", "rgba16f"}},
    {"astc", {"astc-6x6", "astc-6x6", "astc-6x6", "astc-6x6", "astc-4x4", "astc-6x6"}},
    {"pkm", {"etc1", "etc2-rgba", "etc2-rgba", "eac-r11", "eac-rg11", ""}},
    {"raw", {"rgba8", "rgba8", "rgba8", "rgba8", "rgba8", "rgba16f"}},
});

std::string_view name_for(const CodecChoices& choices, const Source& source, const Recipe& recipe) {
  const std::vector<Image>& images = source.images;
  const Transparency transparency = transparency_of(source, recipe);
  if (images.front().type() == SampleType::F32 && !recipe.exposure) {
    const bool loses_alpha = transparency != Transparency::Opaque && choices.hdr == "bc6h";
    return loses_alpha ? "rgba16f" : choices.hdr;
  }
  const Role role = role_of(recipe);
  // A fourth channel of data must not turn the other three black where it is 0.
  const bool is_cutout = transparency == Transparency::Cutout && alpha_mode_of(recipe) != AlphaMode::Data;
  if (transparency != Transparency::Opaque) return is_cutout ? choices.cutout : choices.smooth_alpha;
  if (role == Role::Normal) return choices.normal;
  const bool is_grey = std::all_of(images.begin(), images.end(), [](const Image& image) { return image.is_grey(); });
  return role == Role::Data && is_grey ? choices.grey_data : choices.opaque;
}

}  // namespace

const CodecChoices& default_codecs(std::string_view format) {
  const auto* row = std::find_if(kDefaults.begin(), kDefaults.end(), [&](const Row& r) { return r.format == format; });
  return (row != kDefaults.end() ? *row : kDefaults.back()).choices;
}

const Codec& choose_codec(const CodecChoices& choices, const Source& source, const Recipe& recipe) {
  const std::string_view name = name_for(choices, source, recipe);
  if (name.empty()) throw Error("this format or target has no codec for HDR; choose another, or add --exposure");
  return codec_named(name);
}

}  // namespace texbake::cli
