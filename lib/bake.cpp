#include "texbake/bake.h"

#include "texbake/threads.h"

namespace texbake {

Texture encode(const Prepared& prepared, const ProgressCallback& progress) {
  const Plan& plan = prepared.plan;
  const Recipe& recipe = plan.recipe;
  const EncodeSettings settings = {
      .quality = recipe.quality,
      .weights = recipe.weights,
      .srgb = plan.labels.srgb,
      // Premultiplied colour shows whatever its alpha is.
      .alpha_is_opacity = recipe.alpha == AlphaMode::Opacity && !plan.labels.premultiplied && !plan.labels.opaque,
      .punchthrough = recipe.punchthrough,
      .dither = recipe.dither,
      .rdo = recipe.rdo,
      .progress = progress,
  };
  Texture texture(*recipe.codec, plan.shape, plan.labels);
  const std::vector<SurfaceIndex> indices = surfaces_of(plan.shape);
  const auto encode_surface = [&](size_t i) {
    recipe.codec->encode(prepared.surfaces.at(i), settings, texture.surface(indices[i]));
  };
  // Starting the pool takes longer than encoding an icon and its mipmaps.
  constexpr size_t kTinyTextureBytes = 2048;
  if (texture.bytes().size() <= kTinyTextureBytes) {
    for (size_t i = 0; i < indices.size(); ++i) encode_surface(i);
  } else {
    parallel_for(indices.size(), encode_surface);
  }
  return texture;
}

Texture bake(const Inputs& inputs, const Recipe& recipe) {
  const Source source = assemble(inputs, recipe);
  return encode(prepare(source, make_plan(source, recipe)));
}

}  // namespace texbake
