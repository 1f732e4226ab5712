#include "image/conversion.h"

#include <cmath>

#include "image/float_range.h"
#include "image/normals.h"

namespace texbake {
namespace {

bool is_transparency(AlphaMode mode) { return mode == AlphaMode::Straight || mode == AlphaMode::Opacity; }

void set_alpha_uses(Conversion& conversion, const Preparation& steps, bool source_is_linear) {
  const AlphaUse premultiplied =
      steps.multiplies_in_linear_light ? AlphaUse::PremultipliedLinear : AlphaUse::PremultipliedStored;
  if (steps.alpha == AlphaMode::Premultiplied) {
    conversion.from.alpha = source_is_linear ? AlphaUse::PremultipliedLinear : premultiplied;
    conversion.to.alpha = premultiplied;
  } else if (steps.premultiplied && !conversion.drop_alpha) {
    conversion.from.alpha = AlphaUse::Straight;
    conversion.to.alpha = premultiplied;
  } else if (is_transparency(steps.alpha)) {
    conversion.from.alpha = conversion.to.alpha = AlphaUse::Straight;
  }
}

NormalCoding stored_coding(const Preparation& steps) {
  if (steps.normal_z == NormalZ::Cheap) return NormalCoding::Slopes;
  return steps.normal == NormalLayout::Rgb ? NormalCoding::Xyz : NormalCoding::Xy;
}

}  // namespace

Conversion conversion_for(const LazyImage& image, const Preparation& steps) {
  Conversion conversion = {.type = steps.samples,
                           .drop_alpha = steps.alpha == AlphaMode::Ignore,
                           .is_opaque = steps.is_known_opaque,
                           .has_non_finite = steps.float_range.has_excessive};
  if (steps.role == Role::Normal) {
    conversion.from = {.normal = normal_coding_of(image), .flip_y = steps.flip_green};
    conversion.to = {.normal = stored_coding(steps)};
    return conversion;
  }
  const bool is_color = steps.role == Role::Color;
  const bool is_float = image.type() == SampleType::F32;

  const bool non_negative = steps.hdr && !steps.float_range.has_negative;
  const auto gain = static_cast<float>(is_float ? std::exp2(double{steps.exposure}) : 1);
  conversion.from = {.srgb = is_color && !is_float, .gain = gain, .non_negative = non_negative};
  conversion.to = {.srgb = is_color && !steps.hdr, .non_negative = non_negative};
  set_alpha_uses(conversion, steps, is_float);
  return conversion;
}

LazyImage unscaled(const LazyImage& image, const Conversion& conversion) {
  return mapped(image, [conversion](Image rows) {
    if (conversion.drop_alpha && !conversion.is_opaque && rows.has_alpha_channel())
      rows = convert(rows, rows.channels() - 1, rows.type());
    if (conversion.from != conversion.to || conversion.to.normal != NormalCoding::None || conversion.has_non_finite)
      return reinterpret_values(rows, conversion.from, conversion.to, conversion.type);
    const bool is_fine_as_it_is = rows.type() <= conversion.type && conversion.type != SampleType::F32;
    return is_fine_as_it_is ? rows : convert(rows, rows.channels(), conversion.type);
  });
}

Meaning meaning_of(SampleType type, Role role, AlphaMode alpha) {
  return {.srgb = role == Role::Color && type != SampleType::F32,
          .alpha = is_transparency(alpha) ? AlphaUse::Straight : AlphaUse::Independent};
}

LazyImage resized(const LazyImage& image, Extent extent, Meaning meaning, Filter filter, const Wraps& wrap) {
  if (image.extent() == extent) return image;
  meaning.non_negative = image.type() == SampleType::F32 && !find_float_range(image).has_negative;
  const ScaleStep step = {extent, filter};
  return resample(image, {meaning, meaning, image.type()}, {&step, 1}, wrap).front();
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
