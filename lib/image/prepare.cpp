// The order of the steps between a source and the encoder.

#include "image/prepare.h"

#include <numeric>

#include "codecs/transcode.h"
#include "image/alpha.h"
#include "image/alpha_part.h"
#include "image/bleed.h"
#include "image/geometry.h"
#include "image/levels.h"
#include "image/normals.h"
#include "image/roughness.h"
#include "lighting/prefilter.h"
#include "texbake/bake.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

class Preparer {
 public:
  Preparer(const Source& source, const Preparation& steps) : source_(source), steps_(steps) {
    for (int level = 0; level < steps.shape.levels; ++level) {
      Extent size = steps.shape.level_extent(level);
      if (steps_.alpha_part == AlphaPart::Below) size.height = std::max(1, size.height / 2);
      sizes_.push_back(size);
    }
  }

  /// One layer: a picture, a cube or a volume.
  Levels layer(std::span<const LazyImage> inputs) const {
    const Conversion conversion = conversion_for(inputs.front(), steps_);
    if (steps_.prefilter) return prefiltered(inputs, conversion);
    const bool filters_across = makes_levels() && steps_.supplied_levels == 1 &&
                                (steps_.shape.depth > 1 || (is_cube() && steps_.mipmap_filter != Filter::Box));
    std::vector<LazyImage> images;
    for (const LazyImage& input : inputs) images.push_back(placed(bled(input), filters_across));

    // Going straight to the encoder's samples spares a deep copy.
    const bool is_deep = filters_across || steps_.coverage_cutoff || steps_.roughness_channel;
    const DeepConversion deep(conversion);
    Levels levels =
        filters_across ? filtered_across(images, deep) : filtered_apart(images, is_deep ? deep.in : conversion);
    if (steps_.coverage_cutoff) keep_coverage(levels);
    if (steps_.roughness_channel) widen(levels);
    const std::vector<LazyImage> companions = companion_levels();
    for (size_t level = 0; level < levels.size(); ++level) {
      for (LazyImage& image : levels[level]) {
        if (is_deep) image = unscaled(image, deep.out);
        image = finished(image, companions.empty() ? nullptr : &companions[level], static_cast<int>(level));
      }
    }
    return levels;
  }

 private:
  bool is_cube() const { return steps_.shape.faces > 1; }
  bool makes_levels() const { return steps_.shape.levels > steps_.supplied_levels; }

  LazyImage bled(const LazyImage& image) const {
    return steps_.bleeds && image.has_alpha_channel() ? bleed_edges(image.whole(), steps_.wrap) : image;
  }

  /// Flips and pads. Resizing is left to the mipmap pass, which saves a rounding, unless it must come first.
  LazyImage placed(LazyImage image, const Meaning& meaning, Filter filter, bool resize_now) const {
    if (steps_.flips_rows) image = flip_rows(image);
    const bool pads = steps_.picture != sizes_.front();
    if (pads || resize_now) image = resized(image, steps_.picture, meaning, filter, steps_.wrap);
    return pads ? pad(image, sizes_.front(), steps_.wrap) : image;
  }

  LazyImage placed(const LazyImage& image, bool resize_now) const {
    return placed(image, meaning_of(image.type(), steps_.role, steps_.alpha), steps_.resize_filter, resize_now);
  }

  /// Light is gathered from the source's own texels, unless they are coarser than the top level's and would show.
  Levels prefiltered(std::span<const LazyImage> inputs, const Conversion& conversion) const {
    const bool enlarges = inputs.front().width() < steps_.picture.width;
    std::vector<LazyImage> faces;
    for (const LazyImage& input : inputs) faces.push_back(placed(input, enlarges));
    Levels levels =
        while_upright(faces, [&](auto upright) { return lighting::prefiltered_levels(upright, conversion, steps_); });
    if (steps_.prefilter == Prefilter::Ggx) {
      for (const LazyImage& face : faces)
        levels[0].push_back(flat_levels({&face, 1}, std::span(sizes_).first(1), conversion, steps_).front());
    }
    return levels;
  }

  Levels filtered_across(std::span<const LazyImage> images, const DeepConversion& conversion) const {
    if (!is_cube()) return volume_levels(images, steps_.shape, conversion, steps_);
    return while_upright(
        images, [&](auto upright) { return cube_levels(upright, steps_.shape, conversion, steps_.mipmap_filter); });
  }

  /// A cube's faces meet at the right edges only with their top rows first. Takes and returns the stored row order.
  Levels while_upright(std::span<const LazyImage> faces,
                       const std::function<Levels(std::span<const LazyImage>)>& make_levels) const {
    const bool is_bottom_up = source_.assembly.bottom_up != steps_.flips_rows;
    if (!is_bottom_up) return make_levels(faces);
    std::vector<LazyImage> upright;
    for (const LazyImage& face : faces) upright.push_back(flip_rows(face));
    Levels levels = make_levels(upright);
    for (std::vector<LazyImage>& level : levels) {
      for (LazyImage& face : level) face = flip_rows(face);
    }
    return levels;
  }

  Levels filtered_apart(std::span<const LazyImage> images, const Conversion& conversion) const {
    Levels levels(sizes_.size());
    for (size_t first = 0; first < images.size(); first += steps_.supplied_levels) {
      const std::vector<LazyImage> chain =
          flat_levels(images.subspan(first, steps_.supplied_levels), sizes_, conversion, steps_);
      for (size_t level = 0; level < chain.size(); ++level) levels[level].push_back(chain[level]);
    }
    return levels;
  }

  /// Levels that the artist supplied stay as they are.
  void keep_coverage(Levels& levels) const {
    std::vector<double> top;
    for (const LazyImage& image : levels[0]) top.push_back(alpha_coverage(image, *steps_.coverage_cutoff));
    for (size_t level = steps_.supplied_levels; level < levels.size(); ++level) {
      const size_t count = levels[level].size();
      for (size_t i = 0; i < count; ++i) {
        const auto covered = std::span(top).first((i + 1) * top.size() / count).subspan(i * top.size() / count);
        const double coverage =
            std::accumulate(covered.begin(), covered.end(), 0.0) / static_cast<double>(covered.size());
        Image image = levels[level][i].whole();
        match_coverage(image, *steps_.coverage_cutoff, coverage);
        levels[level][i] = image;
      }
    }
  }

  void widen(Levels& levels) const {
    const LazyImage normals = placed(*source_.roughness_normals, {}, kResizeFilter, false);
    // Sharper filters could make a mean longer than 1.
    std::vector<ScaleStep> halvings;
    for (const Extent size : std::span(sizes_).subspan(1)) halvings.push_back({size, Filter::Box});
    const Conversion to_means = {{.normal = normal_coding_of(normals)}, {}, SampleType::F32, true};
    const std::vector<LazyImage> means = resample(normals, to_means, halvings, steps_.wrap);
    for (size_t level = 1; level < levels.size(); ++level) {
      Image image = levels[level].front().whole();
      const int color = image.is_grey() ? 0 : static_cast<int>(*steps_.roughness_channel);
      widen_roughness(image, steps_.roughness_channel == Pick::Alpha ? image.channels() - 1 : color, means[level - 1]);
      levels[level].front() = image;
    }
  }

  std::vector<LazyImage> companion_levels() const {
    if (!source_.companion) return {};
    const LazyImage image = placed(*source_.companion, false);
    const Conversion conversion =
        steps_.normal == NormalLayout::Pair ? conversion_for(image, steps_) : Conversion{.type = SampleType::U16};
    return flat_levels({&image, 1}, sizes_, conversion, steps_);
  }

  LazyImage finished(LazyImage image, const LazyImage* companion, int level) const {
    if (steps_.packs_normals) image = pack_normals(image, companion, *steps_.normal);
    return alpha_part(image, steps_.alpha_part, steps_.shape.level_extent(level).height);
  }

  const Source& source_;
  const Preparation& steps_;
  /// Each level's size before colour and alpha are stacked.
  std::vector<Extent> sizes_;
};

/// The source's images without the levels that the plan passes over.
std::vector<LazyImage> images_in_use(const Source& source, const Preparation& steps) {
  std::vector<LazyImage> images;
  for (size_t first = 0; first < source.images.size(); first += source.assembly.shape.levels) {
    for (int level = 0; level < steps.supplied_levels; ++level)
      images.push_back(source.images.at(first + steps.first_level + level));
  }
  return images;
}

}  // namespace

std::vector<LazyImage> prepare_surfaces(const Source& source, const Preparation& steps) {
  const Preparer preparer(source, steps);
  const std::vector<LazyImage> images = images_in_use(source, steps);
  const size_t images_per_layer = images.size() / steps.shape.layers;
  std::vector<Levels> layers(steps.shape.layers);
  parallel_for(layers.size(), [&](size_t i) {
    layers[i] = preparer.layer(std::span(images).subspan(i * images_per_layer, images_per_layer));
  });
  std::vector<LazyImage> surfaces;
  for (const SurfaceIndex& index : surfaces_of(steps.shape))
    surfaces.push_back(layers[index.layer][index.level][index.face + index.slice]);
  return surfaces;
}

Prepared prepare(const Source& source, const Plan& plan, size_t output) {
  Prepared prepared = {plan.outputs.at(output)};
  const Preparation& steps = prepared.output.preparation;
  const bool copies = prepared.output.copies_blocks;
  if (source.assembly.shape != plan.assembly.shape || (copies ? !source.texture : source.images.empty()))
    throw UsageError("the plan is not for this source; assemble and plan with the same recipe");
  if (copies) {
    prepared.copy = copy_without_loss(*source.texture, prepared.output.texture, steps.first_level);
    return prepared;
  }
  prepared.surfaces = prepare_surfaces(source, steps);
  prepared.references.assign(prepared.surfaces.begin(), prepared.surfaces.begin() + steps.shape.surfaces_in_level(0));
  if (steps.hole_cutoff) {
    for (LazyImage& surface : prepared.surfaces)
      surface = mapped(surface, [cutoff = *steps.hole_cutoff](const Image& rows) { return cut_out(rows, cutoff); });
  }
  return prepared;
}

}  // namespace texbake
