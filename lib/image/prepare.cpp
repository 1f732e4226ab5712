// The order of the steps between a source image and the encoder.

#include <cmath>

#include "image/alpha.h"
#include "image/channels.h"
#include "image/float_range.h"
#include "image/resample.h"
#include "texbake/bake.h"

namespace texbake {
namespace {

AlphaUse premultiplied_use(const Plan& plan) {
  // Under an sRGB label the GPU decodes before it blends, so the product must be taken in linear light.
  return plan.labels.srgb || plan.labels.hdr ? AlphaUse::PremultipliedLinear : AlphaUse::PremultipliedStored;
}

Conversion conversion_for(const Image& image, const Plan& plan) {
  const Recipe& recipe = plan.recipe;
  const bool is_color = recipe.role == Role::Color;
  const bool is_float = image.type() == SampleType::F32;
  const bool is_scaled = plan.shape.levels > 1 || plan.shape.extent != image.extent();
  const bool non_negative = plan.labels.hdr && is_scaled && !find_float_range(image).has_negative;
  const auto gain = static_cast<float>(is_float ? std::exp2(double{recipe.exposure.value_or(0)}) : 1);
  Conversion conversion = {
      .from = {.srgb = is_color && !is_float, .gain = gain, .non_negative = non_negative},
      .to = {.srgb = is_color && !plan.labels.hdr, .non_negative = non_negative},
      .type = plan.labels.hdr ? SampleType::F32 : recipe.codec->input,
      .drop_alpha = recipe.alpha == AlphaMode::Ignore,
  };
  if (recipe.alpha == AlphaMode::Premultiplied) {
    conversion.to.alpha = premultiplied_use(plan);
    conversion.from.alpha = is_float ? AlphaUse::PremultipliedLinear : conversion.to.alpha;
  } else if (plan.labels.premultiplied && !conversion.drop_alpha) {
    conversion.from.alpha = AlphaUse::Straight;
    conversion.to.alpha = premultiplied_use(plan);
  } else if (recipe.alpha == AlphaMode::Straight || recipe.alpha == AlphaMode::Opacity) {
    conversion.from.alpha = conversion.to.alpha = AlphaUse::Straight;
  }
  return conversion;
}

/// The top level when no resizing is wanted. Where possible it is the source itself.
Image unscaled(Image image, const Conversion& conversion) {
  if (conversion.drop_alpha && find_transparency(image) != Transparency::Opaque) {
    image = convert(image, image.channels() - 1, image.type());
  }
  if (conversion.from != conversion.to || find_float_range(image).has_excessive) {
    return reinterpret_values(image, conversion.from, conversion.to, conversion.type);
  }
  const bool is_fine_as_it_is = image.type() <= conversion.type && conversion.type != SampleType::F32;
  return is_fine_as_it_is ? image : convert(image, image.channels(), conversion.type);
}

std::vector<Image> levels_of(const Image& image, const Plan& plan, const Conversion& conversion) {
  const Recipe& recipe = plan.recipe;
  const bool resizes = plan.shape.extent != image.extent();
  std::vector<ScaleStep> steps;
  if (resizes) steps.push_back({plan.shape.extent, recipe.filter.value_or(Filter::Mitchell)});
  for (int level = 1; level < plan.shape.levels; ++level) {
    steps.push_back({plan.shape.level_extent(level), recipe.filter.value_or(Filter::Box)});
  }
  std::vector<Image> levels = resample(image, conversion, steps, recipe.wrap);
  if (!resizes) levels.insert(levels.begin(), unscaled(image, conversion));
  return levels;
}

/// Coverage is matched on straight 16-bit levels, and only then are they premultiplied or rounded.
std::vector<Image> alpha_tested_levels(const Image& image, const Plan& plan, const Conversion& conversion) {
  const float cutoff = *plan.recipe.alpha_cutoff;
  Conversion interim = conversion;
  interim.type = SampleType::U16;
  interim.to.srgb = plan.recipe.role == Role::Color;
  if (interim.to.alpha != AlphaUse::Independent) interim.to.alpha = AlphaUse::Straight;
  std::vector<Image> levels = levels_of(image, plan, interim);
  const double coverage = levels.size() > 1 ? alpha_coverage(levels.front(), cutoff) : 0;
  for (size_t i = 0; i < levels.size(); ++i) {
    if (i > 0) match_coverage(levels[i], cutoff, coverage);
    levels[i] = plan.recipe.codec->one_bit_alpha ? cut_out(levels[i], cutoff)
                                                 : unscaled(levels[i], {interim.to, conversion.to, conversion.type});
  }
  return levels;
}

}  // namespace

Prepared prepare(const Source& source, const Plan& plan) {
  const Image& image = source.images.front();
  const Conversion conversion = conversion_for(image, plan);
  return {plan,
          plan.recipe.alpha_cutoff ? alpha_tested_levels(image, plan, conversion) : levels_of(image, plan, conversion)};
}

}  // namespace texbake
