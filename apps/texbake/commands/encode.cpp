#include <fmt/core.h>

#include <cstdio>

#include "apple/error_report.h"
#include "commands/commands.h"
#include "describe.h"
#include "files.h"
#include "inputs.h"
#include "job.h"
#include "texbake/formats/image_file.h"

namespace texbake::cli {
namespace {

void report(const Job& job, const Baked& baked, size_t bytes, double seconds, bool as_json) {
  if (as_json) {
    Record record = {{"input", job.subject()}, {"output", job.output}, {"status", std::string("encoded")}};
    add_description(record, baked.container, baked.texture);
    record.insert(record.end(), {{"bytes", uint64_t{bytes}}, {"seconds", seconds}});
    if (baked.psnr) record.emplace_back("psnr", *baked.psnr);
    return print(json_line(record));
  }
  const std::string quality = baked.psnr ? fmt::format(", PSNR {:.2f} dB", *baked.psnr) : "";
  fmt::print(stderr, "{} -> {}: {}, {}{}, {:.0f} ms\n", job.subject(), job.output,
             describe(baked.container, baked.texture), describe_size(bytes), quality, 1000 * seconds);
}

ExitStatus run(const Arguments& arguments) {
  const Stopwatch stopwatch;
  const std::string output = arguments.required("output");
  const Job job = {arguments.inputs, output, checked_settings(settings_from(arguments.options), output),
                   arguments.flag("stats")};
  const std::optional<std::string> preview = arguments.value("preview");
  std::vector<std::string> outputs = {output};
  if (preview) outputs.push_back(*preview);
  if (arguments.flag("json")) outputs.emplace_back(kStandardStream);
  check_outputs_are_separate(job.inputs, outputs);

  const Baked baked = bake_job(job, load_source(job.inputs, job.settings), true);
  // The texture goes last, so that no failure leaves a new one behind.
  if (preview) write_file(*preview, write_png(for_display(baked.texture.decode())));
  const size_t bytes = write_output(job, baked);
  report(job, baked, bytes, stopwatch.seconds(), arguments.flag("json"));
  if (arguments.flag(kErrorReportFlag))
    print(error_report(baked.prepared.surfaces.front(), baked.texture.decode(), job.settings.recipe));
  return ExitStatus::Done;
}

}  // namespace

Command encode_command() {
  return {
      .name = "encode",
      .summary = "Bake images into a texture (the default command)",
      .inputs = "INPUT",
      .min_inputs = 1,
      .max_inputs = 1,
      .options = joined({{"output", 'o', "FILE", "The texture to write, or - for standard output"},
                         {"preview", 'p', "FILE", "Also write the decoded top level as PNG"},
                         {"stats", 's', "", "Measure and report the error"},
                         kJsonOption,
                         kThreadsOption},
                        setting_specs()),
      .examples = {"texbake photo.png -e dxt1 -m -o photo.dds",
                   "texbake leaves.png -e bc3 -m --alpha-cutoff 0.5 --min-psnr 30 -o leaves.ktx"},
      .run = run,
  };
}

}  // namespace texbake::cli
