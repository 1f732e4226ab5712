#include "job.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "describe.h"
#include "files.h"
#include "texbake/metrics.h"
#include "texbake/threads.h"

namespace texbake::cli {
namespace {

std::optional<std::string> gate_failure(const Job& job, const Baked& baked) {
  const Settings& settings = job.settings;
  const auto failure = [&](const std::string& finding) {
    return fmt::format("{}: {} with {}, so {} was not written; raise -q or use a codec with more bits", job.subject(),
                       finding, baked.parts.front().texture.codec().name, job.output);
  };
  if (settings.min_psnr && *baked.psnr < *settings.min_psnr) {
    return failure(fmt::format("PSNR is {:.2f} dB, below --min-psnr {},", *baked.psnr, *settings.min_psnr));
  }
  if (settings.max_angle && baked.angles->mean > *settings.max_angle) {
    return failure(fmt::format("the mean error is {:.2f} degrees, above --max-angle {},", baked.angles->mean,
                               *settings.max_angle));
  }
  return std::nullopt;
}

void measure(const Source& source, Baked& baked) {
  baked.psnr = kMaxPsnr;
  for (const Part& part : baked.parts) baked.psnr = std::min(*baked.psnr, texture_psnr(*part.prepared, part.texture));
  const Part& first = baked.parts.front();
  if (first.prepared->plan.recipe.normal) baked.angles = texture_angles(source, first.prepared->plan, first.texture);
}

/// Level 19 is slow, so large textures are compressed in pieces, side by side.
uint64_t zstd_size(const std::vector<Part>& parts) {
  constexpr size_t kPieceBytes = size_t{2} << 20;
  std::atomic<uint64_t> total = 0;
  for (const Part& part : parts) {
    const Bytes bytes = part.texture.bytes();
    parallel_for((bytes.size() + kPieceBytes - 1) / kPieceBytes, [&](size_t i) {
      const Bytes rest = bytes.subspan(i * kPieceBytes);
      total += compress_with_zstd(rest.first(std::min(kPieceBytes, rest.size())), 19).size();
    });
  }
  return total;
}

std::string_view normal_layout_name(const Part& part) {
  return part.prepared && part.prepared->plan.recipe.normal ? info_of(*part.prepared->plan.recipe.normal).name : "";
}

Baked copied(const Job& job, const Texture& original, const Copy& copy) {
  Baked baked = {{{&copy.container, copy.texture}}};
  if (job.measure) baked.psnr = kMaxPsnr;
  const auto warn_if = [&](bool is_lost, std::string_view what) {
    if (is_lost)
      baked.warnings.push_back(fmt::format("{} cannot say that the texture is {}", copy.container.name, what));
  };
  warn_if(original.labels().bottom_up && !copy.container.says_orientation,
          "stored bottom row first; add --flip-y to turn it");
  warn_if(original.labels().premultiplied && !copy.container.says_premultiplied && !original.codec().premultiplied,
          "premultiplied");
  const Recipe& recipe = job.settings.recipe;
  warn_if(original.labels().srgb && !copy.texture.labels().srgb && !recipe.srgb && recipe.role != Role::Data, "sRGB");
  return baked;
}

}  // namespace

std::vector<std::string> Job::dependencies() const {
  std::vector<std::string> files = inputs;
  for (std::string& name : named_inputs(settings.recipe)) files.push_back(std::move(name));
  return files;
}

std::string Job::subject() const {
  const std::vector<std::string> files = dependencies();
  return files.empty() ? output : files.front();
}

std::vector<std::string> Job::possible_outputs() const {
  const bool may_split = settings.recipe.alpha_part == AlphaPart::ColorOnly ||
                         (settings.recipe.alpha_part == AlphaPart::Together && settings.target != nullptr &&
                          settings.target->splits_alpha);
  if (!may_split) return {output};
  if (output == kStandardStream) return {output, output};
  std::filesystem::path alpha = output;
  return {output, alpha.replace_filename(alpha.stem().string() + "_alpha" + alpha.extension().string()).string()};
}

Record Baked::facts() const {
  const Part& first = parts.front();
  Record record;
  add_description(record, *first.container, first.texture);
  record.emplace_back("normal", nullptr);
  if (const std::string_view layout = normal_layout_name(first); !layout.empty())
    record.back().second = std::string(layout);
  record.emplace_back("gpu_bytes", uint64_t{first.texture.bytes().size() * parts.size()});
  if (zstd_bytes) record.emplace_back("zstd_bytes", *zstd_bytes);
  if (psnr) record.emplace_back("psnr", *psnr);
  if (angles) add_angles(record, *angles);
  if (!warnings.empty()) record.emplace_back("warnings", warnings);
  return record;
}

std::string Baked::summary() const {
  const Part& first = parts.front();
  std::string text = describe(*first.container, first.texture);
  if (!first.prepared) text += ", blocks copied";
  if (const std::string_view layout = normal_layout_name(first); !layout.empty())
    text += fmt::format(", normals as {}", layout);
  if (parts.size() > 1) text += ", with an alpha file";
  if (zstd_bytes) text += fmt::format(", {} under zstd", describe_size(*zstd_bytes));
  if (psnr) text += fmt::format(", PSNR {:.2f} dB", *psnr);
  if (angles) text += ", " + describe(*angles);
  return text;
}

Baked Baker::bake(const Job& job, const Encoder& encoder) {
  if (const Texture* texture = job.inputs.size() == 1 ? files_.texture(job.inputs.front()) : nullptr) {
    const std::optional<Copy> copy = about(job.subject(), [&] { return choose_copy(job.settings, *texture); });
    if (copy) return copied(job, *texture, *copy);
  }
  Settings settings = job.settings;
  if (!settings.encoder.empty()) settings.recipe.codec = find_codec(settings.encoder);  // It may imply the role.
  const Inputs inputs = files_.gather(job.inputs, settings);
  return about(job.subject(), [&] {
    const Source source = assemble(inputs, settings.recipe);
    // Gates judge the top level alone, so that is all that a trial needs.
    for (const std::string& encoder_name : rates_to_try(job.settings)) {
      settings.encoder = encoder_name;
      Settings trial = settings;
      trial.recipe.levels = 1;
      if (!bake_source(job, trial, source, encoder).gate_failure) break;
    }
    return bake_source(job, settings, source, encoder);
  });
}

Baked Baker::bake_source(const Job& job, const Settings& settings, const Source& source, const Encoder& encoder) {
  std::vector<OutputChoice> choices = {choose_output(settings, source)};
  if (choices.front().plan.recipe.alpha_part == AlphaPart::ColorOnly) {
    Settings alpha = settings;
    alpha.encoder = choices.front().plan.recipe.codec->name;
    alpha.recipe.alpha_part = AlphaPart::AlphaOnly;
    alpha.recipe.srgb = false;
    choices.push_back(choose_output(alpha, source));
  }
  Baked baked = {.warnings = choices.front().plan.warnings};
  for (const OutputChoice& choice : choices) {
    const Prepared prepared = prepare_once(job, source, choice.plan);
    baked.parts.push_back({&choice.container, encoder(prepared, baked.parts.size()), prepared});
  }
  if (job.measure || settings.min_psnr || settings.max_angle) measure(source, baked);
  if (settings.recipe.rdo > 0) baked.zstd_bytes = zstd_size(baked.parts);
  baked.gate_failure = gate_failure(job, baked);
  return baked;
}

Prepared Baker::prepare_once(const Job& job, const Source& source, const Plan& plan) {
  for (const auto& [inputs, earlier] : prepared_) {
    if (inputs == job.inputs && prepare_alike(earlier.plan, plan)) return {plan, earlier.surfaces};
  }
  // A few are enough for the targets of one source, and bound the memory.
  constexpr size_t kMostKept = 3;
  if (prepared_.size() == kMostKept) prepared_.erase(prepared_.begin());
  return prepared_.emplace_back(job.inputs, prepare(source, plan)).second;
}

}  // namespace texbake::cli
