// Decides, from the inputs' headers, how they are to be understood and joined.

#include <algorithm>

#include "image/cube.h"
#include "plan/checks.h"
#include "plan/codec_choice.h"
#include "plan/input_labels.h"
#include "texbake/error.h"

namespace texbake {
namespace {

/// One picture among the inputs.
struct Picture {
  std::string name;
  Extent extent;

  Phrase with_size() const { return phrase("{} is {}", name, extent); }
};

using InputList = std::vector<InputFacts>;

template <class Test>
bool any_input(const InputList& inputs, Test test) {
  return std::any_of(inputs.begin(), inputs.end(), test);
}

Role role_for(const Recipe& recipe, const InputList& inputs) {
  const bool has_color = any_input(inputs, [](const InputFacts& i) { return !i.texture || !is_data(*i.texture); });
  return implied_role(recipe).value_or(has_color ? Role::Color : Role::Data);
}

/// EXR is premultiplied by definition, which says nothing of data. A texture's label is meant whatever it holds.
bool is_premultiplied(const InputFacts& input, const Recipe& recipe, Role role) {
  const bool label_holds = role == Role::Color || (role == Role::Data && input.texture && !fills_channels(recipe));
  return input.premultiplied && label_holds && !recipe.alpha;
}

AlphaMode alpha_mode_for(const Recipe& recipe, const InputList& inputs, Role role) {
  const auto premultiplied = [&](const InputFacts& input) { return is_premultiplied(input, recipe, role); };
  const auto straight = [&](const InputFacts& input) { return input.has_alpha && !premultiplied(input); };
  if (any_input(inputs, premultiplied) && !any_input(inputs, straight)) return AlphaMode::Premultiplied;
  return recipe.alpha.value_or(role == Role::Color ? AlphaMode::Straight : AlphaMode::Data);
}

/// A swizzle often makes one or two channels stand for more, which no longer fit their codec once it is applied.
bool keeps_swizzle(const Recipe& recipe, const Assembly& assembly, const InputFacts& input, const Header& header) {
  const bool keeps_codec = names_codec(recipe) ? recipe.codec == &input.texture->codec() : recipe.target == nullptr;
  return assembly.unfolds_texture && is_data(*input.texture) && header.says_swizzle_and_gamut && keeps_codec &&
         assembly.role == Role::Data && !recipe.swizzle && !fills_channels(recipe);
}

void plan_intakes(const Recipe& recipe, const Facts& facts, const Header& header, Assembly& assembly) {
  const auto is_bottom_up = [&](const InputFacts& input) {
    return input.texture ? input.texture->labels().bottom_up : recipe.bottom_up;
  };
  const auto is_top_down = [&](const InputFacts& input) { return !is_bottom_up(input); };
  // Slopes and the cells of a cross are defined for an upright picture.
  assembly.bottom_up = !any_input(facts.inputs, is_top_down) && !any_input(facts.named, is_top_down) &&
                       !recipe.height_scale && !assembly.cuts_cubes;
  const auto turning = [&](const InputFacts& input) {
    return Intake{.flips_rows = is_bottom_up(input) && !assembly.bottom_up,
                  .flips_columns = input.texture && input.texture->metadata().right_to_left,
                  .applies_swizzle = input.texture && changes_channels(*input.texture)};
  };
  const bool becomes_srgb = assembly.role == Role::Color && !recipe.srgb &&
                            any_input(facts.inputs, [](const InputFacts& i) { return srgb_label_of(i) != false; });
  for (const InputFacts& input : facts.inputs) {
    Intake& intake = assembly.inputs.emplace_back(turning(input));
    if (intake.applies_swizzle && keeps_swizzle(recipe, assembly, input, header)) intake.applies_swizzle = false;
    intake.unpremultiplies =
        input.has_alpha && is_premultiplied(input, recipe, assembly.role) && assembly.alpha != AlphaMode::Premultiplied;
    intake.encodes_srgb = becomes_srgb && srgb_label_of(input) == false;
  }
  for (const InputFacts& input : facts.named) assembly.named.push_back(turning(input));
}

void plan_channels(const Recipe& recipe, Assembly& assembly) {
  size_t next_named = 0;
  for (size_t c = 0; c < 4; ++c) {
    const std::optional<ChannelFill>& fill = recipe.channels[c];
    if (!fill) continue;
    assembly.channels[c] = {fill->image.empty() ? std::nullopt : std::optional(next_named++), fill->channel,
                            fill->invert, fill->constant};
  }
  if (recipe.roughness_from) assembly.roughness_normals = next_named;
}

struct Arrangement {
  bool cube;
  bool array;
  bool volume;

  bool operator==(const Arrangement&) const = default;
};

Arrangement arrangement_of(const Shape& shape) { return {shape.faces > 1, shape.is_array, shape.depth > 1}; }

/// A texture keeps its own unless the recipe names one that it lacks. Then its surfaces are arranged anew.
Arrangement arrangement_for(const Recipe& recipe, const TextureInfo* texture) {
  const Arrangement asked = {recipe.cube, recipe.array, recipe.volume};
  if (texture == nullptr) return asked;
  const Arrangement own = arrangement_of(texture->shape());
  const bool is_met = (own.cube || !asked.cube) && (own.array || !asked.array) && (own.volume || !asked.volume);
  if (is_met) return own;
  return {asked.cube || (own.cube && asked.array), asked.array, asked.volume};
}

std::vector<Picture> pictures_of(const InputList& inputs, bool unfolds_texture) {
  std::vector<Picture> pictures;
  for (const InputFacts& input : inputs) {
    const int count = input.texture ? input.texture->shape().surfaces_in_level(0) : 1;
    if (count > 1 && !unfolds_texture) {
      throw Error(Code::InputsDisagree,
                  phrase("{} is a cube, array or volume, which cannot be one of several inputs", input.name),
                  "decode the surfaces that you need");
    }
    pictures.insert(pictures.end(), count, {input.name, input.extent});
  }
  return pictures;
}

/// Returns false, and changes nothing, if none holds a whole cube.
bool cut_cubes(std::vector<Picture>& pictures) {
  std::vector<Picture> faces;
  for (const Picture& picture : pictures) {
    const std::optional<Extent> size = cube_face_size(picture.extent);
    faces.insert(faces.end(), size ? 6 : 1, size ? Picture{"a face of " + picture.name, *size} : picture);
  }
  std::swap(pictures, faces);
  return pictures.size() != faces.size();
}

/// The number of images in each chain, once sure that every level is half the one before.
int supplied_level_count(const std::vector<Picture>& pictures) {
  const Shape shape = {.extent = pictures.front().extent};
  int levels = 1;
  while (levels < std::ssize(pictures) && pictures[levels].extent != shape.extent) ++levels;
  for (size_t i = 0; i < pictures.size(); ++i) {
    const int level = static_cast<int>(i) % levels;
    const Extent expected = shape.level_extent(std::min(level, shape.full_chain()));
    if (pictures[i].extent == expected && level < shape.full_chain()) continue;
    throw Error(Code::InputsDisagree,
                phrase("{}, but {}, so level {} must be {} and the chain ends at 1x1", pictures[i].with_size(),
                       pictures.front().with_size(), level, expected),
                "give the levels in order");
  }
  if (pictures.size() % levels != 0)
    throw Error(Code::InputsDisagree, "the mip chains differ in length", "give each the same levels");
  return levels;
}

/// Pictures may differ in size only if the recipe allows some resizing.
void plan_common_size(const Recipe& recipe, const std::vector<Picture>& pictures, bool is_float, Assembly& assembly) {
  if (pictures.empty()) {
    throw UsageError(Code::BadUsage, "there is no input",
                     phrase("name an image, or give one to {}", Option{"channel"}));
  }
  Extent& common = assembly.shape.extent = pictures.front().extent;
  for (const Picture& other : pictures) {
    if (other.extent == pictures.front().extent) continue;
    if (!recipe.resize) {
      throw Error(Code::InputsDisagree, phrase("{} but {}", pictures.front().with_size(), other.with_size()),
                  phrase("make them one size, or add {}", Option{"resize"}));
    }
    if (other.extent.area() > common.area()) common = other.extent;
    if (recipe.resize->kind == SizeRule::Kind::Exact) common = recipe.resize->exact;
    assembly.filter = recipe.filter.value_or(is_float ? kHdrResizeFilter : kResizeFilter);
    assembly.wrap = recipe.wrap.value_or(Wraps());
  }
}

void plan_surfaces(int count, const Recipe& recipe, Arrangement arrangement, Shape& shape) {
  if (recipe.normal == NormalLayout::Pair) {
    if (count != 2) throw UsageError(Code::BadUsage, phrase("{} takes two inputs", Option{"normal", "pair"}), {});
    return;
  }
  if (arrangement.cube && (arrangement.array ? count % 6 != 0 : count != 6)) {
    throw Error(Code::InputsDisagree, phrase("{} faces make no cube", count),
                "give six square images for each, or one cross (4:3, 3:4), strip (6:1, 1:6) or panorama (2:1)");
  }
  if (count != 1 && arrangement == Arrangement{}) {
    throw UsageError(Code::BadUsage, phrase("a texture takes one input, not {}", count),
                     phrase("add {}, {}, {} or {}", Option{"cube", "true"}, Option{"array", "true"},
                            Option{"volume", "true"}, Option{"mip-chain", "true"}));
  }
  shape.faces = arrangement.cube ? 6 : 1;
  shape.is_array = arrangement.array;
  (arrangement.volume ? shape.depth : shape.layers) = count / shape.faces;
}

/// Whether the steps that the recipe asks for can be taken on each of a texture's levels by itself.
bool keeps_own_levels(const Recipe& recipe, const TextureInfo& texture, Arrangement arrangement) {
  return arrangement == arrangement_of(texture.shape()) && !arrangement.volume && !recipe.filter && !recipe.prefilter &&
         recipe.split_alpha != AlphaSplit::Below && !recipe.height_scale && !recipe.roughness_from &&
         !fills_channels(recipe) && recipe.normal != NormalLayout::Pair;
}

void plan_shape(const Recipe& recipe, const Facts& facts, Assembly& assembly) {
  const TextureInfo* texture = assembly.unfolds_texture ? &*facts.inputs.front().texture : nullptr;
  const Arrangement arrangement = arrangement_for(recipe, texture);
  check_arrangement(recipe, arrangement.cube, arrangement.array, arrangement.volume);
  std::vector<Picture> pictures = pictures_of(facts.inputs, assembly.unfolds_texture);
  const bool has_chains = recipe.supplied_levels && texture == nullptr && !pictures.empty();
  // Six images are six faces. Otherwise, and in an array, each image that is not square holds a whole cube.
  if (arrangement.cube && !has_chains && (pictures.size() != 6 || arrangement.array))
    assembly.cuts_cubes = cut_cubes(pictures);
  if (has_chains) assembly.shape.levels = supplied_level_count(pictures);
  const int count = std::max(1, static_cast<int>(pictures.size()) / assembly.shape.levels);
  if (texture != nullptr && keeps_own_levels(recipe, *texture, arrangement))
    assembly.shape.levels = texture->shape().levels;

  if (has_chains) pictures.resize(1);
  for (const std::optional<PlannedFill>& fill : assembly.channels) {
    if (fill && fill->input) pictures.push_back({facts.named[*fill->input].name, facts.named[*fill->input].extent});
  }
  const auto is_float = [](const InputFacts& input) { return input.type == SampleType::F32; };
  plan_common_size(recipe, pictures, any_input(facts.inputs, is_float) || any_input(facts.named, is_float), assembly);
  plan_surfaces(count, recipe, arrangement, assembly.shape);
}

}  // namespace

Assembly plan_assembly(const Recipe& recipe, const Facts& facts, Headers headers) {
  check_recipe(recipe, headers);
  if (facts.named.size() != named_inputs(recipe).size()) throw UsageError("the facts are not for this recipe's inputs");
  Assembly assembly = {.layer = recipe.layer,
                       .role = role_for(recipe, facts.inputs),
                       .unfolds_texture = facts.inputs.size() == 1 && facts.inputs.front().texture,
                       .swizzle = recipe.swizzle,
                       .height_scale = recipe.height_scale,
                       .is_pair = recipe.normal == NormalLayout::Pair};
  assembly.alpha = alpha_mode_for(recipe, facts.inputs, assembly.role);
  if (recipe.height_scale) assembly.wrap = recipe.wrap.value_or(Wraps());
  plan_channels(recipe, assembly);
  plan_shape(recipe, facts, assembly);
  plan_intakes(recipe, facts, HeaderChoice(recipe, headers).first(), assembly);
  return assembly;
}

}  // namespace texbake
