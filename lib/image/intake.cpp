#include "image/intake.h"

#include <algorithm>

#include "image/channels.h"
#include "image/geometry.h"
#include "image/resample.h"
#include "plan/input_labels.h"

namespace texbake {
namespace {

LazyImage decoded(const Texture& texture, SurfaceIndex index) {
  const LazyImage image = texture.decode_lazily(index);
  // In HDR ASTC, a level of plain blocks decodes to bytes.
  return texture.labels().hdr ? convert(image, image.channels(), SampleType::F32) : image;
}

/// A sampler reads 0 from a colour channel that the codec lacks, though we decode a lone red as grey.
LazyImage under_swizzle(const LazyImage& image, const Codec& codec, Picks picks) {
  for (Pick& pick : picks) {
    if (pick < Pick::Alpha && (codec.channels >> static_cast<int>(pick) & 1) == 0) pick = Pick::Zero;
  }
  return mapped(image, [picks](const Image& rows) { return swizzled(rows, picks); });
}

}  // namespace

InputFacts Input::facts() const {
  const Texture* held = texture();
  if (held == nullptr) {
    const auto& image = std::get<LazyImage>(content);
    return {.name = name,
            .extent = image.extent(),
            .type = image.type(),
            .has_alpha = image.has_alpha_channel(),
            .premultiplied = premultiplied,
            .warnings = warnings};
  }
  const Codec& codec = held->codec();
  return {.name = name,
          .extent = held->shape().extent,
          .type = held->labels().hdr ? SampleType::F32 : codec.input,
          .has_alpha = codec.has_alpha() && !held->labels().opaque,
          .premultiplied = held->labels().premultiplied,
          .texture = static_cast<const TextureInfo&>(*held),
          .header = header,
          .uses_black_index = codec.detect_black_index && codec.detect_black_index(held->bytes()),
          .warnings = warnings};
}

RowFeed* Input::feed() const { return texture() == nullptr ? std::get<LazyImage>(content).feed() : nullptr; }

void Input::finish_reading() {
  if (feed() == nullptr) return;
  const Image image = std::get<LazyImage>(content).whole();
  const std::vector<Diagnostic> late = feed()->warnings();
  warnings.insert(warnings.end(), late.begin(), late.end());
  content = image;
}

LazyImage Input::picture(SurfaceIndex index) const {
  return taken_in(*this, {.applies_swizzle = texture() != nullptr && changes_channels(*texture())}, index);
}

Meaning color_meaning_of(const Input& input) {
  const Texture* texture = input.texture();
  const bool is_float =
      texture != nullptr ? texture->labels().hdr : std::get<LazyImage>(input.content).type() == SampleType::F32;
  if (!(texture != nullptr ? texture->labels().premultiplied : input.premultiplied))
    return {.srgb = !is_float, .alpha = AlphaUse::Straight};
  const bool in_linear_light = is_float || (texture != nullptr && texture->labels().srgb);
  return {.srgb = !is_float, .alpha = in_linear_light ? AlphaUse::PremultipliedLinear : AlphaUse::PremultipliedStored};
}

LazyImage taken_in(const Input& input, const Intake& intake, SurfaceIndex index) {
  const Texture* texture = input.texture();
  LazyImage image = texture != nullptr ? decoded(*texture, index) : std::get<LazyImage>(input.content);
  if (texture != nullptr && intake.applies_swizzle)
    image = under_swizzle(image, texture->codec(), *texture->metadata().swizzle);
  if (intake.flips_rows) image = flip_rows(image);
  if (intake.flips_columns) image = mapped(image, flip_columns);
  if (!intake.unpremultiplies && !intake.encodes_srgb) return image;
  Meaning from = color_meaning_of(input);
  Meaning to = from;
  if (intake.encodes_srgb) from.srgb = false;
  if (intake.unpremultiplies) to.alpha = AlphaUse::Straight;
  return reinterpret_values(image, from, to, std::max(image.type(), SampleType::U16));
}

}  // namespace texbake
