#include "batch/model_bake.h"

#include <fmt/core.h>

#include <atomic>

#include "batch/model_source.h"
#include "batch/schedule.h"
#include "files.h"
#include "stopwatch.h"

namespace texbake::cli {
namespace {

class ModelBake {
 public:
  ModelBake(const BatchJob& job, const RunContext& context, const PartReport& report)
      : job_(job), context_(context), report_(report), source_(job), jobs_(source_.image_jobs()), made_(jobs_.size()) {}

  /// The model's own outcome.
  Outcome run(const Delivery& delivery) {
    bake_images();
    for (const Made& made : made_) {
      if (made.outcome.failure) return not_written(made.outcome);
    }
    Outcome outcome = {.kind = context_.is_dry_run ? Outcome::Kind::Planned : Outcome::Kind::Encoded};
    if (!context_.is_dry_run) outcome.bytes = write(delivery);
    outcome.description = describe();
    add_warnings(outcome);
    return outcome;
  }

 private:
  struct Made {
    Outcome outcome;
    std::vector<uint8_t> file;
  };

  const gltf::ModelImage& image_of(const ImageJob& job) const { return source_.model().images()[job.image]; }

  void bake_images() {
    std::atomic<bool> has_failed = false;
    run_within_budget(work_items(source_, jobs_), context_.memory_budget, [&](const WorkItem& item) {
      if (has_failed) return;
      SourceBake::Result result = bake_image(jobs_[item.source], made_[item.source].file);
      if (result.outcome.failure) has_failed = true;
      made_[item.source].outcome = result.outcome;
      report_(item.source, jobs_[item.source].job, std::move(result));
    });
  }

  SourceBake::Result bake_image(const ImageJob& image_job, std::vector<uint8_t>& file) const {
    const gltf::ModelImage& image = image_of(image_job);
    const BatchJob& job = image_job.job;
    SourceBake bake(context_.cache, [&](const Job& /*job*/, const std::vector<Bytes>& files, Outcome& /*outcome*/) {
      file.assign(files.front().begin(), files.front().end());
    });
    bake.files().provide(job.job.subject(), image.content);
    SourceBake::Result result = context_.is_dry_run ? bake.dry_run(job) : bake.run(job, context_.needs_pictures);
    Outcome& outcome = result.outcome;
    outcome.scope = Outcome::Scope::ModelImage;
    for (const Diagnostic& warning : image_job.use->warnings) outcome.warn(job.job, warning);
    if (outcome.failure) return result;
    outcome.description.add({"",
                             {{"image", image_job.image},
                              {"name", image.name.empty() ? image.path : image.name},
                              {"slots", image_job.use->slots},
                              {"source_bytes", image.content.size()},
                              {"source_gpu_bytes", gltf::uncompressed_gpu_bytes(image)}}});
    return result;
  }

  Outcome not_written(const Outcome& of_image) const {
    const Diagnostic failure = {of_image.failure->code, phrase("{}: an image failed, so {} was not written",
                                                               job_.job.subject(), job_.job.output)};
    return {.status = of_image.status, .failure = Message(failure, job_.job.spelling)};
  }

  /// Returns the size of all its files. The model goes last, so that it never links to a file that is not there yet.
  size_t write(const Delivery& delivery) {
    gltf::Replacements replacements;
    for (size_t i = 0; i < jobs_.size(); ++i) replacements[jobs_[i].image].push_back(std::move(made_[i].file));
    size_t bytes = 0;
    for (const gltf::ModelFile& file : source_.outputs(replacements)) {
      delivery.write(file.name, file.content, source_.files());
      bytes += file.content.size();
    }
    return bytes;
  }

  Description describe() const {
    uint64_t gpu_before = 0;
    uint64_t gpu_after = 0;
    for (size_t i = 0; i < jobs_.size(); ++i) {
      const bool is_first_use = i == 0 || jobs_[i - 1].image != jobs_[i].image;
      if (is_first_use) gpu_before += gltf::uncompressed_gpu_bytes(image_of(jobs_[i]));
      gpu_after += made_[i].outcome.gpu_bytes();
    }
    const std::string text =
        fmt::format("{} texture{}, GPU memory {} -> {}", jobs_.size(), jobs_.size() == 1 ? "" : "s",
                    describe_size(gpu_before), describe_size(gpu_after));
    return {text,
            {{"container", extension_of(job_.job.output)},
             {"textures", jobs_.size()},
             {"source_bytes", source_.bytes()},
             {"source_gpu_bytes", gpu_before},
             {"gpu_bytes", gpu_after}}};
  }

  void add_warnings(Outcome& outcome) const {
    for (const Diagnostic& warning : source_.model().warnings()) outcome.warn(job_.job, warning);
    const std::vector<gltf::ModelImage>& images = source_.model().images();
    for (size_t i = 0; i < images.size(); ++i) {
      const std::optional<Diagnostic>& reason = images[i].left_alone;
      if (reason) outcome.warn(job_.job, {reason->code, phrase("{}: {}", source_.name_of(i), reason->cause)});
    }
    for (const std::string& place : source_.idle_rules())
      outcome.warn(job_.job, {Code::NothingFound, phrase("the rule at {} matches no image", place)});
    for (const Placed& placed : job_.options) {
      if (applies_to_models(placed.option) || placed.option.name == "target") continue;
      outcome.warn(job_.job, {Code::OptionUnused, phrase("{} has no effect on a model", Option{placed.option.name})});
    }
  }

  const BatchJob& job_;
  const RunContext& context_;
  const PartReport& report_;
  ModelSource source_;
  std::vector<ImageJob> jobs_;
  std::vector<Made> made_;
};

}  // namespace

void bake_model(const BatchJob& job, const RunContext& context, const Delivery& delivery, const PartReport& report) {
  const Stopwatch stopwatch;
  Outcome outcome;
  try {
    outcome = ModelBake(job, context, report).run(delivery);
  } catch (const std::exception& error) {
    outcome = outcome_of(job.job, error);
  }
  outcome.scope = Outcome::Scope::Model;
  outcome.seconds = stopwatch.seconds();
  report(SIZE_MAX, job, {std::move(outcome)});
}

}  // namespace texbake::cli
