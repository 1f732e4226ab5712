#include "texbake/like.h"

#include "plan/input_labels.h"
#include "texbake/error.h"

namespace texbake {

std::vector<Option> options_like(const InputFacts& original, const Recipe& request) {
  if (!original.texture || original.header == nullptr)
    throw Error(Code::UnsupportedFile, "this is an image, not a texture", phrase("give {} a texture", Option{"like"}));
  const TextureInfo& texture = *original.texture;
  if (changes_channels(texture) || texture.metadata().right_to_left) {
    throw Error(Code::UnsupportedFile, "its swizzle or its mirroring cannot be made again from an image",
                phrase("name the {} instead", Option{"encoder"}));
  }
  const Codec& codec = texture.codec();
  const Shape& shape = texture.shape();
  const Labels& labels = texture.labels();
  std::vector<Option> options = {{"format", std::string(original.header->container)}, {"encoder", codec.name}};
  const auto add_if = [&](bool is_needed, const char* name, const std::string& value = "true") {
    if (is_needed) options.push_back({name, value});
  };
  add_if(original.header->variant == kDx10, "dx10");
  const bool has_all_levels = shape.levels > 1 && shape.levels == shape.full_chain();
  add_if(has_all_levels, "mipmaps");
  add_if(!has_all_levels, "levels", std::to_string(shape.levels));
  add_if(shape.faces > 1, "cube");
  add_if(shape.is_array, "array");
  add_if(shape.depth > 1, "volume");

  // Samples too fine for PNG come back as floats, which are not HDR for all that.
  const bool is_deep = !codec.is_compressed() && codec.input != SampleType::U8 && !labels.hdr;
  const bool is_linear = srgb_label_of(original) == false || (is_deep && !labels.srgb);
  const bool names_role = request.role || request.normal || request.height_scale;
  add_if(is_deep, "exposure", "0");
  add_if(labels.srgb, "srgb");
  add_if(is_linear, "linear");
  add_if(is_linear && !names_role && !labels.premultiplied, "role", "data");
  add_if(labels.premultiplied, "alpha", "premultiplied");
  add_if(labels.bottom_up, "bottom-up");
  return options;
}

}  // namespace texbake
