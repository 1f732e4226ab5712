#include "harmonics_file.h"

#include <fmt/core.h>

#include "batch/run.h"
#include "files.h"
#include "job.h"

namespace texbake::cli {

std::string harmonics_json(const IrradianceHarmonics& coefficients) {
  std::string basis;
  std::string colors;
  for (size_t i = 0; i < kHarmonics.size(); ++i) {
    const char* separator = i == 0 ? "" : ",";
    const auto [red, green, blue] = coefficients[i];
    basis += fmt::format("{}\n    \"{}*{}\"", separator, kHarmonics[i].factor, kHarmonics[i].polynomial);
    colors += fmt::format("{}\n    [{}, {}, {}]", separator, red, green, blue);
  }
  return fmt::format("{{\n  \"quantity\": \"irradiance\",\n  \"basis\": [{}\n  ],\n  \"coefficients\": [{}\n  ]\n}}\n",
                     basis, colors);
}

ExitStatus write_harmonics_alone(Arguments arguments) {
  for (const OptionSpec& option : joined(run_specs(), {{"preview"}})) {
    if (option.name != kThreadsOption.name && arguments.value(option.name))
      throw UsageError(fmt::format("--{} is about a texture; add --output, or leave it out", option.name));
  }
  // Inputs are assembled for a container, and this one holds any cube.
  arguments.implied = {{"format", "ktx2"}};
  const Job job = {.inputs = arguments.inputs, .output = arguments.required("sh"), .recipe = arguments.recipe()};
  if (job.dependencies().empty()) throw UsageError("there is no input; name a sky");
  check_outputs_are_separate(job.dependencies(), {job.output});
  write_file(job.output, as_bytes(harmonics_json(JobBaker().irradiance(job))));
  return ExitStatus::Done;
}

}  // namespace texbake::cli
