// The order of the steps between a source and the encoder.

#include <numeric>
#include <tuple>
#include <utility>

#include "image/alpha.h"
#include "image/alpha_part.h"
#include "image/bleed.h"
#include "image/geometry.h"
#include "image/levels.h"
#include "image/normals.h"
#include "image/roughness.h"
#include "texbake/bake.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

class Preparer {
 public:
  Preparer(const Source& source, const Plan& plan) : source_(source), plan_(plan), recipe_(plan.recipe) {
    for (int level = 0; level < plan.shape.levels; ++level) {
      Extent size = plan.shape.level_extent(level);
      if (recipe_.alpha_part == AlphaPart::Below) size.height = std::max(1, size.height / 2);
      sizes_.push_back(size);
    }
  }

  /// One layer: a picture, a cube or a volume.
  Levels layer(std::span<const Image> inputs) const {
    const Conversion conversion = conversion_for(inputs.front(), plan_);
    const bool filters_across =
        sizes_.size() > 1 && source_.levels == 1 &&
        (plan_.shape.depth > 1 || (recipe_.cube && recipe_.filter.value_or(kMipmapFilter) != Filter::Box));
    std::vector<Image> images;
    for (const Image& input : inputs) images.push_back(placed(bled(input), recipe_, filters_across));

    // A single level has no coverage to match, and going straight to the encoder's samples spares a deep copy.
    const bool is_deep = filters_across || (sizes_.size() > 1 && (recipe_.alpha_cutoff || source_.roughness_normals));
    const DeepConversion deep(conversion);
    Levels levels =
        filters_across ? filtered_across(images, deep) : filtered_apart(images, is_deep ? deep.in : conversion);
    if (is_deep) {
      if (recipe_.alpha_cutoff && !plan_.labels.hdr) keep_coverage(levels);
      if (source_.roughness_normals) widen(levels);
    }
    const std::vector<Image> companions = companion_levels();
    // Smallest first, so that the deep levels are gone before the top one is copied.
    for (size_t level = levels.size(); level-- > 0;) {
      for (Image& image : levels[level]) {
        if (is_deep) image = unscaled(image, deep.out);
        image = finished(image, companions.empty() ? nullptr : &companions[level], static_cast<int>(level));
      }
    }
    return levels;
  }

 private:
  Image bled(const Image& image) const {
    const bool bleeds =
        recipe_.alpha == AlphaMode::Opacity && !plan_.labels.premultiplied && !recipe_.codec->one_bit_alpha;
    return bleeds && image.has_alpha_channel() ? bleed_edges(image, recipe_.wrap) : image;
  }

  /// Flips and pads. Resizing is left to the mipmap pass, which saves a rounding, unless it must come first.
  Image placed(Image image, const Recipe& recipe, bool resize_now) const {
    if (recipe_.flip_y) image = flip_rows(image);
    const bool pads = plan_.picture != sizes_.front();
    if (pads || resize_now) image = resized(image, plan_.picture, recipe);
    return pads ? pad(image, sizes_.front(), recipe_.wrap) : image;
  }

  Levels filtered_across(std::span<const Image> images, const DeepConversion& conversion) const {
    return recipe_.cube ? cube_levels(images, plan_.shape, conversion, *recipe_.filter)
                        : volume_levels(images, plan_.shape, conversion, recipe_);
  }

  Levels filtered_apart(std::span<const Image> images, const Conversion& conversion) const {
    Levels levels(sizes_.size());
    for (size_t first = 0; first < images.size(); first += source_.levels) {
      const std::vector<Image> chain = flat_levels(images.subspan(first, source_.levels), sizes_, conversion, recipe_);
      for (size_t level = 0; level < chain.size(); ++level) levels[level].push_back(chain[level]);
    }
    return levels;
  }

  /// Levels that the artist supplied stay as they are.
  void keep_coverage(Levels& levels) const {
    std::vector<double> top;
    for (const Image& image : levels[0]) top.push_back(alpha_coverage(image, *recipe_.alpha_cutoff));
    for (size_t level = source_.levels; level < levels.size(); ++level) {
      const size_t count = levels[level].size();
      for (size_t i = 0; i < count; ++i) {
        const auto covered = std::span(top).first((i + 1) * top.size() / count).subspan(i * top.size() / count);
        const double coverage =
            std::accumulate(covered.begin(), covered.end(), 0.0) / static_cast<double>(covered.size());
        match_coverage(levels[level][i], *recipe_.alpha_cutoff, coverage);
      }
    }
  }

  void widen(Levels& levels) const {
    const Recipe as_data = {.role = Role::Data, .wrap = recipe_.wrap};
    const Image normals = placed(*source_.roughness_normals, as_data, false);
    // Sharper filters could make a mean longer than 1.
    std::vector<ScaleStep> steps;
    for (const Extent size : std::span(sizes_).subspan(1)) steps.push_back({size, Filter::Box});
    const Conversion to_means = {{.normal = normal_coding_of(normals)}, {}, SampleType::F32, true};
    const std::vector<Image> means = resample(normals, to_means, steps, recipe_.wrap);
    for (size_t level = 1; level < levels.size(); ++level) {
      Image& image = levels[level].front();
      const int color = image.is_grey() ? 0 : static_cast<int>(*recipe_.roughness_channel);
      widen_roughness(image, recipe_.roughness_channel == Pick::Alpha ? image.channels() - 1 : color, means[level - 1]);
    }
  }

  std::vector<Image> companion_levels() const {
    if (!source_.companion) return {};
    const Image image = placed(*source_.companion, recipe_, false);
    const Conversion conversion =
        recipe_.normal == NormalLayout::Pair ? conversion_for(image, plan_) : Conversion{.type = SampleType::U16};
    return flat_levels({&image, 1}, sizes_, conversion, recipe_);
  }

  Image finished(Image image, const Image* companion, int level) const {
    if (recipe_.normal) image = pack_normals(image, companion, *recipe_.normal, *recipe_.codec);
    if (recipe_.codec->one_bit_alpha && recipe_.alpha_cutoff) return cut_out(image, *recipe_.alpha_cutoff);
    return alpha_part(image, recipe_.alpha_part, plan_.shape.level_extent(level).height);
  }

  const Source& source_;
  const Plan& plan_;
  const Recipe& recipe_;
  /// Each level's size before colour and alpha are stacked.
  std::vector<Extent> sizes_;
};

}  // namespace

bool prepare_alike(const Plan& a, const Plan& b) {
  const auto what_matters = [](const Plan& plan) {
    Recipe recipe = plan.recipe;
    const Codec& codec = *std::exchange(recipe.codec, nullptr);
    recipe.quality = kDefaultQuality;
    recipe.weights = kLinearWeights;
    recipe.rdo = 0;
    if (!plan.labels.premultiplied) recipe.srgb.reset();
    return std::tuple(recipe, plan.shape, plan.picture, plan.labels.premultiplied, plan.labels.hdr, codec.input,
                      codec.one_bit_alpha, codec.channels == kRg);
  };
  return what_matters(a) == what_matters(b);
}

Prepared prepare(const Source& source, const Plan& plan) {
  const Preparer preparer(source, plan);
  const size_t images_per_layer = source.images.size() / plan.shape.layers;
  std::vector<Levels> layers(plan.shape.layers);
  parallel_for(layers.size(), [&](size_t i) {
    layers[i] = preparer.layer(std::span(source.images).subspan(i * images_per_layer, images_per_layer));
  });
  Prepared prepared = {plan};
  for (const SurfaceIndex& index : surfaces_of(plan.shape)) {
    prepared.surfaces.push_back(layers[index.layer][index.level][index.face + index.slice]);
  }
  return prepared;
}

}  // namespace texbake
