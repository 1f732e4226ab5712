#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "commands/commands.h"
#include "files.h"
#include "inputs.h"
#include "output_choice.h"
#include "record.h"
#include "stopwatch.h"
#include "texbake/metrics.h"

namespace texbake::cli {
namespace {

constexpr double kMinTotalSeconds = 0.05;

/// Times the steps that encode takes between decoding the image and writing the file.
ExitStatus bench_image(const std::string& input, const Settings& given, bool as_json) {
  Settings settings = given;
  const Inputs inputs = InputFiles().gather({input}, settings);
  const Stopwatch total;
  double fastest = std::numeric_limits<double>::max();
  double fastest_prepare = fastest;
  while (true) {
    const Stopwatch stopwatch;
    const Prepared prepared = about(input, [&] {
      const Source source = assemble(inputs, settings.recipe);
      return prepare(source, choose_output(settings, source).plan);
    });
    fastest_prepare = std::min(fastest_prepare, stopwatch.seconds());
    const Texture texture = about(input, [&] { return encode(prepared); });
    fastest = std::min(fastest, stopwatch.seconds());
    if (total.seconds() < kMinTotalSeconds) continue;

    const uint64_t pixels = inputs.images.front().extent().area();
    const double psnr = texture_psnr(prepared, texture);
    const std::string& codec = texture.codec().name;
    const int quality = settings.recipe.quality;
    print(as_json ? json_line({{"file", input},
                               {"codec", codec},
                               {"quality", quality},
                               {"pixels", pixels},
                               {"seconds", fastest},
                               {"prepare_seconds", fastest_prepare},
                               {"psnr", psnr}})
                  : fmt::format("{}: {} -q {}, {:.2f} Mpx/s, PSNR {:.2f} dB\n", input, codec, quality,
                                static_cast<double>(pixels) / fastest / 1e6, psnr));
    return ExitStatus::Done;
  }
}

ExitStatus run(const Arguments& arguments) {
  Settings given = settings_from(arguments.options);
  if (given.format.empty() && given.target == nullptr) given.format = given.encoder.empty() ? "dds" : "raw";
  const Settings settings = checked_settings(given, "bench");
  ExitStatus status = ExitStatus::Done;
  for (const std::string& input : arguments.inputs) {
    status = worse(status, report_failure([&] { return bench_image(input, settings, arguments.flag("json")); }));
  }
  return status;
}

}  // namespace

Command bench_command() {
  return {
      .name = "bench",
      .summary = "Time encoding, from pixels in memory to finished blocks",
      .inputs = "IMAGE...",
      .min_inputs = 1,
      .max_inputs = kAnyNumber,
      .options = joined({kJsonOption, kThreadsOption}, setting_specs()),
      .examples = {"texbake bench photo.png -e bc1 -q 1 --threads 1"},
      .run = run,
  };
}

}  // namespace texbake::cli
