#include "inputs.h"

#include "files.h"
#include "texbake/formats/image_file.h"

namespace texbake::cli {
namespace {

/// Gives the recipe a texture's shape and meaning wherever it has none of its own.
void adopt(const Texture& texture, Settings& settings) {
  Recipe& recipe = settings.recipe;
  const Shape& shape = texture.shape();
  const bool is_rearranged = recipe.cube || recipe.array || recipe.volume;
  if (shape.surfaces_in_level(0) > 1 || !is_rearranged) {
    recipe.cube = shape.faces > 1;
    recipe.array = shape.is_array;
    recipe.volume = shape.depth > 1;
  }
  if (role_of(recipe) == Role::Color && !recipe.role && (texture.codec().channels & ~kRg) == 0)
    recipe.role = Role::Data;
  // Data that was labelled linear must not turn into sRGB by default.
  if (!recipe.srgb && !texture.labels().srgb && !texture.labels().hdr) recipe.srgb = false;
  if (shape.levels == 1 || settings.top_level_only) return;
  const bool needs_new_levels = recipe.resize || recipe.pad || recipe.max_size || recipe.filter || recipe.volume ||
                                recipe.alpha_part == AlphaPart::Below || recipe.height_scale ||
                                !named_inputs(recipe).empty() || recipe.channels != Recipe().channels || is_rearranged;
  recipe.supplied_levels = !needs_new_levels;
  if (recipe.levels == 1) recipe.levels = shape.levels == shape.full_chain() ? kAllLevels : shape.levels;
}

std::vector<Image> decode_surfaces(const Texture& texture, bool with_levels) {
  Shape top = texture.shape();
  top.levels = 1;
  std::vector<Image> images;
  for (SurfaceIndex index : surfaces_of(top)) {
    for (; index.level < (with_levels ? texture.shape().levels : 1); ++index.level) {
      // In HDR ASTC, a level of plain blocks decodes to bytes.
      const Image image = texture.decode(index);
      images.push_back(texture.labels().hdr ? convert(image, image.channels(), SampleType::F32) : image);
    }
  }
  return images;
}

}  // namespace

Bytes InputFiles::bytes(const std::string& path) {
  std::optional<Buffer>& bytes = files_[path].bytes;
  if (!bytes) bytes = read_file(path);
  return bytes->bytes();
}

InputFiles::File& InputFiles::decoded(const std::string& path) {
  File& file = files_[path];
  if (file.texture || file.image) return file;
  const Bytes content = bytes(path);
  about(path, [&] {
    if (recognise_container(content) != nullptr) {
      file.texture = read_texture(content);
    } else {
      file.image = read_image(content);
    }
  });
  file.premultiplied = file.texture ? file.texture->labels().premultiplied : is_premultiplied_image(content);
  file.bytes.reset();
  return file;
}

const Texture* InputFiles::texture(const std::string& path) {
  const File& file = decoded(path);
  return file.texture ? &*file.texture : nullptr;
}

const Image& InputFiles::image(const std::string& path) {
  File& file = decoded(path);
  if (!file.image) file.image = about(path, [&] { return file.texture->decode(); });
  return *file.image;
}

Inputs InputFiles::gather(const std::vector<std::string>& paths, Settings& settings) {
  const Recipe& recipe = settings.recipe;
  Inputs inputs;
  for (const std::string& name : named_inputs(recipe)) inputs.named[name] = image(name);
  if (paths.empty()) return inputs;
  const Texture* first = texture(paths.front());
  inputs.premultiplied = decoded(paths.front()).premultiplied;
  inputs.bottom_up = first != nullptr && first->labels().bottom_up;
  if (first != nullptr && paths.size() == 1) {
    adopt(*first, settings);
    inputs.images = about(paths.front(), [&] { return decode_surfaces(*first, recipe.supplied_levels); });
    inputs.names.assign(inputs.images.size(), paths.front());
    return inputs;
  }
  for (const std::string& path : paths) {
    if (const Texture* held = texture(path); held != nullptr && held->shape().surfaces_in_level(0) > 1) {
      throw Error(path +
                  ": a cube, array or volume cannot be one of several inputs; decode the surfaces that you need");
    }
    inputs.images.push_back(image(path));
  }
  inputs.names = paths;
  return inputs;
}

}  // namespace texbake::cli
