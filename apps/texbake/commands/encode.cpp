#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "apple/error_report.h"
#include "batch/folders.h"
#include "batch/like.h"
#include "batch/run.h"
#include "commands/commands.h"
#include "depfile.h"
#include "describe.h"
#include "files.h"
#include "harmonics_file.h"
#include "platform.h"
#include "progress_bar.h"
#include "stopwatch.h"
#include "texbake/formats/bake_files.h"
#include "texbake/formats/image_file.h"

namespace texbake::cli {
namespace {

Texture encode_with_progress(const Prepared& prepared, size_t /*output*/) {
  size_t pixels = 0;
  for (const LazyImage& surface : prepared.surfaces) pixels += surface.extent().area();
  ProgressBar bar(pixels);
  return encode(prepared, [&bar](size_t done) { bar.advance(done); });
}

Job job_for(const Arguments& arguments) {
  Job job = {arguments.inputs, arguments.required("output"), arguments.recipe()};
  job.wants_zstd_size = wants_zstd_size(arguments);
  check_recipe(job.recipe, all_headers());
  check_run_options(arguments, false);
  if (job.dependencies().empty()) throw UsageError("there is no input; name an image, or see 'texbake --help'");
  std::vector<std::string> outputs = job.possible_outputs();
  for (const char* option : {"preview", "sh", "depfile"}) {
    if (const std::optional<std::string> file = arguments.value(option)) outputs.push_back(*file);
  }
  if (arguments.flag("json")) outputs.emplace_back(kStandardStream);
  check_outputs_are_separate(job.dependencies(), outputs);
  return job;
}

/// The main texture goes last, so that no failure leaves a new one behind.
void write_outputs(const Job& job, const Baked& baked, const Arguments& arguments, Outcome& outcome) {
  if (const auto depfile = arguments.value("depfile"))
    write_file(*depfile, as_bytes(DepfileWriter(arguments).rule(job.output, job.dependencies())));
  if (const auto preview = arguments.value("preview"))
    write_file(*preview, write_png(for_display(Input(baked.textures.front()).picture())));
  for (size_t i = baked.textures.size(); i-- > 0;) {
    outcome.bytes += write_file(job.possible_outputs()[i], [&](const ByteSink& sink) {
      write_output(baked.textures[i], baked.plan.outputs[i], sink);
    });
  }
  if (baked.textures.size() > 1) return;
  if (const std::optional<Diagnostic> warning = remove_stale_alpha_file(job)) outcome.warn(job, *warning);
}

/// Apple's figures compare with the input, so the reference is prepared again without bleeding its edges.
void print_apple_report(JobBaker& baker, const Job& job, const Baked& baked) {
  const Texture& texture = baked.textures.front();
  Plan unbled = baked.plan;
  unbled.outputs.front().preparation.bleeds = false;
  const auto as_encoded = [&](const Prepared& /*prepared*/, size_t output) { return baked.textures[output]; };
  const Prepared prepared = baker.bake(job, unbled, {.encode = as_encoded}).prepared.front();
  print(error_report(prepared.copy ? texture.decode() : prepared.references.front().whole(), texture.decode(),
                     job.recipe));
}

void report(const Job& job, Outcome outcome, const Arguments& arguments) {
  std::erase_if(outcome.warnings, [&](const Warning& warning) {
    return !warning.unused_option.empty() && !arguments.value(warning.unused_option);
  });
  const bool is_quiet = arguments.flag("quiet");
  for (size_t i = 0; !is_quiet && i < outcome.warnings.size(); ++i)
    complain(job.subject() + ": " + outcome.warnings[i].text);
  if (outcome.failure) complain(outcome.failure->text);
  if (arguments.flag("json")) {
    print(json_line(report_line(job, job.recipe.target != nullptr ? job.recipe.target->name : "", outcome)));
  } else if (!outcome.failure && !is_quiet) {
    print_to_stderr(summary_line(job, outcome));
  }
}

ExitStatus encode_one(const Arguments& arguments) {
  const Stopwatch stopwatch;
  const Job job = job_for(arguments);
  Outcome outcome;
  try {
    JobBaker baker;
    const std::optional<std::string> harmonics_file = arguments.value("sh");
    const std::string harmonics = harmonics_file ? harmonics_json(baker.irradiance(job)) : "";
    const Baked baked = baker.bake(job, {arguments.flag("stats"), encode_with_progress});
    outcome = outcome_of(job, baked, measurements_of(job, baked));
    if (!outcome.failure && harmonics_file) write_file(*harmonics_file, as_bytes(harmonics));
    if (!outcome.failure) write_outputs(job, baked, arguments, outcome);
    if (arguments.flag(kErrorReportFlag)) print_apple_report(baker, job, baked);
  } catch (const std::exception& error) {
    outcome = outcome_of(job, error);
    outcome.status = status_of(error);
  }
  outcome.seconds = stopwatch.seconds();
  report(job, outcome, arguments);
  return outcome.status;
}

/// As in `texbake x.dds -o x.png`.
bool asks_to_decode(const Arguments& arguments) {
  const Recipe recipe = arguments.recipe();
  return arguments.inputs.size() == 1 && !recipe.format && recipe.target == nullptr &&
         has_kind(texture_kinds(), arguments.inputs.front()) &&
         has_kind({"png", "exr", "hdr"}, arguments.required("output"));
}

ExitStatus decode(const Arguments& arguments) {
  for (const Option& option : arguments.options) {
    constexpr std::array kShared = {"output", "exposure", "role", "normal", "normal-z", "threads", "quiet"};
    if (std::count(kShared.begin(), kShared.end(), option.name) == 0)
      throw UsageError(fmt::format("--{} is not for writing an image; see 'texbake decode --help'", option.name));
  }
  return decode_command().run(arguments);
}

ExitStatus run(const Arguments& given) {
  if (given.value("sh") && !given.value("output")) return write_harmonics_alone(given);
  if (asks_to_decode(given)) return decode(given);
  if (given.value("sources") && std::none_of(given.inputs.begin(), given.inputs.end(), is_folder))
    complain("--sources has no effect without a folder");
  const Arguments arguments = with_implied_options(given);
  if (!is_folder_bake(arguments)) return encode_one(arguments);
  if (arguments.value("preview"))
    throw UsageError("--preview is not for folders, caches, shards, reports or dry runs; use --html");
  if (arguments.value("sh"))
    throw UsageError("--sh is not for folders, caches, shards, reports or dry runs; give it a command of its own");
  return run_batch(folder_batch(arguments), arguments);
}

}  // namespace

Command encode_command() {
  return {
      .name = "encode",
      .summary = "Bake images into a texture, or folders into a mirrored tree (the default command)",
      .inputs = "INPUT...",
      .max_inputs = kAnyNumber,
      .options = joined(joined({{"output", 'o', "FILE", "The texture to write, - for standard output, or a folder"},
                                {"preview", 'p', "FILE", "Also write the decoded top level as PNG"},
                                {"sh", 0, "FILE", "Write a cube's irradiance as nine spherical harmonics, in JSON"},
                                kLikeOption,
                                kSourcesOption},
                               run_specs()),
                        recipe_options()),
      .examples = {"texbake photo.png -e dxt1 -m -o photo.dds",
                   "texbake leaves.png -e astc -m --alpha-cutoff 0.5 --min-psnr 30 -o leaves.ktx2",
                   "texbake bumps.png --normal rg -m -o bumps.dds",
                   "texbake --channel r=ao.png --channel g=gloss.png:invert --channel b=0 -e bc7 -m -o orm.dds",
                   "texbake sky.hdr --cube -m -o sky.dds", "texbake art/ --target android -m -o baked/"},
      .run = run,
  };
}

}  // namespace texbake::cli
