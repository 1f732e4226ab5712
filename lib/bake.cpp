#include "texbake/bake.h"

#include <fmt/core.h>

#include <algorithm>

#include "texbake/metrics.h"
#include "texbake/threads.h"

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
  if (plan.min_psnr && *baked.psnr < *plan.min_psnr)
    return failure("PSNR is {} dB, below {}", *baked.psnr, "min-psnr", *plan.min_psnr);
  if (plan.max_angle && baked.angles->mean > *plan.max_angle)
    return failure("the mean error is {} degrees, above {}", baked.angles->mean, "max-angle", *plan.max_angle);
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

}  // namespace

Texture encode(const Prepared& prepared, const ProgressCallback& progress) {
  if (prepared.copy) return *prepared.copy;
  EncodeSettings settings = prepared.output.encoding;
  settings.progress = progress;
  if (const auto& stage = prepared.output.texture.codec().whole_texture)
    return stage->encode(prepared.output.texture, prepared.surfaces, settings);
  Texture texture(prepared.output.texture);
  const std::vector<SurfaceIndex> indices = surfaces_of(texture.shape());
  const auto encode_surface = [&](size_t i) {
    texture.codec().encode(prepared.surfaces.at(i), settings, texture.surface(indices[i]));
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
  Baker baker(inputs);
  const Plan plan = baker.plan(recipe);
  if (plan.outputs.size() > 1) throw UsageError("this recipe gives an alpha texture too; use a Baker to get both");
  const Baked baked = baker.bake(plan);
  if (baked.gate_failure) throw Error(*baked.gate_failure);
  return baked.textures.front();
}

Plan Baker::plan(const Recipe& recipe) {
  const Facts facts = header_facts(inputs_, recipe);
  const bool source_will_do = source_ && source_->facts.pixels && named_ == named_inputs(recipe) &&
                              source_->assembly == plan_assembly(recipe, facts, headers_);
  if (!source_will_do) {
    recent_.clear();
    source_.reset();
    named_ = named_inputs(recipe);
    source_ = assemble(inputs_, recipe, headers_);
  }
  return make_plan(*source_, recipe, headers_);
}

Baked Baker::bake(const Plan& plan, const BakeOptions& options) {
  for (size_t index = 0;; ++index) {
    const Plan candidate = plan.candidate(index);
    const bool is_last = index == plan.fallbacks.size();
    const bool needs_trial = !is_last && candidate.outputs.front().texture.shape().levels > 1;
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
  // A few are enough for the targets of one source, and bound the memory.
  constexpr size_t kMostKept = 3;
  if (recent_.size() == kMostKept) recent_.pop_front();
  return recent_.emplace_back(prepare(source_.value(), plan, output));
}

}  // namespace texbake
