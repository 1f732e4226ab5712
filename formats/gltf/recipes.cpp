// From what a model says of an image to the options that bake it.

#include <fmt/core.h>

#include <algorithm>

#include "texbake/formats/gltf.h"
#include "texbake/texture.h"

namespace texbake::gltf {
namespace {

/// A palette or a piece of pixel art up to this size gets a block for each texel. That keeps every colour and edge
/// exact, for at most 86 KiB of GPU memory.
constexpr int kLongestExactSide = 64;

/// Channels that nobody reads must cost nothing.
void add_channel_options(const ImageUse& use, std::vector<Option>& options) {
  const ChannelMask color = use.channels & kRgb;
  const char alpha = use.alpha == AlphaMode::Ignore ? '1' : 'a';
  const auto swizzle = [&](std::string_view rgb) { options.push_back({"swizzle", fmt::format("{}{}", rgb, alpha)}); };
  if (use.role == Role::Normal) {
    // A grey image in such a slot is sampled as three equal components.
    swizzle("rgb");
  } else if (color == 0 || color == kRed || color == kGreen) {
    swizzle(color == 0 ? "000" : color == kRed ? "rrr" : "ggg");
  } else if (color != kRgb) {
    options.push_back({"channel-weighting", fmt::format("{},{},{},1", color & 1, color >> 1 & 1, color >> 2)});
  }
}

void add_size_options(const ImageUse& use, bool has_exact_texels, std::vector<Option>& options) {
  constexpr std::array kWrapNames = {"clamp", "repeat", "mirror"};
  const auto wrap = [&](size_t axis) { return kWrapNames[static_cast<size_t>(use.wrap[axis])]; };
  options.push_back({"mipmaps", use.has_mipmaps ? "true" : "false"});
  options.push_back({"wrap", fmt::format("{},{}", wrap(0), wrap(1))});
  // Padding would shift the texture coordinates.
  options.push_back({"resize", has_exact_texels ? "400%" : "block"});
  if (use.is_pixelated) options.push_back({"filter", "box"});
}

}  // namespace

std::vector<Option> options_for(const ModelImage& image, const ImageUse& use, const Recipe& request) {
  constexpr std::array kRoleNames = {"color", "normal", "data"};
  std::vector<Option> options = {{"target", "universal"}, {"budget", "low"}};
  options.push_back({"role", kRoleNames[static_cast<size_t>(use.role)]});
  options.push_back({"alpha", use.alpha == AlphaMode::Ignore ? "ignore"
                              : use.alpha == AlphaMode::Data ? "data"
                                                             : "opacity"});
  if (use.alpha_cutoff) options.push_back({"alpha-cutoff", fmt::format("{}", *use.alpha_cutoff)});
  add_channel_options(use, options);

  const int longest_side = std::max(image.extent->width, image.extent->height);
  const bool has_exact_texels = use.is_pixelated && longest_side <= kLongestExactSide && !request.resize &&
                                request.max_size.value_or(kMaxSide) >= 4 * longest_side;
  add_size_options(use, has_exact_texels, options);
  if (request.codec == nullptr) options.push_back({has_exact_texels ? "encoder" : "fallback", "uastc"});
  if (request.codec == nullptr && has_exact_texels) options.push_back({"rdo", "0"});
  return options;
}

uint64_t uncompressed_gpu_bytes(const ModelImage& image) {
  uint64_t total = 0;
  for (const ImageUse& use : image.uses) {
    Shape shape = {.extent = image.extent.value()};
    shape.levels = use.has_mipmaps ? shape.full_chain() : 1;
    for (int level = 0; level < shape.levels; ++level) total += 4 * uint64_t{shape.level_extent(level).area()};
  }
  return total;
}

}  // namespace texbake::gltf
