// Labels say what stored values mean. These functions heed them, so that like is compared with like.

#include <algorithm>
#include <cmath>

#include "image/conversion.h"
#include "image/geometry.h"
#include "image/intake.h"
#include "image/normals.h"
#include "plan/input_labels.h"
#include "texbake/metrics.h"

namespace texbake {
namespace {

bool is_premultiplied(const Meaning& meaning) { return meaning.alpha != AlphaUse::Straight; }

/// Floats win, since they lose nothing. So does premultiplied colour, which has lost what was hidden.
Meaning common_meaning(const Meaning& a, const Meaning& b) {
  const bool srgb = a.srgb && b.srgb;
  if (!is_premultiplied(a) && !is_premultiplied(b)) return {.srgb = srgb, .alpha = AlphaUse::Straight};
  return {.srgb = srgb, .alpha = !srgb ? AlphaUse::PremultipliedLinear : is_premultiplied(b) ? b.alpha : a.alpha};
}

/// In the orientation of `model`, which is null for the usual one.
LazyImage turned_like(const Texture* model, const Input& input, SurfaceIndex index) {
  const auto differs = [&](auto says) {
    return (model != nullptr && says(*model)) != (input.texture() != nullptr && says(*input.texture()));
  };
  return taken_in(input,
                  {.flips_rows = differs([](const Texture& t) { return t.labels().bottom_up; }),
                   .flips_columns = differs([](const Texture& t) { return t.metadata().right_to_left; }),
                   .applies_swizzle = input.texture() != nullptr && changes_channels(*input.texture())},
                  index);
}

LazyImage converted(const LazyImage& image, Conversion conversion, const std::vector<ScaleStep>& halvings) {
  conversion.type = conversion.to.srgb ? SampleType::U16 : std::max(image.type(), SampleType::U16);
  if (conversion.from.srgb && !conversion.to.srgb) conversion.type = SampleType::F32;
  if (!halvings.empty()) return resample(image, conversion, halvings, {}).back();
  return conversion.from == conversion.to ? image
                                          : reinterpret_values(image, conversion.from, conversion.to, conversion.type);
}

}  // namespace

std::array<LazyImage, 2> in_common_form(const Input& a, const Input& b, SurfaceIndex index, std::optional<Role> role) {
  const Texture* model = b.texture() != nullptr ? b.texture() : a.texture();
  const auto holds_data = [](const Input& input) { return input.texture() != nullptr && is_data(*input.texture()); };
  if (!role) role = holds_data(a) || holds_data(b) ? Role::Data : Role::Color;
  const Meaning common = common_meaning(color_meaning_of(a), color_meaning_of(b));
  const auto in_form = [&](const Input& input) {
    LazyImage image = turned_like(model, input, index);
    std::vector<ScaleStep> halvings;
    if (input.texture() == nullptr && model != nullptr && image.extent() == model->shape().extent) {
      for (int level = 1; level <= std::min(index.level, model->shape().levels); ++level)
        halvings.push_back({model->shape().level_extent(level), kMipmapFilter});
    }
    if (role == Role::Color) return converted(image, {color_meaning_of(input), common}, halvings);
    if (role == Role::Data || halvings.empty()) return converted(image, {}, halvings);
    image = as_normal_source(image);
    return converted(image, {{.normal = normal_coding_of(image)}, {.normal = NormalCoding::Xyz}}, halvings);
  };
  return {in_form(a), in_form(b)};
}

LazyImage as_linear_image(const Input& input, SurfaceIndex index, std::optional<Role> role, float stops) {
  const InputFacts facts = input.facts();
  const LazyImage image = input.picture(index);
  const bool may_be_srgb = !facts.texture || (facts.texture->codec().has_srgb && srgb_label_of(facts) != false);
  // HDR with alpha mostly comes from EXR, and so is premultiplied already, unless its header says that it is not.
  const bool is_hdr_color = facts.type == SampleType::F32 && facts.texture && !is_data(*facts.texture) &&
                            (facts.header == nullptr || facts.header->says_premultiplied(facts.texture->codec()));
  Conversion conversion;
  if (role ? role == Role::Color : may_be_srgb || is_hdr_color)
    conversion = {color_meaning_of(input), {.alpha = AlphaUse::PremultipliedLinear}};
  if (facts.type == SampleType::F32) conversion.from.gain = std::exp2(std::clamp(stops, -64.0f, 64.0f));
  return converted(image, conversion, {});
}

}  // namespace texbake
