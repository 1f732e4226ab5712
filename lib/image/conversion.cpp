#include "image/conversion.h"

#include <cmath>

#include "image/float_range.h"
#include "image/normals.h"

namespace texbake {
namespace {

bool is_transparency(AlphaMode mode) { return mode == AlphaMode::Straight || mode == AlphaMode::Opacity; }

void set_alpha_uses(Conversion& conversion, const Plan& plan, bool source_is_linear) {
  // Under an sRGB label the GPU decodes before it blends, so the product must be taken in linear light.
  const AlphaUse premultiplied =
      plan.labels.srgb || plan.labels.hdr ? AlphaUse::PremultipliedLinear : AlphaUse::PremultipliedStored;
  if (plan.recipe.alpha == AlphaMode::Premultiplied) {
    conversion.from.alpha = source_is_linear ? AlphaUse::PremultipliedLinear : premultiplied;
    conversion.to.alpha = premultiplied;
  } else if (plan.labels.premultiplied && !conversion.drop_alpha) {
    conversion.from.alpha = AlphaUse::Straight;
    conversion.to.alpha = premultiplied;
  } else if (is_transparency(*plan.recipe.alpha)) {
    conversion.from.alpha = conversion.to.alpha = AlphaUse::Straight;
  }
}

NormalCoding stored_coding(const Recipe& recipe) {
  if (recipe.normal_z == NormalZ::Cheap) return NormalCoding::Slopes;
  return recipe.normal == NormalLayout::Rgb ? NormalCoding::Xyz : NormalCoding::Xy;
}

}  // namespace

Conversion conversion_for(const Image& image, const Plan& plan) {
  const Recipe& recipe = plan.recipe;
  Conversion conversion = {.type = plan.labels.hdr ? SampleType::F32 : recipe.codec->input,
                           .drop_alpha = recipe.alpha == AlphaMode::Ignore,
                           .is_opaque = plan.is_known_opaque,
                           .has_non_finite = plan.float_range.has_excessive};
  if (recipe.role == Role::Normal) {
    conversion.from = {.normal = normal_coding_of(image), .flip_y = recipe.flip_green};
    conversion.to = {.normal = stored_coding(recipe)};
    return conversion;
  }
  const bool is_color = recipe.role == Role::Color;
  const bool is_float = image.type() == SampleType::F32;

  const bool non_negative = plan.labels.hdr && !plan.float_range.has_negative;
  const auto gain = static_cast<float>(is_float ? std::exp2(double{recipe.exposure.value_or(0)}) : 1);
  conversion.from = {.srgb = is_color && !is_float, .gain = gain, .non_negative = non_negative};
  conversion.to = {.srgb = is_color && !plan.labels.hdr, .non_negative = non_negative};
  set_alpha_uses(conversion, plan, is_float);
  return conversion;
}

Image unscaled(Image image, const Conversion& conversion) {
  if (conversion.drop_alpha && !conversion.is_opaque && image.has_alpha_channel()) {
    image = convert(image, image.channels() - 1, image.type());
  }
  if (conversion.from != conversion.to || conversion.to.normal != NormalCoding::None || conversion.has_non_finite) {
    return reinterpret_values(image, conversion.from, conversion.to, conversion.type);
  }
  const bool is_fine_as_it_is = image.type() <= conversion.type && conversion.type != SampleType::F32;
  return is_fine_as_it_is ? image : convert(image, image.channels(), conversion.type);
}

Filter resize_filter(const Image& image, const Recipe& recipe) {
  return recipe.filter.value_or(image.type() == SampleType::F32 ? kHdrResizeFilter : kResizeFilter);
}

Image resized(const Image& image, Extent extent, const Recipe& recipe) {
  if (image.extent() == extent) return image;
  const bool is_float = image.type() == SampleType::F32;
  const Meaning meaning = {.srgb = role_of(recipe) == Role::Color && !is_float,
                           .alpha = is_transparency(alpha_mode_of(recipe)) ? AlphaUse::Straight : AlphaUse::Independent,
                           .non_negative = is_float && !find_float_range(image).has_negative};
  const ScaleStep step = {extent, resize_filter(image, recipe)};
  return resample(image, {meaning, meaning, image.type()}, {&step, 1}, recipe.wrap).front();
}

DeepConversion::DeepConversion(const Conversion& whole) {
  Meaning deep = whole.to;
  if (whole.from.alpha == AlphaUse::Straight) deep.alpha = AlphaUse::Straight;
  if (deep.normal != NormalCoding::None) deep.normal = NormalCoding::Xyz;
  const SampleType type = std::max(whole.type, SampleType::U16);
  in = whole;
  in.to = deep;
  in.type = type;
  onward = {deep, deep, type};
  out = {deep, whole.to, whole.type};
}

}  // namespace texbake
