#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "image/channels.h"
#include "image/conversion.h"
#include "image/cube.h"
#include "image/geometry.h"
#include "image/normals.h"
#include "image/resample.h"
#include "texbake/error.h"
#include "texbake/source.h"
#include "texbake/texture.h"

namespace texbake {
namespace {

struct Named {
  std::string name;
  Image image;

  std::string with_size() const { return fmt::format("{} is {}x{}", name, image.width(), image.height()); }
};

std::vector<Named> with_names(const Inputs& inputs) {
  std::vector<Named> all;
  all.reserve(inputs.images.size());
  for (size_t i = 0; i < inputs.images.size(); ++i) {
    all.push_back({i < inputs.names.size() ? inputs.names[i] : fmt::format("input {}", i + 1), inputs.images[i]});
  }
  return all;
}

Named look_up(const Inputs& inputs, const std::string& name) {
  const auto found = inputs.named.find(name);
  if (found == inputs.named.end()) throw UsageError(fmt::format("the recipe names {}, but the inputs lack it", name));
  return {name, found->second};
}

/// Six images are six faces. Otherwise, and in an array, each image that is not square holds a whole cube.
std::vector<Named> cube_faces(const std::vector<Named>& images, const Recipe& recipe) {
  if (images.size() == 6 && !recipe.array) return images;
  std::vector<Named> faces;
  for (const Named& input : images) {
    const std::vector<Image> cut = cut_cube_faces(input.image);
    if (cut.empty()) faces.push_back(input);
    for (const Image& face : cut) faces.push_back({"a face of " + input.name, face});
  }
  return faces;
}

/// The number of images in each chain, once sure that every level is half the one before.
int supplied_level_count(const std::vector<Named>& images) {
  const Shape shape = {.extent = images.front().image.extent()};
  int levels = 1;
  while (levels < std::ssize(images) && images[levels].image.extent() != shape.extent) ++levels;
  for (size_t i = 0; i < images.size(); ++i) {
    const int level = static_cast<int>(i) % levels;
    const Extent expected = shape.level_extent(std::min(level, shape.full_chain()));
    if (images[i].image.extent() == expected && level < shape.full_chain()) continue;
    throw Error(fmt::format("{}, but {}, so level {} must be {}x{} and the chain ends at 1x1; give the levels in order",
                            images[i].with_size(), images.front().with_size(), level, expected.width, expected.height));
  }
  if (images.size() % levels != 0) throw Error("the mip chains differ in length; give each the same levels");
  return levels;
}

/// Scales images to a common size, if the recipe allows any resizing.
class SizeMatcher {
 public:
  SizeMatcher(const std::vector<Named>& images, const Recipe& recipe)
      : recipe_(recipe), extent_(images.front().image.extent()) {
    for (const Named& other : images) {
      const Extent size = other.image.extent();
      if (size == images.front().image.extent()) continue;
      if (!recipe.resize) {
        throw Error(fmt::format("{} but {}; make them one size, or add --resize", images.front().with_size(),
                                other.with_size()));
      }
      const Extent larger = size.area() > extent_.area() ? size : extent_;
      extent_ = recipe.resize->kind == SizeRule::Kind::Exact ? recipe.resize->exact : larger;
    }
  }

  Extent extent() const { return extent_; }
  Image operator()(const Image& image) const { return resized(image, extent_, recipe_); }

 private:
  const Recipe& recipe_;
  Extent extent_;
};

Image inverted(const Image& grey) { return reinterpret_values(grey, {.gain = -1, .offset = 1}, {}, grey.type()); }

/// One grey image for each channel that the recipe fills, or nothing.
using Fills = std::array<std::optional<Image>, 4>;

Image constant_image(Extent extent, float value) {
  const bool fits_a_byte = std::rint(value * 255) == value * 255;
  Image row({extent.width, 1}, 1, SampleType::F32);
  std::fill_n(row.mutable_row<float>(0), extent.width, value);
  return pad(convert(row, 1, fits_a_byte ? SampleType::U8 : SampleType::U16), extent, {});
}

Fills fills_for(const Inputs& inputs, const Recipe& recipe, const SizeMatcher& match_size) {
  Fills fills;
  for (size_t c = 0; c < 4; ++c) {
    const std::optional<ChannelFill>& fill = recipe.channels[c];
    if (!fill) continue;
    const Image grey = fill->image.empty()
                           ? constant_image(match_size.extent(), fill->constant)
                           : match_size(select_channels(look_up(inputs, fill->image).image, 1, {fill->channel}));
    fills[c] = fill->invert ? inverted(grey) : grey;
  }
  return fills;
}

Image with_fills(const Image& image, const Fills& fills) {
  if (std::none_of(fills.begin(), fills.end(), [](const auto& fill) { return fill.has_value(); })) return image;
  SampleType type = image.type();
  for (const auto& fill : fills) type = fill ? std::max(type, fill->type()) : type;
  Image merged = select_channels(convert(image, image.channels(), type), fills[3] || image.has_alpha_channel() ? 4 : 3,
                                 kSameChannels);
  for (size_t c = 0; c < 4; ++c) {
    Picks picks = {Pick::Keep, Pick::Keep, Pick::Keep, Pick::Keep};
    picks[c] = Pick::Red;
    if (fills[c]) copy_channels(convert(*fills[c], 1, type), picks, merged);
  }
  return merged;
}

/// The steps that concern one input alone.
Image interpreted(const Named& input, const Recipe& recipe) {
  Image image = input.image;
  if (recipe.swizzle) image = select_channels(image, (*recipe.swizzle)[3] == Pick::One ? 3 : 4, *recipe.swizzle);
  if (recipe.height_scale) return normals_from_height(image, *recipe.height_scale, recipe.wrap);
  return role_of(recipe) == Role::Normal ? as_normal_source(image) : image;
}

void check_count(size_t count, const Recipe& recipe) {
  if (recipe.normal == NormalLayout::Pair && count != 2) throw UsageError("--normal pair takes two inputs");
  if (recipe.cube && (recipe.array ? count % 6 != 0 : count != 6)) {
    throw Error(
        fmt::format("{} faces make no cube; give six square images for each, or one cross (4:3, 3:4), strip "
                    "(6:1, 1:6) or panorama (2:1)",
                    count));
  }
  if (count != 1 && !takes_several_inputs(recipe)) {
    throw UsageError("a texture takes one input, unless it is a --cube, --array, --volume, --mip-chain or normal pair");
  }
}

/// Filters across faces and slices need them all of one kind, and so does the choice of a codec.
void unify(std::vector<Image>& images) {
  bool has_color = false;
  bool has_alpha = false;
  SampleType type = SampleType::U8;
  for (const Image& image : images) {
    has_color = has_color || !image.is_grey();
    has_alpha = has_alpha || image.has_alpha_channel();
    type = std::max(type, image.type());
  }
  for (Image& image : images) {
    if (type == SampleType::F32 && image.type() != type)
      throw Error("some inputs are HDR and some are not; use one kind");
    image = convert(image, (has_color ? 3 : 1) + (has_alpha ? 1 : 0), type);
  }
}

}  // namespace

std::vector<std::string> named_inputs(const Recipe& recipe) {
  std::vector<std::string> names;
  for (const auto& fill : recipe.channels) {
    if (fill && !fill->image.empty()) names.push_back(fill->image);
  }
  if (!recipe.roughness_from.empty()) names.push_back(recipe.roughness_from);
  return names;
}

Source assemble(const Inputs& inputs, const Recipe& recipe) {
  check_recipe(recipe);
  std::vector<Named> images =
      recipe.cube && !recipe.supplied_levels ? cube_faces(with_names(inputs), recipe) : with_names(inputs);
  Source source = {.premultiplied = inputs.premultiplied, .bottom_up = inputs.bottom_up};
  if (recipe.supplied_levels && !images.empty()) source.levels = supplied_level_count(images);

  std::vector<Named> to_match = recipe.supplied_levels && !images.empty() ? std::vector{images.front()} : images;
  for (const std::string& name : named_inputs(recipe)) {
    if (name != recipe.roughness_from) to_match.push_back(look_up(inputs, name));
  }
  if (to_match.empty()) throw UsageError("there is no input; name an image, or give one to --channel");
  const SizeMatcher match_size(to_match, recipe);
  Fills fills = fills_for(inputs, recipe, match_size);
  if (role_of(recipe) == Role::Normal) std::swap(source.companion, fills[2]);
  if (images.empty()) images.push_back({"", constant_image(match_size.extent(), 0)});
  check_count(images.size() / source.levels, recipe);

  for (const Named& input : images) {
    const Image image = interpreted(input, recipe);
    source.images.push_back(recipe.supplied_levels ? image : with_fills(match_size(image), fills));
  }
  unify(source.images);
  if (recipe.normal == NormalLayout::Pair) {
    source.companion = source.images.back();
    source.images.pop_back();
  }
  if (!recipe.roughness_from.empty())
    source.roughness_normals = as_normal_source(look_up(inputs, recipe.roughness_from).image);
  return source;
}

}  // namespace texbake
