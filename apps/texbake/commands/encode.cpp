#include <fmt/core.h>

#include <cstdio>

#include "apple/error_report.h"
#include "batch/folders.h"
#include "batch/run.h"
#include "commands/commands.h"
#include "depfile.h"
#include "describe.h"
#include "files.h"
#include "progress_bar.h"
#include "stopwatch.h"
#include "texbake/formats/image_file.h"

namespace texbake::cli {
namespace {

Texture encode_with_progress(const Prepared& prepared, size_t /*part*/) {
  size_t pixels = 0;
  for (const Image& surface : prepared.surfaces) pixels += surface.extent().area();
  ProgressBar bar(pixels);
  return encode(prepared, [&bar](size_t done) { bar.advance(done); });
}

Job job_for(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  Job job = {arguments.inputs, output, checked_settings(settings_from(arguments.options), output),
             arguments.flag("stats")};
  if (job.dependencies().empty()) throw UsageError("there is no input; name an image, or see 'texbake --help'");
  std::vector<std::string> outputs = job.possible_outputs();
  for (const char* option : {"preview", "depfile"}) {
    if (const std::optional<std::string> file = arguments.value(option)) outputs.push_back(*file);
  }
  if (arguments.flag("json")) outputs.emplace_back(kStandardStream);
  check_outputs_are_separate(job.dependencies(), outputs);
  return job;
}

/// Returns the size of the textures. The main one goes last, so that no failure leaves a new one behind.
size_t write_outputs(const Job& job, const Baked& baked, const Arguments& arguments) {
  const Part& first = baked.parts.front();
  if (const auto preview = arguments.value("preview"))
    write_file(*preview, write_png(for_display(first.texture.decode())));
  if (const auto depfile = arguments.value("depfile"))
    write_file(*depfile, as_bytes(depfile_rule({job.output}, job.dependencies())));
  size_t bytes = 0;
  for (size_t i = baked.parts.size(); i-- > 0;) {
    bytes += write_file(job.possible_outputs()[i], [&](const ByteSink& sink) {
      write_texture(baked.parts[i].texture, *baked.parts[i].container, job.settings.write, sink);
    });
  }
  return bytes;
}

/// Apple's figures compare with the input, so the reference is prepared again without bleeding its edges.
void print_apple_report(Baker& baker, const Job& job, const Texture& texture) {
  Job unbled = {job.inputs, job.output, job.settings};
  if (job.settings.recipe.alpha == AlphaMode::Opacity) unbled.settings.recipe.alpha = AlphaMode::Straight;
  const Part part =
      baker.bake(unbled, [&](const Prepared& /*prepared*/, size_t /*part*/) { return texture; }).parts.front();
  print(error_report(part.prepared ? part.prepared->surfaces.front() : texture.decode(), texture.decode(),
                     job.settings.recipe));
}

ExitStatus encode_one(const Arguments& arguments) {
  const Stopwatch stopwatch;
  const Job job = job_for(arguments);
  Baker baker;
  const Baked baked = baker.bake(job, encode_with_progress);
  for (const std::string& warning : baked.warnings) complain(job.subject() + ": " + warning);
  if (baked.gate_failure) complain(*baked.gate_failure);
  const size_t bytes = baked.gate_failure ? 0 : write_outputs(job, baked, arguments);
  const Outcome outcome = {baked.gate_failure ? ExitStatus::GateFailed : ExitStatus::Done,
                           false,
                           baked.facts(),
                           baked.summary(),
                           baked.gate_failure.value_or(""),
                           bytes,
                           stopwatch.seconds()};
  if (arguments.flag("json")) {
    print(json_line(report_line(job, job.settings.target != nullptr ? job.settings.target->name : "", outcome)));
  } else if (!baked.gate_failure) {
    std::fputs(summary_line(job, outcome).c_str(), stderr);
  }
  if (arguments.flag(kErrorReportFlag)) print_apple_report(baker, job, baked.parts.front().texture);
  return outcome.status;
}

ExitStatus run(const Arguments& arguments) {
  if (!is_folder_bake(arguments)) return encode_one(arguments);
  if (arguments.value("preview"))
    throw UsageError("--preview is not for folders, caches, shards or reports; use --html");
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
                                {"preview", 'p', "FILE", "Also write the decoded top level as PNG"}},
                               run_specs()),
                        setting_specs()),
      .examples = {"texbake photo.png -e dxt1 -m -o photo.dds",
                   "texbake leaves.png -e astc -m --alpha-cutoff 0.5 --min-psnr 30 -o leaves.ktx2",
                   "texbake bumps.png --normal rg -m -o bumps.dds",
                   "texbake --channel r=ao.png --channel g=gloss.png:invert --channel b=0 -e bc7 -m -o orm.dds",
                   "texbake sky.hdr --cube -m -o sky.dds", "texbake art/ --target android -m -o baked/"},
      .run = run,
  };
}

}  // namespace texbake::cli
