// Makes one source of the inputs, as an Assembly says.

#include "image/assemble.h"

#include <algorithm>
#include <cmath>

#include "image/channels.h"
#include "image/conversion.h"
#include "image/cube.h"
#include "image/geometry.h"
#include "image/intake.h"
#include "image/normals.h"
#include "image/pixel_facts.h"
#include "texbake/error.h"

namespace texbake {
namespace {

const Input& look_up(const Inputs& inputs, const std::string& name) {
  const auto found = inputs.named.find(name);
  if (found == inputs.named.end()) throw UsageError("the recipe names " + name + ", but the inputs lack it");
  return found->second;
}

/// Each chain of levels in turn.
std::vector<LazyImage> surfaces_of_texture(const Input& input, const Assembly& assembly) {
  Shape top = input.texture()->shape();
  top.levels = 1;
  std::vector<LazyImage> images;
  for (SurfaceIndex index : surfaces_of(top)) {
    for (; index.level < assembly.shape.levels; ++index.level)
      images.push_back(taken_in(input, assembly.inputs.front(), index));
  }
  return images;
}

std::vector<LazyImage> pictures_of(const Inputs& inputs, const Assembly& assembly) {
  if (assembly.unfolds_texture) return surfaces_of_texture(inputs.images.front(), assembly);
  std::vector<LazyImage> images;
  images.reserve(inputs.images.size());
  for (size_t i = 0; i < inputs.images.size(); ++i) images.push_back(taken_in(inputs.images[i], assembly.inputs[i]));
  return images;
}

std::vector<LazyImage> cube_faces(const std::vector<LazyImage>& images, const Assembly& assembly) {
  std::vector<LazyImage> faces;
  for (const LazyImage& image : images) {
    if (!cube_face_size(image.extent())) {
      faces.push_back(image);
      continue;
    }
    const std::vector<Image> cut =
        cut_cube_faces(image.whole(), meaning_of(image.type(), assembly.role, assembly.alpha));
    faces.insert(faces.end(), cut.begin(), cut.end());
  }
  return faces;
}

LazyImage at_common_size(const LazyImage& image, const Assembly& assembly) {
  return resized(image, assembly.shape.extent, meaning_of(image.type(), assembly.role, assembly.alpha), assembly.filter,
                 assembly.wrap);
}

LazyImage inverted(const LazyImage& grey) {
  return reinterpret_values(grey, {.gain = -1, .offset = 1}, {}, grey.type());
}

/// One grey image for each channel that the recipe fills, or nothing.
using Fills = std::array<std::optional<LazyImage>, 4>;

LazyImage constant_image(Extent extent, float value) {
  const bool fits_a_byte = std::rint(value * 255) == value * 255;
  Image row({extent.width, 1}, 1, SampleType::F32);
  std::fill_n(row.mutable_row<float>(0), extent.width, value);
  return pad(convert(row, 1, fits_a_byte ? SampleType::U8 : SampleType::U16), extent, {});
}

Fills fills_for(const std::vector<LazyImage>& named, const Assembly& assembly) {
  Fills fills;
  for (size_t c = 0; c < 4; ++c) {
    const std::optional<PlannedFill>& fill = assembly.channels[c];
    if (!fill) continue;
    const auto one_channel = [channel = fill->channel](const Image& rows) {
      return select_channels(rows, 1, {channel});
    };
    const LazyImage grey = fill->input ? at_common_size(mapped(named[*fill->input], one_channel), assembly)
                                       : constant_image(assembly.shape.extent, fill->constant);
    fills[c] = fill->invert ? inverted(grey) : grey;
  }
  return fills;
}

LazyImage with_fills(const LazyImage& image, const Fills& fills) {
  if (std::none_of(fills.begin(), fills.end(), [](const auto& fill) { return fill.has_value(); })) return image;
  SampleType type = image.type();
  for (const auto& fill : fills) type = fill ? std::max(type, fill->type()) : type;
  const int channels = fills[3] || image.has_alpha_channel() ? 4 : 3;
  const auto merged_rows = [=](int first, int end) {
    Image merged = select_channels(convert(image.rows(first, end), image.channels(), type), channels, kSameChannels);
    for (size_t c = 0; c < 4; ++c) {
      Picks picks = {Pick::Keep, Pick::Keep, Pick::Keep, Pick::Keep};
      picks[c] = Pick::Red;
      if (fills[c]) copy_channels(convert(fills[c]->rows(first, end), 1, type), picks, merged);
    }
    return merged;
  };
  return {image.extent(), channels, type, merged_rows};
}

/// The steps that concern one input alone.
LazyImage interpreted(LazyImage image, const Assembly& assembly) {
  if (assembly.swizzle)
    image = mapped(image, [picks = *assembly.swizzle](const Image& rows) { return swizzled(rows, picks); });
  if (assembly.height_scale) return normals_from_height(image, *assembly.height_scale, assembly.wrap);
  return assembly.role == Role::Normal ? as_normal_source(image) : image;
}

/// Filters across faces and slices need them all of one kind, and so does the choice of a codec.
void unify(std::vector<LazyImage>& images) {
  bool has_color = false;
  bool has_alpha = false;
  SampleType type = SampleType::U8;
  for (const LazyImage& image : images) {
    has_color = has_color || !image.is_grey();
    has_alpha = has_alpha || image.has_alpha_channel();
    type = std::max(type, image.type());
  }
  for (LazyImage& image : images) {
    if (type == SampleType::F32 && image.type() != type)
      throw Error(Code::InputsDisagree, "some inputs are HDR and some are not", "use one kind");
    image = convert(image, (has_color ? 3 : 1) + (has_alpha ? 1 : 0), type);
  }
}

void add_pixels(const Inputs& inputs, const std::vector<LazyImage>& named, Source& source) {
  const Assembly& assembly = source.assembly;
  std::vector<LazyImage> images = pictures_of(inputs, assembly);
  if (assembly.cuts_cubes) images = cube_faces(images, assembly);
  if (images.empty()) images.push_back(constant_image(assembly.shape.extent, 0));
  Fills fills = fills_for(named, assembly);
  if (assembly.role == Role::Normal) std::swap(source.companion, fills[2]);
  for (const LazyImage& input : images) {
    const LazyImage image = interpreted(input, assembly);
    source.images.push_back(assembly.shape.levels > 1 ? image : with_fills(at_common_size(image, assembly), fills));
  }
  unify(source.images);
  if (assembly.is_pair) {
    source.companion = source.images.back();
    source.images.pop_back();
  }
  if (assembly.roughness_normals) source.roughness_normals = as_normal_source(named[*assembly.roughness_normals]);
}

}  // namespace

Facts header_facts(const Inputs& inputs, const Recipe& recipe) {
  Facts facts;
  for (const Input& input : inputs.images) {
    facts.inputs.push_back(input.facts());
    if (input.name.empty()) facts.inputs.back().name = "input " + std::to_string(facts.inputs.size());
  }
  for (const std::string& name : named_inputs(recipe))
    facts.named.emplace_back(look_up(inputs, name).facts()).name = name;
  return facts;
}

Source assemble_lazily(const Inputs& inputs, const Recipe& recipe, Headers headers) {
  Source source = {header_facts(inputs, recipe)};
  source.assembly = plan_assembly(recipe, source.facts, headers);
  if (source.assembly.unfolds_texture) source.texture = *inputs.images.front().texture();
  if (!needs_pixels(recipe, source.facts, headers)) return source;
  std::vector<LazyImage> named;
  for (const std::string& name : named_inputs(recipe))
    named.push_back(taken_in(look_up(inputs, name), source.assembly.named[named.size()]));
  add_pixels(inputs, named, source);
  return source;
}

void complete_facts(const Inputs& inputs, const Recipe& recipe, Source& source) {
  Inputs finished = inputs;
  for (Input& input : finished.images) input.finish_reading();
  for (auto& [name, input] : finished.named) input.finish_reading();
  source.facts = header_facts(finished, recipe);
  if (!source.images.empty()) source.facts.pixels = find_pixel_facts(source);
}

Source assemble(const Inputs& inputs, const Recipe& recipe, Headers headers) {
  Source source = assemble_lazily(inputs, recipe, headers);
  complete_facts(inputs, recipe, source);
  return source;
}

}  // namespace texbake
