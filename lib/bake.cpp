#include "texbake/bake.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "bands.h"
#include "image/assemble.h"
#include "image/bleed.h"
#include "image/pixel_facts.h"
#include "lighting/harmonics.h"
#include "texbake/metrics.h"
#include "texbake/streaming.h"
#include "tiles/filler.h"

namespace texbake {
namespace {

void measure(const Source& source, Baked& baked) {
  baked.psnr = kMaxPsnr;
  for (size_t i = 0; i < baked.textures.size(); ++i)
    baked.psnr = std::min(*baked.psnr, texture_psnr(baked.prepared[i], baked.textures[i]));
  if (baked.plan.outputs.front().preparation.normal)
    baked.angles = texture_angles(source, baked.plan, baked.textures.front());
}

std::optional<Diagnostic> gate_failure(const Baked& baked) {
  const auto failure = [&](std::string_view finding, double figure, const char* gate, double limit) {
    const Phrase cause = phrase(finding, fmt::format("{:.2f}", figure), Option{gate, fmt::format("{}", limit)});
    return Diagnostic{Code::GateFailed, phrase("{}, with {}", cause, baked.textures.front().codec().name),
                      phrase("raise {} or use a codec with more bits", Option{"quality"})};
  };
  const Plan& plan = baked.plan;
  if (plan.min_psnr && *baked.psnr < *plan.min_psnr) {
    const bool as_seen = plan.outputs.front().is_scored_as_seen;
    return failure(as_seen ? "PSNR is {} dB as seen, below {}" : "PSNR is {} dB, below {}", *baked.psnr, "min-psnr",
                   *plan.min_psnr);
  }
  if (plan.max_angle && baked.angles->mean > *plan.max_angle)
    return failure("the mean error is {} degrees, above {}", baked.angles->mean, "max-angle", *plan.max_angle);
  if (plan.max_miscolored) {
    const Prepared& prepared = baked.prepared.front();
    const double share = miscolored_share(prepared.references.front(), baked.textures.front().decode_lazily(),
                                          prepared.output.is_scored_as_seen);
    if (share > *plan.max_miscolored) return Diagnostic{Code::GateFailed, "hues are visibly wrong"};
  }
  return std::nullopt;
}

/// Gates judge the top level alone, so that is all that a trial needs.
Plan top_level_of(Plan plan) {
  for (Output& output : plan.outputs) {
    output.preparation.shape.levels = output.preparation.supplied_levels = 1;
    output.texture = {output.texture.codec(), output.preparation.shape, output.texture.labels()};
  }
  return plan;
}

Texture encode_whole_texture(const Prepared& prepared, const ProgressCallback& progress) {
  EncodeSettings settings = prepared.output.encoding;
  settings.progress = progress;
  std::vector<Image> surfaces;
  surfaces.reserve(prepared.surfaces.size());
  for (const LazyImage& surface : prepared.surfaces) surfaces.push_back(surface.whole());
  if (settings.filler_yields && has_mostly_filler(surfaces.front(), settings.filler_color)) {
    // Blocks share codebooks, so filler yields in all of them or in none.
    settings.alpha_is_opacity = true;
    for (Image& surface : surfaces) surface = bleed_edges(surface, {});
  }
  return prepared.output.texture.codec().whole_texture->encode(prepared.output.texture, surfaces, settings);
}

/// Ends a bake that began on the guess that its source is opaque.
struct NotOpaqueAfterAll : std::exception {};

LazyImage checked_to_be_opaque(const LazyImage& image) {
  const auto checked_rows = [image, checked = std::make_shared<std::atomic<int>>(0)](int first, int end) {
    const Image rows = image.rows(first, end);
    // Most rows are asked for twice. A row that slips through only delays the finding until the bake's end.
    if (end <= *checked) return rows;
    if (find_transparency(rows) != Transparency::Opaque) throw NotOpaqueAfterAll();
    *checked = end;
    return rows;
  };
  return {image.extent(), image.channels(), image.type(), checked_rows};
}

}  // namespace

Texture encode(const Prepared& prepared, const ProgressCallback& progress) {
  if (prepared.copy) return *prepared.copy;
  if (prepared.output.texture.codec().whole_texture) return encode_whole_texture(prepared, progress);
  Texture texture(prepared.output.texture);
  encode_in_bands(prepared, texture.bytes(), progress);
  return texture;
}

void encode_into(const Prepared& prepared, MutableBytes blocks, const ProgressCallback& progress) {
  const TextureInfo& info = prepared.output.texture;
  if (blocks.size() != info.byte_size())
    throw UsageError(fmt::format("the texture takes {} bytes, not {}", info.byte_size(), blocks.size()));
  if (!prepared.copy && !info.codec().whole_texture) return encode_in_bands(prepared, blocks, progress);
  const Texture texture = encode(prepared, progress);
  std::copy_n(texture.bytes().data(), blocks.size(), blocks.data());
}

Texture bake(const Inputs& inputs, const Recipe& recipe) {
  Baker baker(inputs);
  const Baked baked = baker.bake(recipe);
  if (baked.textures.size() > 1) throw UsageError("this recipe gives an alpha texture too; use a Baker to get both");
  if (baked.gate_failure) throw Error(*baked.gate_failure);
  return baked.textures.front();
}

/// Empty if the guess is refused. The facts may not be.
std::optional<Plan> Baker::guess_plan(const Recipe& recipe) try {
  Facts facts = source_->facts;
  facts.pixels = guess_pixel_facts(*source_);
  LazyImage& image = source_->images.front();
  const bool takes_alpha_for_opaque = image.has_alpha_channel() && source_->assembly.alpha != AlphaMode::Ignore &&
                                      facts.pixels->transparency == Transparency::Opaque;
  if (takes_alpha_for_opaque) image = checked_to_be_opaque(image);
  return make_plan(recipe, facts, headers_);
} catch (const Error&) {
  return std::nullopt;
}

/// A plan needs facts about all the pixels. So the bake begins on a guess at them, and stands if they lead to the same
/// plan. That costs a second encoding where the first rows mislead: about the kind of alpha, or about its filler.
Baked Baker::bake(const Recipe& recipe, const BakeOptions& options) {
  const bool is_alone = inputs_.images.size() == 1 && named_inputs(recipe).empty() && !recipe.cube;
  RowFeed* const feed = is_alone && !source_ ? inputs_.images.front().feed() : nullptr;
  if (feed == nullptr) return bake(plan(recipe), options);

  source_ = assemble_lazily(inputs_, recipe, headers_);
  const LazyImage unchecked = source_->images.front();
  std::optional<Plan> guess;
  std::optional<Baked> baked;
  while_feeding(*feed, [&] {
    try {
      guess = guess_plan(recipe);
      if (guess) baked = bake(*guess, options);
    } catch (const NotOpaqueAfterAll&) {
      baked.reset();
    }
  });
  source_->images.front() = unchecked;
  complete_facts(inputs_, recipe, *source_);
  const Plan certain = plan(recipe);
  if (baked && fingerprint(certain) == fingerprint(*guess)) {
    baked->plan = certain.candidate(baked->candidate);
    return std::move(*baked);
  }
  baked.reset();
  recent_.clear();
  return bake(certain, options);
}

const Source& Baker::source_for(const Recipe& recipe) {
  const Facts facts = header_facts(inputs_, recipe);
  const bool source_will_do = source_ && source_->facts.pixels && named_ == named_inputs(recipe) &&
                              source_->assembly == plan_assembly(recipe, facts, headers_);
  if (!source_will_do) {
    recent_.clear();
    source_.reset();
    named_ = named_inputs(recipe);
    source_ = assemble(inputs_, recipe, headers_);
  }
  return *source_;
}

Plan Baker::plan(const Recipe& recipe) { return make_plan(source_for(recipe), recipe, headers_); }

IrradianceHarmonics Baker::irradiance(Recipe recipe) {
  // A texture whose blocks the recipe would copy is not decoded unless something asks for its light.
  if (source_for(recipe).images.empty()) recipe.prefilter = Prefilter::Lambert;
  return lighting::irradiance_of(source_for(recipe), recipe.exposure.value_or(0));
}

Baked Baker::bake(const Plan& plan, const BakeOptions& options) {
  for (size_t index = 0;; ++index) {
    const Plan candidate = plan.candidate(index);
    const bool is_last = index == plan.fallbacks.size();
    // A trial pays where most candidates fail, and not before a single fallback.
    const bool is_search = plan.fallbacks.size() > 1;
    const bool needs_trial = is_search && !is_last && candidate.outputs.front().texture.shape().levels > 1;
    if (needs_trial && bake_alone(top_level_of(candidate), options).gate_failure) continue;
    Baked baked = bake_alone(candidate, options);
    baked.candidate = index;
    if (is_last || !baked.gate_failure) return baked;
  }
}

Baked Baker::bake_alone(const Plan& plan, const BakeOptions& options) {
  Baked baked = {plan};
  for (size_t i = 0; i < plan.outputs.size(); ++i) {
    const Prepared& prepared = baked.prepared.emplace_back(prepare_once(plan, i));
    baked.textures.push_back(options.encode ? options.encode(prepared, i) : encode(prepared));
  }
  if (options.measure || plan.min_psnr || plan.max_angle) measure(source_.value(), baked);
  baked.gate_failure = gate_failure(baked);
  return baked;
}

Prepared Baker::prepare_once(const Plan& plan, size_t output) {
  const Output& wanted = plan.outputs[output];
  if (wanted.copies_blocks) return prepare(source_.value(), plan, output);
  for (const Prepared& earlier : recent_) {
    if (earlier.output.preparation == wanted.preparation) return {wanted, earlier.surfaces, earlier.references};
  }
  if (recent_.size() == kMostPreparationsKept) recent_.pop_front();
  return recent_.emplace_back(prepare(source_.value(), plan, output));
}

}  // namespace texbake
