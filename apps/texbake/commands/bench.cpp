#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

#include "commands/commands.h"
#include "files.h"
#include "inputs.h"
#include "json_text.h"
#include "stopwatch.h"
#include "texbake/metrics.h"
#include "texbake/threads.h"

namespace texbake::cli {
namespace {

constexpr double kMinTotalSeconds = 0.05;

/// Repeats the work for at least `seconds`.
double fastest_run(double seconds, const std::function<void()>& work) {
  double fastest = std::numeric_limits<double>::max();
  for (const Stopwatch total; total.seconds() < seconds;) {
    const Stopwatch stopwatch;
    work();
    fastest = std::min(fastest, stopwatch.seconds());
  }
  return fastest;
}

/// Does all that the encoder would have the earlier steps do.
void pull_all_rows(const Prepared& prepared) {
  for (const LazyImage& surface : prepared.surfaces)
    parallel_rows(surface.width(), surface.height(), [&](int first, int end) { surface.rows(first, end); });
}

/// Times the steps that encode takes between decoding the image and writing the file.
ExitStatus bench_image(const std::string& input, const Recipe& recipe, bool as_json) {
  const Inputs inputs = {{InputFiles().input(input)}, InputFiles().gather({}, recipe).named};
  const auto prepare_input = [&] {
    const Source source = assemble(inputs, recipe, all_headers());
    return prepare(source, make_plan(source, recipe, all_headers()));
  };
  std::optional<Prepared> prepared;
  std::optional<Texture> texture;
  const double seconds = fastest_run(kMinTotalSeconds, [&] {
    texture.reset();
    prepared = about(input, prepare_input);
    texture = about(input, [&] { return encode(*prepared); });
  });
  const double prepare_seconds = fastest_run(kMinTotalSeconds / 5, [&] { pull_all_rows(prepare_input()); });

  const uint64_t pixels = inputs.images.front().facts().extent.area();
  const double psnr = texture_psnr(*prepared, *texture);
  const std::string& codec = texture->codec().name;
  const int quality = recipe.quality.value_or(kDefaultQuality);
  print(as_json ? json_line({{"file", input},
                             {"codec", codec},
                             {"quality", quality},
                             {"pixels", pixels},
                             {"seconds", seconds},
                             {"prepare_seconds", prepare_seconds},
                             {"psnr", psnr},
                             {"psnr_as_seen", prepared->output.is_scored_as_seen}})
                : fmt::format("{}: {} -q {}, {:.2f} Mpx/s, PSNR {:.2f} dB{}\n", input, codec, quality,
                              static_cast<double>(pixels) / seconds / 1e6, psnr,
                              prepared->output.is_scored_as_seen ? " as seen" : ""));
  return ExitStatus::Done;
}

ExitStatus run(const Arguments& arguments) {
  Arguments with_format = arguments;
  if (!arguments.value("target")) with_format.implied.push_back({"format", arguments.value("encoder") ? "raw" : "dds"});
  const Recipe recipe = with_format.recipe();
  check_recipe(recipe, all_headers());
  const bool as_json = arguments.flag("json");
  ExitStatus status = ExitStatus::Done;
  for (const std::string& input : arguments.inputs) {
    status = worse(status, report_failure({.as_json = as_json, .file = input},
                                          [&] { return bench_image(input, recipe, as_json); }));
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
      .options = joined({kJsonOption, kThreadsOption}, recipe_options()),
      .examples = {"texbake bench photo.png -e bc1 -q 1 --threads 1"},
      .run = run,
  };
}

}  // namespace texbake::cli
